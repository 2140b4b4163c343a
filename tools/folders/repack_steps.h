/* What the repacks of a folder share, whether into another folder or in place. */
#pragma once

#include "tools/folders/ledger.h"
#include "tools/folders/outcome.h"
#include "tools/folders/survey.h"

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

/* Whether the stamps show that the output is finished. If so, sets the outcome. */
bool h5press_is_up_to_date(const struct h5press_folder_repack *folder,
                           const struct h5press_entry *entry, struct h5press_file_outcome *outcome);

void h5press_set_up_to_date(const struct h5press_entry *entry, const char *output,
                            struct h5press_file_outcome *outcome);

/* For one file, with a worker's part of the resources. */
struct h5press_repack_request h5press_request_for(const struct h5press_folder_repack *folder,
                                                  const char *input, const char *output,
                                                  const struct h5press_resources *resources);

/* The outcome takes over the result's warnings. */
void h5press_set_repacked(const struct h5press_folder_repack *folder,
                          const struct h5press_repack_request *request,
                          struct h5press_repack_result *result,
                          struct h5press_file_outcome *outcome);

/* Whether any option rounds, so that it matters what masters say. */
bool h5press_may_round(const struct h5press_choices *choices);
