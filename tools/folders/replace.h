/* Repacks one file in place. Until the last step, a rename, the original is only read. */
#pragma once

#include "tools/folders/file_state.h"
#include "tools/folders/outcome.h"
#include "tools/folders/survey.h"

struct h5press_replacement {
    const struct h5press_survey *survey;
    struct h5press_stamp stamp; /* of the file before the survey, which knows it by its inode */
    /* The rest is set here. */
    bool is_settled;              /* these options can do no more for the file */
    struct h5press_stamp settled; /* if so, a stamp with the size and mtime that it has */
};

/* Fails if the file has changed, has other names or is in use. */
bool h5press_check_replaceable(const char *path, const struct h5press_replacement *replacement,
                               struct h5press_error *error);

/*
 * For a file that has passed that check. Returns H5PRESS_FILE_REPACKED, or with a reason
 * H5PRESS_FILE_LEFT or H5PRESS_FILE_FAILED. The result's inventory may be left with its file
 * closed.
 */
enum h5press_status h5press_replace(struct h5press_repack_request request,
                                    struct h5press_replacement *replacement,
                                    struct h5press_repack_result *result,
                                    struct h5press_error *reason);
