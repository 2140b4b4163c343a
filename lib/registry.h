/* Every filter that h5press has a codec for, by id. */
#pragma once

#include "common/codec/filter.h"
#include "common/hdf5/host.h"

/* An h5press filter, or built-in gzip, shuffle or fletcher32. NULL for any other id. */
const struct h5press_filter *h5press_find_filter(int id);

/* Registers the h5press filter `id` with the host unless the host has that id, or can load it. */
void h5press_provide_filter(const struct h5press_host *host, int id);
