#include "tools/file/attributes.h"

#include <math.h>

static hid_t creation_properties(hid_t object)
{
    switch (H5Iget_type(object)) {
    case H5I_GROUP:
        return H5Gget_create_plist(object);
    case H5I_DATASET:
        return H5Dget_create_plist(object);
    default:
        return H5Tget_create_plist(object);
    }
}

static herr_t add_name(hid_t object, const char *name, const H5A_info_t *info, void *names)
{
    (void)object, (void)info;
    h5press_texts_add(names, name, SIZE_MAX);
    return 0;
}

bool h5press_list_attributes(hid_t object, struct h5press_texts *names, bool *ordered,
                             struct h5press_error *error)
{
    /* Asking for the order is slow, and most objects have none to tell. */
    struct h5press_object_facts facts;
    bool has_several = !h5press_object_facts(object, ".", &facts) || facts.attribute_count > 1;
    SCOPED_ID properties = has_several ? creation_properties(object) : H5I_INVALID_HID;
    unsigned order = 0;
    if (has_several)
        H5Pget_attr_creation_order(properties, &order);
    *ordered = order != 0;
    return h5press_ok(H5Aiterate2(object, order ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC,
                                  NULL, add_name, names),
                      "cannot list the attributes", error);
}

/* Of an attribute that has only its id. */
static bool read_values(struct h5press_attribute *attribute, struct h5press_error *error)
{
    if (!h5press_ok(attribute->id, "cannot open it", error) ||
        !h5press_ok(attribute->type = H5Aget_type(attribute->id), "cannot read its type", error) ||
        !h5press_ok(attribute->space = H5Aget_space(attribute->id), "cannot read its shape", error))
        return false;
    attribute->count = (size_t)H5Sget_simple_extent_npoints(attribute->space);
    attribute->values = h5press_calloc(attribute->count, H5Tget_size(attribute->type), error);
    return attribute->values &&
           (attribute->count == 0 ||
            h5press_ok(H5Aread(attribute->id, attribute->type, attribute->values), "cannot read it",
                       error));
}

bool h5press_attribute_read(hid_t object, const char *name, struct h5press_attribute *attribute,
                            struct h5press_error *error)
{
    attribute->id = H5Aopen(object, name, H5P_DEFAULT);
    return read_values(attribute, error);
}

void h5press_attribute_free(struct h5press_attribute *attribute)
{
    h5press_reclaim(attribute->type, attribute->count, attribute->values);
    free(attribute->values);
    h5press_release_id(&attribute->space);
    h5press_release_id(&attribute->type);
    h5press_release_id(&attribute->id);
}

char *h5press_comment(hid_t object)
{
    ssize_t length = H5Oget_comment(object, NULL, 0);
    if (length <= 0)
        return NULL;
    char *comment = h5press_allocate((size_t)length + 1, 1);
    H5Oget_comment(object, comment, (size_t)length + 1);
    return comment;
}

void h5press_list_attributes_at(hid_t file, const char *path, size_t count,
                                struct h5press_texts *names)
{
    /* Each look-up goes through those before it. */
    enum { MOST_LOOKED_UP = 64 };
    if (count > MOST_LOOKED_UP) {
        H5Aiterate_by_name(file, path, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_name, names,
                           H5P_DEFAULT);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        char name[UINT16_MAX + 1]; /* the format's limit */
        SCOPED_ID attribute =
            H5Aopen_by_idx(file, path, H5_INDEX_NAME, H5_ITER_NATIVE, i, H5P_DEFAULT, H5P_DEFAULT);
        if (H5Aget_name(attribute, sizeof name, name) >= 0)
            h5press_texts_add(names, name, SIZE_MAX);
    }
}

void h5press_attribute_texts(hid_t object, const char *name, struct h5press_texts *texts)
{
    if (H5Aexists(object, name) > 0)
        h5press_attribute_texts_at(object, ".", name, texts);
}

void h5press_attribute_texts_at(hid_t file, const char *path, const char *name,
                                struct h5press_texts *texts)
{
    struct h5press_error ignored;
    SCOPED_ATTRIBUTE attribute = {.id =
                                      H5Aopen_by_name(file, path, name, H5P_DEFAULT, H5P_DEFAULT)};
    if (!read_values(&attribute, &ignored) || H5Tget_class(attribute.type) != H5T_STRING)
        return;
    bool variable = H5Tis_variable_str(attribute.type) > 0;
    size_t size = H5Tget_size(attribute.type);
    for (size_t i = 0; i < attribute.count; i++) {
        const char *text =
            variable ? ((char **)attribute.values)[i] : (char *)attribute.values + i * size;
        h5press_texts_add(texts, text ? text : "", variable ? SIZE_MAX : size);
    }
}

struct h5press_numbers h5press_read_numbers(hid_t object, const char *name)
{
    struct h5press_numbers numbers = {0};
    struct h5press_error ignored;
    SCOPED_ATTRIBUTE attribute = {0};
    if (H5Aexists(object, name) <= 0 || !h5press_attribute_read(object, name, &attribute, &ignored))
        return numbers;
    H5T_class_t class = H5Tget_class(attribute.type);
    numbers.is_integer = class == H5T_INTEGER;
    numbers.is_float32 = class == H5T_FLOAT && H5Tget_size(attribute.type) == sizeof(float);
    if (class == H5T_INTEGER || class == H5T_FLOAT) {
        numbers.at = h5press_allocate(attribute.count, sizeof *numbers.at);
        if (H5Aread(attribute.id, H5T_NATIVE_DOUBLE, numbers.at) >= 0)
            numbers.count = attribute.count;
    }
    return numbers;
}

void h5press_numbers_free(struct h5press_numbers *numbers)
{
    free(numbers->at);
}

bool h5press_has_numbers(hid_t object, const char *name)
{
    SCOPED_NUMBERS numbers = h5press_read_numbers(object, name);
    return numbers.count > 0;
}

bool h5press_holds_number(const struct h5press_numbers *numbers, size_t index, double value)
{
    double held = numbers->at[index];
    if (isnan(value))
        return isnan(held);
    if (numbers->is_integer)
        return held == trunc(value);
    return held == (numbers->is_float32 ? (double)(float)value : value);
}

bool h5press_is_ascii(const char *name)
{
    enum { LAST_ASCII = 127 };
    for (; *name; name++)
        if ((unsigned char)*name > LAST_ASCII)
            return false;
    return true;
}

bool h5press_write_attribute(hid_t object, const char *name, hid_t type, int64_t length,
                             const void *values, struct h5press_error *error)
{
    SCOPED_ID space = length > 0 ? H5Screate_simple(1, (hsize_t[]){(hsize_t)length}, NULL)
                                 : H5Screate(length == H5PRESS_SCALAR ? H5S_SCALAR : H5S_NULL);
    SCOPED_ID attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    SCOPED char *what = h5press_format("cannot add attribute '%s'", name);
    return h5press_ok(attribute, what, error) &&
           (length == 0 || h5press_ok(H5Awrite(attribute, type, values), what, error));
}

bool h5press_write_text(hid_t object, const char *name, const char *text,
                        struct h5press_error *error)
{
    SCOPED_ID type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, strlen(text));
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    return h5press_write_attribute(object, name, type, H5PRESS_SCALAR, text, error);
}
