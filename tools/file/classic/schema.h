/* All that a netCDF file without groups holds, but for its variables' values. */
#pragma once

#include "lib/io/box.h"
#include "tools/file/classic/libnetcdf.h"

/* The global attribute that names a netCDF-4 file's writer. libnetcdf and ncdump hide it. */
#define H5PRESS_NC_PROVENANCE "_NCProperties"

struct h5press_nc_attribute {
    char name[NC_MAX_NAME + 1];
    nc_type type;
    size_t length;
    void *values;
};

struct h5press_nc_attributes {
    struct h5press_nc_attribute *at;
    size_t count;
};

struct h5press_nc_dimension {
    char name[NC_MAX_NAME + 1];
    size_t length;
    bool is_unlimited;
};

struct h5press_nc_variable {
    char name[NC_MAX_NAME + 1];
    nc_type type;
    int rank;
    int dimensions[H5PRESS_RANK_LIMIT];
    struct h5press_nc_attributes attributes;
};

/* The index of a dimension or variable is its netCDF id. */
struct h5press_schema {
    struct h5press_nc_dimension *dimensions;
    size_t dimension_count;
    struct h5press_nc_variable *variables;
    size_t variable_count;
    struct h5press_nc_attributes attributes;
};

#define SCOPED_SCHEMA __attribute__((cleanup(h5press_schema_free))) struct h5press_schema

/* The schema starts zeroed, and must be freed either way. */
bool h5press_schema_read(int ncid, struct h5press_schema *schema, struct h5press_error *error);
void h5press_schema_free(struct h5press_schema *schema);

/* Fails, naming the first thing that differs. Order counts; H5PRESS_NC_PROVENANCE does not. */
bool h5press_schemas_match(const struct h5press_schema *a, const struct h5press_schema *b,
                           struct h5press_error *error);

/* The bytes of one value; 0 for a type that netCDF-3 does not have. */
size_t h5press_nc_type_size(int64_t type);

bool h5press_is_record_variable(const struct h5press_schema *schema,
                                const struct h5press_nc_variable *variable);
