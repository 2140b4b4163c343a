#include "tools/folders/lost_data.h"

#include "tools/folders/formats.h"

#include <strings.h>
#include <sys/stat.h>

void h5press_surroundings_free(struct h5press_surroundings *surroundings)
{
    h5press_texts_free(&surroundings->endings);
}

static bool is_data_file(const char *root, const char *path)
{
    SCOPED char *whole_path = h5press_join(root, path);
    struct stat status;
    return whole_path && stat(whole_path, &status) == 0 && S_ISREG(status.st_mode) &&
           h5press_content_of(whole_path) == H5PRESS_CONTENT_DATA;
}

static int compare_endings(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

/* From the files of all shards, so that each shard judges alike. */
static bool learn_endings(struct h5press_surroundings *surroundings)
{
    struct h5press_texts *endings = &surroundings->endings;
    for (size_t i = 0; i < surroundings->tree->count; i++) {
        const struct h5press_entry *entry = &surroundings->tree->at[i];
        const char *ending = h5press_ending_of(entry->path);
        bool is_known = h5press_has_data_name(entry->path) ||
                        (endings->count && !strcasecmp(ending, endings->at[endings->count - 1]));
        if (entry->kind == H5PRESS_ENTRY_FILE && !is_known &&
            is_data_file(surroundings->root, entry->path) &&
            !(h5press_texts_add(endings, ending, SIZE_MAX), true))
            return false;
    }
    if (endings->count)
        qsort(endings->at, endings->count, sizeof *endings->at, compare_endings);
    surroundings->has_endings = true;
    return true;
}

/* What is amiss with a file of this content, were it meant to be data; NULL if nothing is. */
static const char *damage_of(enum h5press_content content)
{
    switch (content) {
    case H5PRESS_CONTENT_EMPTY:
        return "it is empty";
    case H5PRESS_CONTENT_ZEROS:
        return "it starts with nothing but zeros";
    case H5PRESS_CONTENT_UNKNOWN:
        return "it is " H5PRESS_NOT_DATA;
    default:
        return NULL;
    }
}

bool h5press_is_lost_data(struct h5press_surroundings *surroundings,
                          const struct h5press_entry *entry, struct h5press_error *reason)
{
    bool is_broken_link = entry->kind == H5PRESS_ENTRY_BROKEN;
    if (!is_broken_link && entry->kind != H5PRESS_ENTRY_FILE)
        return false;
    SCOPED char *path = h5press_join(surroundings->root, entry->path);
    if (!path)
        return true;
    enum h5press_content content = h5press_content_of(path);
    const char *damage = is_broken_link ? entry->detail : damage_of(content);
    if (is_data_file(surroundings->other_root, entry->path)) {
        h5press_set_error(reason, "%s, but %s has a data file of that name",
                          damage ? damage : "it is " H5PRESS_NOT_DATA, surroundings->other_root);
        return true;
    }
    const char *ending = h5press_ending_of(path);
    /* Programs and empty markers have no ending either. */
    if (!damage || (!*ending && content != H5PRESS_CONTENT_ZEROS))
        return false;
    h5press_set_error(reason, "%s, but it is named like a data file", damage);
    if (h5press_has_data_name(path) ||
        (h5press_has_ambiguous_name(path) && content != H5PRESS_CONTENT_UNKNOWN))
        return true;
    if (!surroundings->has_endings && !learn_endings(surroundings))
        return true;
    const struct h5press_texts *endings = &surroundings->endings;
    return endings->count &&
           bsearch(&ending, endings->at, endings->count, sizeof *endings->at, compare_endings);
}
