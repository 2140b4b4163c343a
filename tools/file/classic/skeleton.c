/*
 * In netCDF-4, a variable is a dataset and a dimension is a dimension scale: its coordinate
 * variable, or else an empty dataset. Variables and attributes are listed in creation order, and
 * dimensions by the ids in their attributes.
 *
 * libnetcdf could define such a file, but the files that it makes in memory lose the order, and it
 * refuses what old archives are full of, such as a _FillValue of another type than its variable.
 */
#include "tools/file/classic/skeleton.h"

#include "tools/file/classic/bookkeeping.h"
#include "tools/file/classic/skeleton_attributes.h"
#include "tools/file/classic/skeleton_datasets.h"

#include <stdio.h>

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
        if (h5press_nc_is_coordinate(schema, &schema->variables[i]))
            builder->scales[schema->variables[i].dimensions[0]].coordinate = &schema->variables[i];
    for (size_t i = 0; i < schema->dimension_count; i++)
        if (!builder->scales[i].coordinate &&
            !h5press_skeleton_add_dimension(builder->file, &schema->dimensions[i], builder->error))
            return false;
    for (size_t i = 0; i < schema->variable_count; i++)
        if (!h5press_skeleton_add_variable(builder->file, schema, &schema->variables[i],
                                           builder->error))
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
    return h5press_skeleton_put(dataset, "DIMENSION_LIST", type, variable->rank, list,
                                builder->error);
}

static bool describe_variable(const struct builder *builder,
                              const struct h5press_nc_variable *variable)
{
    struct h5press_error *error = builder->error;
    struct h5press_dataset_name name = h5press_dataset_name(builder->schema, variable);
    SCOPED_ID dataset = H5Dopen2(builder->file, name.text, H5P_DEFAULT);
    if (!h5press_skeleton_put_attributes(dataset, &variable->attributes, error))
        return h5press_fail(error, "variable '%s': %s", variable->name, error->text);
    if (variable->rank == 0)
        return true;
    if (!h5press_skeleton_put(dataset, "_Netcdf4Coordinates", H5T_NATIVE_INT, variable->rank,
                              variable->dimensions, error))
        return false;
    /* A scale cannot have scales. */
    return h5press_nc_is_coordinate(builder->schema, variable) ||
           attach_scales(builder, variable, name.text, dataset);
}

static bool put_uses(hid_t dataset, const struct scale *scale, struct h5press_error *error)
{
    SCOPED_ID type = H5Tcreate(H5T_COMPOUND, sizeof(struct use));
    H5Tinsert(type, "dataset", offsetof(struct use, dataset), H5T_STD_REF_OBJ);
    H5Tinsert(type, "dimension", offsetof(struct use, axis), H5T_NATIVE_INT);
    return h5press_skeleton_put(dataset, "REFERENCE_LIST", type, (int64_t)scale->use_count,
                                scale->uses, error);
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
    if (!h5press_skeleton_put_text(dataset, "CLASS", class, sizeof class, error) ||
        !h5press_skeleton_put_text(dataset, "NAME", name, strlen(name) + 1, error) ||
        !h5press_skeleton_put(dataset, "_Netcdf4Dimid", H5T_NATIVE_INT, H5PRESS_SCALAR, &id, error))
        return false;
    return scale->use_count == 0 || put_uses(dataset, scale, error);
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
    if (!h5press_skeleton_put_attributes(root, &builder->schema->attributes, error))
        return false;
    if (fits_classic_model(builder->schema) &&
        !h5press_skeleton_put(root, "_nc3_strict", H5T_NATIVE_INT, H5PRESS_SCALAR, &(int){1},
                              error))
        return false;
    return H5Aexists(root, H5PRESS_NC_PROVENANCE) > 0 ||
           h5press_skeleton_put_text(root, H5PRESS_NC_PROVENANCE, writer, strlen(writer), error);
}

static hid_t create_file(struct h5press_error *error)
{
    SCOPED_ID fcpl = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_link_creation_order(fcpl, H5PRESS_ORDERED);
    H5Pset_attr_creation_order(fcpl, H5PRESS_ORDERED);
    H5Pset_obj_track_times(fcpl, false);
    return h5press_create_in_memory(fcpl, 64 * KIB, error);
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
    hid_t file = create_file(error);
    bool ok = file >= 0 && build(&(struct builder){schema, file, scales, error});
    for (size_t i = 0; i < schema->dimension_count; i++)
        free(scales[i].uses);
    if (ok)
        return file;
    h5press_release_id(&file);
    return H5I_INVALID_HID;
}
