#include "lib/files/conventions.h"

#include "common/ieee.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>

/* What netCDF's readers take for missing in a float variable with no _FillValue. */
#define NETCDF_DEFAULT_FILL 9.9692099683868690e+36

const char *h5press_rounding_attribute(enum h5press_rounding_kind kind)
{
    return kind == H5PRESS_ROUND_DIGITS ? "least_significant_digit"
                                        : "_QuantizeBitRoundNumberOfSignificantBits";
}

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
        {"axis", "[XYZT]"}};
    for (size_t i = 0; i < inventory->count; i++) {
        SCOPED_ID object = H5Oopen(inventory->file, inventory->objects[i].path, H5P_DEFAULT);
        is_coordinate[i] |= is_scale(object);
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

static double as_element(double value, size_t size)
{
    return ieee_value(ieee_bits(value, size), size);
}

static bool survives(struct h5press_rounding rounding, double value, size_t size)
{
    struct h5press_element element = {
        .kind = H5PRESS_FLOAT, .size = size, .big_endian = HOST_IS_BIG_ENDIAN};
    uint8_t bytes[8];
    store_native(bytes, ieee_bits(value, size), size);
    h5press_round_chunk(rounding, &element, bytes, size);
    return load_native(bytes, size) == ieee_bits(value, size);
}

struct h5press_markers h5press_find_markers(const struct h5press_open_dataset *dataset,
                                            struct h5press_rounding rounding)
{
    const struct h5press_element *element = &dataset->element;
    struct h5press_markers markers = {.valid = {-INFINITY, INFINITY}};
    double *values = markers.values;
    size_t count = h5press_attribute_numbers(dataset->id, "_FillValue", values, 1);
    H5D_fill_time_t fill_time = H5D_FILL_TIME_IFSET;
    H5Pget_fill_time(dataset->dcpl, &fill_time);
    if (count == 0 && fill_time == H5D_FILL_TIME_NEVER &&
        !survives(rounding, NETCDF_DEFAULT_FILL, element->size))
        values[count++] = NETCDF_DEFAULT_FILL;
    count += h5press_attribute_numbers(dataset->id, "missing_value", values + count,
                                       COUNT_OF(markers.values) - count);
    SCOPED_NAMES texts = {0};
    h5press_attribute_texts(dataset->id, "missing_value", &texts);
    if (texts.count > 0) /* then there were no numbers, so there is room */
        values[count++] = strtod(texts.at[0], NULL);
    for (size_t i = 0; i < count; i++) {
        double value = as_element(values[i], element->size);
        if (isfinite(value) &&
            !(element->has_fill && value == ieee_value(element->fill, element->size)))
            values[markers.count++] = value;
    }
    markers.any = markers.count > 0;

    h5press_attribute_numbers(dataset->id, "valid_range", markers.valid, 2);
    h5press_attribute_numbers(dataset->id, "valid_min", &markers.valid[0], 1);
    h5press_attribute_numbers(dataset->id, "valid_max", &markers.valid[1], 1);
    for (size_t i = 0; i < 2; i++) {
        markers.valid[i] = as_element(markers.valid[i], element->size);
        markers.any |= isfinite(markers.valid[i]);
    }
    return markers;
}

bool h5press_is_missing(const struct h5press_markers *markers, double value)
{
    bool missing = value < markers->valid[0] || value > markers->valid[1];
    for (size_t i = 0; i < markers->count; i++)
        missing |= value == markers->values[i];
    return missing;
}

void h5press_round_values(const struct h5press_open_dataset *dataset,
                          struct h5press_rounding rounding, const struct h5press_markers *markers,
                          uint8_t *values, size_t count)
{
    const struct h5press_element *element = &dataset->element;
    size_t size = element->size;
    if (!markers->any) {
        h5press_round_chunk(rounding, element, values, count * size);
        return;
    }
    enum { STRIP = 1024 };
    uint8_t before[STRIP * 8];
    uint8_t after[STRIP * 8];
    for (size_t first = 0; first < count; first += STRIP) {
        size_t length = min_u64(STRIP, count - first);
        h5press_elements_load(element, values, count * size, first, length, before);
        h5press_round_native(rounding, element, after, before, length);
        for (size_t at = 0; at < length * size; at += size)
            if (h5press_is_missing(markers, ieee_load(before + at, size)) ||
                h5press_is_missing(markers, ieee_load(after + at, size)))
                memcpy(after + at, before + at, size);
        h5press_elements_store(element, values, count * size, first, length, after);
    }
}
