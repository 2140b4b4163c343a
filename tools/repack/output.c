#include "tools/repack/output.h"

#include "tools/base/paths.h"
#include "tools/file/chunk_order.h"
#include "tools/file/input.h"
#include "tools/repack/room.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define PRIVATE_MODE (S_IRUSR | S_IWUSR)
#define OPEN_MODE (PRIVATE_MODE | S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH)
#define ALL_RIGHTS ((mode_t)(S_IRWXU | S_IRWXG | S_IRWXO))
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

static bool create_temporary(struct h5press_output *output, const char *destination,
                             struct h5press_error *error)
{
    output->path = h5press_list_partial(destination, error);
    if (!output->path)
        return false;
    /* A trial file shows what the umask and the folder's defaults allow. umask() itself can only
     * be read by changing it, for every thread. */
    mode_t ignored = 0;
    if (create_empty(output->path, OPEN_MODE, &output->usual_mode) && unlink(output->path) == 0 &&
        create_empty(output->path, PRIVATE_MODE, &ignored))
        return true;
    fail_system(error, "cannot write", destination);
    forget_temporary(output);
    return false;
}

/*
 * matio lists a MATLAB file's variables in the order in which their group stores them. That is by
 * name only in a symbol table, the form of group that HDF5 had before 1.8.
 */
static bool needs_symbol_tables(hid_t model)
{
    static const char signature[] = "MATLAB 7.3";
    H5G_info_t root;
    if (H5Gget_info(model, &root) < 0 || root.storage_type != H5G_STORAGE_TYPE_SYMBOL_TABLE)
        return false;
    FILE *bytes = h5press_open_bytes(model);
    if (!bytes)
        return false;
    char start[sizeof signature];
    bool is_matlab = fgets(start, sizeof start, bytes) && strcmp(start, signature) == 0;
    fclose(bytes);
    return is_matlab;
}

static hid_t access_properties(hid_t model)
{
    /* The 1.8 format is the oldest that holds large attributes. A file in the 1.10 format keeps
     * it, since single-writer, multiple-reader access depends on that. */
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5F_libver_t oldest = h5press_has_v110_format(model) ? H5F_LIBVER_V110 : H5F_LIBVER_V18;
    if (needs_symbol_tables(model))
        oldest = H5F_LIBVER_EARLIEST;
    H5Pset_libver_bounds(fapl, oldest, H5F_LIBVER_LATEST);
    return fapl;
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

    SCOPED_ID fapl = access_properties(model);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, fcpl, fapl);
    h5press_ok(file, "cannot create the output", error);
    return file;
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

/* Copies the first bytes of `in`, or all if it has no more. Notes its rights, and closes it. */
static bool copy_start(FILE *in, uint64_t count, struct h5press_output *output,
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
    return create_temporary(output, destination, error) &&
           copy_start(fopen(input, "rb"), UINT64_MAX, output, error);
}

/* Some metadata only gets its place in the file at a flush, so an early one keeps it together. */
static bool flush(hid_t file, struct h5press_error *error)
{
    return h5press_ok(H5Fflush(file, H5F_SCOPE_LOCAL), "cannot write", error);
}

/* The size of metadata blocks can be set only on opening. */
static bool reopen(const char *path, struct h5press_copy *copy, uint64_t block_bytes,
                   struct h5press_error *error)
{
    SCOPED_ID fapl = access_properties(copy->from->file);
    H5Pset_meta_block_size(fapl, block_bytes);
    return h5press_close(&copy->to, error) &&
           h5press_ok(copy->to = H5Fopen(path, H5F_ACC_RDWR, fapl), "cannot write", error);
}

/*
 * Without pages, the room follows the structure, whose size then needs no estimate. With pages it
 * must come first: some attributes start a page for values, which chunks would go on to fill.
 */
static bool copy_with_room(const char *path, struct h5press_copy *copy, uint64_t room,
                           uint64_t page_size, struct h5press_error *error)
{
    struct h5press_placeholders placeholders = {0};
    bool ok = (!page_size || h5press_take_room(copy->to, room, page_size, &placeholders, error)) &&
              h5press_copy_structure(copy, error) && flush(copy->to, error) &&
              (page_size || (reopen(path, copy, room, error) &&
                             h5press_take_room(copy->to, room, 0, &placeholders, error))) &&
              h5press_copy_all_values(copy, error);
    h5press_release_placeholders(&placeholders);
    return ok;
}

static bool write_once(struct h5press_output *output, const char *destination,
                       struct h5press_copy *copy, struct h5press_file_space space, uint64_t room,
                       struct h5press_error *error)
{
    h5press_output_discard(output);
    if (!create_temporary(output, destination, error))
        return false;
    /* After a failure the file stays open: on a full disk, closing it can crash HDF5. */
    copy->to = create_file(output->path, copy->from->file, space, error);
    if (copy->to < 0)
        return false;
    hid_t model = copy->from->file;
    if (!(room ? copy_with_room(output->path, copy, room, space.page_size, error)
               : h5press_copy_contents(copy, error)) ||
        !flush(copy->to, error) || !h5press_close(&copy->to, error) ||
        !copy_start(h5press_open_bytes(model), h5press_user_block_of(model), output, error))
        return false;
    struct stat status;
    output->bytes = stat(output->path, &status) == 0 ? (uint64_t)status.st_size : 0;
    return true;
}

bool h5press_output_write(struct h5press_output *output, const char *destination,
                          struct h5press_copy *copy, struct h5press_file_space space,
                          struct h5press_error *error)
{
    enum { MOST_TRIES = 4 };
    if (!copy->metadata_first)
        return write_once(output, destination, copy, space, 0, error);
    struct h5press_room room;
    if (!h5press_estimate_room(copy, space.page_size, &room, error))
        return false;
    size_t lost_before = *copy->lost_references;
    for (int tries = 1;; tries++) {
        SCOPED_INVENTORY written = {0};
        if (!write_once(output, destination, copy, space, room.bytes, error) ||
            !h5press_inventory_open(output->path, &written, error))
            return false;
        output->is_out_of_order = h5press_chunk_order_of(&written) == H5PRESS_METADATA_AMONG_CHUNKS;
        if (!output->is_out_of_order || room.outgrows_pages || tries == MOST_TRIES)
            return true;
        room.bytes = h5press_more_room(&written, space.page_size, room.bytes);
        *copy->lost_references = lost_before;
        h5press_begin_phase(copy->resources, "writing again");
    }
}

/* The two kinds of lock do not see each other. HDF5 takes the first where the system has it. */
static bool is_locked(int descriptor)
{
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        flock(descriptor, LOCK_UN);
    else if (errno == EWOULDBLOCK)
        return true;
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(descriptor, F_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

bool h5press_check_unlocked(const char *path, struct h5press_error *error)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    bool locked = is_locked(descriptor);
    struct stat status;
    bool is_regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    close(descriptor);
    if (locked)
        return h5press_fail(error,
                            "%s is open and locked in another program, which would go on using "
                            "the old file; close it there, or write to another name",
                            path);
    /* A writer in SWMR mode, or with locking turned off, holds no lock. */
    if (is_regular && h5press_is_marked_for_writing(path))
        return h5press_fail(error,
                            "%s is marked as open for writing; wait until the writer ends, or if "
                            "that has crashed, remove the file",
                            path);
    return true;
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
    mode_t mode = usual_mode & ALL_RIGHTS;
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
    mode_t mode = replaced->st_mode & ALL_RIGHTS;
    if (fchown(descriptor, replaced->st_uid, replaced->st_gid) != 0 &&
        fchown(descriptor, SAME_OWNER, replaced->st_gid) != 0)
        mode = for_any_group(mode);
    fchmod(descriptor, mode);
}

/* EINVAL comes from file systems that have nothing to sync. */
static bool sync_and_close(int descriptor)
{
    bool ok = fsync(descriptor) == 0 || errno == EINVAL;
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
