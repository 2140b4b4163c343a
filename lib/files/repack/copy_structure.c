#include "lib/files/repack/copy.h"

#include "lib/files/model/attributes.h"
#include "lib/files/model/nbit.h"
#include "lib/files/model/precision.h"
#include "lib/files/model/provenance.h"
#include "lib/files/model/record.h"
#include "lib/files/repack/history.h"

/*
 * Links must be made in their original order, but an object can be needed before its turn: as a
 * dataset's type, or by a reference in a fill value. So objects are made without a name, on demand.
 */
enum { UNMADE = 0, BEING_MADE = -1, LINKED = -2 };

struct shared_type {
    haddr_t address;
    hid_t copy;
    hid_t unlinked_source; /* kept open if no link leads to it, for its attributes */
};

struct builder {
    const struct h5press_copy *copy;
    struct h5press_translation translation;
    hid_t *objects; /* an open object that has no link yet, or one of the states above */
    struct shared_type *types;
    size_t type_count;
    const char *history; /* while the root is described, if its history is to change */
    bool is_rounded_netcdf;
    struct h5press_container_name container; /* if it is */
};

/* The type to use in the copy. The caller does not close it. */
static hid_t type_in_copy(struct builder *builder, hid_t type, struct h5press_error *error)
{
    struct h5press_object_facts facts;
    if (H5Tcommitted(type) <= 0 || !h5press_object_facts(type, ".", &facts))
        return type;
    for (size_t i = 0; i < builder->type_count; i++)
        if (builder->types[i].address == facts.address)
            return builder->types[i].copy;
    if (!h5press_grow(&builder->types, builder->type_count, sizeof *builder->types, error))
        return H5I_INVALID_HID;
    struct shared_type *shared = &builder->types[builder->type_count++];
    *shared = (struct shared_type){facts.address, H5Tcopy(type), H5I_INVALID_HID};
    if (h5press_object_at(builder->copy->from, facts.address) == H5PRESS_NO_OBJECT &&
        H5Iinc_ref(type) > 0)
        shared->unlinked_source = type;
    SCOPED_ID old = H5Tget_create_plist(type);
    SCOPED_ID tcpl = H5Pcreate(H5P_DATATYPE_CREATE);
    h5press_copy_object_properties(old, tcpl, false);
    return h5press_ok(H5Tcommit_anon(builder->copy->to, shared->copy, tcpl, H5P_DEFAULT),
                      "cannot commit a type", error)
               ? shared->copy
               : H5I_INVALID_HID;
}

static hid_t make_dataset(struct builder *builder, size_t index, struct h5press_error *error)
{
    const struct h5press_copy *copy = builder->copy;
    SCOPED_DATASET source = {0};
    if (!h5press_dataset_open(copy->from->file, copy->from->objects[index].path, &source, error) ||
        !h5press_guard_nbit(&source, error))
        return H5I_INVALID_HID;
    SCOPED_ID dcpl =
        h5press_planned_properties(&source, &copy->plans[index], &builder->translation, error);
    hid_t type = dcpl < 0 ? dcpl : type_in_copy(builder, source.type, error);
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
        hid_t type = type_in_copy(builder, source, error);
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

static hid_t open_copy(void *context, size_t index, struct h5press_error *error)
{
    struct builder *builder = context;
    hid_t *object = &builder->objects[index];
    if (*object == LINKED) {
        hid_t linked =
            H5Oopen(builder->copy->to, builder->copy->from->objects[index].path, H5P_DEFAULT);
        h5press_ok(linked, "cannot open its copy", error);
        return linked;
    }
    if (*object == UNMADE) {
        *object = BEING_MADE;
        *object = make_object(builder, index, error);
    } else if (*object == BEING_MADE) {
        h5press_set_error(error, "its fill value refers back to it");
    }
    return *object > 0 && H5Iinc_ref(*object) > 0 ? *object : H5I_INVALID_HID;
}

static bool link_object(struct builder *builder, hid_t group, const struct h5press_link *link,
                        hid_t lcpl, struct h5press_error *error)
{
    SCOPED_ID object = open_copy(builder, link->target, error);
    if (object < 0 ||
        !h5press_ok(H5Olink(object, group, link->name, lcpl, H5P_DEFAULT), "cannot link it", error))
        return false;
    h5press_release_id(&builder->objects[link->target]);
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

static bool copy_attribute(struct builder *builder, hid_t from, hid_t to, const char *name,
                           struct h5press_error *error)
{
    if (builder->history && strcmp(name, H5PRESS_HISTORY) == 0)
        return h5press_write_history(from, to, builder->history, error);
    SCOPED_ATTRIBUTE source = {0};
    if (!h5press_attribute_read(from, name, &source, error))
        return false;
    SCOPED_TREE tree = h5press_type_tree(source.type, error);
    hid_t type = type_in_copy(builder, source.type, error);
    if (!tree || type < 0 ||
        !h5press_translate_references(tree, source.values, source.count, &builder->translation,
                                      error))
        return false;
    SCOPED_ID acpl = H5Aget_create_plist(source.id);
    SCOPED_ID attribute = H5Acreate2(to, name, type, source.space, acpl, H5P_DEFAULT);
    return h5press_ok(attribute, "cannot create it", error) &&
           (source.count == 0 ||
            h5press_ok(H5Awrite(attribute, source.type, source.values), "cannot write it", error));
}

/* A dataset whose copy is rounded in a way that its record does not yet tell. */
struct restatement {
    const struct h5press_open_dataset *source;
    struct h5press_rounding rounding;
    bool loses_precision; /* it is coarser than all that the record has of its kind */
};

static bool copy_extremes(struct builder *builder, const struct restatement *restatement, hid_t to,
                          const char *name, struct h5press_error *error)
{
    hid_t from = restatement->source->id;
    if (!h5press_can_round_extremes(from, name))
        return true;
    if (!copy_attribute(builder, from, to, name, error))
        return false;
    SCOPED_NUMBERS extremes = h5press_read_numbers(from, name);
    for (size_t i = 0; i < extremes.count; i++)
        extremes.at[i] =
            h5press_round_extreme(restatement->source, restatement->rounding, extremes.at[i]);
    SCOPED_ID attribute = H5Aopen(to, name, H5P_DEFAULT);
    return h5press_ok(H5Awrite(attribute, H5T_NATIVE_DOUBLE, extremes.at), "cannot write it",
                      error);
}

/* Copies an attribute if it stays true, and otherwise corrects it or leaves it out. */
static bool restate_attribute(struct builder *builder, const struct restatement *restatement,
                              hid_t to, const char *name, struct h5press_error *error)
{
    enum h5press_statement statement = h5press_attribute_states(name);
    if (statement == H5PRESS_STATES_EXTREMES)
        return copy_extremes(builder, restatement, to, name, error);
    bool is_outdated = statement == H5PRESS_STATES_RECORD ||
                       (statement == H5PRESS_STATES_PRECISION && restatement->loses_precision);
    return is_outdated || copy_attribute(builder, restatement->source->id, to, name, error);
}

/* Without a restatement, every attribute goes as it is. */
static bool copy_attributes(struct builder *builder, hid_t from, hid_t to,
                            const struct restatement *restatement, struct h5press_error *error)
{
    SCOPED_NAMES names = {0};
    bool ordered = false;
    if (!h5press_list_attributes(from, &names, &ordered, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        bool ok = restatement ? restate_attribute(builder, restatement, to, names.at[i], error)
                              : copy_attribute(builder, from, to, names.at[i], error);
        if (!ok)
            return h5press_fail(error, "attribute '%s': %s", names.at[i], error->text);
    }
    SCOPED char *comment = h5press_comment(from);
    return !comment || h5press_ok(H5Oset_comment(to, comment), "cannot write the comment", error);
}

static bool describe_rounded_dataset(struct builder *builder, size_t index, hid_t to,
                                     struct h5press_error *error)
{
    const struct h5press_inventory *from = builder->copy->from;
    struct h5press_rounding rounding = builder->copy->plans[index].rounding;
    SCOPED_DATASET source = {0};
    if (!h5press_dataset_open(from->file, from->objects[index].path, &source, error))
        return false;
    struct h5press_record record = h5press_record_read(source.id);
    if (record.is_unreadable)
        return h5press_fail(error, "cannot round it again: this version of h5press does not "
                                   "understand its attribute " H5PRESS_RECORD_ATTRIBUTE);
    if (record.is_own && h5press_steps_contain(&record.steps, rounding))
        return copy_attributes(builder, source.id, to, NULL, error);

    struct restatement restatement = {&source, rounding,
                                      !h5press_steps_cover(&record.steps, rounding)};
    if (!h5press_steps_add(&record.steps, rounding))
        return h5press_fail(error,
                            "it has been rounded %d times, which is all that can be recorded",
                            H5PRESS_MAX_STEPS);
    if (!copy_attributes(builder, source.id, to, &restatement, error) ||
        !h5press_record_write(&source, to, &record.steps, error))
        return false;
    return !builder->is_rounded_netcdf || source.element.kind != H5PRESS_FLOAT ||
           h5press_write_quantization(to, builder->container.text, error);
}

/* The longer history takes the place of the earlier among the root's attributes. */
static bool describe_rounded_root(struct builder *builder, hid_t from, hid_t to,
                                  struct h5press_error *error)
{
    SCOPED char *history = h5press_extend_history(builder->copy->from, builder->copy->plans);
    builder->history = history;
    bool ok = copy_attributes(builder, from, to, NULL, error);
    builder->history = NULL;
    bool is_missing = history && H5Aexists(to, H5PRESS_HISTORY) <= 0;
    return ok && (!is_missing || h5press_write_history(from, to, history, error));
}

static bool add_container(const struct builder *builder, struct h5press_error *error)
{
    const struct h5press_copy *copy = builder->copy;
    if (!builder->is_rounded_netcdf || copy->is_draft ||
        H5Lexists(copy->to, builder->container.text, H5P_DEFAULT) > 0)
        return true;
    for (size_t i = 0; i < copy->from->count; i++) {
        if (copy->plans[i].rounding.kind != H5PRESS_ROUND_BITS)
            continue;
        SCOPED_ID variable = H5Oopen(copy->to, copy->from->objects[i].path, H5P_DEFAULT);
        SCOPED_NAMES texts = {0};
        h5press_attribute_texts(variable, "quantization", &texts);
        if (texts.count == 1 && strcmp(texts.at[0], builder->container.text) == 0)
            return h5press_write_container(copy->to, builder->container.text, error);
    }
    return true;
}

static bool describe_object(struct builder *builder, size_t index, struct h5press_error *error)
{
    const struct h5press_copy *copy = builder->copy;
    SCOPED_ID target = open_copy(builder, index, error);
    if (target < 0)
        return false;
    if (h5press_plan_rounds(&copy->plans[index]) && !copy->already_planned)
        return describe_rounded_dataset(builder, index, target, error);
    SCOPED_ID source = H5Oopen(copy->from->file, copy->from->objects[index].path, H5P_DEFAULT);
    if (index == 0 && builder->is_rounded_netcdf && !copy->already_planned)
        return describe_rounded_root(builder, source, target, error);
    return copy_attributes(builder, source, target, NULL, error);
}

static bool build(struct builder *builder, struct h5press_error *error)
{
    const struct h5press_inventory *from = builder->copy->from;
    builder->objects[0] = LINKED;
    for (size_t i = 0; i < from->count; i++)
        if (from->objects[i].link_count > 0 && !copy_links(builder, &from->objects[i], error))
            return false;
    for (size_t i = 0; i < from->count; i++)
        if (!describe_object(builder, i, error))
            return h5press_blame(&from->objects[i], error);
    for (size_t i = 0; i < builder->type_count; i++)
        if (builder->types[i].unlinked_source >= 0 &&
            !copy_attributes(builder, builder->types[i].unlinked_source, builder->types[i].copy,
                             NULL, error))
            return false;
    return add_container(builder, error);
}

static bool rounds_anything(const struct h5press_copy *copy)
{
    for (size_t i = 0; i < copy->from->count; i++)
        if (h5press_plan_rounds(&copy->plans[i]))
            return true;
    return false;
}

bool h5press_copy_structure(const struct h5press_copy *copy, struct h5press_error *error)
{
    struct builder builder = {
        .copy = copy,
        .translation = {copy->from, open_copy, &builder, copy->lost_references},
        .objects = h5press_calloc(copy->from->count, sizeof(hid_t), error),
        .is_rounded_netcdf = rounds_anything(copy) && h5press_is_netcdf(copy->from),
        .container = h5press_container_name(copy->from->file),
    };
    bool ok = builder.objects && build(&builder, error);
    for (size_t i = 0; i < builder.type_count; i++) {
        h5press_release_id(&builder.types[i].copy);
        h5press_release_id(&builder.types[i].unlinked_source);
    }
    free(builder.types);
    free(builder.objects);
    return ok;
}
