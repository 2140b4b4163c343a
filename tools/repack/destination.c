#include "tools/repack/destination.h"

#include "tools/file/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define ALL_RIGHTS ((mode_t)(S_IRWXU | S_IRWXG | S_IRWXO))
#define SAME_OWNER ((uid_t)(-1))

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

/* Where a file system keeps no modes, fchmod() fails and nothing is to be done about it. */
void h5press_restrict_like(int descriptor, const struct stat *input, mode_t usual_mode)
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

void h5press_inherit_rights(int descriptor, const struct stat *replaced)
{
    mode_t mode = replaced->st_mode & ALL_RIGHTS;
    if (fchown(descriptor, replaced->st_uid, replaced->st_gid) != 0 &&
        fchown(descriptor, SAME_OWNER, replaced->st_gid) != 0)
        mode = for_any_group(mode);
    fchmod(descriptor, mode);
}
