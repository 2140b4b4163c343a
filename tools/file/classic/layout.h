/*
 * Where a netCDF-3 file keeps its values. libnetcdf does not tell, and reads zeros for whatever a
 * cut-off file lacks, so this is the only way to know that a file is whole.
 */
#pragma once

#include "tools/file/classic/schema.h"

#include <stdio.h>

struct h5press_layout {
    const char *format;
    uint64_t header_bytes;
    uint64_t end;      /* of all that the header describes; set by h5press_check_whole() */
    bool is_streamed;  /* the header does not give the number of records */
    uint64_t *offsets; /* of each variable's first value; to be freed either way */
    size_t variable_count;
};

/* Fails if the header is itself cut off or damaged. The layout starts zeroed. */
bool h5press_layout_read(FILE *stream, struct h5press_layout *layout, struct h5press_error *error);

/* Fails if any value lies past the end of the file, or if the number of records is needed and
 * unknown. */
bool h5press_check_whole(struct h5press_layout *layout, const struct h5press_schema *schema,
                         uint64_t file_bytes, struct h5press_error *error);

/* The bytes that lie together: one record of a record variable, and all of any other. */
uint64_t h5press_nc_run_bytes(const struct h5press_schema *schema,
                              const struct h5press_nc_variable *variable);

/* A record holds a run of each record variable, padded unless there is only one. */
uint64_t h5press_nc_record_bytes(const struct h5press_schema *schema);
