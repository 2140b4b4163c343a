/* Which codec a dataset gets, and whether that does the rounding. */
#include "lib/files/model/markers.h"
#include "lib/files/model/record.h"
#include "lib/files/repack/plan_steps.h"

bool h5press_plan_codec(const struct h5press_subject *subject, struct h5press_error *error)
{
    const struct h5press_open_dataset *dataset = subject->dataset;
    const struct h5press_rule *rule = subject->codec_rule;
    struct h5press_dataset_plan *plan = subject->plan;
    plan->codec = rule ? rule->codec : h5press_default_compression();
    if (rule && rule->keeps_filters) {
        plan->kept = h5press_keep_filters(dataset);
        return true;
    }
    const char *obstacle = h5press_why_no_chunks(dataset);
    if (!obstacle && !dataset->has_pointers) {
        plan->fletcher32 = h5press_find_stage(dataset, H5PRESS_ID_FLETCHER32) != NULL;
        bool would_lock_out =
            h5press_plan_needs_plugin(plan) && h5press_is_coordinate(subject->protection);
        if (would_lock_out && !h5press_rule_has_path(rule)) {
            plan->codec = h5press_default_compression();
            plan->note = "it is a coordinate, so it gets gzip, which every reader has";
        }
        return true;
    }
    if (!h5press_plan_compresses(plan))
        return true;
    plan->codec = (struct h5press_compression){0};
    if (obstacle)
        return h5press_leave_out(subject, rule, obstacle, error);
    const struct h5press_stage *gzip = h5press_find_stage(dataset, H5PRESS_ID_GZIP);
    if (gzip) {
        plan->codec = h5press_default_compression();
        plan->codec.level = (int)gzip->values.at[0];
    }
    return h5press_leave_out(subject, rule,
                             "it holds references or variable-length data, whose values filters do "
                             "not see; an existing gzip filter stays",
                             error);
}

static bool filter_can_round(const struct h5press_subject *subject)
{
    const struct h5press_dataset_plan *plan = subject->plan;
    if (!h5press_plan_compresses(plan) || !plan->codec.recipe->can_round)
        return false;
    bool has_parts = subject->dataset->element.kind != H5PRESS_FLOAT;
    if (has_parts && h5press_rounding_of_parts(plan->rounding).kind == H5PRESS_ROUND_NONE)
        return false;
    /* netCDF puts the checksum first in a copy, and a filter may not round behind a checksum. */
    if (plan->fletcher32)
        return false;
    return !h5press_find_markers(subject->dataset, plan->rounding).any;
}

void h5press_plan_who_rounds(const struct h5press_subject *subject)
{
    struct h5press_dataset_plan *plan = subject->plan;
    if (!h5press_plan_rounds(plan))
        return;
    plan->filter_rounds = filter_can_round(subject);
    if (!plan->filter_rounds)
        plan->rounding = h5press_with_binary_step(plan->rounding);
    plan->rounds_again = h5press_rounds_again(subject->dataset->id, plan->rounding);
}
