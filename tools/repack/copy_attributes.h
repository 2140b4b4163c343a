/* Copies attributes and comments, and brings those that rounding concerns up to date. */
#pragma once

#include "tools/repack/copy_types.h"

/* Of every object, once all are made and linked. May add CF's container variable. */
bool h5press_copy_attributes(const struct h5press_copy *copy, struct h5press_copied_types *types,
                             struct h5press_error *error);
