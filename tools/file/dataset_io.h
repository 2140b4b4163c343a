/*
 * Reads and writes a box of a dataset's values, in the dataset's own type. A read sets all of its
 * memory: what was never written gets the fill value, or zeros if the dataset does not fill gaps.
 */
#pragma once

#include "common/ieee.h"
#include "tools/file/dataset.h"

/* If the dataset has pointers, `values` is fit for h5press_reclaim() whatever the result. */
bool h5press_read_box(const struct h5press_dataset *dataset, const struct h5press_box *box,
                      uint8_t *values, unsigned threads, struct h5press_error *error);

enum h5press_read_result { H5PRESS_READ_DONE, H5PRESS_READ_TOO_LARGE, H5PRESS_READ_FAILED };

/* For a dataset with pointers: reads the box, unless what they point at takes over `most_bytes`. */
enum h5press_read_result h5press_read_within(const struct h5press_dataset *dataset,
                                             const struct h5press_box *box, uint8_t *values,
                                             uint64_t most_bytes, struct h5press_error *error);

bool h5press_write_box(const struct h5press_dataset *dataset, const struct h5press_box *box,
                       const uint8_t *values, unsigned threads, struct h5press_error *error);

/* Float number `index` of values that have been read, in either byte order. */
static inline double h5press_float_at(const struct h5press_element *element, const uint8_t *values,
                                      size_t index)
{
    size_t size = element->size;
    const uint8_t *at = values + index * size;
    return ieee_value(element->big_endian ? load_be(at, size) : load_le(at, size), size);
}

/*
 * An nbit or scaleoffset filter with nothing to pack reports its buffer's capacity as the length.
 * Between certain neighbours, HDF5 before 2.2 then reads wrong values and reports no error.
 */
bool h5press_has_nbit_hazard(const struct h5press_dataset *dataset);

/* Call it before reading values. Fails if the dataset has the hazard and it cannot be averted. */
bool h5press_guard_nbit(const struct h5press_dataset *dataset, struct h5press_error *error);
