/* Which codec a dataset gets. */
#include "tools/plan/plan_steps.h"

bool h5press_plan_codec(const struct h5press_subject *subject, struct h5press_error *error)
{
    const struct h5press_dataset *dataset = subject->dataset;
    const struct h5press_rule *rule = subject->codec_rule;
    struct h5press_dataset_plan *plan = subject->plan;
    plan->codec = rule ? rule->codec : h5press_default_compression();
    if (rule && rule->keeps_filters) {
        plan->kept = h5press_keep_filters(dataset);
        return true;
    }
    enum h5press_reason obstacle = h5press_why_no_chunks(dataset);
    if (!obstacle && !dataset->has_pointers) {
        plan->fletcher32 = h5press_find_stage(dataset, H5PRESS_ID_FLETCHER32) != NULL;
        bool would_lock_out =
            h5press_plan_needs_plugin(plan) && h5press_is_coordinate(subject->protection);
        if (would_lock_out && !h5press_rule_has_path(rule)) {
            plan->codec = h5press_default_compression();
            plan->note = REASON_READ_BY_ALL;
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
    return h5press_leave_out(subject, rule, REASON_POINTERS, error);
}
