#include "lib/files/repack/copy_attributes.h"

#include "lib/files/model/attributes.h"
#include "lib/files/model/precision.h"
#include "lib/files/model/provenance.h"
#include "lib/files/model/record.h"
#include "lib/files/repack/history.h"

struct describer {
    const struct h5press_copy *copy;
    struct h5press_copied_types *types;
    struct h5press_translation translation;
    const char *history; /* while the root is described, if its history is to change */
    bool is_rounded_netcdf;
    struct h5press_container_name container; /* if it is */
};

static bool copy_attribute(struct describer *describer, hid_t from, hid_t to, const char *name,
                           struct h5press_error *error)
{
    if (describer->history && strcmp(name, H5PRESS_HISTORY) == 0)
        return h5press_write_history(from, to, describer->history, error);
    SCOPED_ATTRIBUTE source = {0};
    if (!h5press_attribute_read(from, name, &source, error))
        return false;
    SCOPED_TREE tree = h5press_type_tree(source.type, error);
    hid_t type = h5press_type_in_copy(describer->copy, describer->types, source.type, error);
    if (!tree || type < 0 ||
        !h5press_translate_references(tree, source.values, source.count, &describer->translation,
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

static bool copy_extremes(struct describer *describer, const struct restatement *restatement,
                          hid_t to, const char *name, struct h5press_error *error)
{
    hid_t from = restatement->source->id;
    if (!h5press_can_round_extremes(from, name))
        return true;
    if (!copy_attribute(describer, from, to, name, error))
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
static bool restate_attribute(struct describer *describer, const struct restatement *restatement,
                              hid_t to, const char *name, struct h5press_error *error)
{
    enum h5press_statement statement = h5press_attribute_states(name);
    if (statement == H5PRESS_STATES_EXTREMES)
        return copy_extremes(describer, restatement, to, name, error);
    bool is_outdated = statement == H5PRESS_STATES_RECORD ||
                       (statement == H5PRESS_STATES_PRECISION && restatement->loses_precision);
    return is_outdated || copy_attribute(describer, restatement->source->id, to, name, error);
}

/* Without a restatement, every attribute goes as it is. */
static bool copy_attributes(struct describer *describer, hid_t from, hid_t to,
                            const struct restatement *restatement, struct h5press_error *error)
{
    SCOPED_NAMES names = {0};
    bool ordered = false;
    if (!h5press_list_attributes(from, &names, &ordered, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        bool ok = restatement ? restate_attribute(describer, restatement, to, names.at[i], error)
                              : copy_attribute(describer, from, to, names.at[i], error);
        if (!ok)
            return h5press_fail(error, "attribute '%s': %s", names.at[i], error->text);
    }
    SCOPED char *comment = h5press_comment(from);
    return !comment || h5press_ok(H5Oset_comment(to, comment), "cannot write the comment", error);
}

static bool describe_rounded_dataset(struct describer *describer, size_t index, hid_t to,
                                     struct h5press_error *error)
{
    const struct h5press_inventory *from = describer->copy->from;
    struct h5press_rounding rounding = describer->copy->plans[index].rounding;
    SCOPED_DATASET source = {0};
    if (!h5press_dataset_open(from->file, from->objects[index].path, &source, error))
        return false;
    struct h5press_record record = h5press_record_read(source.id);
    if (record.is_unreadable)
        return h5press_fail(error, "cannot round it again: this version of h5press does not "
                                   "understand its attribute " H5PRESS_RECORD_ATTRIBUTE);
    if (record.is_own && h5press_steps_contain(&record.steps, rounding))
        return copy_attributes(describer, source.id, to, NULL, error);

    struct restatement restatement = {&source, rounding,
                                      !h5press_steps_cover(&record.steps, rounding)};
    if (!h5press_steps_add(&record.steps, rounding))
        return h5press_fail(error,
                            "it has been rounded %d times, which is all that can be recorded",
                            H5PRESS_MAX_STEPS);
    if (!copy_attributes(describer, source.id, to, &restatement, error) ||
        !h5press_record_write(&source, to, &record.steps, error))
        return false;
    return !describer->is_rounded_netcdf || source.element.kind != H5PRESS_FLOAT ||
           h5press_write_quantization(to, describer->container.text, error);
}

/* The longer history takes the place of the earlier among the root's attributes. */
static bool describe_rounded_root(struct describer *describer, hid_t from, hid_t to,
                                  struct h5press_error *error)
{
    SCOPED char *history = h5press_extend_history(describer->copy->from, describer->copy->plans);
    describer->history = history;
    bool ok = copy_attributes(describer, from, to, NULL, error);
    describer->history = NULL;
    bool is_missing = history && H5Aexists(to, H5PRESS_HISTORY) <= 0;
    return ok && (!is_missing || h5press_write_history(from, to, history, error));
}

static bool add_container(const struct describer *describer, struct h5press_error *error)
{
    const struct h5press_copy *copy = describer->copy;
    if (!describer->is_rounded_netcdf || copy->is_draft ||
        H5Lexists(copy->to, describer->container.text, H5P_DEFAULT) > 0)
        return true;
    for (size_t i = 0; i < copy->from->count; i++) {
        if (copy->plans[i].rounding.kind != H5PRESS_ROUND_BITS)
            continue;
        SCOPED_ID variable = H5Oopen(copy->to, copy->from->objects[i].path, H5P_DEFAULT);
        SCOPED_NAMES texts = {0};
        h5press_attribute_texts(variable, "quantization", &texts);
        if (texts.count == 1 && strcmp(texts.at[0], describer->container.text) == 0)
            return h5press_write_container(copy->to, describer->container.text, error);
    }
    return true;
}

static bool describe_object(struct describer *describer, size_t index, struct h5press_error *error)
{
    const struct h5press_copy *copy = describer->copy;
    SCOPED_ID target = H5Oopen(copy->to, copy->from->objects[index].path, H5P_DEFAULT);
    if (!h5press_ok(target, "cannot open its copy", error))
        return false;
    if (h5press_plan_rounds(&copy->plans[index]) && !copy->already_planned)
        return describe_rounded_dataset(describer, index, target, error);
    SCOPED_ID source = H5Oopen(copy->from->file, copy->from->objects[index].path, H5P_DEFAULT);
    if (index == 0 && describer->is_rounded_netcdf && !copy->already_planned)
        return describe_rounded_root(describer, source, target, error);
    return copy_attributes(describer, source, target, NULL, error);
}

/* Asking is far quicker than opening an object and its copy. The root may gain a history. */
static bool needs_describing(const struct h5press_copy *copy, size_t index)
{
    const struct h5press_object *object = &copy->from->objects[index];
    if (index == 0 || object->has_attributes || h5press_plan_rounds(&copy->plans[index]))
        return true;
    return H5Oget_comment_by_name(copy->from->file, object->path, NULL, 0, H5P_DEFAULT) != 0;
}

static bool rounds_anything(const struct h5press_copy *copy)
{
    for (size_t i = 0; i < copy->from->count; i++)
        if (h5press_plan_rounds(&copy->plans[i]))
            return true;
    return false;
}

bool h5press_copy_attributes(const struct h5press_copy *copy, struct h5press_copied_types *types,
                             struct h5press_error *error)
{
    const struct h5press_inventory *from = copy->from;
    struct describer describer = {
        .copy = copy,
        .types = types,
        .translation = {.from = from, .to = copy->to, .lost = copy->lost_references},
        .is_rounded_netcdf = rounds_anything(copy) && h5press_is_netcdf(from),
        .container = h5press_container_name(from->file),
    };
    for (size_t i = 0; i < from->count; i++)
        if (needs_describing(copy, i) && !describe_object(&describer, i, error))
            return h5press_blame(&from->objects[i], error);
    /* These attributes may add types to the list. */
    for (size_t i = 0; i < types->count; i++) {
        struct h5press_copied_type type = types->at[i];
        if (type.unlinked_source >= 0 &&
            !copy_attributes(&describer, type.unlinked_source, type.copy, NULL, error))
            return false;
    }
    return add_container(&describer, error);
}
