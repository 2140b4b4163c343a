/* What a chunked dataset's index says: which chunks are stored, and which skipped a filter. */
#pragma once

#include "tools/file/dataset.h"

/*
 * Fills in the list, which starts zeroed; the caller frees its numbers either way. Fails early if
 * this HDF5 would take longer over it than over 200,000 scattered chunks.
 */
bool h5press_list_chunks(const struct h5press_dataset *dataset, struct h5press_chunk_list *list,
                         struct h5press_error *error);

struct h5press_skip_count {
    uint64_t chunks;  /* that were stored without one or more of the dataset's filters */
    bool is_complete; /* or else there may be more, which this HDF5 cannot find cheaply */
};

/* `written` is the number of stored chunks, and `stored_bytes` their size. */
struct h5press_skip_count h5press_count_skips(const struct h5press_dataset *dataset,
                                              uint64_t written, uint64_t stored_bytes);

/* Tiles of one shape cover a dataset from its origin, and are numbered in row-major order. */

/* Between a tile's number and its place. The box is cut at the edge of `whole`. */
uint64_t h5press_tile_number(const struct h5press_box *whole, const hsize_t *shape,
                             const hsize_t *start);
struct h5press_box h5press_tile_box(const struct h5press_box *whole, const hsize_t *shape,
                                    uint64_t number);

/* Sorts the numbers and drops repeats. Returns how many are left. */
size_t h5press_sort_unique(uint64_t *numbers, size_t count);
