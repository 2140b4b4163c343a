#include "lib/files/conventions/conventions.h"

#include "lib/files/model/attributes.h"

#include <fnmatch.h>
#include <stdio.h>

static bool text_matches(hid_t object, const char *attribute, const char *pattern)
{
    SCOPED_NAMES texts = {0};
    h5press_attribute_texts(object, attribute, &texts);
    return texts.count > 0 && fnmatch(pattern, texts.at[0], FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool is_scale(hid_t object)
{
    return text_matches(object, "CLASS", "DIMENSION_SCALE");
}

/* CF looks a name up in the variable's group, and then in each group above it. */
static void mark_named(const struct h5press_inventory *inventory,
                       const struct h5press_object *owner, const char *name, bool *is_coordinate)
{
    const char *end =
        owner->type == H5O_TYPE_GROUP ? strchr(owner->path, 0) : strrchr(owner->path, '/');
    for (; end; end = memrchr(owner->path, '/', (size_t)(end - owner->path))) {
        SCOPED char *path = NULL;
        if (asprintf(&path, "%.*s/%s", *name == '/' ? 0 : (int)(end - owner->path), owner->path,
                     name) < 0)
            return;
        size_t index = h5press_object_named(inventory, path);
        if (index != H5PRESS_NO_OBJECT) {
            is_coordinate[index] = true;
            return;
        }
    }
}

void h5press_find_coordinates(const struct h5press_inventory *inventory, bool *is_coordinate)
{
    static const char *const lists[] = {
        "coordinates",      "bounds",           "climatology",   "node_coordinates",
        "edge_coordinates", "face_coordinates", "formula_terms", "axes"};
    /* CF spells the units degrees_north, degree_N, degreesN and so on. */
    static const char *const signs[][2] = {
        {"units", "degree?(s)?(_)@(N|north|E|east)"},
        {"standard_name", "@(?(grid_)@(latitude|longitude)|time)"},
        {"units", "* since *"},
        {"axis", "[XYZT]"}};
    for (size_t i = 0; i < inventory->count; i++) {
        SCOPED_ID object = H5Oopen(inventory->file, inventory->objects[i].path, H5P_DEFAULT);
        const char *base_name = strrchr(inventory->objects[i].path, '/') + 1;
        is_coordinate[i] |=
            is_scale(object) || fnmatch("@(lat|latitude|lon|longitude|time)", base_name,
                                        FNM_EXTMATCH | FNM_CASEFOLD) == 0;
        for (size_t j = 0; j < COUNT_OF(signs); j++)
            is_coordinate[i] |= text_matches(object, signs[j][0], signs[j][1]);
        SCOPED_NAMES texts = {0};
        for (size_t j = 0; j < COUNT_OF(lists); j++)
            h5press_attribute_texts(object, lists[j], &texts);
        for (size_t j = 0; j < texts.count; j++) {
            char *rest = texts.at[j];
            for (const char *name = NULL; (name = strtok_r(rest, " \t\n,:", &rest));)
                mark_named(inventory, &inventory->objects[i], name, is_coordinate);
        }
    }
}

static bool has_base_name(const struct h5press_inventory *inventory, size_t object,
                          const char *name)
{
    return object != H5PRESS_NO_OBJECT &&
           strcmp(strrchr(inventory->objects[object].path, '/') + 1, name) == 0;
}

/* A netCDF coordinate of several dimensions has no scales attached. It lists the dimensions' ids.
 */
static bool has_netcdf_dimension(const struct h5press_inventory *inventory, hid_t dataset, int axis,
                                 const char *name)
{
    double ids[H5PRESS_RANK_LIMIT];
    if (h5press_attribute_numbers(dataset, "_Netcdf4Coordinates", ids, COUNT_OF(ids)) <=
        (size_t)axis)
        return false;
    for (size_t i = 0; i < inventory->count; i++) {
        double id = 0;
        SCOPED_ID scale = has_base_name(inventory, i, name)
                              ? H5Oopen(inventory->file, inventory->objects[i].path, H5P_DEFAULT)
                              : H5I_INVALID_HID;
        if (scale >= 0 && h5press_attribute_numbers(scale, "_Netcdf4Dimid", &id, 1) &&
            id == ids[axis])
            return true;
    }
    return false;
}

bool h5press_axis_is_named(const struct h5press_inventory *inventory, size_t object,
                           const struct h5press_open_dataset *dataset, int axis, const char *name)
{
    SCOPED_NAMES labels = {0};
    h5press_attribute_texts(dataset->id, "DIMENSION_LABELS", &labels);
    if (((size_t)axis < labels.count && strcmp(labels.at[axis], name) == 0) ||
        (is_scale(dataset->id) &&
         (axis == 0 ? has_base_name(inventory, object, name)
                    : has_netcdf_dimension(inventory, dataset->id, axis, name))))
        return true;

    struct h5press_error ignored;
    SCOPED_ATTRIBUTE list = {0};
    if (H5Aexists(dataset->id, "DIMENSION_LIST") <= 0 ||
        !h5press_attribute_read(dataset->id, "DIMENSION_LIST", &list, &ignored) ||
        H5Tget_class(list.type) != H5T_VLEN || (size_t)axis >= list.count)
        return false;
    SCOPED_ID item = H5Tget_super(list.type);
    const hvl_t *scales = (hvl_t *)list.values + axis;
    for (size_t i = 0; H5Tequal(item, H5T_STD_REF_OBJ) > 0 && i < scales->len; i++)
        if (has_base_name(inventory, h5press_object_at(inventory, ((hobj_ref_t *)scales->p)[i]),
                          name))
            return true;
    return false;
}
