#include "tools/folders/triage.h"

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
    return stat(whole_path, &status) == 0 && S_ISREG(status.st_mode) &&
           h5press_content_of(whole_path) == H5PRESS_CONTENT_DATA;
}

static int compare_endings(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

/* From the files of all shards, so that each shard judges alike. */
static void learn_endings(struct h5press_surroundings *surroundings)
{
    struct h5press_texts *endings = &surroundings->endings;
    for (size_t i = 0; i < surroundings->tree->count; i++) {
        const struct h5press_entry *entry = &surroundings->tree->at[i];
        const char *ending = h5press_ending_of(entry->path);
        bool is_known = h5press_has_data_name(entry->path) ||
                        (endings->count && !strcasecmp(ending, endings->at[endings->count - 1]));
        if (entry->kind == H5PRESS_ENTRY_FILE && !is_known &&
            is_data_file(surroundings->root, entry->path))
            h5press_texts_add(endings, ending, SIZE_MAX);
    }
    if (endings->count)
        qsort(endings->at, endings->count, sizeof *endings->at, compare_endings);
    surroundings->has_endings = true;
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

/* Whether a file that shows no sign of being data has been data, by the files around it. */
static bool is_lost_data(struct h5press_surroundings *surroundings,
                         const struct h5press_entry *entry, struct h5press_error *reason)
{
    bool is_broken_link = entry->kind == H5PRESS_ENTRY_BROKEN;
    if (!is_broken_link && entry->kind != H5PRESS_ENTRY_FILE)
        return false;
    SCOPED char *path = h5press_join(surroundings->root, entry->path);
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
    if (!surroundings->has_endings)
        learn_endings(surroundings);
    const struct h5press_texts *endings = &surroundings->endings;
    return endings->count &&
           bsearch(&ending, endings->at, endings->count, sizeof *endings->at, compare_endings);
}

bool h5press_is_in_shard(const struct h5press_entry *entry, struct h5press_shard shard)
{
    if (entry->kind == H5PRESS_ENTRY_FOLDER || entry->kind == H5PRESS_ENTRY_TEMPORARY)
        return false;
    return entry->kind == H5PRESS_ENTRY_UNLISTED ||
           h5press_shard_has(shard, h5press_key_of(entry->path));
}

bool h5press_is_mirrored(const char *root, const struct h5press_entry *entry)
{
    bool is_link = entry->kind == H5PRESS_ENTRY_LINK;
    if (!is_link && entry->kind != H5PRESS_ENTRY_FILE)
        return false;
    SCOPED char *path = h5press_join(root, is_link ? entry->detail : entry->path);
    return (is_link && h5press_is_folder(path)) || h5press_may_be_data(path);
}

void h5press_tell_unmirrored(const struct h5press_observer *observer,
                             struct h5press_surroundings *surroundings,
                             const struct h5press_entry *entry)
{
    struct h5press_error reason;
    if (entry->kind == H5PRESS_ENTRY_UNLISTED)
        h5press_tell(observer, entry->path, H5PRESS_FILE_FAILED, entry->detail);
    else if (is_lost_data(surroundings, entry, &reason))
        h5press_tell(observer, entry->path, H5PRESS_FILE_FAILED, reason.text);
    else if (entry->kind == H5PRESS_ENTRY_OTHER || entry->kind == H5PRESS_ENTRY_BROKEN)
        h5press_tell(observer, entry->path, H5PRESS_FILE_SKIPPED, entry->detail);
    else
        h5press_tell(observer, entry->path, H5PRESS_FILE_SKIPPED, H5PRESS_NOT_DATA);
}
