/* Whether the options that name something fit a folder. */
#pragma once

#include "tools/folders/tree.h"
#include "tools/repack/repack.h"

/*
 * Fails, naming the option, if one contradicts another, or fits no file of the tree in whichever
 * shard. Files are opened only until all have fitted. `folders` is the request whose input is the
 * tree's root.
 */
bool h5press_check_rules_fit(const struct h5press_repack_request *folders,
                             const struct h5press_tree *tree, struct h5press_error *error);
