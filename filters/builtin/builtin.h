/* HDF5's built-in filters 1, 2 and 3 on h5press's codecs. They have no configure(). */
#pragma once

#include "common/codec/filter.h"

extern const struct h5press_filter h5press_gzip_filter;
extern const struct h5press_filter h5press_shuffle_filter;
extern const struct h5press_filter h5press_fletcher32_filter;
/* For readers that have switched checking off with H5Pset_edc_check. */
extern const struct h5press_filter h5press_fletcher32_unchecked_filter;
