#pragma once

#include "tools/base/texts.h"
#include "tools/repack/format_change.h"
#include "tools/repack/paging.h"
#include "tools/verify/verdict.h"

/* Takes over the checks that depend on other files, for a repack that is one of many. */
struct h5press_supervisor {
    /* Warns of the files that the input takes data from, and that the output will not find. */
    bool (*check_sources)(void *context, const struct h5press_inventory *input,
                          struct h5press_texts *warnings, struct h5press_error *error);
    /* Whether the finished file may now replace whatever has the output's name. */
    bool (*approve)(void *context, const char *partial, struct h5press_error *error);
    void *context;
};

struct h5press_repack_request {
    const char *input;
    const char *output;
    struct h5press_choices choices;
    uint64_t page_size; /* 0 for the input's, or with `cloud` the best */
    bool persist_free_space;
    bool to_netcdf4; /* even a file whose readers need netCDF-3 */
    bool dry_run;
    bool force;
    bool verify;
    struct h5press_resources resources;
    const struct h5press_supervisor *supervisor; /* may be NULL */
};

struct h5press_repack_result {
    struct h5press_inventory inventory; /* of the input */
    struct h5press_dataset_plan *plans;
    uint64_t input_bytes;
    uint64_t output_bytes;
    struct h5press_file_space space;
    struct h5press_reader_settings reader; /* if paged */
    struct h5press_format_change format_change;
    bool stays_netcdf3;  /* the repack has failed because the file's readers need that */
    bool sources_differ; /* the output does not reach other files as the input does */
    /* Lists each dataset in the order of the plans, unless in a dry run. */
    struct h5press_verdict verdict;
    struct h5press_texts warnings;
};

/* Unless it succeeds, no file has changed. The result starts zeroed; free it either way. */
bool h5press_repack(const struct h5press_repack_request *request,
                    struct h5press_repack_result *result, struct h5press_error *error);
void h5press_repack_result_free(struct h5press_repack_result *result);
