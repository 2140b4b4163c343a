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

/* A folder whose files are being brought to the same paths below another. */
struct h5press_mirror {
    const char *input;
    const char *output;
    bool (*is_repacked)(const char *path); /* raw storage is copied only if it is not */
};

/* A program that opens a file. */
struct h5press_reader {
    const char *path; /* need not exist yet */
    enum h5press_working_folder working_folder;
    const struct h5press_mirror *mirror; /* if not NULL, it comes once that is finished */
};

/* The paths that HDF5 tries, in its order, for `name` in the file that was opened as `holder`. */
struct h5press_texts h5press_source_candidates(const struct h5press_reader *reader,
                                               enum h5press_source_kind kind, const char *holder,
                                               const char *name);

/* Where that lies now which the reader will find at `path`, for free(). */
char *h5press_contents_of(const struct h5press_reader *reader, enum h5press_source_kind kind,
                          const char *path, bool *is_mirrored);

/*
 * A file or dataset name of a virtual mapping, for free(): "%b" becomes the number of the block,
 * and "%%" a percent sign. Sets *is_series if there is a "%b", and otherwise leaves it.
 */
char *h5press_expand_source_name(const char *pattern, size_t block, bool *is_series);
