/*
 * libnetcdf is loaded when the first netCDF-3 file is met. It brings dozens of other libraries with
 * it, and to link it would slow every start of the command.
 */
#pragma once

#include "common/codec/error.h"

#include <netcdf.h>
#include <netcdf_mem.h>

/* Each has the name of libnetcdf's function, less "nc_". */
struct h5press_libnetcdf {
    __typeof__(nc_initialize) *initialize;
    __typeof__(nc__open) *_open;
    __typeof__(nc_open_mem) *open_mem;
    __typeof__(nc_close) *close;
    __typeof__(nc_strerror) *strerror;
    __typeof__(nc_inq) *inq;
    __typeof__(nc_inq_dim) *inq_dim;
    __typeof__(nc_inq_varndims) *inq_varndims;
    __typeof__(nc_inq_var) *inq_var;
    __typeof__(nc_inq_attname) *inq_attname;
    __typeof__(nc_inq_att) *inq_att;
    __typeof__(nc_get_att) *get_att;
    __typeof__(nc_get_vara) *get_vara;
};

/* Filled in by h5press_load_libnetcdf(), which may be called any number of times. */
extern struct h5press_libnetcdf h5press_nc;
bool h5press_load_libnetcdf(struct h5press_error *error);

/* Whether `status`, returned by libnetcdf, is a success. Otherwise fails with its reason. */
bool h5press_nc_ok(int status, const char *what, struct h5press_error *error);
