/* What a file holds, how it is stored, and what could be better. */
#pragma once

#include "tools/file/chunk_index.h"
#include "tools/file/chunk_order.h"
#include "tools/file/file_format.h"

enum { H5PRESS_MAX_WARNINGS = 7 };

struct h5press_warning {
    const char *code;
    struct h5press_error text;
    const char *mend;
};

struct h5press_warnings {
    size_t count;
    struct h5press_warning at[H5PRESS_MAX_WARNINGS];
};

struct h5press_dataset_report {
    const char *file; /* NULL for the inspected file itself */
    const char *path;
    const struct h5press_dataset *dataset;
    char type[48];
    const char *layout;
    uint64_t stored_bytes;
    double ratio; /* of what is written; 0 if nothing is */
    struct h5press_skip_count skips;
    struct h5press_warnings warnings;
};

struct h5press_file_report {
    const char *classic_format; /* which netCDF-3 it is; NULL for HDF5 */
    uint64_t bytes;
    uint64_t stored_bytes;
    uint64_t linked_stored_bytes; /* of the datasets in other files */
    uint64_t metadata_bytes;
    uint64_t user_block;
    uint64_t other_bytes; /* free space, page padding and variable-length values */
    size_t block_size;
    struct h5press_file_space space;
    enum h5press_chunk_order order;
    struct h5press_warnings warnings;
};

/*
 * Calls `on_dataset` for each dataset, and then for each that the file's external links and virtual
 * datasets lead to. No values are decoded. A block size of 0 asks statvfs.
 */
bool h5press_inspect(const char *path, size_t block_size,
                     void (*on_dataset)(void *context, const struct h5press_dataset_report *report),
                     void *context, struct h5press_file_report *file, struct h5press_error *error);
