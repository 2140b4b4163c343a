/*
 * A data file is repacked on its own, perhaps by another shard, and knows nothing of what a master
 * needs exact. So the master's repack plans such a data file too, and fails if the plan would do
 * harm.
 */
#include "tools/folders/master_rounding.h"

#include "common/ieee.h"
#include "tools/plan/plan.h"

struct check {
    struct h5press_choices choices;
    struct h5press_resources resources;
    /* The data file that was planned last. A master often names one many times in a row. */
    const char *planned_file;
    struct h5press_inventory planned;
    struct h5press_dataset_plan *plans;
};

static void forget_plans(struct check *check)
{
    h5press_inventory_close(&check->planned);
    free(check->plans);
    check->plans = NULL;
}

/* False for a file that cannot be planned. Its own repack fails then, and says why. */
static bool plan_file(struct check *check, const char *file)
{
    if (file == check->planned_file)
        return check->plans != NULL;
    forget_plans(check);
    check->planned_file = file;
    struct h5press_error ignored;
    if (h5press_inventory_open(file, &check->planned, &ignored))
        check->plans = h5press_plan(&check->planned, &check->choices, &check->resources, &ignored);
    return check->plans != NULL;
}

static bool check_stays_exact(void *context, const struct h5press_exact_need *need,
                              struct h5press_error *error)
{
    struct check *check = context;
    if (!plan_file(check, need->file))
        return true;
    size_t index = h5press_object_named(&check->planned, need->path);
    if (index == H5PRESS_NO_OBJECT || !check->plans[index].took_general_rounding)
        return true;
    const char *reason =
        need->reason ? need->reason : "only the master declares its missing values";
    return h5press_fail(error,
                        "%s: %s, but its values are those of %s in %s, which these options round; "
                        "add --bits %s=%u to keep them exact, and run again",
                        need->owner, reason, need->path, need->file, need->path,
                        ieee_mantissa_bits(sizeof(double)));
}

bool h5press_check_master_rounding(const struct h5press_master *master,
                                   const struct h5press_sources *sources,
                                   const struct h5press_choices *choices,
                                   const struct h5press_resources *resources,
                                   struct h5press_error *error)
{
    if (!h5press_general_rounding(choices->rules, choices->rule_count))
        return true;
    struct check check = {.choices = *choices, .resources = *resources};
    check.choices.paths_may_be_absent = true;
    check.choices.destination = master->input_root;
    check.resources.progress = NULL;
    bool ok = h5press_visit_exact_needs(master, sources, check_stays_exact, &check, error);
    forget_plans(&check);
    return ok;
}
