/* What the public functions share. */
#pragma once

#include "common/codec/error.h"
#include "common/hdf5/host.h"

/* The libhdf5 for a public call made from `caller`; NULL, with the error set, if there is none. */
const struct h5press_host *h5press_api_host(const void *caller, struct h5press_error *error);

/* The result of a public call. Keeps the error for h5press_last_error() unless `ok`. */
herr_t h5press_api_result(bool ok, const struct h5press_error *error);

/* Fails with `what` and the deepest cause on HDF5's error stack. Call it before any other call. */
bool h5press_fail_hdf5(const struct h5press_host *host, struct h5press_error *error,
                       const char *what);
