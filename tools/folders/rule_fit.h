/* Whether the options that name something fit a folder. */
#pragma once

#include "tools/folders/tree.h"
#include "tools/plan/plan.h"

/*
 * Fails, naming the option, if one contradicts another, or fits no file of the tree in whichever
 * shard. Files are opened only until all have fitted.
 */
bool h5press_check_rules_fit(const char *root, const struct h5press_choices *choices,
                             const struct h5press_resources *resources,
                             const struct h5press_tree *tree, struct h5press_error *error);
