/* All that lies below a folder. */
#pragma once

#include "tools/base/paths.h"

#include <sys/types.h>

/* Where a repack keeps a ledger for each output, at the top of the output folder. Listings leave it
 * out. */
#define H5PRESS_LEDGER_FOLDER ".h5press"

enum h5press_entry_kind {
    H5PRESS_ENTRY_FOLDER,
    H5PRESS_ENTRY_FILE,
    H5PRESS_ENTRY_LINK,      /* to another place in the tree, which `detail` gives like a path */
    H5PRESS_ENTRY_OTHER,     /* nothing to read; `detail` says why */
    H5PRESS_ENTRY_BROKEN,    /* a symbolic link that leads to no file; `detail` says so */
    H5PRESS_ENTRY_UNLISTED,  /* a folder that cannot be listed; `detail` says why */
    H5PRESS_ENTRY_TEMPORARY, /* a partial or scratch file of a repack */
};

struct h5press_entry {
    enum h5press_entry_kind kind;
    char *path; /* below the root */
    char *detail;
    uint64_t bytes;
};

/* A folder comes before what it holds, and its entries are in the order of their names' bytes. */
struct h5press_tree {
    struct h5press_entry *at;
    size_t count;
};

#define SCOPED_FOLDER_TREE __attribute__((cleanup(h5press_tree_free))) struct h5press_tree

/*
 * A symbolic link that leads out of the tree stands for the file or folder there, unless that would
 * make a loop or reach the folder `other`, which need not exist. If `other` is NULL, no link is
 * followed. The tree starts zeroed, and must be freed either way.
 */
bool h5press_list_tree(const char *root, const char *other, struct h5press_tree *tree,
                       struct h5press_error *error);

/* The same, without its folders and what they hold. No link is followed. */
bool h5press_list_folder(const char *root, struct h5press_tree *tree, struct h5press_error *error);
void h5press_tree_free(struct h5press_tree *tree);

/* It may be there already, as other shards make the same folders. */
bool h5press_make_folder(const char *path, mode_t mode, struct h5press_error *error);

/* Shard `number` of `count`, from 1. A file's shard depends only on its path below the root. */
struct h5press_shard {
    uint64_t number;
    uint64_t count;
};

/* A hash of the text, the same on every machine and in every release. */
uint64_t h5press_key_of(const char *text);

static inline bool h5press_shard_has(struct h5press_shard shard, uint64_t key)
{
    return key % shard.count == shard.number - 1;
}
