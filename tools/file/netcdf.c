#include "tools/file/netcdf.h"

#include "lib/rules/words.h"
#include "tools/base/paths.h"
#include "tools/file/attributes.h"
#include "tools/file/classic/bookkeeping.h"

#include <strings.h>

size_t h5press_variable_named(const struct h5press_inventory *inventory, const char *path)
{
    const char *name = h5press_base_name(path);
    SCOPED char *stored =
        h5press_format("%.*s" H5PRESS_NON_COORDINATE_PREFIX "%s", (int)(name - path), path, name);
    size_t variable = h5press_object_named(inventory, stored);
    return variable != H5PRESS_NO_OBJECT ? variable : h5press_object_named(inventory, path);
}

const char *h5press_netcdf_name(const char *name)
{
    size_t hidden = strlen(H5PRESS_NON_COORDINATE_PREFIX);
    return strncmp(name, H5PRESS_NON_COORDINATE_PREFIX, hidden) == 0 ? name + hidden : name;
}

char *h5press_netcdf_path(const char *path)
{
    const char *name = h5press_base_name(path);
    return h5press_format("%.*s%s", (int)(name - path), path, h5press_netcdf_name(name));
}

static bool attribute_starts_with(hid_t object, const char *attribute, const char *start)
{
    SCOPED_TEXTS texts = {0};
    h5press_attribute_texts(object, attribute, &texts);
    return texts.count > 0 && strncasecmp(texts.at[0], start, strlen(start)) == 0;
}

bool h5press_is_bare_dimension(hid_t object)
{
    return attribute_starts_with(object, "NAME", H5PRESS_BARE_DIMENSION_NAME);
}

static bool has_base_name(const struct h5press_inventory *inventory, size_t object,
                          const char *name)
{
    return object != H5PRESS_NO_OBJECT &&
           strcmp(h5press_base_name(inventory->objects[object].path), name) == 0;
}

/* A coordinate of several dimensions has no scales attached. It lists the dimensions' ids. */
static bool has_netcdf_dimension(const struct h5press_inventory *inventory, hid_t dataset, int axis,
                                 const char *name)
{
    SCOPED_NUMBERS ids = h5press_read_numbers(dataset, "_Netcdf4Coordinates");
    if (ids.count <= (size_t)axis)
        return false;
    for (size_t i = 0; i < inventory->count; i++) {
        if (!has_base_name(inventory, i, name))
            continue;
        SCOPED_ID scale = H5Oopen(inventory->file, inventory->objects[i].path, H5P_DEFAULT);
        SCOPED_NUMBERS id = h5press_read_numbers(scale, "_Netcdf4Dimid");
        if (id.count > 0 && id.at[0] == ids.at[axis])
            return true;
    }
    return false;
}

typedef bool scale_test(const struct h5press_inventory *inventory, size_t scale, const char *name);

static bool has_scale(const struct h5press_inventory *inventory, hid_t dataset, int axis,
                      scale_test *fits, const char *name)
{
    struct h5press_error ignored;
    SCOPED_ATTRIBUTE list = {0};
    if (H5Aexists(dataset, "DIMENSION_LIST") <= 0 ||
        !h5press_attribute_read(dataset, "DIMENSION_LIST", &list, &ignored))
        return false;
    if (H5Tget_class(list.type) != H5T_VLEN || (size_t)axis >= list.count)
        return false;
    SCOPED_ID item = H5Tget_super(list.type);
    if (H5Tequal(item, H5T_STD_REF_OBJ) <= 0)
        return false;
    const hvl_t *scales = (hvl_t *)list.values + axis;
    const hobj_ref_t *addresses = scales->p;
    for (size_t i = 0; i < scales->len; i++)
        if (fits(inventory, h5press_object_at(inventory, addresses[i]), name))
            return true;
    return false;
}

bool h5press_axis_is_named(const struct h5press_inventory *inventory, size_t object,
                           const struct h5press_dataset *dataset, int axis, const char *name)
{
    SCOPED_TEXTS labels = {0};
    h5press_attribute_texts(dataset->id, "DIMENSION_LABELS", &labels);
    if ((size_t)axis < labels.count && strcmp(labels.at[axis], name) == 0)
        return true;
    if (has_scale(inventory, dataset->id, axis, has_base_name, name))
        return true;
    if (!attribute_starts_with(dataset->id, "CLASS", "DIMENSION_SCALE"))
        return false;
    return axis == 0 ? has_base_name(inventory, object, name)
                     : has_netcdf_dimension(inventory, dataset->id, axis, name);
}

static bool is_time_coordinate(const struct h5press_inventory *inventory, size_t scale,
                               const char *name)
{
    if (scale == H5PRESS_NO_OBJECT)
        return false;
    const struct {
        const char *attribute;
        const char *word;
    } marks[] = {{"units", "since"}, {"axis", "t"}, {"standard_name", name}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        SCOPED_TEXTS texts = {0};
        h5press_attribute_texts_at(inventory->file, inventory->objects[scale].path,
                                   marks[i].attribute, &texts);
        if (texts.count > 0 && h5press_has_word(texts.at[0], marks[i].word))
            return true;
    }
    return false;
}

bool h5press_axis_is_time(const struct h5press_inventory *inventory, size_t object,
                          const struct h5press_dataset *dataset, int axis)
{
    static const char name[] = "time";
    return h5press_axis_is_named(inventory, object, dataset, axis, name) ||
           has_scale(inventory, dataset->id, axis, is_time_coordinate, name) ||
           (dataset->whole.rank == 1 && is_time_coordinate(inventory, object, name));
}

bool h5press_file_has_axis(const struct h5press_inventory *inventory, const char *name)
{
    struct h5press_error ignored;
    for (size_t i = 0; i < inventory->count; i++) {
        const struct h5press_object *object = &inventory->objects[i];
        SCOPED_DATASET dataset = {0};
        if (object->type != H5O_TYPE_DATASET || object->attribute_count == 0 ||
            !h5press_dataset_open(inventory->file, object->path, &dataset, &ignored))
            continue;
        for (int axis = 0; axis < dataset.whole.rank; axis++)
            if (h5press_axis_is_named(inventory, i, &dataset, axis, name))
                return true;
    }
    return false;
}
