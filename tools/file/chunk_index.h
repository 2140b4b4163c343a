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
