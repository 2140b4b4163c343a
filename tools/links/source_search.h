/* Where HDF5 looks for a file that another file names. */
#pragma once

#include "tools/base/texts.h"

enum h5press_source_kind {
    H5PRESS_SOURCE_VIRTUAL, /* a source of a virtual dataset */
    H5PRESS_SOURCE_LINK,    /* the target of an external link */
    H5PRESS_SOURCE_STORAGE, /* raw values in external storage */
};

/* HDF5 also looks in the reader's working folder, so the result depends on where that is. */
enum h5press_working_folder {
    H5PRESS_WORK_HERE,   /* that of this process */
    H5PRESS_WORK_BESIDE, /* the folder of the file that the reader opens */
};

/*
 * Adds the paths that HDF5 tries, in its order, for `name` in the file that was opened as `holder`.
 * `working_folder` ends in a slash, or is empty for that of this process.
 */
bool h5press_source_candidates(enum h5press_source_kind kind, const char *holder, const char *name,
                               const char *working_folder, struct h5press_texts *candidates,
                               struct h5press_error *error);

/*
 * A file or dataset name of a virtual mapping, for free(): "%b" becomes the number of the block,
 * and "%%" a percent sign. Sets *is_series if there is a "%b", and otherwise leaves it.
 */
char *h5press_expand_source_name(const char *pattern, size_t block, bool *is_series,
                                 struct h5press_error *error);
