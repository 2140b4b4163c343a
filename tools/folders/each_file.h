/* Looks at each data file below a folder, for commands that write nothing. */
#pragma once

#include "tools/folders/survey.h"
#include "tools/folders/workers.h"

/*
 * The files are those that a repack of the folder would take. Entries that are no data are told to
 * the observer as skipped. Unless `survey` is NULL, it is filled in first, and the caller frees it.
 */
bool h5press_work_on_each_file(const char *root, const struct h5press_work *work,
                               struct h5press_survey *survey, struct h5press_error *error);
