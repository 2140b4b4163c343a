#pragma once

#include "common/codec/filter.h"
#include "common/hdf5/host.h"

/* A datatype as an element with no fill. Enums and bit fields are integers. */
struct h5press_element h5press_describe_number(const struct h5press_host *host, hid_t type);
