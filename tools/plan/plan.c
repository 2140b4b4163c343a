/*
 * Plans a file: matches the options to its datasets, asks the conventions what they protect, and
 * takes each dataset through the steps of plan_steps.h. An option with a PATH is applied, or the
 * plan fails. One without may leave a dataset out, and the plan then holds the reason.
 */
#include "tools/plan/plan.h"

#include "tools/plan/plan_steps.h"
#include "tools/rounding/conventions.h"

struct planner {
    const struct h5press_inventory *inventory;
    const struct h5press_choices *choices; /* with resolved rules */
    const enum h5press_reason *protections;
    struct h5press_resources *resources;
    struct h5press_dataset_plan *plans;
    hid_t *trial_file;
    const enum h5press_cmip7_role *cmip7_roles; /* NULL without --cmip7 */
};

static const struct h5press_rule *rule_for(const struct planner *planner,
                                           enum h5press_option option, size_t object)
{
    const struct h5press_choices *choices = planner->choices;
    return h5press_rule_for(planner->inventory, choices->rules, choices->rule_count, option,
                            object);
}

static bool check_chunk_size(const struct h5press_subject *subject, struct h5press_error *error)
{
    const struct h5press_dataset *dataset = subject->dataset;
    struct h5press_dataset_plan *plan = subject->plan;
    plan->chunk_bytes = plan->chunked ? h5press_shape_bytes(dataset, plan->chunk) : 0;
    if (plan->chunk_bytes > H5PRESS_MAX_CHUNK)
        return h5press_fail(error, "chunks of %s would be 4 GiB or more, which is past the limit",
                            h5press_format_extents(dataset->whole.rank, plan->chunk, "x").text);
    return plan->bytes == 0 ||
           h5press_check_memory(dataset, plan->chunk, subject->resources, error);
}

static bool plan_dataset(const struct planner *planner, size_t index, struct h5press_error *error)
{
    static bool (*const steps[])(const struct h5press_subject *, struct h5press_error *) = {
        h5press_plan_codec, h5press_plan_chunks,   h5press_plan_cmip7_chunks,
        check_chunk_size,   h5press_plan_rounding, h5press_plan_savings};

    const struct h5press_inventory *inventory = planner->inventory;
    SCOPED_DATASET dataset = {0};
    if (!h5press_dataset_open_listed(inventory, index, planner->resources, &dataset, error) ||
        !h5press_check_decodable(&dataset, error))
        return false;
    struct h5press_dataset_plan *plan = &planner->plans[index];
    plan->whole = dataset.whole;
    plan->input_chunk_bytes = h5press_shape_bytes(&dataset, dataset.chunk);
    plan->input_filters = dataset.pipeline.count;
    plan->bytes = dataset.is_elsewhere ? 0 : h5press_dataset_bytes(&dataset);
    planner->resources->total_bytes += plan->bytes;
    struct h5press_variable variable = h5press_read_variable(&dataset);
    struct h5press_subject subject = {
        .inventory = inventory,
        .choices = planner->choices,
        .resources = planner->resources,
        .index = index,
        .dataset = &dataset,
        .variable = &variable,
        .protection = planner->protections[index],
        .codec_rule = rule_for(planner, OPTION_CODEC, index),
        .chunks_rule = rule_for(planner, OPTION_CHUNKS, index),
        .rounding_rule = rule_for(planner, OPTION_DIGITS, index),
        .plan = plan,
        .trial_file = planner->trial_file,
    };
    struct h5press_rule cmip7_codec;
    if (planner->cmip7_roles) {
        subject.cmip7_role = planner->cmip7_roles[index];
        cmip7_codec = h5press_cmip7_codec(subject.cmip7_role, subject.codec_rule);
        subject.codec_rule = &cmip7_codec;
    }
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (!steps[i](&subject, error))
            return false;
    plan->fletcher32 |= planner->cmip7_roles && plan->chunked && !dataset.has_pointers;
    h5press_plan_record(&subject);
    plan->changes_chunks = h5press_changes_chunks(&subject);
    return true;
}

static bool check_access_has_use(const struct planner *planner, struct h5press_error *error)
{
    const struct h5press_choices *choices = planner->choices;
    const struct h5press_rule *general = rule_for(planner, OPTION_CHUNKS, H5PRESS_NO_OBJECT);
    if (!choices->access_given || !general || general->chunks.kind != CHUNKS_KEEP)
        return true;
    for (size_t i = 0; i < choices->rule_count; i++)
        if (choices->rules[i].chunks.kind == CHUNKS_AUTO)
            return true;
    return h5press_fail(error, "--access applies to auto chunks, and --chunks keep leaves none");
}

/* General chunk lengths that fit no dataset are a mistake. The largest dataset shows which. */
static bool check_lengths_have_use(const struct planner *planner, const struct h5press_rule *rule,
                                   struct h5press_error *error)
{
    const struct h5press_dataset_plan *plans = planner->plans;
    size_t largest = 0;
    for (size_t i = 0; i < planner->inventory->count; i++) {
        if (plans[i].took_general_lengths)
            return true;
        if (plans[i].bytes > plans[largest].bytes)
            largest = i;
    }
    return h5press_fail(error, "%s--chunks %s fits no dataset; the largest, %s, has rank %d",
                        rule->origin, rule->text, planner->inventory->objects[largest].path,
                        plans[largest].whole.rank);
}

/* So is a glob that leaves out every dataset that it decides on. */
static bool check_glob_has_use(const struct planner *planner, const struct h5press_rule *rule,
                               struct h5press_error *error)
{
    bool rounds = h5press_rule_rounds(rule);
    enum h5press_reason reason = REASON_NONE;
    const char *path = NULL;
    for (size_t i = 0; i < planner->inventory->count; i++) {
        if (rule_for(planner, rounds ? OPTION_DIGITS : rule->option, i) != rule)
            continue;
        reason = rounds ? planner->plans[i].kept_exact : planner->plans[i].note;
        path = planner->inventory->objects[i].path;
        if (!reason)
            return true;
    }
    if (!path)
        return true;
    h5press_set_error(error, "it skips every dataset that it matches, such as %s, because %s", path,
                      h5press_reason_text(reason));
    return h5press_refuse(rule, error->text, error);
}

/* So is a share of the range, for a dataset that has none. */
static bool check_has_range(const struct planner *planner, const struct h5press_rule *rule,
                            struct h5press_error *error)
{
    enum h5press_reason reason = planner->plans[rule->object].kept_exact;
    return !h5press_lacks_range(reason) ||
           h5press_refuse(rule, h5press_reason_text(reason), error) ||
           h5press_blame(&planner->inventory->objects[rule->object], error);
}

static bool check_rules_have_use(const struct planner *planner, struct h5press_error *error)
{
    const struct h5press_choices *choices = planner->choices;
    for (size_t i = 0; i < choices->rule_count; i++) {
        const struct h5press_rule *rule = &choices->rules[i];
        bool fits = rule->scope != SCOPE_NOTHING;
        if (rule->scope == SCOPE_GLOB)
            fits = check_glob_has_use(planner, rule, error);
        else if (rule->scope == SCOPE_DATASET && h5press_rule_rounds(rule))
            fits = check_has_range(planner, rule, error);
        else if (rule->scope == SCOPE_FILE && h5press_rule_gives_lengths(rule))
            fits = check_lengths_have_use(planner, rule, error);
        if (!fits && !choices->rules_may_misfit)
            return false;
        if (fits && choices->rule_fitted)
            choices->rule_fitted[i] = true;
    }
    return true;
}

/* The conventions' advice takes time to gather, and only a rounding needs it, or
 * a general codec that needs a plugin. */
static bool needs_advice(const struct h5press_choices *choices)
{
    for (size_t i = 0; i < choices->rule_count; i++) {
        const struct h5press_rule *rule = &choices->rules[i];
        if (h5press_rule_rounds(rule))
            return true;
        if (rule->scope == SCOPE_FILE && rule->codec.recipe && !rule->codec.recipe->needs_no_plugin)
            return true;
    }
    return false;
}

struct h5press_dataset_plan *h5press_plan(const struct h5press_inventory *inventory,
                                          const struct h5press_choices *choices,
                                          struct h5press_resources *resources,
                                          struct h5press_error *error)
{
    SCOPED struct h5press_rule *rules = h5press_resolve_rules(
        inventory, choices->rules, choices->rule_count, choices->rules_may_misfit, error);
    struct h5press_choices resolved = *choices;
    resolved.rules = rules;
    if (!rules)
        return NULL;

    SCOPED enum h5press_reason *protections =
        h5press_find_protections(inventory, choices->linkage, !needs_advice(&resolved), error);
    if (!protections)
        return NULL;
    SCOPED enum h5press_cmip7_role *roles =
        choices->cmip7 ? h5press_cmip7_roles(inventory, error) : NULL;
    if (choices->cmip7 && !roles)
        return NULL;

    struct h5press_dataset_plan *plans = h5press_allocate(inventory->count, sizeof *plans);
    SCOPED_ID trial_file = H5I_INVALID_HID;
    struct planner planner = {inventory, &resolved,   protections, resources,
                              plans,     &trial_file, roles};
    bool ok = check_access_has_use(&planner, error);
    for (size_t i = 0; ok && i < inventory->count; i++)
        if (inventory->objects[i].type == H5O_TYPE_DATASET)
            ok = plan_dataset(&planner, i, error) || h5press_blame(&inventory->objects[i], error);
    if (ok && check_rules_have_use(&planner, error))
        return plans;
    free(plans);
    return NULL;
}
