/* Whether a file that takes data from others will still find them in the mirrored folder. */
#pragma once

#include "lib/files/folders/master.h"
#include "lib/files/model/inventory.h"
#include "lib/files/model/names.h"

/*
 * Warns of each dataset or link whose data will not be found from the output once the whole folder
 * is repacked, or only in the input folder. It does not matter what has been written so far. Fails
 * if the output would replace a file that the input takes data from, or if rounding would
 * change data in the other files that the master needs exact.
 */
bool h5press_check_master(const struct h5press_inventory *inventory,
                          const struct h5press_master *master, struct h5press_names *warnings,
                          struct h5press_error *error);
