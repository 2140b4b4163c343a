/* What the masters of a folder say of the files that they take data from. */
#pragma once

#include "tools/folders/tree.h"
#include "tools/repack/repack.h"

#include <jansson.h>

/* Starts zeroed. */
struct h5press_survey {
    const char *root;                /* of the tree, once it is surveyed */
    struct h5press_text_set storage; /* the identities of files of raw external storage */
    json_t *exact;                   /* by a file's identity: a reason for each dataset's path */
    json_t *failures;                /* by a file's identity: why it could not be read */
    struct h5press_texts unread;     /* the whole paths of those that may be masters */
};

void h5press_survey_free(struct h5press_survey *survey);

/*
 * Reads the files of all shards, so that each shard comes to the same answer, but not those that
 * the ledger knows to have no links. `folders` has the two folders as its input and output.
 */
void h5press_survey_tree(const struct h5press_repack_request *folders,
                         const struct h5press_tree *tree, struct h5press_survey *survey);

/* The datasets of the file that must stay exact, in a fixed order. Free `at`. */
struct h5press_exact_datasets h5press_exact_in(const struct h5press_survey *survey,
                                               const char *file);

bool h5press_is_storage(const struct h5press_survey *survey, const char *file);

/* A file that could not be read and may be a master, in this one's folder or above; or NULL. */
const char *h5press_unread_master(const struct h5press_survey *survey, const char *file);

/* Why the file's links could not be read; NULL if they could. */
const char *h5press_survey_failure(const struct h5press_survey *survey, const char *file);
