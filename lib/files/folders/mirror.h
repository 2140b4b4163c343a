/* Makes one output of a folder repack: a repacked file, or a symbolic link. */
#pragma once

#include "lib/files/folders/ledger.h"
#include "lib/files/folders/repack_folder.h"

/* Whether the entry's output is finished. If so, sets the outcome. Opens neither file. */
bool h5press_is_up_to_date(const struct h5press_repack_request *folders,
                           const struct h5press_entry *entry, struct h5press_file_outcome *outcome);

/* The work of a worker. `folder` is a struct h5press_folder_repack. */
void h5press_mirror_entry(const void *folder, const struct h5press_entry *entry,
                          struct h5press_resources *resources,
                          struct h5press_file_outcome *outcome);
