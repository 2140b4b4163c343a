#include "tools/links/source_list.h"

static void free_source(struct h5press_source *source)
{
    free(source->owner);
    free(source->via);
    free(source->name);
    h5press_texts_free(&source->tried);
}

void h5press_sources_free(struct h5press_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++)
        free_source(&sources->at[i]);
    for (size_t i = 0; i < sources->dataset_count; i++) {
        free(sources->datasets[i].file);
        free(sources->datasets[i].path);
    }
    free(sources->at);
    free(sources->datasets);
    *sources = (struct h5press_sources){0};
}

const char *h5press_source_problem(const struct h5press_source *source)
{
    if (!source->found)
        return "is not found";
    if (source->is_unreadable)
        return "cannot be read";
    return source->lacks_object ? "lacks the dataset or group" : NULL;
}

struct h5press_source *h5press_sources_add(struct h5press_sources *sources,
                                           enum h5press_source_kind kind, const char *owner,
                                           const char *via, const char *name,
                                           struct h5press_error *error)
{
    h5press_make_room(&sources->at, sources->count, sizeof *sources->at);
    struct h5press_source *source = &sources->at[sources->count++];
    *source = (struct h5press_source){
        .kind = kind, .owner = strdup(owner), .via = strdup(via), .name = strdup(name)};
    if (source->owner && source->via && source->name)
        return source;
    h5press_set_error(error, "out of memory for the list of sources");
    return NULL;
}

void h5press_sources_drop_last(struct h5press_sources *sources)
{
    free_source(&sources->at[--sources->count]);
}

bool h5press_sources_add_dataset(struct h5press_sources *sources, const char *file,
                                 const char *path, struct h5press_error *error)
{
    h5press_make_room(&sources->datasets, sources->dataset_count, sizeof *sources->datasets);
    struct h5press_reached_dataset *dataset = &sources->datasets[sources->dataset_count++];
    *dataset = (struct h5press_reached_dataset){strdup(file), strdup(path)};
    if (!dataset->file || !dataset->path)
        return h5press_fail(error, "out of memory for the list of sources");
    return true;
}

static int compare_sources(const void *a, const void *b)
{
    const struct h5press_source *first = a;
    const struct h5press_source *second = b;
    int order = strcmp(first->owner, second->owner);
    if (order == 0)
        order = strcmp(first->via, second->via);
    if (order == 0)
        order = strcmp(first->name, second->name);
    return order ? order : (int)first->kind - (int)second->kind;
}

static bool is_repeat(const struct h5press_source *a, const struct h5press_source *b)
{
    return compare_sources(a, b) == 0 &&
           strcmp(a->tried.at[a->tried.count - 1], b->tried.at[b->tried.count - 1]) == 0;
}

void h5press_sources_finish(struct h5press_sources *sources)
{
    if (sources->count == 0)
        return;
    qsort(sources->at, sources->count, sizeof *sources->at, compare_sources);
    struct h5press_source *kept = sources->at;
    for (size_t i = 1; i < sources->count; i++) {
        struct h5press_source *source = &sources->at[i];
        if (is_repeat(kept, source)) {
            kept->is_unreadable |= source->is_unreadable;
            kept->lacks_object |= source->lacks_object;
            free_source(source);
        } else {
            *++kept = *source;
        }
    }
    sources->count = (size_t)(kept - sources->at) + 1;
}

const struct h5press_source *h5press_matching_source(const struct h5press_sources *sources,
                                                     const struct h5press_source *like)
{
    if (sources->count == 0)
        return NULL;
    return bsearch(like, sources->at, sources->count, sizeof *sources->at, compare_sources);
}
