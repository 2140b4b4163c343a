/* Which entries of a folder are data, which are a shard's, and which have been data. */
#pragma once

#include "tools/folders/outcome.h"
#include "tools/folders/tree.h"

struct h5press_surroundings {
    const char *root;
    const struct h5press_tree *tree;
    const char *other_root; /* the folder that mirrors this one */
    /* The rest starts zeroed. */
    bool has_endings;
    struct h5press_texts endings; /* of the tree's data files, sorted; the owner frees them */
};

/* Folders belong to no shard. One that cannot be listed belongs to all, as its files might. */
bool h5press_is_in_shard(const struct h5press_entry *entry, struct h5press_shard shard);

/*
 * Whether the file is HDF5 or netCDF, or ought to be by its name, or cannot be read to tell. A
 * damaged file thus counts, and fails later with its reason.
 */
bool h5press_may_be_data(const char *path);

/* Whether the name ends as those of netCDF files do. netCDF cannot name other files. */
bool h5press_has_netcdf_name(const char *path);

/* Whether the entry is a data file, or a link to a folder or data file in the same tree. */
bool h5press_is_mirrored(const char *root, const struct h5press_entry *entry);

/* Tells the observer that an entry which is not mirrored is skipped, or has failed. */
void h5press_tell_unmirrored(const struct h5press_observer *observer,
                             struct h5press_surroundings *surroundings,
                             const struct h5press_entry *entry);
