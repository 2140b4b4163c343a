/* Whether a file that takes data from others will still find them in the mirrored folder. */
#pragma once

#include "tools/base/texts.h"
#include "tools/folders/master.h"

/*
 * Warns of each dataset or link whose data will not be found from `output` once the whole folder is
 * repacked, or only in the input folder. It does not matter what has been written so far. Fails if
 * `output` would replace a file that the master takes data from.
 */
bool h5press_check_master_sources(const struct h5press_master *master,
                                  const struct h5press_sources *sources, const char *output,
                                  struct h5press_texts *warnings, struct h5press_error *error);
