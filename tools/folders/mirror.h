/* Makes one output of a folder repack: a repacked file, a copy or a symbolic link. */
#pragma once

#include "tools/folders/repack_steps.h"

/* The work of a worker. `context` is a struct h5press_folder_repack. */
void h5press_mirror_entry(const void *context, const struct h5press_entry *entry,
                          struct h5press_resources *resources,
                          struct h5press_file_outcome *outcome);
