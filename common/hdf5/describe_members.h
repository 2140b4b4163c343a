#pragma once

#include "common/codec/filter.h"
#include "common/hdf5/host.h"

/* The numbers inside a datatype that is not itself one, with the fill of `dcpl` for its parts. */
bool h5press_describe_members(const struct h5press_host *host, hid_t dcpl, hid_t type,
                              struct h5press_members *members);
