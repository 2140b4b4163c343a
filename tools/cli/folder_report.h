/* The report on a folder: a line or a JSON record as each file finishes, progress, and totals. */
#pragma once

#include "tools/cli/repack_report.h"
#include "tools/cli/worst_loss.h"
#include "tools/folders/outcome.h"
#include "tools/folders/shard.h"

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
    struct worst_loss worst;
    enum plugin_need plugin_need;
    json_t *format_changes;        /* the number of files for each, by its words; may be NULL */
    struct h5press_texts troubles; /* a line for each file that failed or differs */
};

/*
 * An outcome's own report is JSON. With `json` it goes whole into the file's record. Otherwise
 * these keys are read, if there: rounded_datasets, exact_datasets, plugin_need, format_change;
 * compared, which is as for note_losses(); and plans, a list of pairs of a path and a text.
 */
struct h5press_observer folder_observer(struct folder_report *report);

/* Prints the totals, and `error` if the run as a whole failed. Returns the exit code. */
int end_folder_report(struct folder_report *report, const char *error);
