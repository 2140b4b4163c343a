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

/* What HDF5 calls when one of its functions fails. By default it prints the error stack. */
struct h5press_handler {
    H5E_auto2_t function;
    void *data;
    bool is_replaced;
};

/* Replaces this thread's handler, if HDF5 lets it, and returns the old one. NULL silences HDF5. */
struct h5press_handler h5press_replace_handler(const struct h5press_host *host,
                                               H5E_auto2_t function, void *data);
void h5press_restore_handler(const struct h5press_host *host, struct h5press_handler old);
