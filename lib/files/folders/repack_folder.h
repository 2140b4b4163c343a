/* Repacks each data file below one folder to the same path below another. */
#pragma once

#include "lib/files/folders/outcome.h"
#include "lib/files/folders/share.h"
#include "lib/files/repack/repack.h"

struct h5press_folder_repack {
    /* For every file, except that `input` and `output` are the folders. It must list its
     * temporaries. */
    struct h5press_repack_request request;
    struct h5press_shard shard;
    /* Runs in the worker, and makes an outcome's report, for free(). May be NULL. */
    char *(*describe)(const struct h5press_repack_request *request,
                      const struct h5press_repack_result *result);
    struct h5press_observer observer;
};

/*
 * Outputs that an earlier run made from the same input with the same options are left as they are.
 * A file that fails is only told to the observer; false means that the run as a whole failed. The
 * calling process must have one thread.
 */
bool h5press_repack_folder(const struct h5press_folder_repack *folder, struct h5press_error *error);
