#include "tools/repack/output.h"

#include "tools/base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define PRIVATE_MODE (S_IRUSR | S_IWUSR)
#define SAME_OWNER ((uid_t)(-1))

static void forget_temporary(struct h5press_output *output)
{
    h5press_unlist_partial(output->path);
    output->path = NULL;
}

void h5press_output_discard(struct h5press_output *output)
{
    if (output->path)
        unlink(output->path);
    forget_temporary(output);
}

static bool fail_system(struct h5press_error *error, const char *what, const char *path)
{
    return h5press_fail(error, "%s %s: %s", what, path, strerror(errno));
}

/* Makes a new, empty file, and gives the mode that the system has left it. */
static bool create_empty(const char *path, mode_t asked, mode_t *given)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, asked);
    if (descriptor < 0)
        return false;
    struct stat status;
    *given = fstat(descriptor, &status) == 0 ? status.st_mode : PRIVATE_MODE;
    close(descriptor);
    return true;
}

bool h5press_output_begin(struct h5press_output *output, const char *destination,
                          struct h5press_error *error)
{
    h5press_output_discard(output);
    output->path = h5press_list_partial(destination, error);
    if (!output->path)
        return false;
    /* A trial file shows what the umask and the folder's defaults allow. umask() itself can only
     * be read by changing it, for every thread. */
    mode_t ignored = 0;
    if (create_empty(output->path, H5PRESS_OPEN_MODE, &output->usual_mode) &&
        unlink(output->path) == 0 && create_empty(output->path, PRIVATE_MODE, &ignored))
        return true;
    fail_system(error, "cannot write", destination);
    forget_temporary(output);
    return false;
}

static bool copy_bytes(FILE *in, FILE *out, uint64_t count)
{
    char bytes[64 * KIB];
    for (size_t part = 0; count > 0; count -= part) {
        part = min_u64(count, sizeof bytes);
        if (fread(bytes, part, 1, in) != 1 || fwrite(bytes, part, 1, out) != 1)
            return false;
    }
    return true;
}

bool h5press_output_copy_start(struct h5press_output *output, FILE *in, uint64_t count,
                               struct h5press_error *error)
{
    if (!in)
        return fail_system(error, "cannot read", "the input");
    FILE *out = fstat(fileno(in), &output->input) == 0 ? fopen(output->path, "r+b") : NULL;
    bool ok = out && copy_bytes(in, out, min_u64(count, (uint64_t)output->input.st_size));
    if (out && fclose(out) != 0)
        ok = false;
    if (!ok)
        fail_system(error, "cannot copy from the input to", output->path);
    fclose(in);
    return ok;
}

bool h5press_output_copy(struct h5press_output *output, const char *input, const char *destination,
                         struct h5press_error *error)
{
    return h5press_output_begin(output, destination, error) &&
           h5press_output_copy_start(output, fopen(input, "rb"), UINT64_MAX, error);
}

/*
 * Under another group, people move between "group" and "others". Both then get only the rights
 * that both had.
 */
static mode_t for_any_group(mode_t mode)
{
    static const struct {
        mode_t group, others;
    } rights[] = {{S_IRGRP, S_IROTH}, {S_IWGRP, S_IWOTH}, {S_IXGRP, S_IXOTH}};
    for (size_t i = 0; i < COUNT_OF(rights); i++)
        if (!(mode & rights[i].group) || !(mode & rights[i].others))
            mode &= ~(rights[i].group | rights[i].others);
    return mode;
}

/*
 * Takes from `usual_mode` the rights of those who cannot read the input. If the input's group
 * decides who can, the file gets that group. Where a file system keeps no modes, fchmod() fails.
 */
static void restrict_like(int descriptor, const struct stat *input, mode_t usual_mode)
{
    bool group_reads = input->st_mode & S_IRGRP;
    bool others_read = input->st_mode & S_IROTH;
    mode_t mode = usual_mode & H5PRESS_ALL_RIGHTS;
    if (!group_reads)
        mode &= ~(mode_t)S_IRWXG;
    if (!others_read)
        mode &= ~(mode_t)S_IRWXO;
    if (group_reads != others_read && fchown(descriptor, SAME_OWNER, input->st_gid) != 0)
        mode = for_any_group(mode);
    fchmod(descriptor, mode);
}

static void inherit_rights(int descriptor, const struct stat *replaced)
{
    mode_t mode = replaced->st_mode & H5PRESS_ALL_RIGHTS;
    if (fchown(descriptor, replaced->st_uid, replaced->st_gid) != 0 &&
        fchown(descriptor, SAME_OWNER, replaced->st_gid) != 0)
        mode = for_any_group(mode);
    fchmod(descriptor, mode);
}

/* EINVAL comes from file systems that have nothing to sync. */
bool h5press_sync(int descriptor)
{
    return fsync(descriptor) == 0 || errno == EINVAL;
}

static bool sync_and_close(int descriptor)
{
    bool ok = h5press_sync(descriptor);
    return close(descriptor) == 0 && ok;
}

bool h5press_output_finish(const struct h5press_output *output, const char *destination,
                           struct h5press_error *error)
{
    int descriptor = open(output->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_system(error, "cannot write", destination);
    struct stat replaced;
    if (lstat(destination, &replaced) == 0 && S_ISREG(replaced.st_mode))
        inherit_rights(descriptor, &replaced);
    else
        restrict_like(descriptor, &output->input, output->usual_mode);
    return sync_and_close(descriptor) || fail_system(error, "cannot write", destination);
}

bool h5press_output_rename(struct h5press_output *output, const char *destination,
                           struct h5press_error *error)
{
    if (rename(output->path, destination) != 0)
        return fail_system(error, "cannot write", destination);
    forget_temporary(output);
    /* The new name survives a power cut once its folder is synced. Not every system can do that. */
    SCOPED char *folder = h5press_folder_of(destination);
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0)
        sync_and_close(descriptor);
    return true;
}
