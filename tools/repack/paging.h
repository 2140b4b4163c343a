/* The paged layout for object stores. */
#pragma once

#include "tools/repack/write.h"

enum { H5PRESS_MIN_PAGE = 512 };
#define H5PRESS_MAX_PAGE (1024 * MIB)

/*
 * Copies a finished, unpaged output into pages: the largest for which the file grows by no more
 * than 10% or 1 MiB. Only the real chunk sizes can tell, which is why the unpaged file comes first.
 * Sets space->page_size.
 */
bool h5press_write_paged(struct h5press_output *paged, const struct h5press_output *unpaged,
                         const char *destination, const struct h5press_copy *first_copy,
                         struct h5press_file_space *space, struct h5press_error *error);

/* The caches that a reader should ask for. A file cannot store them. */
struct h5press_reader_settings {
    uint64_t page_buffer_bytes;
    uint64_t cache_bytes;
    uint64_t cache_slots;
};
struct h5press_reader_settings h5press_reader_settings(const struct h5press_inventory *output,
                                                       const struct h5press_dataset_plan *plans,
                                                       size_t plan_count);
