/*
 * A netCDF-3 file (classic, 64-bit offset or CDF-5), presented as the netCDF-4 file that it would
 * become. Its dimensions, variables and attributes are built as a skeleton: an HDF5 file in memory
 * that stores no values. All code that looks at structure works on that as on any other file, and
 * values are read from the netCDF-3 file when they are asked for.
 */
#pragma once

#include "common/codec/error.h"
#include "lib/io/box.h"

#include <H5Ipublic.h>

struct h5press_classic_variable;

struct h5press_classic_facts {
    char *path;
    const char *format; /* such as "netCDF-3 (64-bit offset)" */
    uint64_t header_bytes;
    uint64_t end; /* of all that the header describes */
};

/*
 * Returns the skeleton, for h5press_classic_close() and then H5Fclose(). Fails if the file is cut
 * off, holds what netCDF-4 cannot, or libnetcdf is not at hand.
 */
hid_t h5press_classic_open(const char *path, struct h5press_error *error);

/* Loads and starts libnetcdf now, once for all the processes that will be forked. Opening reports
 * a failure. */
void h5press_classic_prepare(void);

/* Does nothing for a file that is not a skeleton. */
void h5press_classic_close(hid_t file);

/* The netCDF-3 file behind a skeleton; NULL for any other file. */
const struct h5press_classic_facts *h5press_classic_behind(hid_t file);

/* The variable that a dataset stands for. NULL if it is only a dimension, or `file` no skeleton. */
const struct h5press_classic_variable *h5press_classic_variable(hid_t file, const char *path);

/* Reads values in this machine's byte order. Fails if the file has changed since it was opened. */
bool h5press_classic_read(const struct h5press_classic_variable *variable,
                          const struct h5press_box *box, void *values, struct h5press_error *error);

/*
 * Fails unless libnetcdf finds the same dimensions, variables and attributes, in the same order, in
 * the skeleton as in the netCDF-3 file. What equals the skeleton then equals that file. A file
 * that is no skeleton passes.
 */
bool h5press_classic_check_skeleton(hid_t file, struct h5press_error *error);
