#include "tools/repack/copy.h"

#include "tools/file/nbit.h"
#include "tools/repack/copy_attributes.h"

/*
 * Links must be made in their original order, but an object can be needed before its turn: as a
 * dataset's type, or by a reference in a fill value. So objects are made without a name, on demand.
 */
enum { UNMADE = 0, BEING_MADE = -1, LINKED = -2 };

struct builder {
    const struct h5press_copy *copy;
    struct h5press_translation translation;
    hid_t *objects; /* an open object that has no link yet, or one of the states above */
    struct h5press_copied_types *types;
};

static hid_t make_dataset(struct builder *builder, size_t index, struct h5press_error *error)
{
    const struct h5press_copy *copy = builder->copy;
    SCOPED_DATASET source = {0};
    if (!h5press_dataset_open(copy->from->file, copy->from->objects[index].path, &source, error) ||
        !h5press_guard_nbit(&source, error))
        return H5I_INVALID_HID;
    SCOPED_ID dcpl =
        h5press_planned_properties(&source, &copy->plans[index], &builder->translation, error);
    hid_t type =
        dcpl < 0 ? dcpl : h5press_type_in_copy(builder->copy, builder->types, source.type, error);
    if (type < 0)
        return type;
    hid_t dataset = H5Dcreate_anon(copy->to, type, source.space, dcpl, H5P_DEFAULT);
    h5press_ok(dataset, "cannot create the dataset", error);
    return dataset;
}

static hid_t make_object(struct builder *builder, size_t index, struct h5press_error *error)
{
    const struct h5press_object *object = &builder->copy->from->objects[index];
    if (object->type == H5O_TYPE_DATASET)
        return make_dataset(builder, index, error);
    SCOPED_ID source = H5Oopen(builder->copy->from->file, object->path, H5P_DEFAULT);
    if (!h5press_ok(source, "cannot open it", error))
        return source;
    if (object->type == H5O_TYPE_NAMED_DATATYPE) {
        hid_t type = h5press_type_in_copy(builder->copy, builder->types, source, error);
        H5Iinc_ref(type);
        return type;
    }
    SCOPED_ID old = H5Gget_create_plist(source);
    SCOPED_ID gcpl = H5Pcreate(H5P_GROUP_CREATE);
    h5press_copy_object_properties(old, gcpl, true);
    hid_t group = H5Gcreate_anon(builder->copy->to, gcpl, H5P_DEFAULT);
    h5press_ok(group, "cannot create the group", error);
    return group;
}

/* Makes the copy of an object if it has none yet. Sets *unlinked unless it has a link. */
static bool find_unlinked(void *context, size_t index, hid_t *unlinked, struct h5press_error *error)
{
    struct builder *builder = context;
    hid_t *state = &builder->objects[index];
    if (*state == LINKED)
        return true;
    if (*state == BEING_MADE)
        return h5press_fail(error, "its fill value refers back to it");
    if (*state == UNMADE) {
        *state = BEING_MADE;
        *state = make_object(builder, index, error);
    }
    *unlinked = *state;
    return *state > 0;
}

static bool link_object(struct builder *builder, hid_t group, const struct h5press_link *link,
                        hid_t lcpl, struct h5press_error *error)
{
    hid_t unlinked = H5I_INVALID_HID;
    if (!find_unlinked(builder, link->target, &unlinked, error))
        return false;
    const char *path = builder->copy->from->objects[link->target].path;
    SCOPED_ID linked =
        unlinked < 0 ? H5Oopen(builder->copy->to, path, H5P_DEFAULT) : H5I_INVALID_HID;
    hid_t object = unlinked < 0 ? linked : unlinked;
    if (!h5press_ok(object, "cannot open its copy", error) ||
        !h5press_ok(H5Olink(object, group, link->name, lcpl, H5P_DEFAULT), "cannot link it", error))
        return false;
    h5press_release_id(&unlinked);
    builder->objects[link->target] = LINKED;
    return true;
}

/* Links are made in the inventory's order, so an object's first link is the one in its path. */
static bool copy_links(struct builder *builder, const struct h5press_object *parent,
                       struct h5press_error *error)
{
    const struct h5press_copy *copy = builder->copy;
    SCOPED_ID group = H5Gopen2(copy->to, parent->path, H5P_DEFAULT);
    SCOPED_ID lcpl = H5Pcreate(H5P_LINK_CREATE);
    for (size_t i = 0; i < parent->link_count; i++) {
        const struct h5press_link *link = &copy->from->links[parent->first_link + i];
        H5Pset_char_encoding(lcpl, link->encoding);
        herr_t status = 0;
        if (link->type == H5L_TYPE_SOFT)
            status = H5Lcreate_soft(link->value, group, link->name, lcpl, H5P_DEFAULT);
        else if (link->type != H5L_TYPE_HARD)
            status = H5Lcreate_ud(group, link->name, link->type, link->value, link->value_size,
                                  lcpl, H5P_DEFAULT);
        else if (!link_object(builder, group, link, lcpl, error))
            return h5press_blame(&copy->from->objects[link->target], error);
        if (!h5press_ok(status, link->name, error))
            return h5press_blame(parent, error);
    }
    return true;
}

static bool copy_objects(struct builder *builder, struct h5press_error *error)
{
    const struct h5press_inventory *from = builder->copy->from;
    builder->objects[0] = LINKED;
    for (size_t i = 0; i < from->count; i++)
        if (from->objects[i].link_count > 0 && !copy_links(builder, &from->objects[i], error))
            return false;
    return true;
}

bool h5press_copy_structure(const struct h5press_copy *copy, struct h5press_error *error)
{
    SCOPED hid_t *objects = h5press_calloc(copy->from->count, sizeof *objects, error);
    SCOPED_COPIED_TYPES types = {0};
    struct builder builder = {
        .copy = copy,
        .translation = {copy->from, copy->to, find_unlinked, &builder, copy->lost_references},
        .objects = objects,
        .types = &types,
    };
    return objects && copy_objects(&builder, error) && h5press_copy_attributes(copy, &types, error);
}
