/*
 * Replacements for HDF5's built-in filter classes. HDF5 refuses ids below 256 in H5Zregister, but
 * exports the function behind it, H5Z_register, and the classes themselves.
 */
#pragma once

#include "common/codec/error.h"
#include "common/hdf5/host.h"

typedef herr_t (*h5press_register_function)(const H5Z_class2_t *);

enum { H5PRESS_OVERRIDES = 5 };

/* Whether the host is a release whose internals are known. Sets the text either way. */
bool h5press_can_override(const struct h5press_host *host, struct h5press_error *status);

/* The host's own class number `index`, below H5PRESS_OVERRIDES; NULL if it does not export it. */
const H5Z_class2_t *h5press_stock_class(const struct h5press_host *host, size_t index);

/* That class with h5press's filter function in it. */
H5Z_class2_t h5press_override(const H5Z_class2_t *stock, size_t index);

/* Whether H5PRESS_DEBUG is set, to anything but 0. */
bool h5press_is_debugging(void);

/* Under H5PRESS_DEBUG=1, says on standard error whether acceleration is active. */
void h5press_debug_acceleration(bool active, const char *detail);
