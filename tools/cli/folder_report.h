/* The report on a folder: a line or a JSON object as each file finishes, progress, and totals. */
#pragma once

#include "tools/cli/repack_report.h"
#include "tools/folders/outcome.h"
#include "tools/folders/tree.h"

struct folder_report {
    const char *input;
    const char *output;
    struct h5press_shard shard;
    bool is_repack;
    bool dry_run;
    bool json;
    /* The rest starts zeroed. */
    size_t files;
    size_t counts[H5PRESS_FILE_STATUSES];
    uint64_t input_bytes;
    uint64_t output_bytes;
    size_t warnings;
    size_t rounded_files;
    struct h5press_worst worst_error;
    struct h5press_worst worst_share; /* of a dataset's range */
    enum plugin_need plugin_need;
    json_t *format_changes;        /* the number of files for each, by its words; may be NULL */
    struct h5press_texts troubles; /* a line for each file that failed or differs */
};

/* Makes that the worst loss, if it is. */
void consider_loss(struct h5press_worst *worst, double value, const char *place);

/* With `json` it prints each outcome's report, and otherwise its summary and details. */
struct h5press_observer folder_observer(struct folder_report *report);

/* Prints the totals, and `error` if the run as a whole failed. Returns the exit code. */
int end_folder_report(struct folder_report *report, const char *error);
