/*
 * Every filter that this build has a codec for: those listed in filters/CMakeLists.txt, and HDF5's
 * gzip, shuffle and fletcher32. Nothing here needs HDF5.
 */
#pragma once

#include "common/codec/filter.h"

/* Filter number `index`, or NULL past the last. */
const struct h5press_filter *h5press_filter_at(size_t index);

/* NULL if there is no codec for that id. */
const struct h5press_filter *h5press_find_filter(int id);

/* The short name of a filter in the catalogue or built into HDF5; NULL for any other id. */
const char *h5press_filter_name(int id);

/* A filter as users choose it. Both pointers are NULL for no compression. */
struct h5press_compression {
    const struct h5press_filter *filter;
    const struct h5press_recipe *recipe;
    int level;
};

/* Compression number `index` at its default level. Past the last, it is no compression. */
struct h5press_compression h5press_compression_at(size_t index);

/* What repack uses unless it is told otherwise: gzip. */
struct h5press_compression h5press_default_compression(void);

/* Finds a compression by the first `length` bytes of `name`, which may be an alias or in any
 * letter case, at its default level. */
bool h5press_find_compression(const char *name, size_t length,
                              struct h5press_compression *compression, struct h5press_error *error);

/* Checks the level against its range, and sets it. */
bool h5press_set_level(struct h5press_compression *compression, long long level,
                       struct h5press_error *error);

/* Such as "zstd", or "none". */
const char *h5press_compression_name(struct h5press_compression compression);

/* Such as "gzip, zstd or none". */
struct h5press_compression_names {
    char text[512];
};
struct h5press_compression_names h5press_list_compressions(void);
