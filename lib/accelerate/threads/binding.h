/* Which libhdf5 a call was meant for, and the functions of it that only this preload needs. */
#pragma once

#include "common/hdf5/host.h"

/* clang-format off */
#define H5PRESS_TAKEOVER_FUNCTIONS(X) \
    X(H5Dget_access_plist) X(H5Eauto_is_v2) X(H5Fget_access_plist) X(H5Iget_file_id) \
    X(H5Iget_type) X(H5Pget_alloc_time) X(H5Pget_chunk_cache) X(H5Pget_data_transform) \
    X(H5Pget_driver) X(H5Pget_edc_check) X(H5Piterate) X(H5Sget_select_bounds) \
    X(H5Sget_select_hyper_blocklist) X(H5Sget_select_npoints) X(H5Sget_select_type)
/* clang-format on */

/* HDF5 2.0 has a variable for a file driver's id, and earlier releases a function. */
struct h5press_driver {
    const hid_t *id;
    const hid_t *program_id; /* the copy that a program which uses the variable holds */
    hid_t (*get_id)(void);
};

struct h5press_binding {
    const struct h5press_host *host; /* NULL if the call goes to something else than a libhdf5 */
    /* Where the call would have gone without the preload: */
    __typeof__(H5Dread) *read;
    __typeof__(H5Dwrite) *write;
    bool can_take_over; /* those are the host's own, and it has all that is needed */
    H5PRESS_TAKEOVER_FUNCTIONS(H5PRESS_MEMBER)
    /* These may be absent: */
    ssize_t (*get_connector_name)(hid_t object, char *name, size_t size);
    int (*mpi_initialized)(int *answer);
    struct h5press_driver drivers[2]; /* the default one, and the one for files in memory */
};

/* For a call on `dataset` that returns to `caller`. NULL, with the reason, if that is not known. */
const struct h5press_binding *h5press_binding_for(const void *caller, hid_t dataset,
                                                  const char **reason);
