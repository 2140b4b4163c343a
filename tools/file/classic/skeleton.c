/*
 * In netCDF-4, a variable is a dataset and a dimension is a dimension scale: its coordinate
 * variable, or else an empty dataset. Variables and attributes are listed in creation order, and
 * dimensions by the ids in their attributes.
 *
 * libnetcdf could define such a file, but the files that it makes in memory lose the order, and it
 * refuses what old archives are full of, such as a _FillValue of another type than its variable.
 */
#include "tools/file/classic/skeleton.h"

#include "tools/file/attributes.h"
#include "tools/file/classic/bookkeeping.h"

#include <stdio.h>

/* netCDF-4 keeps links and attributes in the order of their creation. */
#define ORDERED (H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED)

#define SMALLEST_CHUNK (4 * KIB)
#define LARGEST_CHUNK MIB

/* An entry in a scale's list of the axes that use it. */
struct use {
    hobj_ref_t dataset;
    int axis;
};

struct scale {
    const struct h5press_nc_variable *coordinate; /* NULL if the dimension has none */
    hobj_ref_t reference;
    struct use *uses;
    size_t use_count;
};

struct builder {
    const struct h5press_schema *schema;
    hid_t file;
    struct scale *scales; /* one for each dimension */
    struct h5press_error *error;
};

/* ---- Types and attributes ---- */

/* The caller closes it. Text is one string of `length` bytes. */
static hid_t hdf5_type(nc_type type, size_t length)
{
    const hid_t types[] = {[NC_BYTE] = H5T_NATIVE_INT8,    [NC_CHAR] = H5T_C_S1,
                           [NC_SHORT] = H5T_NATIVE_INT16,  [NC_INT] = H5T_NATIVE_INT32,
                           [NC_FLOAT] = H5T_NATIVE_FLOAT,  [NC_DOUBLE] = H5T_NATIVE_DOUBLE,
                           [NC_UBYTE] = H5T_NATIVE_UINT8,  [NC_USHORT] = H5T_NATIVE_UINT16,
                           [NC_UINT] = H5T_NATIVE_UINT32,  [NC_INT64] = H5T_NATIVE_INT64,
                           [NC_UINT64] = H5T_NATIVE_UINT64};
    hid_t copy = H5Tcopy(types[type]);
    if (type == NC_CHAR)
        H5Tset_size(copy, max_u64(1, length));
    return copy;
}

static bool put_text(hid_t object, const char *name, const char *text, size_t length,
                     struct h5press_error *error)
{
    SCOPED_ID type = hdf5_type(NC_CHAR, length);
    return h5press_write_attribute(object, name, type, H5PRESS_SCALAR, text, error);
}

static bool put_attributes(hid_t object, const struct h5press_nc_attributes *list,
                           struct h5press_error *error)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct h5press_nc_attribute *attribute = &list->at[i];
        const char *name = attribute->name;
        /* Old tools copied this one from netCDF-4 files, and it can go back as it is. */
        bool is_provenance = strcmp(name, H5PRESS_NC_PROVENANCE) == 0;
        if (h5press_is_reserved_attribute(name) && !is_provenance)
            return h5press_fail(error,
                                "netCDF-4 reserves the attribute name '%s'; rename it first with "
                                "ncrename -a",
                                name);
        SCOPED_ID type = hdf5_type(attribute->type, attribute->length);
        bool is_one_string = attribute->type == NC_CHAR && attribute->length > 0;
        int64_t length = is_one_string ? H5PRESS_SCALAR : (int64_t)attribute->length;
        if (!h5press_write_attribute(object, name, type, length, attribute->values, error))
            return false;
    }
    return true;
}

/* ---- Empty datasets ---- */

/* Whether the variable has the name of its first dimension. */
static bool is_coordinate(const struct h5press_schema *schema,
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
             is_taken && !is_coordinate(schema, variable) ? H5PRESS_NON_COORDINATE_PREFIX : "",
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
    H5Pset_attr_creation_order(dcpl, ORDERED);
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

/* For a dimension that has no coordinate variable. */
static bool add_dimension(hid_t file, const struct h5press_nc_dimension *dimension,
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

static bool add_variable(hid_t file, const struct h5press_schema *schema,
                         const struct h5press_nc_variable *variable, struct h5press_error *error)
{
    SCOPED_ID type = hdf5_type(variable->type, 1);
    struct dataset_form form = {.type = type,
                                .fill = fill_value(variable),
                                .rank = variable->rank,
                                .has_records = h5press_is_record_variable(schema, variable)};
    for (int axis = 0; axis < variable->rank; axis++)
        form.shape[axis] = schema->dimensions[variable->dimensions[axis]].length;
    return check_name(variable->name, error) &&
           create_dataset(file, h5press_dataset_name(schema, variable).text, &form, error);
}

/* ---- Variables and dimension scales ---- */

static bool refer_to(const struct builder *builder, const char *name, hobj_ref_t *reference)
{
    return h5press_ok(H5Rcreate(reference, builder->file, name, H5R_OBJECT, H5I_INVALID_HID), name,
                      builder->error);
}

static bool create_datasets(const struct builder *builder)
{
    const struct h5press_schema *schema = builder->schema;
    for (size_t i = 0; i < schema->variable_count; i++)
        if (is_coordinate(schema, &schema->variables[i]))
            builder->scales[schema->variables[i].dimensions[0]].coordinate = &schema->variables[i];
    for (size_t i = 0; i < schema->dimension_count; i++)
        if (!builder->scales[i].coordinate &&
            !add_dimension(builder->file, &schema->dimensions[i], builder->error))
            return false;
    for (size_t i = 0; i < schema->variable_count; i++)
        if (!add_variable(builder->file, schema, &schema->variables[i], builder->error))
            return false;
    for (size_t i = 0; i < schema->dimension_count; i++)
        if (!refer_to(builder, schema->dimensions[i].name, &builder->scales[i].reference))
            return false;
    return true;
}

/* Gives the dataset its list of scales, and notes the use in each of them. */
static bool attach_scales(const struct builder *builder, const struct h5press_nc_variable *variable,
                          const char *name, hid_t dataset)
{
    hobj_ref_t reference = 0;
    if (!refer_to(builder, name, &reference))
        return false;
    hvl_t list[H5PRESS_RANK_LIMIT];
    for (int axis = 0; axis < variable->rank; axis++) {
        struct scale *scale = &builder->scales[variable->dimensions[axis]];
        h5press_make_room(&scale->uses, scale->use_count, sizeof *scale->uses);
        struct use *use = &scale->uses[scale->use_count++];
        memset(use, 0, sizeof *use); /* its padding is stored too */
        use->dataset = reference;
        use->axis = axis;
        list[axis] = (hvl_t){1, &scale->reference};
    }
    SCOPED_ID type = H5Tvlen_create(H5T_STD_REF_OBJ);
    return h5press_write_attribute(dataset, "DIMENSION_LIST", type, variable->rank, list,
                                   builder->error);
}

static bool describe_variable(const struct builder *builder,
                              const struct h5press_nc_variable *variable)
{
    struct h5press_error *error = builder->error;
    struct h5press_dataset_name name = h5press_dataset_name(builder->schema, variable);
    SCOPED_ID dataset = H5Dopen2(builder->file, name.text, H5P_DEFAULT);
    if (!put_attributes(dataset, &variable->attributes, error))
        return h5press_fail(error, "variable '%s': %s", variable->name, error->text);
    if (variable->rank == 0)
        return true;
    if (!h5press_write_attribute(dataset, "_Netcdf4Coordinates", H5T_NATIVE_INT, variable->rank,
                                 variable->dimensions, error))
        return false;
    /* A scale cannot have scales. */
    return is_coordinate(builder->schema, variable) ||
           attach_scales(builder, variable, name.text, dataset);
}

static bool describe_scale(const struct builder *builder, int id)
{
    static const char class[] = "DIMENSION_SCALE";
    const struct h5press_nc_dimension *dimension = &builder->schema->dimensions[id];
    const struct scale *scale = &builder->scales[id];
    struct h5press_error *error = builder->error;
    char placeholder[NC_MAX_NAME];
    snprintf(placeholder, sizeof placeholder, H5PRESS_BARE_DIMENSION_NAME ".%10zu",
             dimension->is_unlimited ? 0 : dimension->length);
    const char *name = scale->coordinate ? dimension->name : placeholder;
    SCOPED_ID dataset = H5Dopen2(builder->file, dimension->name, H5P_DEFAULT);
    if (!put_text(dataset, "CLASS", class, sizeof class, error) ||
        !put_text(dataset, "NAME", name, strlen(name) + 1, error) ||
        !h5press_write_attribute(dataset, "_Netcdf4Dimid", H5T_NATIVE_INT, H5PRESS_SCALAR, &id,
                                 error))
        return false;
    SCOPED_ID type = H5Tcreate(H5T_COMPOUND, sizeof(struct use));
    H5Tinsert(type, "dataset", offsetof(struct use, dataset), H5T_STD_REF_OBJ);
    H5Tinsert(type, "dimension", offsetof(struct use, axis), H5T_NATIVE_INT);
    return scale->use_count == 0 ||
           h5press_write_attribute(dataset, "REFERENCE_LIST", type, (int64_t)scale->use_count,
                                   scale->uses, error);
}

/* ---- The file ---- */

static bool have_classic_types(const struct h5press_nc_attributes *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i].type > NC_DOUBLE)
            return false;
    return true;
}

/* The classic model lacks the unsigned and 64-bit integers that CDF-5 may have. */
static bool fits_classic_model(const struct h5press_schema *schema)
{
    for (size_t i = 0; i < schema->variable_count; i++)
        if (schema->variables[i].type > NC_DOUBLE ||
            !have_classic_types(&schema->variables[i].attributes))
            return false;
    return have_classic_types(&schema->attributes);
}

static bool describe_file(const struct builder *builder)
{
    static const char writer[] = "version=2,h5press=" H5PRESS_BUILD_VERSION;
    struct h5press_error *error = builder->error;
    SCOPED_ID root = H5Gopen2(builder->file, "/", H5P_DEFAULT);
    if (!put_attributes(root, &builder->schema->attributes, error))
        return false;
    if (fits_classic_model(builder->schema) &&
        !h5press_write_attribute(root, "_nc3_strict", H5T_NATIVE_INT, H5PRESS_SCALAR, &(int){1},
                                 error))
        return false;
    return H5Aexists(root, H5PRESS_NC_PROVENANCE) > 0 ||
           put_text(root, H5PRESS_NC_PROVENANCE, writer, strlen(writer), error);
}

static bool build(const struct builder *builder)
{
    if (!create_datasets(builder))
        return false;
    for (size_t i = 0; i < builder->schema->variable_count; i++)
        if (!describe_variable(builder, &builder->schema->variables[i]))
            return false;
    for (size_t i = 0; i < builder->schema->dimension_count; i++)
        if (!describe_scale(builder, (int)i))
            return false;
    return describe_file(builder);
}

hid_t h5press_build_skeleton(const struct h5press_schema *schema, struct h5press_error *error)
{
    SCOPED struct scale *scales = h5press_allocate(schema->dimension_count, sizeof *scales);
    SCOPED_ID fcpl = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_link_creation_order(fcpl, ORDERED);
    H5Pset_attr_creation_order(fcpl, ORDERED);
    H5Pset_obj_track_times(fcpl, false);
    hid_t file = h5press_create_in_memory(fcpl, 64 * KIB, error);
    bool ok = file >= 0 && build(&(struct builder){schema, file, scales, error});
    for (size_t i = 0; i < schema->dimension_count; i++)
        free(scales[i].uses);
    if (ok)
        return file;
    h5press_release_id(&file);
    return H5I_INVALID_HID;
}
