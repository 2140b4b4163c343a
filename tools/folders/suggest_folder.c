/* A worker plans its file, and answers with two texts for each object: its path and its need. */
#include "tools/folders/suggest_folder.h"

#include "tools/file/netcdf.h"
#include "tools/folders/each_file.h"
#include "tools/plan/plan.h"

#include <float.h>
#include <math.h>

struct search {
    const char *root;
    const struct h5press_choices *choices;
    struct h5press_survey survey;
    json_t *places; /* of the needs, by path */
    struct h5press_folder_suggestions *result;
};

/* A bound can be met with bits, by those that the largest values need. No bound can stand in for
 * bits, which keep the smallest values too. */
static int bits_for(const struct h5press_dataset_plan *plan)
{
    if (plan->asked.kind != H5PRESS_ROUND_ERROR)
        return plan->asked.precision;
    struct h5press_rounding bits = {H5PRESS_ROUND_BITS, plan->informative_bits};
    while (bits.precision < DBL_MANT_DIG - 1 &&
           h5press_step_near(bits, plan->largest_sampled, sizeof(double)) / 2 >
               h5press_error_bound(plan->asked))
        bits.precision++;
    return bits.precision;
}

static void sample_file(const void *context, const struct h5press_entry *entry,
                        struct h5press_resources *resources, struct h5press_file_outcome *outcome)
{
    const struct search *search = context;
    SCOPED char *file = h5press_join(search->root, entry->path);
    SCOPED_INVENTORY inventory = {0};
    if (!h5press_inventory_open(file, &inventory, &outcome->reason))
        return;
    struct h5press_choices choices = *search->choices;
    choices.linkage.exact = h5press_exact_in(&search->survey, file);
    resources->memory = UINT64_MAX; /* samples are bounded, but hold at least one whole chunk */
    SCOPED struct h5press_dataset_plan *plans =
        h5press_plan(&inventory, &choices, resources, &outcome->reason);
    free(choices.linkage.exact.at);
    if (!plans)
        return;
    for (size_t i = 0; i < inventory.count; i++) {
        const struct h5press_dataset_plan *plan = &plans[i];
        bool rounds = h5press_plan_rounds(plan);
        struct h5press_rounding rounding = rounds ? plan->asked : H5PRESS_NO_ROUNDING;
        /* An option that named a group would fail. */
        enum h5press_reason reason =
            rounds || plan->kept_exact ? plan->kept_exact : REASON_NOT_FLOAT;
        SCOPED char *path = h5press_netcdf_path(inventory.objects[i].path);
        h5press_warn(&outcome->details, "%s", path);
        h5press_warn(&outcome->details, "%d %d %d %d %d %a",
                     inventory.objects[i].type == H5O_TYPE_DATASET, (int)reason, (int)rounding.kind,
                     rounding.precision, rounds ? bits_for(plan) : 0, plan->largest_sampled);
    }
    outcome->status = H5PRESS_FILE_READ;
}

static struct h5press_rounding_need parse_need(char *text)
{
    struct h5press_rounding_need need = {.files = (size_t)strtol(text, &text, 10)};
    need.kept_exact = (enum h5press_reason)strtol(text, &text, 10);
    need.rounding.kind = (enum h5press_rounding_kind)strtol(text, &text, 10);
    need.rounding.precision = (int)strtol(text, &text, 10);
    need.bits = (int)strtol(text, &text, 10);
    need.largest_sampled = strtod(text, NULL);
    return need;
}

static struct h5press_rounding_need *need_at(struct search *search, const char *path)
{
    struct h5press_folder_suggestions *result = search->result;
    if (!json_object_get(search->places, path)) {
        json_object_set_new_nocheck(search->places, path, json_integer((json_int_t)result->count));
        h5press_make_room(&result->needs, result->count, sizeof *result->needs);
        result->needs[result->count++] =
            (struct h5press_rounding_need){.path = h5press_format("%s", path)};
    }
    return &result->needs[json_integer_value(json_object_get(search->places, path))];
}

/* Files finish in any order, which must not change the result. */
static void merge(struct h5press_rounding_need *all, const struct h5press_rounding_need *own,
                  const char *file)
{
    all->files += own->files;
    if (own->kept_exact == REASON_VIRTUAL || own->kept_exact == REASON_EXTERNAL) {
        all->is_elsewhere = true;
    } else if (own->kept_exact) {
        if (all->exact_in && strcmp(all->exact_in, file) < 0)
            return;
        free(all->exact_in);
        all->exact_in = h5press_format("%s", file);
        all->kept_exact = own->kept_exact;
    } else {
        all->bits = own->bits > all->bits ? own->bits : all->bits;
        all->largest_sampled = fmax(all->largest_sampled, own->largest_sampled);
        if (all->rounding.kind == H5PRESS_ROUND_BITS || own->rounding.kind == H5PRESS_ROUND_BITS)
            all->rounding = (struct h5press_rounding){H5PRESS_ROUND_BITS, all->bits};
        else if (all->rounding.kind == H5PRESS_ROUND_NONE ||
                 h5press_error_bound(own->rounding) < h5press_error_bound(all->rounding))
            all->rounding = own->rounding;
    }
}

static void take_answer(void *context, const char *file, const struct h5press_file_outcome *outcome)
{
    struct search *search = context;
    if (outcome->status == H5PRESS_FILE_FAILED)
        h5press_warn(&search->result->failures, "%s: %s", file, outcome->reason.text);
    if (outcome->status != H5PRESS_FILE_READ)
        return;
    search->result->sampled++;
    for (size_t i = 0; i + 1 < outcome->details.count; i += 2) {
        struct h5press_rounding_need own = parse_need(outcome->details.at[i + 1]);
        merge(need_at(search, outcome->details.at[i]), &own, file);
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct h5press_rounding_need *)a)->path,
                  ((const struct h5press_rounding_need *)b)->path);
}

bool h5press_suggest_folder(const char *root, const struct h5press_choices *choices,
                            const struct h5press_resources *resources,
                            void (*on_progress)(void *, const struct h5press_progress *),
                            struct h5press_folder_suggestions *result, struct h5press_error *error)
{
    json_auto_t *places = h5press_or_exit(json_object());
    struct search search = {.root = root, .choices = choices, .places = places, .result = result};
    struct h5press_observer observer = {take_answer, on_progress, &search};
    struct h5press_work work = {
        .run = sample_file, .context = &search, .resources = resources, .observer = &observer};
    bool ok = h5press_work_on_each_file(root, &work, &search.survey, error);
    h5press_survey_free(&search.survey);
    for (size_t index = 0; index < result->count; index++) {
        struct h5press_rounding_need *need = &result->needs[index];
        if (!need->kept_exact && need->rounding.kind == H5PRESS_ROUND_NONE)
            need->kept_exact = REASON_VIRTUAL;
        else if (!need->kept_exact && h5press_changes_nothing(need->rounding, sizeof(double)))
            need->kept_exact = REASON_ALL_BITS_NEEDED;
        if (need->kept_exact)
            need->rounding = H5PRESS_NO_ROUNDING;
    }
    if (result->count > 0)
        qsort(result->needs, result->count, sizeof *result->needs, compare_paths);
    return ok && (result->sampled + result->failures.count > 0 ||
                  h5press_fail(error, "%s holds no HDF5 or netCDF file", root));
}

void h5press_folder_suggestions_free(struct h5press_folder_suggestions *result)
{
    for (size_t i = 0; i < result->count; i++) {
        free(result->needs[i].path);
        free(result->needs[i].exact_in);
    }
    free(result->needs);
    h5press_texts_free(&result->failures);
}
