#include "lib/files/repack/plan.h"

#include "common/ieee.h"
#include "lib/files/conventions/conventions.h"
#include "lib/files/model/attributes.h"
#include "lib/files/model/markers.h"
#include "lib/h5press.h"

/* A chunk index starts at about this size, so chunking anything smaller only adds to the file. */
#define TINY (2 * KIB)

struct subject {
    const struct h5press_inventory *inventory;
    const struct h5press_choices *choices;
    size_t index;
    const struct h5press_open_dataset *dataset;
    bool is_coordinate;
    struct h5press_dataset_plan *plan;
};

static struct h5press_rule *rule_for(const struct subject *subject, enum h5press_option option)
{
    return h5press_rule_for(subject->choices->rules, subject->choices->rule_count, option,
                            subject->index);
}

static bool is_named(const struct h5press_rule *rule)
{
    return rule && rule->object != H5PRESS_NO_OBJECT;
}

/* A rule that names the dataset must be applied; a general one may pass it by, with a note. */
static bool pass_by(const struct subject *subject, const struct h5press_rule *rule,
                    const char *reason, struct h5press_error *error)
{
    if (is_named(rule))
        return h5press_fail(error, "cannot apply %s %s: %s", h5press_option_name(rule->option),
                            rule->text, reason);
    if (!subject->plan->note)
        subject->plan->note = reason;
    return true;
}

static const char *why_no_chunks(const struct h5press_open_dataset *dataset)
{
    if (dataset->is_elsewhere)
        return dataset->layout == H5D_VIRTUAL ? "it is virtual"
                                              : "its values are in external files";
    if (dataset->whole.rank == 0)
        return "it is a scalar";
    return dataset->layout != H5D_CHUNKED && dataset->elements == 0 ? "it is empty" : NULL;
}

static bool plan_codec(const struct subject *subject, struct h5press_error *error)
{
    const struct h5press_open_dataset *dataset = subject->dataset;
    struct h5press_dataset_plan *plan = subject->plan;
    struct h5press_rule *rule = rule_for(subject, OPTION_CODEC);
    struct h5press_codec codec = rule ? rule->codec : (struct h5press_codec){CODEC_GZIP, 4};
    const char *reason = why_no_chunks(dataset);
    if (!reason && dataset->has_pointers) {
        reason = "it holds references or variable-length data, which filters do not reach; any "
                 "gzip stays";
        const struct h5press_stage *gzip = h5press_find_stage(dataset, H5PRESS_ID_GZIP);
        if (gzip && codec.kind != CODEC_NONE)
            plan->codec = (struct h5press_codec){CODEC_GZIP, (int)gzip->values.at[0]};
    } else if (!reason) {
        plan->fletcher32 = h5press_find_stage(dataset, H5PRESS_ID_FLETCHER32);
        if (!rule && !rule_for(subject, OPTION_CHUNKS) && dataset->layout != H5D_CHUNKED &&
            plan->bytes < TINY)
            reason = "it is too small to gain from compression";
    }
    if (reason && codec.kind != CODEC_NONE)
        return pass_by(subject, rule, reason, error);
    plan->codec = codec;
    return true;
}

static bool advise(const struct subject *subject, struct h5press_error *error)
{
    const struct h5press_open_dataset *dataset = subject->dataset;
    const struct h5press_choices *choices = subject->choices;
    h5press_workload workload = {
        .rank = dataset->whole.rank,
        .access = choices->access,
        .flags = (choices->cloud ? H5PRESS_ADVISE_CLOUD : 0) |
                 (subject->plan->codec.kind != CODEC_NONE ? H5PRESS_ADVISE_COMPRESSED : 0),
        .element_size = dataset->element_size,
        .path = choices->destination,
    };
    /* An axis that can grow is taken to be at least as long as the chunks that its writer chose. */
    for (int axis = 0; axis < workload.rank; axis++)
        workload.shape[axis] =
            max_u64(dataset->whole.count[axis],
                    min_u64(dataset->chunk[axis], max_u64(1, dataset->max_shape[axis])));
    h5press_advice advice;
    if (h5press_advise(&workload, &advice) < 0)
        return h5press_fail(error, "%s", h5press_last_error());
    memcpy(subject->plan->chunk, advice.chunks, sizeof advice.chunks);
    return true;
}

/* Fills in the lengths that the rule gives for this dataset, and returns whether it gives any. */
static bool lengths_from(const struct subject *subject, const struct h5press_rule *rule,
                         hsize_t *chunk, struct h5press_error *why_not)
{
    const struct h5press_open_dataset *dataset = subject->dataset;
    const struct h5press_shape *shape = &rule->chunks.shape;
    int rank = dataset->whole.rank;
    if (rule->chunks.kind == CHUNKS_SHAPE) {
        for (int axis = 0; axis < shape->rank; axis++)
            chunk[axis] = shape->extents[axis];
        return shape->rank == rank ||
               h5press_fail(why_not, "the chunks have rank %d, and the dataset has rank %d",
                            shape->rank, rank);
    }
    bool any = false;
    for (int axis = 0; axis < rank; axis++)
        chunk[axis] = max_u64(1, dataset->whole.count[axis]);
    for (int i = 0; i < shape->rank; i++) {
        bool found = false;
        for (int axis = 0; axis < rank; axis++) {
            if (h5press_axis_is_named(subject->inventory, subject->index, dataset, axis,
                                      rule->chunks.names[i])) {
                chunk[axis] = shape->extents[i];
                any = found = true;
            }
        }
        if (!found)
            h5press_set_error(why_not, "it has no dimension '%s'", rule->chunks.names[i]);
        if (!found && is_named(rule))
            return false;
    }
    return any;
}

static bool plan_chunks(const struct subject *subject, struct h5press_error *error)
{
    const struct h5press_open_dataset *dataset = subject->dataset;
    struct h5press_dataset_plan *plan = subject->plan;
    struct h5press_rule *rule = rule_for(subject, OPTION_CHUNKS);
    memcpy(plan->chunk, dataset->chunk, sizeof plan->chunk);
    if (why_no_chunks(dataset))
        return !rule || rule->chunks.kind == CHUNKS_KEEP ||
               pass_by(subject, rule, why_no_chunks(dataset), error);

    hsize_t chunk[H5PRESS_RANK_LIMIT];
    bool has_lengths = rule && rule->chunks.kind >= CHUNKS_SHAPE;
    struct h5press_error why_not;
    if (has_lengths && lengths_from(subject, rule, chunk, &why_not)) {
        for (int axis = 0; axis < dataset->whole.rank; axis++) {
            plan->chunk[axis] = min_u64(chunk[axis], max_u64(1, dataset->max_shape[axis]));
            if (plan->chunk[axis] < chunk[axis] && is_named(rule))
                return h5press_fail(error,
                                    "cannot apply --chunks %s: axis %d has only %llu elements",
                                    rule->text, axis, (unsigned long long)plan->chunk[axis]);
        }
        plan->chunked = rule->was_applied = true;
        return true;
    }
    if (has_lengths && is_named(rule))
        return pass_by(subject, rule, why_not.text, error);

    bool automatic = rule && !has_lengths
                         ? rule->chunks.kind == CHUNKS_AUTO
                         : subject->choices->cloud || subject->choices->access_given;
    bool was_chunked = dataset->layout == H5D_CHUNKED;
    plan->chunked = was_chunked || plan->codec.kind != CODEC_NONE ||
                    (automatic && !dataset->has_pointers && (rule || plan->bytes >= TINY));
    return !plan->chunked || (was_chunked && !automatic) || advise(subject, error);
}

static bool plan_rounding(const struct subject *subject, struct h5press_error *error)
{
    const struct h5press_open_dataset *dataset = subject->dataset;
    struct h5press_dataset_plan *plan = subject->plan;
    struct h5press_rule *rule = rule_for(subject, OPTION_DIGITS);
    if (!rule)
        return true;
    if (dataset->is_elsewhere)
        return pass_by(subject, rule, why_no_chunks(dataset), error);
    if (dataset->element.kind != H5PRESS_FLOAT)
        return pass_by(subject, rule, "it is not float32 or float64, so it is not rounded", error);
    if (subject->is_coordinate && !is_named(rule))
        return pass_by(subject, rule, "it is a coordinate, so it is not rounded", error);
    double scale = 1;
    if (rule->rounding.kind == H5PRESS_ROUND_DIGITS &&
        h5press_attribute_numbers(dataset->id, "scale_factor", &scale, 1) && scale != 1)
        return pass_by(
            subject, rule,
            "it has a scale_factor, so its stored digits are not the ones that readers see", error);
    rule->was_applied = true;
    /* netCDF would obey a record of more bits than the type has, and ruin what is appended. */
    if (rule->rounding.kind == H5PRESS_ROUND_BITS &&
        rule->rounding.precision >= (int)ieee_mantissa_bits(dataset->element_size))
        return true;
    double earlier = 0;
    plan->rounds_again =
        h5press_attribute_numbers(dataset->id, h5press_rounding_attribute(rule->rounding.kind),
                                  &earlier, 1) &&
        earlier > rule->rounding.precision;
    plan->rounding = rule->rounding;
    plan->filter_rounds =
        plan->codec.kind == CODEC_PREDICT && !h5press_find_markers(dataset, rule->rounding).any;
    return true;
}

static bool plan_dataset(const struct subject *subject, struct h5press_resources *resources,
                         struct h5press_error *error)
{
    const struct h5press_open_dataset *dataset = subject->dataset;
    struct h5press_dataset_plan *plan = subject->plan;
    plan->whole = dataset->whole;
    plan->bytes = dataset->is_elsewhere ? 0 : h5press_dataset_bytes(dataset);
    resources->total_bytes += plan->bytes;
    if (!h5press_check_decodable(dataset, error) || !plan_codec(subject, error) ||
        !plan_chunks(subject, error) || !plan_rounding(subject, error))
        return false;
    plan->chunk_bytes = plan->chunked ? h5press_shape_bytes(dataset, plan->chunk) : 0;
    if (plan->chunk_bytes > H5PRESS_MAX_CHUNK)
        return h5press_fail(error, "chunks of %s would be 4 GiB or more, which is past the limit",
                            h5press_format_extents(dataset->whole.rank, plan->chunk, "x").text);
    return plan->bytes == 0 || h5press_check_memory(dataset, plan->chunk, resources, error);
}

static bool resolve_rules(const struct h5press_inventory *inventory,
                          const struct h5press_choices *choices, struct h5press_error *error)
{
    for (size_t i = 0; i < choices->rule_count; i++) {
        struct h5press_rule *rule = &choices->rules[i];
        const char *name = h5press_option_name(rule->option);
        if (!h5press_resolve_rule(inventory, rule, error))
            return h5press_fail(error, "%s %s: %s", name, rule->text, error->text);
        for (const struct h5press_rule *other = choices->rules; other < rule; other++)
            if (h5press_rules_clash(other, rule))
                return h5press_fail(error, "%s %s and %s %s are for the same data; give one",
                                    h5press_option_name(other->option), other->text, name,
                                    rule->text);
    }
    const struct h5press_rule *general =
        h5press_rule_for(choices->rules, choices->rule_count, OPTION_CHUNKS, H5PRESS_NO_OBJECT);
    bool has_auto = !general || general->chunks.kind != CHUNKS_KEEP;
    for (size_t i = 0; i < choices->rule_count; i++)
        has_auto |= choices->rules[i].chunks.kind == CHUNKS_AUTO;
    return has_auto || !choices->access_given ||
           h5press_fail(error, "--access shapes auto chunks, and --chunks keep leaves none");
}

/* General chunk lengths that fit no dataset are a mistake. The largest dataset shows which. */
static bool check_chunks_applied(const struct h5press_inventory *inventory,
                                 const struct h5press_choices *choices,
                                 const struct h5press_dataset_plan *plans,
                                 struct h5press_error *error)
{
    const struct h5press_rule *rule =
        h5press_rule_for(choices->rules, choices->rule_count, OPTION_CHUNKS, H5PRESS_NO_OBJECT);
    if (!rule || rule->chunks.kind < CHUNKS_SHAPE || rule->was_applied)
        return true;
    size_t largest = 0;
    for (size_t i = 0; i < inventory->count; i++)
        largest = plans[i].bytes > plans[largest].bytes ? i : largest;
    return h5press_fail(error, "--chunks %s fits no dataset; the largest, %s, has rank %d",
                        rule->text, inventory->objects[largest].path, plans[largest].whole.rank);
}

struct h5press_dataset_plan *h5press_plan(const struct h5press_inventory *inventory,
                                          const struct h5press_choices *choices,
                                          struct h5press_resources *resources,
                                          struct h5press_error *error)
{
    struct h5press_dataset_plan *plans = h5press_calloc(inventory->count, sizeof *plans, error);
    SCOPED bool *is_coordinate = h5press_calloc(inventory->count, sizeof *is_coordinate, error);
    bool ok = plans && is_coordinate && resolve_rules(inventory, choices, error);
    if (ok &&
        h5press_rule_for(choices->rules, choices->rule_count, OPTION_DIGITS, H5PRESS_NO_OBJECT))
        h5press_find_coordinates(inventory, is_coordinate);
    for (size_t i = 0; ok && i < inventory->count; i++) {
        const struct h5press_object *object = &inventory->objects[i];
        SCOPED_DATASET dataset = {0};
        struct subject subject = {inventory, choices, i, &dataset, is_coordinate[i], &plans[i]};
        ok = object->type != H5O_TYPE_DATASET ||
             (h5press_dataset_open(inventory->file, object->path, &dataset, error) &&
              plan_dataset(&subject, resources, error)) ||
             h5press_blame(object, error);
    }
    if (ok && check_chunks_applied(inventory, choices, plans, error))
        return plans;
    free(plans);
    return NULL;
}

bool h5press_apply_plan(const struct h5press_dataset_plan *plan, hid_t dcpl,
                        struct h5press_error *error)
{
    enum h5press_codec_kind kind = plan->codec.kind;
    struct h5press_rounding rounding =
        plan->filter_rounds ? plan->rounding : (struct h5press_rounding){0};
    bool failed = H5Pset_chunk(dcpl, plan->whole.rank, plan->chunk) < 0 ||
                  ((kind == CODEC_GZIP || kind == CODEC_ZSTD) && H5Pset_shuffle(dcpl) < 0) ||
                  (kind == CODEC_GZIP && H5Pset_deflate(dcpl, (unsigned)plan->codec.level) < 0) ||
                  (kind == CODEC_ZSTD && h5press_set_zstd(dcpl, plan->codec.level) < 0) ||
                  (kind == CODEC_PREDICT &&
                   h5press_set_predict(dcpl, (int)rounding.kind, rounding.precision) < 0) ||
                  (plan->fletcher32 && H5Pset_fletcher32(dcpl) < 0);
    return h5press_ok(-failed, "cannot set the chunks and filters", error);
}
