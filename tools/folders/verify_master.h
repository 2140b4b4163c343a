/* What the rounding of a folder's data files has done to what a master says of their data. */
#pragma once

#include "tools/base/resources.h"
#include "tools/base/texts.h"
#include "tools/verify/verdict.h"

/*
 * For the file at `path` below two folders, which are the same but for recorded rounding. A value
 * that the master takes for missing in only one of them is noted as a difference. A rounded axis,
 * or the like, gets a warning, as an option with a PATH may have asked for it.
 */
bool h5press_verify_master(const char *root_a, const char *root_b, const char *path,
                           const struct h5press_resources *resources,
                           struct h5press_verdict *verdict, struct h5press_texts *warnings,
                           struct h5press_error *error);
