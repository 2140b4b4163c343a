/*
 * The libhdf5s that the preload has seen start, and the filter ids that each serves with h5press's
 * code. A program may register a filter of its own under any of them. Safe on any thread.
 */
#pragma once

#include "common/hdf5/host.h"

/* The host is starting, for the first time or after H5close. */
void h5press_note_start(const struct h5press_host *host);

/* The host has been given a class for that id, which is h5press's own or not. */
void h5press_note_filter(const struct h5press_host *host, int id, bool is_own);

/* Whether the last class that the host was given for that id is h5press's own. */
bool h5press_runs_own_filter(const struct h5press_host *host, int id);

/* The host number `index` of those that have started; NULL past the last. */
const struct h5press_host *h5press_running_host(size_t index);

/* The starts of all hosts so far. While this stays the same, no HDF5 id is used twice. */
unsigned h5press_count_starts(void);
