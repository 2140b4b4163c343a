#include "tools/repack/copy_attributes.h"

#include "tools/file/attributes.h"
#include "tools/repack/history.h"
#include "tools/rounding/provenance.h"
#include "tools/rounding/variable.h"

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
        return h5press_write_root_text(from, to, H5PRESS_HISTORY, describer->history, error);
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

static bool gains_record(const struct h5press_dataset_plan *plan)
{
    return h5press_plan_rounds(plan) || plan->records_filters;
}

/* A dataset whose copy gets a new record. */
struct restatement {
    struct h5press_record earlier;
    struct h5press_rounding rounding;
};

/* Extremes that are numbers are corrected once the values are copied. */
static bool is_outdated(const struct restatement *restatement, hid_t from, const char *name)
{
    double number = 0;
    bool is_text = h5press_attribute_states(name) == H5PRESS_STATES_EXTREMES &&
                   h5press_attribute_numbers(from, name, &number, 1) == 0;
    return h5press_outdates(&restatement->earlier, restatement->rounding, name, is_text);
}

/* Without a restatement, every attribute goes as it is. */
static bool copy_attributes(struct describer *describer, hid_t from, hid_t to,
                            const struct restatement *restatement, struct h5press_error *error)
{
    SCOPED_TEXTS names = {0};
    bool ordered = false;
    if (!h5press_list_attributes(from, &names, &ordered, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        if (restatement && is_outdated(restatement, from, names.at[i]))
            continue;
        if (!copy_attribute(describer, from, to, names.at[i], error))
            return h5press_fail(error, "attribute '%s': %s", names.at[i], error->text);
    }
    SCOPED char *comment = h5press_comment(from);
    return !comment || h5press_ok(H5Oset_comment(to, comment), "cannot write the comment", error);
}

static bool describe_rounded_dataset(struct describer *describer, size_t index, hid_t to,
                                     struct h5press_error *error)
{
    const struct h5press_inventory *from = describer->copy->from;
    const struct h5press_dataset_plan *plan = &describer->copy->plans[index];
    SCOPED_DATASET source = {0};
    if (!h5press_dataset_open(from->file, from->objects[index].path, &source, error))
        return false;
    struct h5press_record record = h5press_read_variable(&source).record;
    bool rounds = h5press_plan_rounds(plan);
    struct restatement restatement = {record, plan->rounding};
    struct h5press_steps filtered = h5press_filter_steps(&source);
    for (size_t i = 0; plan->records_filters && i < filtered.count; i++)
        if (!h5press_record_extend(&record, filtered.at[i], error))
            return false;
    if ((rounds && !h5press_record_extend(&record, plan->rounding, error)) ||
        !copy_attributes(describer, source.id, to, &restatement, error) ||
        !h5press_write_text(to, H5PRESS_RECORD_ATTRIBUTE, h5press_format_steps(&record.steps).text,
                            error))
        return false;
    /* CF 8.4 is for data variables only. */
    bool follows_cf = describer->is_rounded_netcdf && plan->is_measurement &&
                      source.element.kind == H5PRESS_FLOAT;
    return !follows_cf ||
           h5press_write_quantization(to, &record.steps, describer->container.text, error);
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
    return ok &&
           (!is_missing || h5press_write_root_text(from, to, H5PRESS_HISTORY, history, error));
}

static bool add_container(const struct describer *describer, struct h5press_error *error)
{
    const struct h5press_copy *copy = describer->copy;
    if (!describer->is_rounded_netcdf || copy->is_draft)
        return true;
    for (size_t i = 0; i < copy->from->count; i++) {
        if (copy->plans[i].rounding.kind != H5PRESS_ROUND_BITS)
            continue;
        SCOPED_ID variable = H5Oopen(copy->to, copy->from->objects[i].path, H5P_DEFAULT);
        SCOPED_TEXTS texts = {0};
        h5press_attribute_texts(variable, "quantization", &texts);
        if (texts.count == 1 && strcmp(texts.at[0], describer->container.text) == 0)
            return h5press_write_container(copy->from->file, copy->to, describer->container.text,
                                           error);
    }
    return true;
}

static bool describe_object(struct describer *describer, size_t index, struct h5press_error *error)
{
    const struct h5press_copy *copy = describer->copy;
    SCOPED_ID target = H5Oopen(copy->to, copy->from->objects[index].path, H5P_DEFAULT);
    if (!h5press_ok(target, "cannot open its copy", error))
        return false;
    if (gains_record(&copy->plans[index]) && !copy->already_planned)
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
    if (index == 0 || object->has_attributes || gains_record(&copy->plans[index]))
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
        .container = h5press_container_name(from),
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
