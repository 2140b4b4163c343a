/*
 * This runs before anything is written, so a misspelt name costs no work, and every shard comes to
 * the same answer. There is a question for each rule, and one more for each dimension that a list
 * of chunk lengths names. A worker answers for its file with a letter for each.
 */
#include "tools/folders/rule_fit.h"

#include "tools/folders/triage.h"
#include "tools/folders/workers.h"

#define YES 'y'
#define NO 'n'

struct dimension {
    const struct h5press_rule *rule;
    char *name;
};

struct search {
    const struct h5press_repack_request *folders;
    struct dimension *dimensions;
    size_t dimension_count;
    char *answers; /* so far: for the rules, and then for the dimensions */
    bool is_over;
    size_t unreadable;
    struct h5press_error first_failure;
};

static void end_search(struct search *search)
{
    for (size_t i = 0; i < search->dimension_count; i++)
        free(search->dimensions[i].name);
    free(search->dimensions);
    free(search->answers);
}

/* A rule that the file refuses names something in it. Its repack will give the reason. */
static enum h5press_scope scope_in(const struct h5press_inventory *inventory,
                                   const struct h5press_rule *rule)
{
    struct h5press_error ignored;
    SCOPED struct h5press_rule *resolved =
        h5press_resolve_rules(inventory, rule, 1, true, &ignored);
    return resolved ? resolved->scope : SCOPE_DATASET;
}

static bool has_dimension(const struct h5press_inventory *inventory, const char *name)
{
    SCOPED char *text = h5press_format("%s=1", name);
    struct h5press_rule rule = {.option = OPTION_CHUNKS, .text = text};
    return text && scope_in(inventory, &rule) == SCOPE_FILE;
}

/* Only the plan shows whether a glob or chunk lengths apply, and making it may read the values. */
static bool answer_by_plan(const struct search *search, const struct h5press_inventory *inventory,
                           struct h5press_resources *resources, char *answers,
                           struct h5press_error *error)
{
    struct h5press_choices choices = search->folders->choices;
    SCOPED bool *fitted = h5press_calloc(choices.rule_count, sizeof *fitted, error);
    if (!fitted)
        return false;
    choices.paths_may_be_absent = true;
    choices.rule_fitted = fitted;
    choices.destination = search->folders->input;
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
    const struct h5press_choices *choices = &search->folders->choices;
    if (!h5press_is_mirrored(search->folders->input, entry)) {
        outcome->status = H5PRESS_FILE_SKIPPED;
        return;
    }
    SCOPED char *path = h5press_join(search->folders->input, entry->path);
    char *answers = outcome->report = h5press_format("%s", search->answers);
    SCOPED_INVENTORY inventory = {0};
    if (!path || !answers || !h5press_inventory_open(path, &inventory, &outcome->reason))
        return;
    for (size_t i = 0; i < search->dimension_count; i++)
        if (has_dimension(&inventory, search->dimensions[i].name))
            answers[choices->rule_count + i] = YES;
    bool needs_plan = false;
    for (size_t i = 0; i < choices->rule_count; i++) {
        if (answers[i] == YES)
            continue;
        enum h5press_scope scope = scope_in(&inventory, &choices->rules[i]);
        if (scope == SCOPE_DATASET)
            answers[i] = YES;
        needs_plan |= scope == SCOPE_FILE || scope == SCOPE_GLOB;
    }
    if (!needs_plan || answer_by_plan(search, &inventory, resources, answers, &outcome->reason))
        outcome->status = H5PRESS_FILE_SKIPPED;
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

static bool ask_about_dimensions(struct search *search, const struct h5press_rule *rule,
                                 struct h5press_error *error)
{
    struct h5press_chunks chunks;
    struct h5press_error ignored;
    bool is_list = rule->option == OPTION_CHUNKS &&
                   h5press_parse_chunks(rule->text, &chunks, &ignored) &&
                   chunks.kind == CHUNKS_NAMED;
    /* A list of one, or a name with '=' in it, may be a PATH and its chunks. */
    for (int i = 0; is_list && chunks.shape.rank > 1 && i < chunks.shape.rank; i++) {
        if (strchr(chunks.names[i], '='))
            return true;
        if (!h5press_grow(&search->dimensions, search->dimension_count, sizeof *search->dimensions,
                          error))
            return false;
        char *name = h5press_format("%s", chunks.names[i]);
        if (!name)
            return false;
        search->dimensions[search->dimension_count++] = (struct dimension){rule, name};
    }
    return true;
}

static bool fits_any_file(const struct h5press_rule *rule)
{
    struct h5press_shape shape;
    struct h5press_error ignored;
    return !strchr(rule->text, '=') &&
           (rule->option != OPTION_CHUNKS || !h5press_parse_shape(rule->text, &shape, &ignored));
}

static bool pose_questions(struct search *search, struct h5press_error *error)
{
    const struct h5press_choices *choices = &search->folders->choices;
    for (size_t i = 0; i < choices->rule_count; i++)
        if (!ask_about_dimensions(search, &choices->rules[i], error))
            return false;
    size_t count = choices->rule_count + search->dimension_count;
    search->answers = h5press_calloc(count + 1, 1, error);
    if (!search->answers)
        return false;
    for (size_t i = 0; i < count; i++)
        search->answers[i] =
            i < choices->rule_count && fits_any_file(&choices->rules[i]) ? YES : NO;
    search->is_over = !strchr(search->answers, NO);
    return true;
}

static bool explain_misfit(const struct search *search, struct h5press_error *error)
{
    const struct h5press_choices *choices = &search->folders->choices;
    size_t index = (size_t)(strchr(search->answers, NO) - search->answers);
    const struct h5press_rule *rule = NULL;
    if (index < choices->rule_count) {
        rule = &choices->rules[index];
        h5press_set_error(error, "it fits no file in %s", search->folders->input);
    } else {
        const struct dimension *dimension = &search->dimensions[index - choices->rule_count];
        rule = dimension->rule;
        h5press_set_error(error, "no file in %s has a dimension '%s'", search->folders->input,
                          dimension->name);
    }
    if (search->unreadable)
        h5press_set_error(error, "%s; %zu could not be checked, such as %s", error->text,
                          search->unreadable, search->first_failure.text);
    return h5press_fail(error, "%s%s %s: %s", h5press_rule_origin(rule),
                        h5press_option_name(rule->option), rule->text, error->text);
}

bool h5press_check_rules_fit(const struct h5press_repack_request *folders,
                             const struct h5press_tree *tree, struct h5press_error *error)
{
    static const char *const no_phases[] = {NULL};
    __attribute__((cleanup(end_search))) struct search search = {.folders = folders};
    if (!h5press_check_rules_agree(folders->choices.rules, folders->choices.rule_count, error) ||
        !pose_questions(&search, error))
        return false;
    SCOPED_QUEUE queue = {0};
    for (size_t i = 0; i < tree->count && !search.is_over; i++)
        if (tree->at[i].kind == H5PRESS_ENTRY_FILE)
            h5press_queue_add(&queue, &tree->at[i]);
    struct h5press_work work = {
        .run = answer,
        .context = &search,
        .phases = no_phases,
        .resources = &folders->resources,
        .observer = &(struct h5press_observer){take_answers, NULL, &search},
        .is_enough = &search.is_over,
    };
    h5press_work_through(&work, &queue);
    return search.is_over || explain_misfit(&search, error);
}
