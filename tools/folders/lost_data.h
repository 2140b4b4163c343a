/* Whether a file that shows no sign of being data has been data, by the files around it. */
#pragma once

#include "tools/base/texts.h"
#include "tools/folders/tree.h"

struct h5press_surroundings {
    const char *root;
    const struct h5press_tree *tree;
    const char *other_root; /* the folder that mirrors this one */
    /* The rest starts zeroed. */
    bool has_endings;
    struct h5press_texts endings; /* of the tree's data files, sorted */
};

#define SCOPED_SURROUNDINGS                                                                        \
    __attribute__((cleanup(h5press_surroundings_free))) struct h5press_surroundings
void h5press_surroundings_free(struct h5press_surroundings *surroundings);

/* For an entry that is not mirrored. If true, `reason` says what points to that. */
bool h5press_is_lost_data(struct h5press_surroundings *surroundings,
                          const struct h5press_entry *entry, struct h5press_error *reason);
