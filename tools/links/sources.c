/*
 * HDF5 does not tell which file it took for a name, and reads a missing virtual source as fill
 * without a word. So the search is retraced here, and HDF5 is never asked to cross into another
 * file: paths are followed one link at a time.
 *
 * Each object that is reached in another file goes into a queue, once, which ends every loop. Its
 * turn in the queue adds the files that it names in turn.
 */
#include "tools/links/sources.h"

#include "tools/base/paths.h"
#include "tools/base/texts.h"
#include "tools/file/dataset.h"

#include <limits.h>
#include <sys/stat.h>

/* HDF5 gives up on a path after this many soft and external links. */
enum { MAX_HOPS = 16 };

/* In place of the index of a source. */
#define LISTED_FILE SIZE_MAX

/* A file in which names are being read, and how the listed file leads to it. */
struct holder {
    hid_t file;
    const char *path;
    const char *owner;
    const char *via;
};

/* An object in another file, whose names are yet to be read. */
struct visit {
    size_t source;
    char *object;
};

struct listing {
    const char *path;
    const char *working_folder;
    struct h5press_sources *sources;
    struct visit *queue;
    size_t queue_length;
    struct h5press_text_set seen; /* a key for each object that has been queued */
    struct h5press_error *error;
};

/* The outcome of following a name. */
enum outcome { FAILED, ABSENT, PRESENT };

static enum outcome follow_name(struct listing *listing, const struct holder *holder,
                                enum h5press_source_kind kind, const char *name, const char *object,
                                unsigned hops);

/* HDF5 passes over what is not an HDF5 file. One that is locked just now still counts. */
static bool serves(enum h5press_source_kind kind, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (kind == H5PRESS_SOURCE_STORAGE)
        return !S_ISDIR(status.st_mode);
    return S_ISREG(status.st_mode) && H5Fis_hdf5(path) != 0;
}

/* Adds the source at the end of the list, and searches for it. */
static bool add_source(struct listing *listing, const struct holder *holder,
                       enum h5press_source_kind kind, const char *name)
{
    struct h5press_error *error = listing->error;
    struct h5press_source *source =
        h5press_sources_add(listing->sources, kind, holder->owner, holder->via, name, error);
    if (!source)
        return false;
    SCOPED_TEXTS candidates = {0};
    if (!h5press_source_candidates(kind, holder->path, name, listing->working_folder, &candidates,
                                   error))
        return false;
    for (size_t i = 0; i < candidates.count && !source->found; i++) {
        if (!(h5press_texts_add(&source->tried, candidates.at[i], SIZE_MAX), true))
            return false;
        source->is_listed_file = h5press_same_place(candidates.at[i], listing->path);
        if (source->is_listed_file || serves(kind, candidates.at[i]))
            source->found = source->tried.at[i];
    }
    return true;
}

/* Queues an object that hard links lead to, unless it has been queued before. */
static bool enqueue(struct listing *listing, size_t source, hid_t file, const char *object)
{
    struct h5press_error *error = listing->error;
    struct h5press_object_facts facts;
    struct stat status;
    if (!h5press_object_facts(file, object, &facts) ||
        stat(listing->sources->at[source].found, &status) != 0) {
        listing->sources->at[source].is_unreadable = true;
        return true;
    }
    SCOPED char *key = h5press_format("%ju %ju %ju", (uintmax_t)status.st_dev,
                                      (uintmax_t)status.st_ino, (uintmax_t)facts.address);
    bool is_new = false;
    if (!key || !(is_new = h5press_text_set_add(&listing->seen, key), true))
        return false;
    if (!is_new)
        return true;
    if (!h5press_grow(&listing->queue, listing->queue_length, sizeof *listing->queue, error))
        return false;
    char *copy = h5press_format("%s", object);
    listing->queue[listing->queue_length++] = (struct visit){source, copy};
    return copy != NULL;
}

static struct holder holder_of(const struct listing *listing, size_t source, hid_t file)
{
    const struct h5press_source *entry = &listing->sources->at[source];
    return (struct holder){file, entry->found, entry->owner, entry->name};
}

static enum outcome follow_path(struct listing *listing, size_t source, hid_t file,
                                const char *path, unsigned hops);

/* Goes on from the soft or external link at `link`, with the `rest` of a path. */
static enum outcome cross_link(struct listing *listing, size_t source, hid_t file, const char *link,
                               const H5L_info_t *info, const char *rest, unsigned hops)
{
    struct h5press_error *error = listing->error;
    SCOPED char *value = h5press_calloc(info->u.val_size + 1, 1, error);
    if (!value)
        return FAILED;
    if (hops >= MAX_HOPS || H5Lget_val(file, link, value, info->u.val_size, H5P_DEFAULT) < 0)
        return ABSENT;
    if (info->type == H5L_TYPE_SOFT) {
        int group_length = value[0] == '/' ? 0 : (int)(h5press_base_name(link) - link);
        SCOPED char *path = h5press_format("%.*s%s%s", group_length, link, value, rest);
        return path ? follow_path(listing, source, file, path, hops + 1) : FAILED;
    }
    const char *name = NULL;
    const char *object = NULL;
    if (info->type != H5L_TYPE_EXTERNAL ||
        H5Lunpack_elink_val(value, info->u.val_size, NULL, &name, &object) < 0)
        return ABSENT;
    struct holder holder = holder_of(listing, source, file);
    SCOPED char *path = h5press_format("%s%s", object, rest);
    return path ? follow_name(listing, &holder, H5PRESS_SOURCE_LINK, name, path, hops + 1) : FAILED;
}

/* Follows a path in the open file of a source, and queues the object at its end. */
static enum outcome follow_path(struct listing *listing, size_t source, hid_t file,
                                const char *path, unsigned hops)
{
    const char *rest = path + strspn(path, "/");
    while (*rest) {
        rest += strcspn(rest, "/");
        SCOPED char *link = h5press_format("%.*s", (int)(rest - path), path);
        if (!link)
            return FAILED;
        if (strcmp(h5press_base_name(link), ".") != 0) {
            H5L_info_t info;
            if (H5Lget_info(file, link, &info, H5P_DEFAULT) < 0)
                return ABSENT;
            if (info.type != H5L_TYPE_HARD)
                return cross_link(listing, source, file, link, &info, rest, hops);
        }
        rest += strspn(rest, "/");
    }
    return enqueue(listing, source, file, path) ? PRESENT : FAILED;
}

/* Adds the file `name`, and follows the path `object` in it. */
static enum outcome follow_name(struct listing *listing, const struct holder *holder,
                                enum h5press_source_kind kind, const char *name, const char *object,
                                unsigned hops)
{
    if (!add_source(listing, holder, kind, name))
        return FAILED;
    size_t index = listing->sources->count - 1;
    struct h5press_source *source = &listing->sources->at[index];
    if (!source->found)
        return ABSENT;
    if (source->is_listed_file)
        return PRESENT; /* all of its names are read anyway */
    SCOPED_ID file = H5Fopen(source->found, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (file < 0) {
        source->is_unreadable = true;
        return PRESENT;
    }
    enum outcome outcome = follow_path(listing, index, file, object, hops);
    bool ended_here = listing->sources->count == index + 1;
    listing->sources->at[index].lacks_object = outcome == ABSENT && ended_here;
    return outcome;
}

/* Whether the sources from `later` to the end were found where those from `earlier` on were. */
static bool repeats_files(const struct h5press_sources *sources, size_t earlier, size_t later)
{
    if (sources->count - later != later - earlier)
        return false;
    for (size_t i = 0; later + i < sources->count; i++) {
        const char *before = sources->at[earlier + i].found;
        const char *now = sources->at[later + i].found;
        if (!before || !now || strcmp(before, now) != 0)
            return false;
    }
    return true;
}

/* The two names of a virtual mapping. `source` is the holder's, or LISTED_FILE. */
static bool follow_mapping(struct listing *listing, const struct holder *holder, size_t source,
                           const char *file_pattern, const char *dataset_pattern)
{
    struct h5press_sources *sources = listing->sources;
    bool is_own_file = strcmp(file_pattern, ".") == 0;
    if (is_own_file && source == LISTED_FILE)
        return true;
    size_t previous_first = 0;
    for (size_t block = 0;; block++) {
        bool file_varies = false;
        bool dataset_varies = false;
        SCOPED char *name =
            h5press_expand_source_name(file_pattern, block, &file_varies, listing->error);
        SCOPED char *dataset =
            h5press_expand_source_name(dataset_pattern, block, &dataset_varies, listing->error);
        if (!name || !dataset)
            return false;
        size_t first = sources->count;
        enum outcome outcome =
            is_own_file ? follow_path(listing, source, holder->file, dataset, 0)
                        : follow_name(listing, holder, H5PRESS_SOURCE_VIRTUAL, name, dataset, 0);
        if (outcome == FAILED)
            return false;
        bool was_added = sources->count > first;
        if (outcome == ABSENT) {
            /* The gap that ends a series is no missing source. */
            if (block > 0 && was_added) {
                sources->at[first].lacks_object = false;
                if (!sources->at[first].found)
                    h5press_sources_drop_last(sources);
            }
            return true;
        }
        if (!file_varies && !dataset_varies)
            return true;
        if (!was_added)
            continue;
        /* A series would never end if each block gave the same files and sought nothing new. */
        const struct h5press_source *last = &sources->at[sources->count - 1];
        bool sought_new_dataset = dataset_varies && !last->is_unreadable && !last->is_listed_file;
        if (block > 0 && !sought_new_dataset && repeats_files(sources, previous_first, first))
            return true;
        previous_first = first;
    }
}

static char *mapping_name(ssize_t (*get)(hid_t, size_t, char *, size_t), hid_t dcpl, size_t index,
                          struct h5press_error *error)
{
    ssize_t length = get(dcpl, index, NULL, 0);
    if (!h5press_ok(length, "cannot read a virtual dataset's mapping", error))
        return NULL;
    char *name = h5press_calloc((size_t)length + 1, 1, error);
    if (name)
        get(dcpl, index, name, (size_t)length + 1);
    return name;
}

static bool read_dataset_names(struct listing *listing, const struct holder *holder, size_t source,
                               hid_t dataset)
{
    struct h5press_error *error = listing->error;
    SCOPED_ID dcpl = H5Dget_create_plist(dataset);
    if (!h5press_ok(dcpl, "cannot open the dataset", error))
        return false;
    size_t mappings = 0;
    if (H5Pget_layout(dcpl) == H5D_VIRTUAL)
        H5Pget_virtual_count(dcpl, &mappings);
    for (size_t i = 0; i < mappings; i++) {
        SCOPED char *file = mapping_name(H5Pget_virtual_filename, dcpl, i, error);
        SCOPED char *path = mapping_name(H5Pget_virtual_dsetname, dcpl, i, error);
        if (!file || !path || !follow_mapping(listing, holder, source, file, path))
            return false;
    }
    for (int i = 0; i < H5Pget_external_count(dcpl); i++) {
        char name[PATH_MAX] = "";
        H5Pget_external(dcpl, (unsigned)i, sizeof name - 1, name, NULL, NULL);
        if (!add_source(listing, holder, H5PRESS_SOURCE_STORAGE, name))
            return false;
    }
    return true;
}

static bool read_listed_object(struct listing *listing, const struct h5press_inventory *inventory,
                               size_t index)
{
    const struct h5press_object *object = &inventory->objects[index];
    struct holder holder = {inventory->file, listing->path, object->path, ""};
    if (h5press_may_be_elsewhere(inventory, index)) {
        SCOPED_ID dataset = H5Dopen2(inventory->file, object->path, H5P_DEFAULT);
        return h5press_ok(dataset, "cannot open the dataset", listing->error) &&
               read_dataset_names(listing, &holder, LISTED_FILE, dataset);
    }
    for (size_t i = 0; i < object->link_count; i++) {
        const struct h5press_link *link = &inventory->links[object->first_link + i];
        const char *name = NULL;
        const char *target = NULL;
        if (link->type != H5L_TYPE_EXTERNAL ||
            H5Lunpack_elink_val(link->value, link->value_size, NULL, &name, &target) < 0)
            continue;
        const char *group = object->depth == 0 ? "" : object->path;
        SCOPED char *owner = h5press_format("%s/%s", group, link->name);
        holder.owner = owner;
        if (!owner || follow_name(listing, &holder, H5PRESS_SOURCE_LINK, name, target, 1) == FAILED)
            return false;
    }
    return true;
}

struct group_visit {
    struct listing *listing;
    struct visit visit;
    hid_t file;
};

enum { STOP_WITH_ERROR = 1 };

static herr_t follow_member(hid_t group, const char *name, const H5L_info_t *info, void *data)
{
    (void)group, (void)info;
    const struct group_visit *parent = data;
    const char *slash = *h5press_base_name(parent->visit.object) ? "/" : "";
    SCOPED char *path = h5press_format("%s%s%s", parent->visit.object, slash, name);
    if (!path ||
        follow_path(parent->listing, parent->visit.source, parent->file, path, 0) == FAILED)
        return STOP_WITH_ERROR;
    return H5_ITER_CONT;
}

/* Damage in another file is noted on its source, and is no error of the listed file. */
static bool read_queued_object(struct listing *listing, struct visit visit, hid_t file)
{
    struct holder holder = holder_of(listing, visit.source, file);
    SCOPED_ID object = H5Oopen(file, visit.object, H5P_DEFAULT);
    if (H5Iget_type(object) == H5I_DATASET)
        return h5press_sources_add_dataset(listing->sources, holder.path, visit.object,
                                           listing->error) &&
               read_dataset_names(listing, &holder, visit.source, object);
    herr_t status = H5_ITER_CONT;
    if (H5Iget_type(object) == H5I_GROUP) {
        struct group_visit group = {listing, visit, file};
        status = H5Literate(object, H5_INDEX_NAME, H5_ITER_INC, NULL, follow_member, &group);
    }
    if (object < 0 || status < 0)
        listing->sources->at[visit.source].is_unreadable = true;
    return status != STOP_WITH_ERROR;
}

static bool read_queue(struct listing *listing)
{
    for (size_t next = 0; next < listing->queue_length;) {
        size_t source = listing->queue[next].source;
        SCOPED_ID file = H5Fopen(listing->sources->at[source].found, H5F_ACC_RDONLY, H5P_DEFAULT);
        for (; next < listing->queue_length && listing->queue[next].source == source; next++)
            if (!read_queued_object(listing, listing->queue[next], file))
                return false;
    }
    return true;
}

static void end_listing(struct listing *listing)
{
    for (size_t i = 0; i < listing->queue_length; i++)
        free(listing->queue[i].object);
    free(listing->queue);
    h5press_text_set_free(&listing->seen);
}

bool h5press_list_sources(const struct h5press_inventory *inventory, const char *path,
                          enum h5press_working_folder working_folder,
                          struct h5press_sources *sources, struct h5press_error *error)
{
    SCOPED char *own_folder = h5press_folder_of(path);
    if (!own_folder)
        return false;
    __attribute__((cleanup(end_listing))) struct listing listing = {
        .path = path,
        .working_folder = working_folder == H5PRESS_WORK_BESIDE ? own_folder : "",
        .sources = sources,
        .error = error};
    for (size_t i = 0; i < inventory->count; i++)
        if (!read_listed_object(&listing, inventory, i))
            return h5press_blame(&inventory->objects[i], error);
    if (!read_queue(&listing))
        return false;
    h5press_sources_finish(sources);
    return true;
}
