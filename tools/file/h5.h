/*
 * Unlike libh5press, the command is linked to HDF5. This header has what all of it needs from
 * HDF5, the same from 1.10 to 2.x.
 */
#pragma once

#include "common/codec/error.h"
#include "common/hdf5/host.h"
#include "tools/base/memory.h"

/* A variable marked SCOPED_ID is closed when it goes out of scope. */
#define SCOPED_ID __attribute__((cleanup(h5press_release_id))) hid_t
void h5press_release_id(const hid_t *id);

/* Closes now and reports the result: closing is when HDF5 writes what it has cached. */
bool h5press_close(hid_t *id, struct h5press_error *error);

/* The libhdf5 that is linked in. */
const struct h5press_host *h5press_linked_host(void);

/* What to tell a user when HDF5 does not know the version of a structure in the file. */
#define H5PRESS_NEWER_FORMAT                                                                       \
    "The file is in a newer format than this command's HDF5 reads (" H5_VERS_INFO "), or is "      \
    "damaged. Build h5press against a newer HDF5 (cmake -DHDF5_ROOT=...), or have the file "       \
    "written in an older format (H5Pset_libver_bounds, or libver in h5py)"

/* Whether `status`, just returned by HDF5, is a success. Otherwise fails with HDF5's reason. */
bool h5press_ok(int64_t status, const char *what, struct h5press_error *error);

/* A new file in memory, in the 1.8 format where that serves. It grows by `increment` bytes at a
 * time. */
hid_t h5press_create_in_memory(hid_t fcpl, size_t increment, struct h5press_error *error);

struct h5press_object_facts {
    H5O_type_t type;
    haddr_t address; /* identifies the object in its file */
    size_t attribute_count;
};
bool h5press_object_facts(hid_t location, const char *name, struct h5press_object_facts *facts);

/* All zero if the object's header cannot be read. */
struct h5press_metadata {
    uint64_t bytes;       /* of its header, indexes and heaps */
    uint64_t index_bytes; /* of those, for its chunks or links */
    bool has_no_heap;     /* other than for attributes */
};
struct h5press_metadata h5press_metadata_of(hid_t file, const char *path);

/* Frees the variable-length parts of `count` values that HDF5 has read. */
void h5press_reclaim(hid_t type, size_t count, void *values);
