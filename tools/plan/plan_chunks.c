#include "lib/h5press.h"
#include "tools/file/netcdf.h"
#include "tools/plan/plan_steps.h"

#define ROWS_CHUNK (256 * KIB)

/* What was read quickly from contiguous storage stays quick in chunks of whole rows. */
static void cut_in_stored_order(const h5press_workload *workload, uint64_t most, hsize_t *chunk)
{
    uint64_t bytes = workload->element_size;
    for (int axis = workload->rank - 1; axis >= 0; axis--) {
        uint64_t length = workload->shape[axis];
        chunk[axis] = divide_up(length, divide_up(length, max_u64(1, most / bytes)));
        bytes = chunk[axis] < length ? most : bytes * length;
    }
}

/*
 * References to files can be joined along an axis only if no chunk is partial there. This takes
 * the nearest divisor of the length that leaves the chunk a fair size, if there is one.
 */
static void divide_axis(const struct h5press_dataset *dataset, int axis, hsize_t *chunk)
{
    enum { MOST_GROWTH = 4, MOST_SHRINKAGE = 32 };
    uint64_t length = dataset->whole.count[axis];
    uint64_t wanted = min_u64(chunk[axis], length);
    uint64_t fewest = divide_up(wanted, MOST_SHRINKAGE);
    for (uint64_t below = wanted, above = wanted; length > 0; above++) {
        while (below > fewest && below * above > wanted * wanted && length % below)
            below--;
        if (above > MOST_GROWTH * wanted)
            while (below > fewest && length % below)
                below--;
        if (length % below == 0 || length % above == 0) {
            chunk[axis] = length % below == 0 ? below : above;
            return;
        }
        if (above > MOST_GROWTH * wanted)
            return;
    }
}

static bool is_record_axis(const struct h5press_subject *subject, int axis)
{
    const struct h5press_dataset *dataset = subject->dataset;
    if (dataset->max_shape[axis] == H5S_UNLIMITED &&
        (dataset->classic || dataset->whole.count[axis] > subject->plan->chunk[axis]))
        return true;
    return !dataset->lacks_attributes &&
           h5press_axis_is_time(subject->inventory, subject->index, dataset, axis);
}

static bool advise(const struct h5press_subject *subject, bool in_stored_order,
                   struct h5press_error *error)
{
    const struct h5press_dataset *dataset = subject->dataset;
    const struct h5press_choices *choices = subject->choices;
    h5press_workload workload = {
        .rank = dataset->whole.rank,
        .access = choices->access,
        .flags = (choices->cloud ? H5PRESS_ADVISE_CLOUD : 0) |
                 (h5press_plan_encodes(subject->plan) ? H5PRESS_ADVISE_COMPRESSED : 0),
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
    if (in_stored_order)
        cut_in_stored_order(&workload, max_u64(ROWS_CHUNK, advice.block_size),
                            subject->plan->chunk);
    for (int axis = 0; axis < workload.rank; axis++)
        if (dataset->whole.count[axis] % subject->plan->chunk[axis] &&
            is_record_axis(subject, axis))
            divide_axis(dataset, axis, subject->plan->chunk);
    return true;
}

/*
 * Fills in the lengths that a list of dimension names gives; other axes are taken whole. Fails if
 * the dataset has none of the names or, for a rule with a PATH, lacks any.
 */
static bool lengths_by_name(const struct h5press_subject *subject, const struct h5press_rule *rule,
                            hsize_t *chunk, struct h5press_error *why_not)
{
    const struct h5press_dataset *dataset = subject->dataset;
    const struct h5press_shape *shape = &rule->chunks.shape;
    for (int axis = 0; axis < dataset->whole.rank; axis++)
        chunk[axis] = max_u64(1, dataset->whole.count[axis]);
    bool any = false;
    for (int i = 0; i < shape->rank; i++) {
        const char *name = rule->chunks.names[i];
        bool found = false;
        for (int axis = 0; axis < dataset->whole.rank; axis++) {
            if (h5press_axis_is_named(subject->inventory, subject->index, dataset, axis, name)) {
                chunk[axis] = shape->extents[i];
                found = true;
            }
        }
        if (!found && h5press_rule_is_binding(rule))
            return h5press_fail(why_not, "it has no dimension '%s'", name);
        any |= found;
    }
    return any || h5press_fail(why_not, "it has none of those dimensions");
}

static bool lengths_from(const struct h5press_subject *subject, const struct h5press_rule *rule,
                         hsize_t *chunk, struct h5press_error *why_not)
{
    if (rule->chunks.kind == CHUNKS_NAMED)
        return lengths_by_name(subject, rule, chunk, why_not);
    const struct h5press_shape *shape = &rule->chunks.shape;
    int rank = subject->dataset->whole.rank;
    if (shape->rank != rank)
        return h5press_fail(why_not, "the chunks have rank %d, and the dataset has rank %d",
                            shape->rank, rank);
    for (int axis = 0; axis < rank; axis++)
        chunk[axis] = shape->extents[axis];
    return true;
}

/* Lengths without a PATH are cut to a fixed axis. */
static bool take_lengths(const struct h5press_subject *subject, const struct h5press_rule *rule,
                         const hsize_t *chunk, struct h5press_error *error)
{
    const struct h5press_dataset *dataset = subject->dataset;
    struct h5press_dataset_plan *plan = subject->plan;
    for (int axis = 0; axis < dataset->whole.rank; axis++) {
        plan->chunk[axis] = min_u64(chunk[axis], max_u64(1, dataset->max_shape[axis]));
        if (plan->chunk[axis] < chunk[axis] && h5press_rule_is_binding(rule))
            return h5press_fail(error, "%scannot apply --chunks %s: axis %d has only %llu elements",
                                rule->origin, rule->text, axis,
                                (unsigned long long)plan->chunk[axis]);
    }
    plan->chunked = true;
    plan->took_general_lengths = !h5press_rule_has_path(rule);
    return true;
}

/* `rule` is keep, auto or NULL. */
static bool wants_auto(const struct h5press_subject *subject, const struct h5press_rule *rule)
{
    if (rule)
        return rule->chunks.kind == CHUNKS_AUTO;
    return subject->choices->cloud || subject->choices->access_given;
}

static bool keep_or_advise(const struct h5press_subject *subject, const struct h5press_rule *rule,
                           struct h5press_error *error)
{
    const struct h5press_dataset *dataset = subject->dataset;
    struct h5press_dataset_plan *plan = subject->plan;
    bool automatic = wants_auto(subject, rule);
    if (dataset->layout == H5D_CHUNKED) {
        plan->chunked = true;
        /* A netCDF-3 variable has no chunks that its writer chose. */
        automatic |= dataset->classic && !rule;
        return !automatic || advise(subject, false, error);
    }
    plan->chunked = h5press_plan_compresses(plan) || (automatic && !dataset->has_pointers);
    return !plan->chunked || advise(subject, !automatic, error);
}

/* For a dataset whose layout cannot change. */
static bool keep_layout(const struct h5press_subject *subject, const struct h5press_rule *rule,
                        enum h5press_reason reason, struct h5press_error *error)
{
    subject->plan->chunked = subject->dataset->layout == H5D_CHUNKED;
    if (!subject->plan->chunked && h5press_plan_compresses(subject->plan)) {
        subject->plan->codec = (struct h5press_compression){0};
        if (!h5press_leave_out(subject, subject->codec_rule, reason, error))
            return false;
    }
    bool asks_for_change = rule ? rule->chunks.kind != CHUNKS_KEEP : wants_auto(subject, NULL);
    return !asks_for_change || h5press_leave_out(subject, rule, reason, error);
}

bool h5press_plan_chunks(const struct h5press_subject *subject, struct h5press_error *error)
{
    const struct h5press_rule *rule = subject->chunks_rule;
    memcpy(subject->plan->chunk, subject->dataset->chunk, sizeof subject->plan->chunk);
    enum h5press_reason obstacle = h5press_why_no_chunks(subject->dataset);
    if (obstacle)
        return keep_layout(subject, rule, obstacle, error);
    if (h5press_fixes_chunks(subject->protection))
        return keep_layout(subject, rule, subject->protection, error);
    if (!h5press_rule_gives_lengths(rule))
        return keep_or_advise(subject, rule, error);

    hsize_t chunk[H5PRESS_RANK_LIMIT] = {0};
    struct h5press_error why_not;
    if (lengths_from(subject, rule, chunk, &why_not))
        return take_lengths(subject, rule, chunk, error);
    if (h5press_rule_is_binding(rule))
        return h5press_refuse(rule, why_not.text, error);
    if (h5press_rule_has_path(rule) && !subject->plan->note)
        subject->plan->note = REASON_OTHER_DIMENSIONS;
    return keep_or_advise(subject, NULL, error);
}
