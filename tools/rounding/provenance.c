#include "tools/rounding/provenance.h"

#include "lib/h5press.h"
#include "tools/base/memory.h"
#include "tools/file/attributes.h"

#include <stdio.h>

#define CONTAINER "quantization_info"

bool h5press_is_netcdf(const struct h5press_inventory *inventory)
{
    static const char *const marks[] = {"_NCProperties", "_nc3_strict", "_Netcdf4Dimid",
                                        "_Netcdf4Coordinates"};
    /* The first mark is on the root of all but old files, which have the others on dimensions. */
    for (size_t i = 0; inventory->objects[0].links_ordered && i < inventory->count; i++) {
        const struct h5press_object *object = &inventory->objects[i];
        for (size_t mark = 0; object->attribute_count > 0 && mark < COUNT_OF(marks); mark++)
            if (H5Aexists_by_name(inventory->file, object->path, marks[mark], H5P_DEFAULT) > 0)
                return true;
    }
    return false;
}

char *h5press_read_root_text(hid_t root, const char *name)
{
    if (H5Aexists(root, name) <= 0)
        return h5press_allocate(1, 1);
    struct h5press_error ignored;
    SCOPED_ATTRIBUTE attribute = {0};
    if (!h5press_attribute_read(root, name, &attribute, &ignored) ||
        H5Tget_class(attribute.type) != H5T_STRING || attribute.count > 1)
        return NULL;
    if (attribute.count == 0)
        return h5press_allocate(1, 1);
    if (H5Tis_variable_str(attribute.type) > 0) {
        const char *text = NULL;
        memcpy(&text, attribute.values, sizeof text);
        return h5press_format("%s", text ? text : "");
    }
    size_t size = H5Tget_size(attribute.type);
    size_t length = strnlen((const char *)attribute.values, size);
    for (size_t i = length; i < size; i++)
        if (attribute.values[i] != 0)
            return NULL;
    return h5press_or_exit(strndup((const char *)attribute.values, length));
}

bool h5press_write_root_text(hid_t from, hid_t to, const char *name, const char *text,
                             struct h5press_error *error)
{
    SCOPED_ID earlier =
        H5Aexists(from, name) > 0 ? H5Aopen(from, name, H5P_DEFAULT) : H5I_INVALID_HID;
    SCOPED_ID type = earlier >= 0 ? H5Aget_type(earlier) : H5I_INVALID_HID;
    if (type < 0 || H5Tis_variable_str(type) <= 0)
        return h5press_write_text(to, name, text, error);
    return h5press_write_attribute(to, name, type, 1, &text, error);
}

bool h5press_history_continues(const char *later, const char *earlier)
{
    size_t length = strlen(earlier);
    if (strncmp(later, earlier, length) != 0 || later[length] == '\0')
        return false;
    for (const char *line = later + length; *line; line += strcspn(line, "\n")) {
        bool starts_a_line = line == later || line[-1] == '\n';
        if (!starts_a_line && *line++ != '\n')
            return false;
        if (strncmp(line, H5PRESS_SIGNATURE, strlen(H5PRESS_SIGNATURE)) != 0)
            return false;
    }
    return true;
}

bool h5press_is_our_container(hid_t file, const char *name)
{
    if (strncmp(name, CONTAINER, strlen(CONTAINER)) != 0)
        return false;
    SCOPED_ID dataset = H5Dopen2(file, name, H5P_DEFAULT);
    SCOPED_ID space = H5Dget_space(dataset);
    SCOPED_TEXTS texts = {0};
    h5press_attribute_texts(dataset, "implementation", &texts);
    return H5Sget_simple_extent_type(space) == H5S_SCALAR && texts.count == 1 &&
           strncmp(texts.at[0], H5PRESS_SIGNATURE, strlen(H5PRESS_SIGNATURE)) == 0;
}

/* A variable finds the name in the nearest group that has it, so no other may. */
static bool is_taken(const struct h5press_inventory *inventory, const char *name)
{
    for (size_t i = 0; i < inventory->link_count; i++)
        if (strcmp(inventory->links[i].name, name) == 0 &&
            (i >= inventory->objects[0].link_count ||
             !h5press_is_our_container(inventory->file, name)))
            return true;
    return false;
}

struct h5press_container_name h5press_container_name(const struct h5press_inventory *inventory)
{
    struct h5press_container_name name = {CONTAINER};
    for (unsigned number = 2; is_taken(inventory, name.text); number++)
        snprintf(name.text, sizeof name.text, CONTAINER "_%u", number);
    return name;
}

/* A scalar that holds no information, as netCDF would define it. */
static bool create_container(hid_t file, const char *name, struct h5press_error *error)
{
    static const char what[] = "cannot write the quantization metadata";
    SCOPED char *implementation = h5press_format(H5PRESS_SIGNATURE "version %s", h5press_version());
    SCOPED_ID dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_attr_creation_order(dcpl, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    H5Pset_obj_track_times(dcpl, false);
    H5Pset_layout(dcpl, H5D_COMPACT);
    SCOPED_ID space = H5Screate(H5S_SCALAR);
    SCOPED_ID container =
        H5Dcreate2(file, name, H5T_STD_I32LE, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    return h5press_ok(container, what, error) &&
           h5press_write_text(container, "algorithm", "bitround", error) &&
           h5press_write_text(container, "implementation", implementation, error);
}

static bool lists(const char *list, const char *name)
{
    for (size_t length = 0; *(list += strspn(list, " ")); list += length) {
        length = strcspn(list, " ");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

/* xarray would take it for a data variable, unless the root names it among the coordinates. */
bool h5press_write_container(hid_t from, hid_t to, const char *name, struct h5press_error *error)
{
    if (H5Lexists(to, name, H5P_DEFAULT) <= 0 && !create_container(to, name, error))
        return false;
    SCOPED char *earlier = h5press_read_root_text(to, H5PRESS_COORDINATES);
    if (!earlier || lists(earlier, name))
        return true;
    SCOPED char *list = h5press_format("%s%s%s", earlier, *earlier ? " " : "", name);
    if (H5Aexists(to, H5PRESS_COORDINATES) > 0)
        H5Adelete(to, H5PRESS_COORDINATES);
    return h5press_write_root_text(from, to, H5PRESS_COORDINATES, list, error);
}

bool h5press_lists_container(hid_t file, const char *later, const char *earlier)
{
    size_t length = strlen(earlier);
    if (strncmp(later, earlier, length) != 0 || (length > 0 && later[length++] != ' '))
        return false;
    return h5press_is_our_container(file, later + length);
}

bool h5press_write_quantization(hid_t variable, const struct h5press_steps *steps,
                                const char *container, struct h5press_error *error)
{
    struct h5press_rounding coarsest = h5press_coarsest_step(steps);
    /* CF allows no fewer than one bit. */
    if (coarsest.kind != H5PRESS_ROUND_BITS || coarsest.precision < 1)
        return true;
    if (H5Aexists(variable, "quantization") > 0 || H5Aexists(variable, "quantization_nsb") > 0)
        return true;
    uint8_t bits[sizeof(int32_t)];
    store_le(bits, (uint64_t)coarsest.precision, sizeof bits);
    return h5press_write_text(variable, "quantization", container, error) &&
           h5press_write_attribute(variable, "quantization_nsb", H5T_STD_I32LE, 1, bits, error);
}
