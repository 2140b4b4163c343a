/* Repacks each data file below one folder to the same path below another, and the steps of that. */
#pragma once

#include "tools/folders/ledger.h"
#include "tools/folders/outcome.h"
#include "tools/folders/rule_fit.h"
#include "tools/folders/survey.h"
#include "tools/repack/repack.h"

struct h5press_folder_repack {
    /* For every file, except that `input` and `output` are the folders. */
    struct h5press_repack_request request;
    struct h5press_shard shard;
    /* Runs in the worker, and fills in an outcome's summary, details or report. */
    void (*describe)(const struct h5press_repack_request *request,
                     const struct h5press_repack_result *result,
                     struct h5press_file_outcome *outcome);
    struct h5press_observer observer;
    struct h5press_survey survey; /* starts zeroed */
};

/* What the output of an entry, whose whole path is `input`, is to be made from. */
struct h5press_origin h5press_origin_of(const struct h5press_folder_repack *folder,
                                        const struct h5press_entry *entry, const char *input);

/* Makes the folder of the ledgers below `root`, unless it is there. */
bool h5press_make_ledger_folder(const char *root, struct h5press_error *error);

/* Whether the stamps show that the output is finished. If so, sets the outcome. */
bool h5press_is_up_to_date(const struct h5press_folder_repack *folder,
                           const struct h5press_entry *entry, struct h5press_file_outcome *outcome);

/* The work of a worker. `context` is a struct h5press_folder_repack. */
void h5press_mirror_entry(const void *context, const struct h5press_entry *entry,
                          struct h5press_resources *resources,
                          struct h5press_file_outcome *outcome);

/* Whether any option rounds, so that it matters what masters say. */
bool h5press_may_round(const struct h5press_choices *choices);

/*
 * Outputs that an earlier run made from the same input with the same options are left as they are.
 * A file that fails is only told to the observer; false means that the run as a whole failed. The
 * calling process must have one thread.
 */
bool h5press_repack_folder(struct h5press_folder_repack *folder, struct h5press_error *error);
