/* What became of each file of a folder, and who is told. */
#pragma once

#include "tools/repack/repack.h"

enum h5press_status {
    H5PRESS_FILE_REPACKED, /* or in a dry run, would be */
    H5PRESS_FILE_COPIED,   /* as it is, since its format must not change */
    H5PRESS_FILE_LEFT,     /* as it is, by a repack in place that has nothing to gain */
    H5PRESS_FILE_LINKED,
    H5PRESS_FILE_UP_TO_DATE,
    H5PRESS_FILE_SAME,
    H5PRESS_FILE_DIFFERENT,
    H5PRESS_FILE_READ, /* by a worker that neither writes nor compares */
    H5PRESS_FILE_SKIPPED,
    H5PRESS_FILE_FAILED,
    H5PRESS_FILE_STATUSES
};

/* Whether a file with this status makes the whole run end in failure. */
static inline bool h5press_is_trouble(enum h5press_status status)
{
    return status == H5PRESS_FILE_FAILED || status == H5PRESS_FILE_DIFFERENT;
}

/* The dataset of a file or folder that rounding has changed most, by some measure. */
struct h5press_worst {
    double value; /* 0 while no value is known to have changed */
    struct h5press_error place;
};

/* A worker is a copy of its parent, so pointers to static texts stay valid on the way back. */
struct h5press_file_summary {
    size_t rounded_datasets;
    size_t exact_datasets;
    bool changes_chunks;
    enum h5press_plugin_need plugin_need;
    uint64_t estimated_bytes; /* of the output, in a dry run */
    struct h5press_format_change format_change;
    struct h5press_worst error;
    struct h5press_worst share_of_range;
};

struct h5press_file_outcome {
    enum h5press_status status;
    uint64_t input_bytes;
    uint64_t output_bytes;
    struct h5press_error reason; /* why it failed, differs, is skipped, copied or left */
    struct h5press_texts warnings;
    /* What the caller has made of the file's own result, in the worker. */
    struct h5press_file_summary summary;
    struct h5press_texts details;
    char *report; /* may be NULL */
};

struct h5press_progress {
    size_t files_done;
    size_t files;
    double fraction;     /* of the work, which is mostly in the large files */
    double seconds;      /* so far */
    double seconds_left; /* negative while there is too little to go by */
};

struct h5press_observer {
    /* Once for each file, as it finishes. The path is below the folder. */
    void (*on_outcome)(void *context, const char *path, const struct h5press_file_outcome *outcome);
    /* At least once a second while files are worked on. */
    void (*on_progress)(void *context, const struct h5press_progress *progress);
    void *context;
};

/* Tells of a file that needed no work. */
static inline void h5press_tell(const struct h5press_observer *observer, const char *path,
                                enum h5press_status status, const char *reason)
{
    struct h5press_file_outcome outcome = {.status = status};
    h5press_set_error(&outcome.reason, "%s", reason);
    observer->on_outcome(observer->context, path, &outcome);
}
