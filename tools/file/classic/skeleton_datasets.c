#include "tools/file/classic/skeleton_datasets.h"

#include "tools/file/classic/bookkeeping.h"
#include "tools/file/classic/skeleton_attributes.h"

#include <stdio.h>

#define SMALLEST_CHUNK (4 * KIB)
#define LARGEST_CHUNK MIB

bool h5press_nc_is_coordinate(const struct h5press_schema *schema,
                              const struct h5press_nc_variable *variable)
{
    return variable->rank > 0 &&
           strcmp(variable->name, schema->dimensions[variable->dimensions[0]].name) == 0;
}

struct h5press_dataset_name h5press_dataset_name(const struct h5press_schema *schema,
                                                 const struct h5press_nc_variable *variable)
{
    bool is_taken = false;
    for (size_t i = 0; i < schema->dimension_count; i++)
        is_taken |= strcmp(variable->name, schema->dimensions[i].name) == 0;
    struct h5press_dataset_name name;
    snprintf(name.text, sizeof name.text, "%s%s",
             is_taken && !h5press_nc_is_coordinate(schema, variable) ? H5PRESS_NON_COORDINATE_PREFIX
                                                                     : "",
             variable->name);
    return name;
}

/* A _FillValue that is not one value of the variable's type is no fill to libnetcdf. */
static const void *fill_value(const struct h5press_nc_variable *variable)
{
    static const union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } defaults[] = {
        [NC_BYTE] = {.i8 = NC_FILL_BYTE},      [NC_CHAR] = {.i8 = NC_FILL_CHAR},
        [NC_SHORT] = {.i16 = NC_FILL_SHORT},   [NC_INT] = {.i32 = NC_FILL_INT},
        [NC_FLOAT] = {.f32 = NC_FILL_FLOAT},   [NC_DOUBLE] = {.f64 = NC_FILL_DOUBLE},
        [NC_UBYTE] = {.u8 = NC_FILL_UBYTE},    [NC_USHORT] = {.u16 = NC_FILL_USHORT},
        [NC_UINT] = {.u32 = NC_FILL_UINT},     [NC_INT64] = {.i64 = NC_FILL_INT64},
        [NC_UINT64] = {.u64 = NC_FILL_UINT64},
    };
    for (size_t i = 0; i < variable->attributes.count; i++) {
        const struct h5press_nc_attribute *attribute = &variable->attributes.at[i];
        bool fits = attribute->type == variable->type && attribute->length == 1;
        if (fits && strcmp(attribute->name, "_FillValue") == 0)
            return attribute->values;
    }
    return &defaults[variable->type];
}

/* The chunks that are nearest to how records lie in the file: one each, if it is of a fair size. */
static void set_record_chunks(hid_t dcpl, int rank, const hsize_t *shape, size_t element_size)
{
    hsize_t chunk[H5PRESS_RANK_LIMIT];
    uint64_t bytes = element_size;
    for (int axis = rank - 1; axis > 0; axis--) {
        uint64_t longest = max_u64(1, LARGEST_CHUNK / bytes);
        uint64_t pieces = max_u64(1, divide_up(shape[axis], longest));
        chunk[axis] = max_u64(1, divide_up(shape[axis], pieces));
        bytes *= chunk[axis];
    }
    chunk[0] = max_u64(1, SMALLEST_CHUNK / bytes);
    H5Pset_chunk(dcpl, rank, chunk);
}

struct dataset_form {
    hid_t type;
    const void *fill; /* may be NULL */
    int rank;
    hsize_t shape[H5PRESS_RANK_LIMIT];
    bool has_records;
};

static bool check_name(const char *name, struct h5press_error *error)
{
    const char *prefix = H5PRESS_NON_COORDINATE_PREFIX;
    bool is_path = strchr(name, '/') || strcmp(name, ".") == 0;
    return (!is_path && strncmp(name, prefix, strlen(prefix)) != 0) ||
           h5press_fail(
               error, "netCDF-4 does not allow the name '%s'; change it first with ncrename", name);
}

static bool create_dataset(hid_t file, const char *name, const struct dataset_form *form,
                           struct h5press_error *error)
{
    hsize_t max_shape[H5PRESS_RANK_LIMIT];
    memcpy(max_shape, form->shape, sizeof max_shape);
    SCOPED_ID dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_attr_creation_order(dcpl, H5PRESS_ORDERED);
    H5Pset_obj_track_times(dcpl, false);
    if (form->fill)
        H5Pset_fill_value(dcpl, form->type, form->fill);
    if (form->has_records) {
        max_shape[0] = H5S_UNLIMITED;
        set_record_chunks(dcpl, form->rank, form->shape, H5Tget_size(form->type));
    }
    SCOPED_ID space = H5Screate_simple(form->rank, form->shape, max_shape);
    SCOPED_ID dataset = H5Dcreate2(file, name, form->type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    return h5press_ok(dataset, name, error);
}

bool h5press_skeleton_add_dimension(hid_t file, const struct h5press_nc_dimension *dimension,
                                    struct h5press_error *error)
{
    /* An unlimited dimension takes its length from the variables that use it. */
    struct dataset_form form = {.type = H5T_IEEE_F32BE,
                                .rank = 1,
                                .shape = {dimension->is_unlimited ? 0 : dimension->length},
                                .has_records = dimension->is_unlimited};
    return check_name(dimension->name, error) &&
           create_dataset(file, dimension->name, &form, error);
}

bool h5press_skeleton_add_variable(hid_t file, const struct h5press_schema *schema,
                                   const struct h5press_nc_variable *variable,
                                   struct h5press_error *error)
{
    SCOPED_ID type = h5press_nc_hdf5_type(variable->type, 1);
    struct dataset_form form = {.type = type,
                                .fill = fill_value(variable),
                                .rank = variable->rank,
                                .has_records = h5press_is_record_variable(schema, variable)};
    for (int axis = 0; axis < variable->rank; axis++)
        form.shape[axis] = schema->dimensions[variable->dimensions[axis]].length;
    return check_name(variable->name, error) &&
           create_dataset(file, h5press_dataset_name(schema, variable).text, &form, error);
}
