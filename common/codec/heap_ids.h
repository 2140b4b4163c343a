/*
 * A chunk of variable-length data holds heap ids, which say where in the file the values are.
 * Before 2.0, HDF5 does not configure a filter for such a dataset. If its property list was taken
 * from a dataset of floats, the stored values still describe floats, and rounding would lose it
 * all.
 */
#pragma once

#include "common/codec/element.h"

/* Whether the chunk is all heap ids. `element` is what the stored values take it for. */
bool h5press_holds_heap_ids(const struct h5press_element *element, const uint8_t *data,
                            size_t size);
