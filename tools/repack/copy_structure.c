/*
 * Links must be made in their original order, but an object can be needed before its turn: as a
 * dataset's type, or by a reference. So objects are made without a name, on demand.
 *
 * Opening a dataset costs more than copying a small one. So each stays open with its copy until it
 * has its attributes and values. Those wait as long as they can, to keep the metadata together.
 * In a paged file, whose readers pay for each page of metadata, all values wait until the end.
 */
#include "tools/file/dataset_io.h"
#include "tools/file/file_format.h"
#include "tools/repack/copy_steps.h"

enum { UNMADE = 0, BEING_MADE = -1, LINKED = -2 };
enum { MOST_OPEN = 64 };

static void close_all(struct h5press_builder *builder)
{
    for (; builder->open_count > 0; builder->open_count--) {
        struct h5press_twins *twins = builder->open[builder->open_count - 1];
        h5press_dataset_close(&twins->source);
        h5press_release_id(&twins->target);
        free(twins);
    }
}

static struct h5press_twins *open_source(struct h5press_builder *builder, size_t index,
                                         struct h5press_error *error)
{
    const struct h5press_copy *copy = builder->copy;
    h5press_make_room(&builder->open, builder->open_count, sizeof(struct h5press_twins *));
    struct h5press_twins *twins = h5press_allocate(1, sizeof *twins);
    builder->open[builder->open_count++] = twins;
    twins->index = index;
    if (!h5press_dataset_open_listed(copy->from, index, copy->resources, &twins->source, error))
        return NULL;
    if (h5press_gains_record(copy, index))
        twins->variable = h5press_read_variable(&twins->source);
    return twins;
}

static hid_t make_dataset(struct h5press_builder *builder, size_t index,
                          struct h5press_error *error)
{
    const struct h5press_copy *copy = builder->copy;
    struct h5press_twins *twins = open_source(builder, index, error);
    if (!twins || !h5press_guard_nbit(&twins->source, error))
        return H5I_INVALID_HID;
    const struct h5press_dataset *source = &twins->source;
    SCOPED_ID dcpl =
        h5press_planned_properties(source, &copy->plans[index], &builder->translation, error);
    hid_t type = dcpl < 0 ? dcpl : h5press_type_in_copy(builder, source->type, error);
    if (type < 0)
        return type;
    hid_t dataset = H5Dcreate_anon(copy->to, type, source->space, dcpl, H5P_DEFAULT);
    if (h5press_ok(dataset, "cannot create the dataset", error))
        H5Iinc_ref(twins->target = dataset);
    return dataset;
}

static hid_t make_object(struct h5press_builder *builder, size_t index, struct h5press_error *error)
{
    const struct h5press_object *object = &builder->copy->from->objects[index];
    if (object->type == H5O_TYPE_DATASET)
        return make_dataset(builder, index, error);
    SCOPED_ID source = H5Oopen(builder->copy->from->file, object->path, H5P_DEFAULT);
    if (!h5press_ok(source, "cannot open it", error))
        return source;
    if (object->type == H5O_TYPE_NAMED_DATATYPE) {
        hid_t type = h5press_type_in_copy(builder, source, error);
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
    struct h5press_builder *builder = context;
    hid_t *state = &builder->objects[index];
    if (*state == LINKED)
        return true;
    if (*state == BEING_MADE)
        return h5press_fail(error, "its fill value refers back to it");
    if (*state == UNMADE) {
        *state = BEING_MADE;
        *state = make_object(builder, index, error);
        /* It counts as linked while it waits. If HDF5 evicts a header with a count of 0, it reads
         * it back as 1, and then deletes the object on closing, whatever links it has gained. */
        if (*state > 0 && !h5press_ok(H5Oincr_refcount(*state), "cannot keep its copy", error))
            return false;
    }
    *unlinked = *state;
    return *state > 0;
}

static bool link_object(struct h5press_builder *builder, hid_t group,
                        const struct h5press_link *link, hid_t lcpl, struct h5press_error *error)
{
    hid_t unlinked = H5I_INVALID_HID;
    if (!find_unlinked(builder, link->target, &unlinked, error))
        return false;
    const char *path = builder->copy->from->objects[link->target].path;
    SCOPED_ID linked =
        unlinked < 0 ? H5Oopen(builder->copy->to, path, H5P_DEFAULT) : H5I_INVALID_HID;
    hid_t object = unlinked < 0 ? linked : unlinked;
    if (!h5press_ok(object, "cannot open its copy", error) ||
        (unlinked >= 0 && !h5press_ok(H5Odecr_refcount(unlinked), "cannot link it", error)) ||
        !h5press_ok(H5Olink(object, group, link->name, lcpl, H5P_DEFAULT), "cannot link it", error))
        return false;
    h5press_release_id(&unlinked);
    builder->objects[link->target] = LINKED;
    return true;
}

/* Attributes may refer to more datasets, which then join the list. */
static bool describe_open(struct h5press_builder *builder, struct h5press_error *error)
{
    for (size_t i = 0; i < builder->open_count; i++)
        if (!h5press_describe_dataset(builder, builder->open[i], error))
            return h5press_blame(&builder->copy->from->objects[builder->open[i]->index], error);
    return true;
}

static bool fill_and_close(struct h5press_builder *builder, bool all_are_linked,
                           struct h5press_error *error)
{
    const struct h5press_copy *copy = builder->copy;
    for (size_t i = 0; i < builder->open_count; i++) {
        struct h5press_twins *twins = builder->open[i];
        if (copy->plans[twins->index].bytes == 0 || builder->leaves_values)
            continue;
        if (!all_are_linked &&
            (builder->is_paged || H5Tdetect_class(twins->source.type, H5T_REFERENCE) != 0))
            builder->lacks_values[twins->index] = true;
        else if (!h5press_copy_values(copy, twins, error) || !h5press_close(&twins->target, error))
            return h5press_blame(&copy->from->objects[twins->index], error);
        h5press_dataset_close(&twins->source); /* with what HDF5 has cached of it */
    }
    close_all(builder);
    return true;
}

/* Links are made in the inventory's order, so an object's first link is the one in its path. */
static bool copy_links(struct h5press_builder *builder, const struct h5press_object *parent,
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
        if (builder->open_count >= MOST_OPEN &&
            !(describe_open(builder, error) && fill_and_close(builder, false, error)))
            return false;
    }
    return true;
}

static bool describe_others(struct h5press_builder *builder, struct h5press_error *error)
{
    const struct h5press_copy *copy = builder->copy;
    for (size_t i = 0; i < copy->from->count; i++) {
        const struct h5press_object *object = &copy->from->objects[i];
        if (object->type == H5O_TYPE_DATASET)
            continue;
        SCOPED_ID source = H5Oopen(copy->from->file, object->path, H5P_DEFAULT);
        SCOPED_ID target = H5Oopen(copy->to, object->path, H5P_DEFAULT);
        if (!h5press_ok(target, "cannot open its copy", error) ||
            !h5press_describe_other(builder, source, target, i == 0, error))
            return h5press_blame(object, error);
    }
    /* These attributes may add types to the list. */
    for (size_t i = 0; i < builder->type_count; i++) {
        struct h5press_copied_type type = builder->types[i];
        if (type.unlinked_source >= 0 &&
            !h5press_describe_other(builder, type.unlinked_source, type.copy, false, error))
            return false;
    }
    return !builder->needs_container || copy->is_draft ||
           h5press_write_container(copy->from->file, copy->to, builder->container.text, error);
}

static bool reopen_and_fill(struct h5press_builder *builder, size_t index,
                            struct h5press_error *error)
{
    const struct h5press_object *object = &builder->copy->from->objects[index];
    struct h5press_twins *twins = open_source(builder, index, error);
    if (!twins ||
        !h5press_ok(twins->target = H5Dopen2(builder->copy->to, object->path, H5P_DEFAULT),
                    "cannot open its copy", error))
        return h5press_blame(object, error);
    return fill_and_close(builder, true, error);
}

static bool copy_objects(struct h5press_builder *builder, struct h5press_error *error)
{
    const struct h5press_inventory *from = builder->copy->from;
    builder->objects[0] = LINKED;
    for (size_t i = 0; i < from->count; i++)
        if (from->objects[i].link_count > 0 && !copy_links(builder, &from->objects[i], error))
            return false;
    if (!describe_open(builder, error) || !describe_others(builder, error) ||
        !fill_and_close(builder, true, error))
        return false;
    for (size_t i = 0; i < from->count; i++)
        if (builder->lacks_values[i] && !reopen_and_fill(builder, i, error))
            return false;
    return true;
}

static bool build(const struct h5press_copy *copy, bool leaves_values, struct h5press_error *error)
{
    const struct h5press_inventory *from = copy->from;
    bool rounds = false;
    for (size_t i = 0; i < from->count; i++)
        rounds |= h5press_plan_rounds(&copy->plans[i]);
    SCOPED hid_t *objects = h5press_allocate(from->count, sizeof *objects);
    SCOPED bool *lacks_values = h5press_allocate(from->count, sizeof *lacks_values);
    struct h5press_builder builder = {
        .copy = copy,
        .translation = {from, copy->to, find_unlinked, &builder, copy->lost_references},
        .is_rounded_netcdf = rounds && h5press_is_netcdf(from),
        .container = h5press_container_name(from),
        .is_paged = h5press_file_space_of(copy->to).page_size != 0,
        .leaves_values = leaves_values,
        .objects = objects,
        .lacks_values = lacks_values,
    };
    bool ok = copy_objects(&builder, error);
    close_all(&builder);
    for (size_t i = 0; i < builder.type_count; i++) {
        h5press_release_id(&builder.types[i].copy);
        h5press_release_id(&builder.types[i].unlinked_source);
    }
    free(builder.types);
    free(builder.open);
    return ok;
}

bool h5press_copy_contents(const struct h5press_copy *copy, struct h5press_error *error)
{
    return build(copy, false, error);
}

bool h5press_copy_structure(const struct h5press_copy *copy, struct h5press_error *error)
{
    return build(copy, true, error);
}

bool h5press_copy_all_values(const struct h5press_copy *copy, struct h5press_error *error)
{
    struct h5press_builder builder = {.copy = copy};
    bool ok = true;
    for (size_t i = 0; ok && i < copy->from->count; i++)
        ok = copy->plans[i].bytes == 0 || reopen_and_fill(&builder, i, error);
    close_all(&builder);
    free(builder.open);
    return ok;
}
