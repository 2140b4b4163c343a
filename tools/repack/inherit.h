/* What the file system knows of a file besides its bytes, for the file that takes its place. */
#pragma once

#include "common/codec/error.h"

/*
 * Gives `heir` the owner, group, mode, dates, extended attributes and access control list of
 * `original`, and makes it durable. Fails unless it gets all of them.
 */
bool h5press_inherit(const char *original, const char *heir, struct h5press_error *error);
