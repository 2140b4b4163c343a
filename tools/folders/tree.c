#include "tools/folders/tree.h"

#include "common/os/os.h"
#include "tools/base/temporaries.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

struct lister {
    const char *other;
    bool is_flat;
    char real_root[H5PRESS_MAX_PATH];
    struct h5press_tree *tree;
};

/* A folder that is being listed, and the one that it was reached from. */
struct level {
    const char *path;
    const char *whole_path;
    const struct level *above;
};

/* False, with errno set, if it cannot be listed. */
static bool list_folder(struct lister *lister, const struct level *level);

void h5press_tree_free(struct h5press_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++) {
        free(tree->at[i].path);
        free(tree->at[i].detail);
    }
    free(tree->at);
}

static void add(struct lister *lister, enum h5press_entry_kind kind, const char *path,
                const char *detail, uint64_t bytes)
{
    struct h5press_tree *tree = lister->tree;
    h5press_make_room(&tree->at, tree->count, sizeof *tree->at);
    tree->at[tree->count++] = (struct h5press_entry){
        kind, h5press_format("%s", path), detail ? h5press_format("%s", detail) : NULL, bytes};
}

static void add_target(struct lister *lister, const struct level *place, const struct stat *status)
{
    if (S_ISREG(status->st_mode))
        add(lister, H5PRESS_ENTRY_FILE, place->path, NULL, (uint64_t)status->st_size);
    else if (!S_ISDIR(status->st_mode))
        add(lister, H5PRESS_ENTRY_OTHER, place->path, "not a regular file", 0);
    else if (!lister->is_flat && !list_folder(lister, place))
        add(lister, H5PRESS_ENTRY_UNLISTED, place->path, strerror(errno), 0);
}

static bool is_loop(const struct level *link)
{
    for (const struct level *level = link->above; level; level = level->above)
        if (h5press_lies_in(level->whole_path, link->whole_path))
            return true;
    return false;
}

/* The path below the root of a real path; NULL if it lies elsewhere. */
static const char *below_root(const struct lister *lister, const char *real)
{
    size_t length = strlen(lister->real_root);
    bool is_below = strncmp(real, lister->real_root, length) == 0 && real[length] == '/';
    return is_below ? real + length + 1 : NULL;
}

static void add_link(struct lister *lister, const struct level *link)
{
    char real[H5PRESS_MAX_PATH];
    struct stat status;
    if (!h5press_os_real_path(link->whole_path, real) || stat(real, &status) != 0) {
        SCOPED char *reason =
            h5press_format("a symbolic link that leads to no file (%s)", strerror(errno));
        add(lister, H5PRESS_ENTRY_BROKEN, link->path, reason, 0);
        return;
    }
    bool is_folder = S_ISDIR(status.st_mode);
    const char *target = below_root(lister, real);
    if (is_folder && is_loop(link))
        add(lister, H5PRESS_ENTRY_OTHER, link->path, "a symbolic link that makes a loop", 0);
    else if (target && (is_folder || S_ISREG(status.st_mode)))
        add(lister, H5PRESS_ENTRY_LINK, link->path, target, 0);
    else if (h5press_lies_in(real, lister->other) || h5press_lies_in(lister->other, real))
        add(lister, H5PRESS_ENTRY_OTHER, link->path,
            "a symbolic link that leads to the other folder", 0);
    else
        add_target(lister, link, &status);
}

static void add_name(struct lister *lister, const struct level *folder, const char *name)
{
    SCOPED char *path = h5press_join(folder->path, name);
    SCOPED char *whole_path = h5press_join(folder->whole_path, name);
    struct level place = {path, whole_path, folder};
    struct stat status;
    if (h5press_is_temporary_name(name))
        add(lister, H5PRESS_ENTRY_TEMPORARY, path, NULL, 0);
    else if (lstat(whole_path, &status) != 0)
        add(lister, H5PRESS_ENTRY_UNLISTED, path, strerror(errno), 0);
    else if (!S_ISLNK(status.st_mode))
        add_target(lister, &place, &status);
    else if (lister->other)
        add_link(lister, &place);
    else
        add(lister, H5PRESS_ENTRY_OTHER, path, "a symbolic link", 0);
}

static int is_listed(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
           strcmp(name, H5PRESS_LEDGER_FOLDER) != 0;
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool list_folder(struct lister *lister, const struct level *level)
{
    struct dirent **names = NULL;
    int count = scandir(level->whole_path, &names, is_listed, compare_names);
    if (count < 0)
        return false;
    if (level->above)
        add(lister, H5PRESS_ENTRY_FOLDER, level->path, NULL, 0);
    for (int i = 0; i < count; i++) {
        add_name(lister, level, names[i]->d_name);
        free(names[i]);
    }
    free(names);
    return true;
}

bool h5press_list_tree(const char *root, const char *other, struct h5press_tree *tree,
                       struct h5press_error *error)
{
    struct lister lister = {.other = other, .tree = tree};
    return (h5press_os_real_path(root, lister.real_root) &&
            list_folder(&lister, &(struct level){"", root, NULL})) ||
           h5press_fail(error, "%s: %s", root, strerror(errno));
}

bool h5press_list_folder(const char *root, struct h5press_tree *tree, struct h5press_error *error)
{
    struct lister lister = {.is_flat = true, .tree = tree};
    return list_folder(&lister, &(struct level){"", root, NULL}) ||
           h5press_fail(error, "%s: %s", root, strerror(errno));
}

bool h5press_make_folder(const char *path, mode_t mode, struct h5press_error *error)
{
    if (mkdir(path, mode) == 0)
        return true;
    int reason = errno;
    return h5press_is_folder(path) ||
           h5press_fail(error, "cannot make the folder %s: %s", path, strerror(reason));
}

#define FNV_OFFSET UINT64_C(0xCBF29CE484222325)
#define FNV_PRIME UINT64_C(0x100000001B3)
#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

uint64_t h5press_key_of(const char *text)
{
    uint64_t key = FNV_OFFSET;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        key = (key ^ *at) * FNV_PRIME;
    /* FNV-1a's low bits, which pick the shard, depend only on the low bits of each byte. */
    key = (key ^ key >> 32) * GOLDEN_RATIO;
    return key ^ key >> 32;
}
