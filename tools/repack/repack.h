/* A repack is these steps: open, plan, write, verify and commit. A driver composes them. */
#pragma once

#include "tools/base/texts.h"
#include "tools/repack/paging.h"
#include "tools/repack/readers.h"
#include "tools/verify/verdict.h"

#define H5PRESS_CONVERT_OPTION "convert"

struct h5press_repack_request {
    const char *input;
    const char *output;
    struct h5press_choices choices;
    uint64_t page_size; /* 0 for the input's, or with `cloud` the best */
    bool persist_free_space;
    bool to_netcdf4; /* even a file whose readers need netCDF-3 */
    bool in_place;   /* `output` is `input` */
    bool dry_run;
    bool force;
    bool verify;
    bool allow_lost_sources;
    struct h5press_resources resources;
};

struct h5press_repack_result {
    struct h5press_inventory inventory; /* of the input */
    struct h5press_graph graph;         /* likewise, from this working folder */
    struct h5press_dataset_plan *plans;
    uint64_t input_bytes;
    uint64_t output_bytes;
    uint64_t estimated_bytes; /* of the output, in a dry run */
    size_t lost_references;   /* to objects without a link; they are null in the output */
    struct h5press_file_space space;
    struct h5press_reader_settings reader; /* if paged */
    struct h5press_format_change format_change;
    enum h5press_plugin_need plugin_need;
    bool stays_netcdf3;  /* opening has failed because the file's readers need that */
    bool sources_differ; /* the output does not reach other files as the input does */
    /* Lists each dataset in the order of the plans, unless in a dry run. */
    struct h5press_verdict verdict;
    struct h5press_texts warnings;
};

#define SCOPED_REPACK_RESULT                                                                       \
    __attribute__((cleanup(h5press_repack_result_free))) struct h5press_repack_result
void h5press_repack_result_free(struct h5press_repack_result *result);

/* The result starts zeroed. The driver's own checks of the output come next. */
bool h5press_open_repack(const struct h5press_repack_request *request,
                         struct h5press_repack_result *result, struct h5press_error *error);

/* `folder` is where scratch copies go, on the output's file system. The request keeps it. */
bool h5press_plan_repack(struct h5press_repack_request *request, const char *folder,
                         struct h5press_repack_result *result, struct h5press_error *error);

/* These two leave the output under its temporary name, for the driver to commit. */
bool h5press_write_repack(struct h5press_repack_request *request,
                          struct h5press_repack_result *result, struct h5press_output *output,
                          struct h5press_error *error);
bool h5press_verify_repack(struct h5press_repack_request *request,
                           struct h5press_repack_result *result,
                           const struct h5press_output *output, struct h5press_error *error);

/* All the steps, for a file that is repacked alone. Unless it succeeds, no file has changed. */
bool h5press_repack(const struct h5press_repack_request *given,
                    struct h5press_repack_result *result, struct h5press_error *error);

/* Adds a warning that names the main cause of a larger output, and what to try. */
void h5press_warn_of_growth(struct h5press_repack_result *result, hid_t output);
