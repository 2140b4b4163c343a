/* Compares each data file below one folder with the file at the same path below another. */
#pragma once

#include "tools/base/resources.h"
#include "tools/folders/outcome.h"
#include "tools/folders/tree.h"
#include "tools/verify/bounds.h"
#include "tools/verify/verdict.h"

struct h5press_folder_check {
    const char *a;
    const char *b;
    struct h5press_leeway leeway;
    struct h5press_choices bounds; /* the rules behind it, each of which must fit some file */
    struct h5press_resources resources;
    struct h5press_shard shard;
    /* Runs in the worker, and fills in an outcome's summary or report. */
    void (*describe)(const struct h5press_verdict *verdict, struct h5press_file_outcome *outcome);
    struct h5press_observer observer;
};

/*
 * A data file that only one folder has is a difference. A file that differs or cannot be compared
 * is only told to the observer; false means that the run as a whole failed. The calling process
 * must have one thread.
 */
bool h5press_verify_folders(const struct h5press_folder_check *check, struct h5press_error *error);
