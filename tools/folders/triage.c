#include "tools/folders/triage.h"

#include "tools/file/classic/classic.h"
#include "tools/file/input.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#define NOT_DATA "not an HDF5 or netCDF file"

/* What a file starts with. */
enum content {
    CONTENT_DATA, /* the signature of HDF5 or netCDF */
    CONTENT_UNREADABLE,
    CONTENT_WRAPPER, /* an archive of files or notes on one, which may bear its name */
    CONTENT_OTHER,   /* text, or another known format */
    CONTENT_EMPTY,
    CONTENT_ZEROS,
    CONTENT_UNKNOWN, /* or what a failed download leaves, such as a web page */
};

enum { START_BYTES = 512 };

static const struct {
    size_t offset;
    const char *bytes;
    size_t length;
    enum content content;
} signatures[] = {
    {0, "CDF\x01", 4, CONTENT_DATA},
    {0, "CDF\x02", 4, CONTENT_DATA},
    {0, "CDF\x05", 4, CONTENT_DATA},
    {0, "\x89HDF", 4, CONTENT_DATA},
    /* macOS keeps the Finder's notes on x.nc in ._x.nc. */
    {0, "\x00\x05\x16\x07", 4, CONTENT_WRAPPER},
    /* HDF5 would open a tar archive's first member, and take the header for a user block. */
    {257, "ustar", 5, CONTENT_WRAPPER},
};

/* With its dot, or "". */
static const char *ending_of(const char *path)
{
    const char *name = h5press_base_name(path);
    const char *dot = strrchr(name, '.');
    return dot ? dot : "";
}

static bool ends_in_one_of(const char *path, const char *const *endings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(ending_of(path), endings[i]) == 0)
            return true;
    return false;
}

bool h5press_has_netcdf_name(const char *path)
{
    static const char *const endings[] = {".nc", ".nc3", ".nc4", ".ncdf", ".netcdf"};
    return ends_in_one_of(path, endings, COUNT_OF(endings));
}

/* Whether the name ends as only those of HDF5 and netCDF files do. */
static bool has_data_name(const char *path)
{
    static const char *const endings[] = {".h5",    ".hdf5", ".he5",   ".nxs",  ".nx5",
                                          ".cxi",   ".h5ad", ".h5mu",  ".h5md", ".nwb",
                                          ".fast5", ".cool", ".mcool", ".loom"};
    return h5press_has_netcdf_name(path) || ends_in_one_of(path, endings, COUNT_OF(endings));
}

/* Whether it ends as those do, and those of other formats too. */
static bool has_ambiguous_name(const char *path)
{
    static const char *const endings[] = {".hdf", ".cdf", ".mat"};
    return ends_in_one_of(path, endings, COUNT_OF(endings));
}

static enum content content_without_signature(const char *start, size_t length)
{
    size_t zeros = 0;
    size_t controls = 0;
    for (size_t i = 0; i < length; i++) {
        zeros += start[i] == '\0';
        controls += iscntrl((unsigned char)start[i]) && !isspace((unsigned char)start[i]);
    }
    if (zeros == length)
        return length ? CONTENT_ZEROS : CONTENT_EMPTY;
    bool is_text = controls == 0 && !h5press_download_stand_in(start);
    return is_text || h5press_other_format(start) ? CONTENT_OTHER : CONTENT_UNKNOWN;
}

/* No more than signatures is read. */
static enum content content_of(const char *path)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return CONTENT_UNREADABLE;
    char start[START_BYTES + 1] = "";
    size_t length = fread(start, 1, START_BYTES, stream);
    bool is_unreadable = ferror(stream);
    fclose(stream);
    if (is_unreadable)
        return CONTENT_UNREADABLE;
    if (memcmp(start, "CDF", strlen("CDF")) == 0)
        h5press_classic_prepare(); /* or each worker would load libnetcdf anew */
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (memcmp(start + signatures[i].offset, signatures[i].bytes, signatures[i].length) == 0)
            return signatures[i].content;
    return H5Fis_hdf5(path) > 0 ? CONTENT_DATA : content_without_signature(start, length);
}

bool h5press_may_be_data(const char *path)
{
    enum content content = content_of(path);
    return content == CONTENT_DATA || content == CONTENT_UNREADABLE ||
           (content != CONTENT_WRAPPER && has_data_name(path));
}

static bool is_data_file(const char *root, const char *path)
{
    SCOPED char *whole_path = h5press_join(root, path);
    struct stat status;
    return stat(whole_path, &status) == 0 && S_ISREG(status.st_mode) &&
           content_of(whole_path) == CONTENT_DATA;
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
        const char *ending = ending_of(entry->path);
        bool is_known = has_data_name(entry->path) ||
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
static const char *const damages[] = {[CONTENT_EMPTY] = "it is empty",
                                      [CONTENT_ZEROS] = "it starts with nothing but zeros",
                                      [CONTENT_UNKNOWN] = ("it is " NOT_DATA)};

/* Whether a file that shows no sign of being data has been data, by the files around it. */
static bool is_lost_data(struct h5press_surroundings *surroundings,
                         const struct h5press_entry *entry, struct h5press_error *reason)
{
    bool is_broken_link = entry->kind == H5PRESS_ENTRY_BROKEN;
    if (!is_broken_link && entry->kind != H5PRESS_ENTRY_FILE)
        return false;
    SCOPED char *path = h5press_join(surroundings->root, entry->path);
    enum content content = content_of(path);
    const char *damage = is_broken_link ? entry->detail : damages[content];
    if (is_data_file(surroundings->other_root, entry->path)) {
        h5press_set_error(reason, "%s, but %s has a data file of that name",
                          damage ? damage : "it is " NOT_DATA, surroundings->other_root);
        return true;
    }
    const char *ending = ending_of(path);
    /* Programs and empty markers have no ending either. */
    if (!damage || (!*ending && content != CONTENT_ZEROS))
        return false;
    h5press_set_error(reason, "%s, but it is named like a data file", damage);
    if (has_data_name(path) || (has_ambiguous_name(path) && content != CONTENT_UNKNOWN))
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
    bool has_reason = entry->kind == H5PRESS_ENTRY_OTHER || entry->kind == H5PRESS_ENTRY_BROKEN;
    if (entry->kind == H5PRESS_ENTRY_UNLISTED)
        h5press_tell(observer, entry->path, H5PRESS_FILE_FAILED, entry->detail);
    else if (is_lost_data(surroundings, entry, &reason))
        h5press_tell(observer, entry->path, H5PRESS_FILE_FAILED, reason.text);
    else
        h5press_tell(observer, entry->path, H5PRESS_FILE_SKIPPED,
                     has_reason ? entry->detail : NOT_DATA);
}
