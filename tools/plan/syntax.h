/* The text forms of the command's values. Each parser reads all of its text, or fails. */
#pragma once

#include "filters/catalogue.h"

/* 8M, 8MiB, 1024k, "8 MB", 1.5g: any letter case, and always powers of 1024. */
bool h5press_parse_size(const char *text, uint64_t *bytes, struct h5press_error *error);

bool h5press_parse_integer(const char *text, long long low, long long high, long long *value,
                           struct h5press_error *error);

/* 10x20x30 or 10,20,30. */
struct h5press_shape {
    int rank;
    uint64_t extents[H5PRESS_RANK_LIMIT];
};
bool h5press_parse_shape(const char *text, struct h5press_shape *shape,
                         struct h5press_error *error);

/* float32, f4, >i2, uint8, complex64 and so on: the size of an element. */
bool h5press_parse_dtype(const char *text, size_t *size, struct h5press_error *error);

/* balanced, series or slices. */
bool h5press_parse_access(const char *text, int *access, struct h5press_error *error);

/* NAME or NAME:LEVEL, from the catalogue of filters. */
bool h5press_parse_codec(const char *text, struct h5press_compression *codec,
                         struct h5press_error *error);

/* An absolute error such as 0.01, or a share of each variable's range such as 0.1%. */
struct h5press_tolerance {
    double amount; /* finite and above zero; for a share, 0.001 and at most 1 */
    bool is_share;
};
bool h5press_parse_tolerance(const char *text, struct h5press_tolerance *tolerance,
                             struct h5press_error *error);

/* 0.99, 99 or 99%: above zero, and at most the whole. */
bool h5press_parse_share(const char *text, double *share, struct h5press_error *error);

enum h5press_chunks_kind { CHUNKS_KEEP, CHUNKS_AUTO, CHUNKS_SHAPE, CHUNKS_NAMED };
struct h5press_chunks {
    enum h5press_chunks_kind kind;
    struct h5press_shape shape;
    char names[H5PRESS_RANK_LIMIT][257]; /* of the extents, for CHUNKS_NAMED; netCDF's limit */
};
bool h5press_parse_chunks(const char *text, struct h5press_chunks *chunks,
                          struct h5press_error *error);
