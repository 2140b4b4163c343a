#include "tools/stream/scratch_copy.h"

#include "lib/h5press.h"
#include "tools/base/memory.h"
#include "tools/base/temporaries.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static hid_t create_and_unlink(const char *folder, struct h5press_error *error)
{
    SCOPED char *path = h5press_format("%s/" H5PRESS_SCRATCH_PREFIX "XXXXXX", folder);
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        h5press_set_error(error, "cannot make a scratch file in %s: %s", folder, strerror(errno));
        return H5I_INVALID_HID;
    }
    close(descriptor);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    h5press_ok(file, "cannot make a scratch file", error);
    unlink(path);
    return file;
}

/* Signals wait until the file has lost its name. No other thread runs between two batches. */
static hid_t create_file(const char *folder, struct h5press_error *error)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    hid_t file = create_and_unlink(folder, error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return file;
}

bool h5press_scratch_copy_create(const char *folder, const struct h5press_dataset *source,
                                 const hsize_t *chunk, struct h5press_dataset *copy,
                                 struct h5press_error *error)
{
    SCOPED_ID file = create_file(folder, error);
    SCOPED uint8_t *fill = file >= 0 ? h5press_read_fill(source, error) : NULL;
    if (!fill)
        return false;
    SCOPED_ID type = H5Tcopy(source->type);
    SCOPED_ID dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, source->whole.rank, chunk);
    if (h5press_fills_gaps(source))
        H5Pset_fill_value(dcpl, type, fill);
    h5press_set_predict(dcpl, H5PRESS_LOSSLESS, 0);
    copy->id = H5Dcreate2(file, "copy", type, source->space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    return h5press_ok(copy->id, "cannot make a scratch dataset", error) &&
           h5press_dataset_describe(copy, error);
}
