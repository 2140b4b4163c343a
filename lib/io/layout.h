/* What the threaded path must know of a dataset. `dcpl` and `type` are the dataset's own. */
#pragma once

#include "lib/io/request.h"

/* Sets the pipeline and the chunk's shape and size. False unless the dataset is made of filtered
 * chunks that h5press can code by itself. */
bool h5press_load_layout(struct h5press_transfer *transfer, hid_t dcpl, hid_t type);

/* Whether the loaded layout allows this transfer: its direction, and its memory type. */
bool h5press_layout_serves(const struct h5press_transfer *transfer, hid_t type);

/* Sets the fill, which a write needs. The caller frees it, also after a failure. */
bool h5press_load_fill(struct h5press_transfer *transfer, hid_t dcpl, struct h5press_error *error);
