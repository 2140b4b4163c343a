/*
 * The binding to whichever libhdf5 is calling. Nothing shared links libhdf5, so one binary serves
 * every release, and a process that holds two of them. Only types and constants come from hdf5.h.
 */
#pragma once

#include "common/hdf5/host_functions.h"
#include "common/os/os.h"

#include <hdf5.h>
#include <stdbool.h>

/*
 * In a filter's callback, an address inside the host, since HDF5 checks every result. In a function
 * that programs call, it may belong to the caller's caller: see call_site.h.
 */
#define H5PRESS_CALLER __builtin_return_address(0)

enum { H5PRESS_MAX_HOSTS = 16 }; /* in one process; any further one is not found */

/* Declares a pointer to the HDF5 function of that name. */
#define H5PRESS_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */

struct h5press_host {
    H5PRESS_FILTER_FUNCTIONS(H5PRESS_MEMBER)
    H5PRESS_LIBRARY_FUNCTIONS(H5PRESS_MEMBER)
    /* H5Dread_chunk, and from HDF5 2.0 its successor. One of them may be NULL. */
    herr_t (*read_chunk)(hid_t, hid_t, const hsize_t *, uint32_t *, void *);
    herr_t (*read_chunk2)(hid_t, hid_t, const hsize_t *, uint32_t *, void *, size_t *);
    bool serves_library; /* the library functions were all found too */
    struct h5press_library *handle;
    const void *landmark; /* see host.c */
};

/* The libhdf5 that the code at `caller` is part of or is linked to; NULL if there is none. */
const struct h5press_host *h5press_host_of(const void *caller);

/*
 * The libhdf5 for a call that returns to `caller`: that of the code which made the call, if that is
 * certain, or else the only one in the process. NULL if there is none, or several.
 */
const struct h5press_host *h5press_host_near(const void *caller);

/* Lists the libhdf5s that are in the global scope or have the usual name. Returns their number. */
size_t h5press_loaded_hosts(const struct h5press_host *found[H5PRESS_MAX_HOSTS]);

/* The libhdf5 that the loaded object at `path` is, or is linked to. */
const struct h5press_host *h5press_host_of_object(const char *path);

/* Any other symbol of the host, or NULL. Assign a function with `*(void **)&pointer = ...`. */
void *h5press_host_symbol(const struct h5press_host *host, const char *name);

/* The value of one of the host's predefined ids, such as H5E_PLINE_g. */
hid_t h5press_host_id(const struct h5press_host *host, const char *name);

/* Puts `text` on the host's error stack. Does nothing without a host. */
void h5press_host_push_error(const struct h5press_host *host, const char *where, const char *text);
