/* Asks the rules about a dataset. A rounding with a PATH is applied, or the command fails. */
#include "tools/file/netcdf.h"
#include "tools/plan/plan_steps.h"
#include "tools/plan/safe_rounding.h"

static enum h5press_aim aim_of(const struct h5press_rule *rule)
{
    if (h5press_rule_is_binding(rule))
        return H5PRESS_FOR_THIS;
    return h5press_rule_has_path(rule) ? H5PRESS_FOR_A_PATTERN : H5PRESS_FOR_ALL;
}

/* Why there are no values here to round. */
static enum h5press_reason why_absent(const struct h5press_dataset *dataset)
{
    if (dataset->is_elsewhere)
        return dataset->layout == H5D_VIRTUAL ? REASON_VIRTUAL : REASON_EXTERNAL;
    bool is_bare = dataset->floats.count > 0 && h5press_is_bare_dimension(dataset->id);
    return is_bare ? REASON_BARE_DIMENSION : REASON_NONE;
}

/* For suggest: an error bound if one is safe and passes the rules, or else mantissa bits. */
static bool decide_safely(const struct h5press_subject *subject, const struct h5press_case *facts,
                          struct h5press_wish wish, struct h5press_decision *decision,
                          struct h5press_error *error)
{
    struct h5press_safe_roundings safe = {.reason = h5press_find_obstacle(facts, &wish),
                                          .informative_bits = -1};
    if (safe.reason == REASON_NONE &&
        !h5press_find_safe_roundings(subject->dataset, subject->variable,
                                     subject->rounding_rule->share_of_information, &safe, error))
        return false;
    subject->plan->largest_sampled = safe.largest_magnitude;
    subject->plan->informative_bits = safe.informative_bits;
    decision->reason = safe.reason;
    const struct h5press_rounding candidates[] = {safe.error, safe.bits};
    for (size_t i = 0; safe.reason == REASON_NONE && i < COUNT_OF(candidates); i++) {
        subject->plan->asked = wish.rounding = candidates[i];
        if (wish.rounding.kind != H5PRESS_ROUND_NONE &&
            !h5press_decide(facts, &wish, decision, error))
            return false;
        if (decision->rounding.kind != H5PRESS_ROUND_NONE)
            break;
    }
    return true;
}

static bool decide(const struct h5press_subject *subject, struct h5press_decision *decision,
                   struct h5press_error *error)
{
    const struct h5press_dataset *dataset = subject->dataset;
    const struct h5press_rule *rule = subject->rounding_rule;
    *decision = (struct h5press_decision){.reason = why_absent(dataset)};
    if (decision->reason != REASON_NONE)
        return true;
    uint64_t shape[H5PRESS_RANK_LIMIT];
    for (int axis = 0; axis < dataset->whole.rank; axis++)
        shape[axis] = dataset->whole.count[axis];
    SCOPED_SAMPLER sampler = {0};
    struct h5press_block_reader reader = {dataset, subject->variable, subject->resources,
                                          error,   &sampler,          NULL};
    struct h5press_case facts = {.variable = subject->variable,
                                 .has_parts = dataset->element.kind != H5PRESS_FLOAT,
                                 .rank = dataset->whole.rank,
                                 .shape = shape,
                                 .convention = subject->protection,
                                 .blocks = h5press_blocks_of(&reader),
                                 .filtered = h5press_filter_steps(dataset)};
    struct h5press_wish wish = {rule->rounding, rule->share_of_range, aim_of(rule),
                                subject->plan->codec};
    subject->plan->asked = rule->rounding;
    return rule->share_of_information > 0 ? decide_safely(subject, &facts, wish, decision, error)
                                          : h5press_decide(&facts, &wish, decision, error);
}

bool h5press_plan_rounding(const struct h5press_subject *subject, struct h5press_error *error)
{
    const struct h5press_rule *rule = subject->rounding_rule;
    struct h5press_dataset_plan *plan = subject->plan;
    struct h5press_decision decision;
    if (!rule)
        return true;
    if (!decide(subject, &decision, error))
        return false;
    plan->rounding = decision.rounding;
    plan->kept_exact = decision.reason;
    plan->suggestion = decision.suggestion;
    plan->took_general_rounding = h5press_plan_rounds(plan) && !h5press_rule_has_path(rule);
    bool may_stay_exact = !h5press_rule_is_binding(rule) ||
                          decision.reason == REASON_NO_SPARE_BITS ||
                          h5press_lacks_range(decision.reason);
    return h5press_plan_rounds(plan) || may_stay_exact ||
           h5press_refuse(rule, h5press_reason_text(decision.reason), error);
}

/* Why no filter can round what is appended to the dataset. */
static enum h5press_reason why_no_filter(const struct h5press_subject *subject)
{
    const struct h5press_dataset_plan *plan = subject->plan;
    if (!h5press_plan_compresses(plan))
        return REASON_NO_NEW_FILTERS;
    if (plan->rounding.kind == H5PRESS_ROUND_ERROR && !plan->codec.recipe->can_round)
        return REASON_BOUND_NEEDS_PREDICT;
    if (subject->dataset->element.kind != H5PRESS_FLOAT &&
        h5press_rounding_of_parts(plan->rounding).kind == H5PRESS_ROUND_NONE)
        return REASON_PARTS_NEED_BOUND;
    if (plan->fletcher32)
        return REASON_CHECKSUM;
    return h5press_has_markers(subject->variable) ? REASON_UNKNOWN_MARKERS : REASON_NONE;
}

void h5press_plan_record(const struct h5press_subject *subject)
{
    struct h5press_dataset_plan *plan = subject->plan;
    struct h5press_steps earlier = subject->variable->record.steps;
    struct h5press_steps filtered = h5press_filter_steps(subject->dataset);
    for (size_t i = 0; i < filtered.count; i++) {
        plan->records_filters |=
            !plan->kept.is_chosen && !h5press_steps_contain(&earlier, filtered.at[i]);
        h5press_steps_add(&earlier, filtered.at[i]);
    }
    plan->records_filters &= !subject->variable->record.is_unreadable;
    plan->grid = earlier.count > 0 ? earlier.at[earlier.count - 1] : H5PRESS_NO_ROUNDING;
    if (!h5press_plan_rounds(plan))
        return;
    plan->grid = plan->rounding;
    plan->rounds_again = earlier.count > 0 && !h5press_steps_cover(&earlier, plan->rounding);
    plan->is_measurement = !h5press_is_firm(subject->protection);
    if (subject->choices->round_appends) {
        plan->appends_exact = why_no_filter(subject);
        plan->filter_rounds = !plan->appends_exact;
    }
}
