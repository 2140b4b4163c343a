/*
 * Nothing in a data file tells that a master takes one of its datasets for an axis, or some of its
 * values for missing, and nothing in raw storage tells that it is data. So a worker reads each
 * master's graph, and answers with three texts for each finding: a file, a path and a reason. Raw
 * storage has no path.
 */
#include "tools/folders/survey.h"

#include "tools/folders/ledger.h"
#include "tools/folders/triage.h"
#include "tools/folders/workers.h"

enum { FILE_TEXT, PATH_TEXT, REASON_TEXT, TEXTS_OF_A_FINDING };

static void add_finding(struct h5press_texts *answer, const char *file, const char *path,
                        enum h5press_reason reason)
{
    h5press_texts_add(answer, h5press_file_identity(file).text, SIZE_MAX);
    h5press_texts_add(answer, path, SIZE_MAX);
    h5press_warn(answer, "%d", (int)reason);
}

static bool add_findings(const struct h5press_inventory *inventory, struct h5press_reader reader,
                         struct h5press_file_outcome *outcome, bool *lacks_sources)
{
    SCOPED_GRAPH graph = {0};
    if (!h5press_build_graph(inventory, reader, &graph, &outcome->reason))
        return false;
    for (size_t i = 0; i < graph.source_count; i++) {
        const struct h5press_source *source = &graph.sources[i];
        *lacks_sources |= !source->found;
        if (source->found && source->kind == H5PRESS_SOURCE_STORAGE)
            add_finding(&outcome->details, source->found, "", REASON_NONE);
    }
    if (graph.reached_count == 0)
        return true;
    SCOPED enum h5press_reason *reasons = h5press_read_conventions(&graph);
    free(h5press_spread_protections(&graph, reasons));
    for (size_t i = 0; i < graph.reached_count; i++)
        if (graph.reached[i].is_dataset && reasons[graph.first_reached + i] != REASON_NONE)
            add_finding(&outcome->details, graph.reached[i].file, graph.reached[i].path,
                        reasons[graph.first_reached + i]);
    return true;
}

static void read_master(const void *context, const struct h5press_entry *entry,
                        struct h5press_resources *resources, struct h5press_file_outcome *outcome)
{
    (void)resources;
    SCOPED char *path = h5press_join(((const struct h5press_survey *)context)->root, entry->path);
    SCOPED_INVENTORY inventory = {0};
    struct h5press_reader beside = {path, H5PRESS_WORK_BESIDE, NULL};
    struct h5press_reader here = {path, H5PRESS_WORK_HERE, NULL};
    bool lacks_sources = false;
    if (h5press_inventory_open(path, &inventory, &outcome->reason) &&
        add_findings(&inventory, beside, outcome, &lacks_sources) &&
        (!lacks_sources || add_findings(&inventory, here, outcome, &lacks_sources)))
        outcome->status = H5PRESS_FILE_READ;
}

static void take_finding(struct h5press_survey *survey, char *const *texts)
{
    if (!*texts[PATH_TEXT]) {
        h5press_text_set_add(&survey->storage, texts[FILE_TEXT]);
        return;
    }
    if (!json_object_get(survey->exact, texts[FILE_TEXT]))
        json_object_set_new(survey->exact, texts[FILE_TEXT], h5press_or_exit(json_object()));
    json_t *paths = json_object_get(survey->exact, texts[FILE_TEXT]);
    enum h5press_reason known =
        (enum h5press_reason)json_integer_value(json_object_get(paths, texts[PATH_TEXT]));
    enum h5press_reason reason = (enum h5press_reason)strtol(texts[REASON_TEXT], NULL, 10);
    /* Masters finish in any order, so between two firm reasons the first in their list wins. */
    if (h5press_strengthen(&known, reason) || (reason != REASON_MESH_IF_LIST && reason < known))
        json_object_set_new_nocheck(paths, texts[PATH_TEXT], h5press_or_exit(json_integer(reason)));
}

static void take_answer(void *context, const char *path, const struct h5press_file_outcome *outcome)
{
    struct h5press_survey *survey = context;
    SCOPED char *file = h5press_join(survey->root, path);
    if (outcome->status == H5PRESS_FILE_FAILED)
        json_object_set_new(survey->failures, h5press_file_identity(file).text,
                            json_string_nocheck(outcome->reason.text));
    if (outcome->status == H5PRESS_FILE_FAILED && !h5press_has_netcdf_name(path))
        h5press_texts_add(&survey->unread, file, SIZE_MAX);
    for (size_t i = 0; i < outcome->details.count; i += TEXTS_OF_A_FINDING)
        take_finding(survey, &outcome->details.at[i]);
}

void h5press_survey_tree(const struct h5press_repack_request *folders,
                         const struct h5press_tree *tree, struct h5press_survey *survey)
{
    *survey = (struct h5press_survey){.root = folders->input,
                                      .exact = h5press_or_exit(json_object()),
                                      .failures = h5press_or_exit(json_object())};
    struct h5press_queue queue = {0};
    for (size_t i = 0; i < tree->count; i++) {
        const struct h5press_entry *entry = &tree->at[i];
        SCOPED char *path = h5press_join(folders->input, entry->path);
        if (entry->kind == H5PRESS_ENTRY_FILE &&
            !h5press_is_known_unlinked(folders->output, entry->path, path) &&
            h5press_may_be_data(path) && H5Fis_hdf5(path) != 0)
            h5press_queue_add(&queue, entry);
    }
    struct h5press_observer observer = {take_answer, NULL, survey};
    /* In place, another shard locks each of its files for a moment. */
    struct h5press_work work = {.run = read_master,
                                .context = survey,
                                .resources = &folders->resources,
                                .observer = &observer,
                                .retries_all = folders->in_place};
    h5press_work_through(&work, &queue);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct h5press_exact_dataset *)a)->path,
                  ((const struct h5press_exact_dataset *)b)->path);
}

struct h5press_exact_datasets h5press_exact_in(const struct h5press_survey *survey,
                                               const char *file)
{
    json_t *paths = json_object_get(survey->exact, h5press_file_identity(file).text);
    struct h5press_exact_datasets exact = {
        h5press_allocate(json_object_size(paths), sizeof *exact.at), 0};
    for (void *at = json_object_iter(paths); at; at = json_object_iter_next(paths, at))
        exact.at[exact.count++] = (struct h5press_exact_dataset){
            json_object_iter_key(at),
            (enum h5press_reason)json_integer_value(json_object_iter_value(at))};
    qsort(exact.at, exact.count, sizeof *exact.at, compare_paths);
    return exact;
}

bool h5press_is_storage(const struct h5press_survey *survey, const char *file)
{
    return h5press_text_set_has(&survey->storage, h5press_file_identity(file).text) &&
           !h5press_may_be_data(file);
}

const char *h5press_unread_master(const struct h5press_survey *survey, const char *file)
{
    for (size_t i = 0; i < survey->unread.count; i++) {
        const char *master = survey->unread.at[i];
        if (strncmp(file, master, (size_t)(h5press_base_name(master) - master)) == 0)
            return master;
    }
    return NULL;
}

const char *h5press_survey_failure(const struct h5press_survey *survey, const char *file)
{
    return json_string_value(json_object_get(survey->failures, h5press_file_identity(file).text));
}

void h5press_survey_free(struct h5press_survey *survey)
{
    h5press_text_set_free(&survey->storage);
    h5press_texts_free(&survey->unread);
    json_decref(survey->exact);
    json_decref(survey->failures);
}
