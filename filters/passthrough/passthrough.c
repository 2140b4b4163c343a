/*
 * passthrough: changes no byte. Its effect is the buffer helper's: *buf_size becomes the length
 * of the data, which is what an nbit or scaleoffset with nothing to do returns before HDF5 2.0.
 */
#include "common/codec/filter.h"

static bool configure(const struct h5press_chunk_form *form, struct h5press_values *values,
                      struct h5press_error *error)
{
    (void)form;
    (void)error;
    values->count = 0;
    return true;
}

const struct h5press_filter h5press_passthrough_filter = {
    .id = H5PRESS_ID_PASSTHROUGH,
    .name = "h5press passthrough",
    .configure = configure,
};
