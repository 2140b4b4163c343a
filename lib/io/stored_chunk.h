/* A chunk's bytes as the file holds them. */
#pragma once

#include "common/hdf5/buffer.h"
#include "common/hdf5/host.h"

/*
 * Reads a chunk as it is stored, into a buffer with at least `room` bytes. The size is 0 if HDF5
 * knows of no such chunk. One that is in the cache is flushed first.
 */
bool h5press_read_stored_chunk(const struct h5press_host *host, hid_t dataset, const hsize_t *start,
                               size_t room, struct h5press_buffer *buffer, uint32_t *mask,
                               struct h5press_error *error);

/*
 * Whether the failure on HDF5's error stack is that of storing a chunk as it left the cache. HDF5
 * drops such a chunk, so the failure does not come again and must be reported now.
 */
bool h5press_lost_cached_chunk(const struct h5press_host *host);
