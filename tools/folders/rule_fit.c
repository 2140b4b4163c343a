/*
 * In a folder, an option that names a dataset or dimensions must fit some file, but not each.
 * This runs before anything is written, so a misspelt name costs no work, and every shard comes to
 * the same answer. There is a question for each rule, and one more for each dimension that a list
 * of chunk lengths names. A worker answers for its file with a letter for each.
 */
#include "tools/folders/rule_fit.h"

#include "tools/file/netcdf.h"
#include "tools/folders/triage.h"
#include "tools/folders/workers.h"

#define YES 'y'
#define NO 'n'

struct question {
    const struct h5press_rule *rule;
    const char *dimension; /* NULL if it is about the rule as a whole */
};

struct search {
    const char *root;
    const struct h5press_choices *choices;
    const struct question *questions; /* for the rules, and then for the dimensions */
    char *answers;                    /* so far */
    bool is_over;
    size_t unreadable;
    struct h5press_error first_failure;
};

/* A rule that the file refuses names something in it. Its repack will give the reason. */
static enum h5press_scope scope_in(const struct h5press_inventory *inventory,
                                   const struct h5press_rule *rule)
{
    struct h5press_error ignored;
    SCOPED struct h5press_rule *resolved =
        h5press_resolve_rules(inventory, rule, 1, true, &ignored);
    return resolved ? resolved->scope : SCOPE_DATASET;
}

/* Only the plan shows whether a glob or chunk lengths apply, and making it may read the values. */
static bool answer_by_plan(const struct search *search, const struct h5press_inventory *inventory,
                           struct h5press_resources *resources, char *answers,
                           struct h5press_error *error)
{
    struct h5press_choices choices = *search->choices;
    SCOPED bool *fitted = h5press_allocate(choices.rule_count, sizeof *fitted);
    choices.rules_may_misfit = true;
    choices.rule_fitted = fitted;
    choices.destination = search->root;
    SCOPED struct h5press_dataset_plan *plans = h5press_plan(inventory, &choices, resources, error);
    for (size_t i = 0; i < choices.rule_count; i++)
        if (fitted[i])
            answers[i] = YES;
    return plans != NULL;
}

static void answer(const void *context, const struct h5press_entry *entry,
                   struct h5press_resources *resources, struct h5press_file_outcome *outcome)
{
    const struct search *search = context;
    const struct h5press_choices *choices = search->choices;
    if (!h5press_is_mirrored(search->root, entry)) {
        outcome->status = H5PRESS_FILE_SKIPPED;
        return;
    }
    SCOPED char *path = h5press_join(search->root, entry->path);
    char *answers = outcome->report = h5press_format("%s", search->answers);
    SCOPED_INVENTORY inventory = {0};
    if (!h5press_inventory_open(path, &inventory, &outcome->reason))
        return;
    for (size_t i = choices->rule_count; answers[i]; i++)
        if (h5press_file_has_axis(&inventory, search->questions[i].dimension))
            answers[i] = YES;
    bool needs_plan = false;
    for (size_t i = 0; i < choices->rule_count; i++) {
        if (answers[i] == YES)
            continue;
        enum h5press_scope scope = scope_in(&inventory, &choices->rules[i]);
        if (scope == SCOPE_DATASET || (scope == SCOPE_GLOB && choices->only_names_matter))
            answers[i] = YES;
        else
            needs_plan |= scope == SCOPE_FILE || scope == SCOPE_GLOB;
    }
    if (!needs_plan || answer_by_plan(search, &inventory, resources, answers, &outcome->reason))
        outcome->status = H5PRESS_FILE_READ;
}

static void take_answers(void *context, const char *path,
                         const struct h5press_file_outcome *outcome)
{
    struct search *search = context;
    if (outcome->status == H5PRESS_FILE_FAILED && search->unreadable++ == 0)
        h5press_set_error(&search->first_failure, "%s: %s", path, outcome->reason.text);
    for (size_t i = 0; outcome->report && outcome->report[i]; i++)
        if (outcome->report[i] == YES)
            search->answers[i] = YES;
    search->is_over = !strchr(search->answers, NO);
}

static size_t pose_questions(const struct h5press_choices *choices, struct question *questions)
{
    size_t count = choices->rule_count;
    for (size_t i = 0; i < choices->rule_count; i++) {
        const struct h5press_rule *rule = questions[i].rule = &choices->rules[i];
        /* A list of one may be a PATH and its chunks. */
        bool is_list =
            !rule->path && rule->chunks.kind == CHUNKS_NAMED && rule->chunks.shape.rank > 1;
        for (int axis = 0; is_list && axis < rule->chunks.shape.rank; axis++)
            questions[count++] = (struct question){rule, rule->chunks.names[axis]};
    }
    return count;
}

static bool explain_misfit(const struct search *search, struct h5press_error *error)
{
    struct question open = search->questions[strchr(search->answers, NO) - search->answers];
    const struct h5press_rule *rule = open.rule;
    if (open.dimension)
        h5press_set_error(error, "no file in %s has a dimension '%s'", search->root,
                          open.dimension);
    else
        h5press_set_error(error, "it fits no file in %s", search->root);
    if (search->unreadable)
        h5press_set_error(error, "%s; %zu could not be checked, such as %s", error->text,
                          search->unreadable, search->first_failure.text);
    return h5press_fail(error, "%s%s %s: %s", rule->origin, h5press_option_name(rule->option),
                        rule->text, error->text);
}

bool h5press_check_rules_fit(const char *root, const struct h5press_choices *choices,
                             const struct h5press_resources *resources,
                             const struct h5press_tree *tree, struct h5press_error *error)
{
    if (!h5press_check_rules_agree(choices->rules, choices->rule_count, error))
        return false;
    SCOPED struct question *questions =
        h5press_allocate(choices->rule_count * (1 + H5PRESS_RANK_LIMIT), sizeof *questions);
    size_t count = pose_questions(choices, questions);
    SCOPED char *answers = h5press_allocate(count + 1, 1);
    for (size_t i = 0; i < count; i++)
        answers[i] =
            questions[i].rule->path || h5press_rule_gives_lengths(questions[i].rule) ? NO : YES;
    struct search search = {root, choices, questions, answers, .is_over = !strchr(answers, NO)};
    struct h5press_queue queue = {0};
    for (size_t i = 0; i < tree->count && !search.is_over; i++)
        if (tree->at[i].kind == H5PRESS_ENTRY_FILE)
            h5press_queue_add(&queue, &tree->at[i]);
    struct h5press_work work = {
        .run = answer,
        .context = &search,
        .resources = resources,
        .observer = &(struct h5press_observer){take_answers, NULL, &search},
        .is_enough = &search.is_over,
    };
    h5press_work_through(&work, &queue);
    return search.is_over || explain_misfit(&search, error);
}
