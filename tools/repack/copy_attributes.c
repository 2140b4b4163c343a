#include "lib/h5press.h"
#include "tools/file/attributes.h"
#include "tools/file/netcdf.h"
#include "tools/repack/copy_steps.h"

#include <ctype.h>
#include <stdio.h>

static bool copy_attribute(struct h5press_builder *builder, hid_t from, hid_t to, const char *name,
                           struct h5press_error *error)
{
    if (builder->history && strcmp(name, H5PRESS_HISTORY) == 0)
        return h5press_write_root_text(from, to, H5PRESS_HISTORY, builder->history, error);
    SCOPED_ATTRIBUTE source = {0};
    if (!h5press_attribute_read(from, name, &source, error))
        return false;
    SCOPED_TREE tree = h5press_type_tree(source.type, error);
    hid_t type = h5press_type_in_copy(builder, source.type, error);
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

/* A dataset whose copy gets a new record. */
struct restatement {
    struct h5press_record earlier;
    struct h5press_rounding rounding;
};

/* Extremes that are numbers are corrected once the values are copied. */
static bool is_outdated(const struct restatement *restatement, hid_t from, const char *name)
{
    bool is_text = h5press_attribute_states(name) == H5PRESS_STATES_EXTREMES &&
                   !h5press_has_numbers(from, name);
    return h5press_outdates(&restatement->earlier, restatement->rounding, name, is_text);
}

/* Without a restatement, every attribute goes as it is. */
static bool copy_attributes(struct h5press_builder *builder, hid_t from, hid_t to,
                            const struct restatement *restatement, struct h5press_error *error)
{
    SCOPED_TEXTS names = {0};
    bool ordered = false;
    if (!h5press_list_attributes(from, &names, &ordered, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        if (restatement && is_outdated(restatement, from, names.at[i]))
            continue;
        if (!copy_attribute(builder, from, to, names.at[i], error))
            return h5press_fail(error, "attribute '%s': %s", names.at[i], error->text);
    }
    SCOPED char *comment = h5press_comment(from);
    return !comment || h5press_ok(H5Oset_comment(to, comment), "cannot write the comment", error);
}

static bool describe_rounded_dataset(struct h5press_builder *builder,
                                     const struct h5press_twins *twins, struct h5press_error *error)
{
    const struct h5press_dataset_plan *plan = &builder->copy->plans[twins->index];
    hid_t to = twins->target;
    struct h5press_record record = twins->variable.record;
    bool rounds = h5press_plan_rounds(plan);
    struct restatement restatement = {record, plan->rounding};
    struct h5press_steps filtered = h5press_filter_steps(&twins->source);
    for (size_t i = 0; plan->records_filters && i < filtered.count; i++)
        if (!h5press_record_extend(&record, filtered.at[i], error))
            return false;
    if ((rounds && !h5press_record_extend(&record, plan->rounding, error)) ||
        !copy_attributes(builder, twins->source.id, to, &restatement, error) ||
        !h5press_write_text(to, H5PRESS_RECORD_ATTRIBUTE, h5press_format_steps(&record.steps).text,
                            error))
        return false;
    /* CF 8.4 is for data variables only. */
    bool follows_cf = builder->is_rounded_netcdf && plan->is_measurement &&
                      twins->source.element.kind == H5PRESS_FLOAT;
    return !follows_cf ||
           h5press_write_quantization(to, &record.steps, builder->container.text, error);
}

bool h5press_describe_dataset(struct h5press_builder *builder, const struct h5press_twins *twins,
                              struct h5press_error *error)
{
    const struct h5press_copy *copy = builder->copy;
    if (h5press_gains_record(copy, twins->index)
            ? !describe_rounded_dataset(builder, twins, error)
            : !copy_attributes(builder, twins->source.id, twins->target, NULL, error))
        return false;
    SCOPED_TEXTS texts = {0};
    if (builder->is_rounded_netcdf && copy->plans[twins->index].rounding.kind == H5PRESS_ROUND_BITS)
        h5press_attribute_texts(twins->target, "quantization", &texts);
    builder->needs_container |=
        texts.count == 1 && strcmp(texts.at[0], builder->container.text) == 0;
    return true;
}

enum { MOST_NAMED = 20 };

static void print_rounding(FILE *text, const char *stored_path, struct h5press_rounding rounding)
{
    SCOPED char *path = h5press_netcdf_path(stored_path);
    for (const char *at = path + 1; *at; at++)
        fputc(iscntrl((unsigned char)*at) ? '?' : *at, text);
    fprintf(text, " (%s)", h5press_format_steps(&(struct h5press_steps){1, {rounding}}).text);
}

/*
 * A rounded netCDF file's new history, to be freed; NULL if no line can be added. The line has no
 * date, so that the same input and options always give the same output.
 */
static char *extend_history(const struct h5press_inventory *inventory,
                            const struct h5press_dataset_plan *plans)
{
    SCOPED char *earlier = h5press_read_root_text(inventory->file, H5PRESS_HISTORY);
    if (!earlier)
        return NULL;
    char *history = NULL;
    size_t size = 0;
    FILE *text = h5press_or_exit(open_memstream(&history, &size));
    bool ends_a_line = !*earlier || earlier[strlen(earlier) - 1] == '\n';
    fprintf(text, "%s%s" H5PRESS_SIGNATURE "%s repack: rounded ", earlier, ends_a_line ? "" : "\n",
            h5press_version());
    size_t count = 0;
    for (size_t i = 0; i < inventory->count; i++) {
        if (!h5press_plan_rounds(&plans[i]) || ++count > MOST_NAMED)
            continue;
        fputs(count > 1 ? ", " : "", text);
        print_rounding(text, inventory->objects[i].path, plans[i].rounding);
    }
    if (count > MOST_NAMED)
        fprintf(text, " and %zu more; see each variable's " H5PRESS_RECORD_ATTRIBUTE,
                count - MOST_NAMED);
    if (fclose(text) == 0 && count > 0)
        return history;
    free(history);
    return NULL;
}

/* A longer history takes the place of the earlier among the root's attributes. */
bool h5press_describe_other(struct h5press_builder *builder, hid_t from, hid_t to, bool is_root,
                            struct h5press_error *error)
{
    const struct h5press_copy *copy = builder->copy;
    bool gains_history = is_root && builder->is_rounded_netcdf && !copy->already_planned;
    SCOPED char *history = gains_history ? extend_history(copy->from, copy->plans) : NULL;
    builder->history = history;
    bool ok = copy_attributes(builder, from, to, NULL, error);
    builder->history = NULL;
    bool is_missing = history && H5Aexists(to, H5PRESS_HISTORY) <= 0;
    return ok &&
           (!is_missing || h5press_write_root_text(from, to, H5PRESS_HISTORY, history, error));
}
