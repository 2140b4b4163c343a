#include "lib/files/repack/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A paged copy is made from an unpaged one, so two can exist at a time. */
static char *_Atomic temporaries[2];

void h5press_remove_temporaries(void)
{
    for (size_t i = 0; i < COUNT_OF(temporaries); i++) {
        const char *path = temporaries[i];
        if (path)
            unlink(path);
    }
}

static void swap_temporary(const char *old, char *fresh)
{
    temporaries[temporaries[0] == old ? 0 : 1] = fresh;
}

void h5press_output_discard(struct h5press_output *output)
{
    if (!output->path)
        return;
    unlink(output->path);
    swap_temporary(output->path, NULL);
    free(output->path);
    output->path = NULL;
}

static bool fail_system(struct h5press_error *error, const char *what, const char *path)
{
    return h5press_fail(error, "%s %s: %s", what, path, strerror(errno));
}

static bool create_temporary(struct h5press_output *output, const char *destination,
                             struct h5press_error *error)
{
    const char *slash = strrchr(destination, '/');
    int folder = slash ? (int)(slash + 1 - destination) : 0;
    char *path = NULL;
    if (asprintf(&path, "%.*s.h5press-partial-XXXXXX", folder, destination) < 0)
        return fail_system(error, "cannot write", destination);
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        fail_system(error, "cannot write", destination);
        free(path);
        return false;
    }
    close(descriptor);
    swap_temporary(NULL, output->path = path);
    return true;
}

struct h5press_file_space h5press_file_space_of(hid_t file)
{
    SCOPED_ID fcpl = H5Fget_create_plist(file);
    H5F_fspace_strategy_t strategy = H5F_FSPACE_STRATEGY_FSM_AGGR;
    hbool_t persist = false;
    hsize_t threshold = 0;
    hsize_t page_size = 0;
    H5Pget_file_space_strategy(fcpl, &strategy, &persist, &threshold);
    H5Pget_file_space_page_size(fcpl, &page_size);
    return (struct h5press_file_space){strategy == H5F_FSPACE_STRATEGY_PAGE ? page_size : 0,
                                       persist};
}

uint64_t h5press_user_block_of(hid_t file)
{
    SCOPED_ID fcpl = H5Fget_create_plist(file);
    hsize_t size = 0;
    H5Pget_userblock(fcpl, &size);
    return size;
}

static hid_t create_file(const char *path, hid_t model, struct h5press_file_space space,
                         struct h5press_error *error)
{
    SCOPED_ID root = H5Gopen2(model, "/", H5P_DEFAULT);
    SCOPED_ID root_properties = H5Gget_create_plist(root);
    SCOPED_ID fcpl = H5Pcreate(H5P_FILE_CREATE);
    h5press_copy_object_properties(root_properties, fcpl, true);
    H5Pset_userblock(fcpl, h5press_user_block_of(model));
    H5Pset_file_space_strategy(
        fcpl, space.page_size ? H5F_FSPACE_STRATEGY_PAGE : H5F_FSPACE_STRATEGY_FSM_AGGR,
        space.persist, 1);
    if (space.page_size)
        H5Pset_file_space_page_size(fcpl, space.page_size);

    /* The 1.8 format is the oldest that holds large attributes. A file in the 1.10 format keeps
     * it, since single-writer, multiple-reader access depends on that. */
    H5F_info2_t info = {0};
    H5Fget_info2(model, &info);
    SCOPED_ID fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(fapl, info.super.version >= 3 ? H5F_LIBVER_V110 : H5F_LIBVER_V18,
                         H5F_LIBVER_LATEST);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, fcpl, fapl);
    h5press_ok(file, "cannot create the output", error);
    return file;
}

FILE *h5press_open_bytes(hid_t file)
{
    char path[PATH_MAX] = "";
    H5Fget_name(file, path, sizeof path);
    return fopen(path, "rb");
}

static bool copy_user_block(hid_t model, const char *path, struct h5press_error *error)
{
    FILE *in = h5press_open_bytes(model);
    FILE *out = fopen(path, "r+b");
    bool ok = in && out;
    for (uint64_t left = h5press_user_block_of(model); ok && left > 0; left--) {
        int byte = getc(in);
        ok = byte != EOF && putc(byte, out) != EOF;
    }
    ok &= out && fclose(out) == 0;
    ok = ok || fail_system(error, "cannot copy the user block to", path);
    if (in)
        fclose(in);
    return ok;
}

/* Some metadata only gets its place in the file here, so an early flush keeps it all together. */
static bool flush(hid_t file, struct h5press_error *error)
{
    return h5press_ok(H5Fflush(file, H5F_SCOPE_LOCAL), "cannot write", error);
}

bool h5press_output_write(struct h5press_output *output, const char *destination,
                          struct h5press_copy *copy, struct h5press_file_space space,
                          struct h5press_error *error)
{
    h5press_output_discard(output);
    if (!create_temporary(output, destination, error))
        return false;
    /* After a failure the file stays open: on a full disk, closing it can crash HDF5. */
    copy->to = create_file(output->path, copy->from->file, space, error);
    struct stat status;
    if (copy->to < 0 || !h5press_copy_structure(copy, error) || !flush(copy->to, error) ||
        !h5press_copy_values(copy, error) || !flush(copy->to, error) ||
        !h5press_close(&copy->to, error) || !copy_user_block(copy->from->file, output->path, error))
        return false;
    output->bytes = stat(output->path, &status) == 0 ? (uint64_t)status.st_size : 0;
    return true;
}

static bool sync_path(const char *path)
{
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return false;
    bool ok = fsync(descriptor) == 0 || errno == EINVAL;
    return close(descriptor) == 0 && ok;
}

bool h5press_output_commit(struct h5press_output *output, const char *destination, bool replace,
                           struct h5press_error *error)
{
    struct stat old;
    mode_t mask = umask(0);
    umask(mask);
    if (!sync_path(output->path))
        return fail_system(error, "cannot write", destination);
    bool exists = stat(destination, &old) == 0;
    if (exists && !replace)
        return h5press_fail(error, "%s has appeared meanwhile; use --force to replace it",
                            destination);
    chmod(output->path, exists ? old.st_mode & 0777 : 0666 & ~mask);
    if (rename(output->path, destination) != 0)
        return fail_system(error, "cannot write", destination);
    sync_path(dirname(output->path));
    swap_temporary(output->path, NULL);
    free(output->path);
    output->path = NULL;
    return true;
}
