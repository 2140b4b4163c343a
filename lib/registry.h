/* Gives the catalogue's filters to HDF5. */
#pragma once

#include "common/hdf5/host.h"

/* Registers the h5press filter `id` with the host unless the host has that id, or can load it. */
void h5press_provide_filter(const struct h5press_host *host, int id);
