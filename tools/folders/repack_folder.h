/* Repacks each data file below one folder to the same path below another. */
#pragma once

#include "tools/folders/repack_steps.h"

/*
 * Outputs that an earlier run made from the same input with the same options are left as they are.
 * A file that fails is only told to the observer; false means that the run as a whole failed. The
 * calling process must have one thread.
 */
bool h5press_repack_folder(struct h5press_folder_repack *folder, struct h5press_error *error);
