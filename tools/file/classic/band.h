/*
 * Each record holds a run of every record variable. To read one variable of short runs, libnetcdf
 * reads the whole file. A band is the same few bytes of every record, kept for the neighbours.
 */
#pragma once

#include "tools/file/classic/layout.h"

/* It starts zeroed, but for the first three members. Its bytes are to be freed. */
struct h5press_band {
    int descriptor;
    uint64_t file_bytes;
    uint64_t record_bytes;
    uint64_t offset; /* in the file, of its part of the first record */
    uint64_t width;  /* 0 while it holds nothing */
    uint8_t *bytes;
};

/* Whether the variable is one of several in a record, and small enough for a band. */
bool h5press_band_suits(const struct h5press_band *band, const struct h5press_schema *schema,
                        const struct h5press_nc_variable *variable);

/* Reads values in this machine's byte order. `offset` is that of the variable's first. */
bool h5press_band_read(struct h5press_band *band, const struct h5press_schema *schema,
                       const struct h5press_nc_variable *variable, uint64_t offset,
                       const struct h5press_box *box, void *values, struct h5press_error *error);
