/* Types and shapes, more strictly than HDF5 compares them. */
#pragma once

#include "tools/file/values.h"

/* How two types differ, as in "the types differ"; NULL if they do not. */
const char *h5press_type_difference(hid_t a, hid_t b, const struct h5press_pairing *pairing);

/* With `sources_set_length`, as for a virtual dataset, unlimited axes may differ in length. */
bool h5press_same_shape(hid_t a, hid_t b, bool sources_set_length);
bool h5press_same_maximum_shape(hid_t a, hid_t b);
