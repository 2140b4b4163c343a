/* Whether the threaded path would do exactly what HDF5 does with a call. */
#pragma once

#include "lib/accelerate/threads/call.h"
#include "lib/io/request.h"

/* Starting threads costs as much as they save on a call that is smaller than this. */
#define H5PRESS_LEAST_THREADED_BYTES (512 * KIB)

/* Whether the process has started MPI. Does not call HDF5. */
bool h5press_runs_mpi(const struct h5press_binding *hdf5);

/* Whether HDF5 itself stores the dataset, and no other VOL connector is in between. */
bool h5press_is_native(const struct h5press_dataset_call *call);

/*
 * For a call on a native dataset with that `dcpl` and `type`. Fills in the transfer, but for its
 * fill, and returns NULL; or returns why HDF5 should have the call. Sets `*least_elements` to the
 * fewest that any call on this dataset must move to be worth examining.
 */
const char *h5press_examine(const struct h5press_dataset_call *call, hid_t dcpl, hid_t type,
                            struct h5press_transfer *transfer, uint64_t *least_elements);
