#include "tools/repack/locks.h"

#include "common/os/volume.h"
#include "tools/file/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* HDF5 takes a lock of the other kind, flock(), where the system has that. */
static bool has_record_lock(int descriptor)
{
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(descriptor, F_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

/*
 * Holds until the descriptor is closed. The two kinds of lock do not see each other, except on NFS,
 * where our own would be seen; so it comes last. A file system without locks passes.
 */
static bool try_to_lock(int descriptor)
{
    return !has_record_lock(descriptor) &&
           (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK);
}

bool h5press_check_unlocked(const char *path, struct h5press_error *error)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    bool locked = !try_to_lock(descriptor);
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

/* Another shard may be having a short look at the file. */
int h5press_take_sole_use(const char *path, struct h5press_error *error)
{
    enum { ATTEMPTS = 8, FIRST_PAUSE_NANOSECONDS = 2000000 };
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (descriptor < 0 && errno != EWOULDBLOCK) {
            h5press_set_error(error, "cannot open it: %s", strerror(errno));
            return -1;
        }
        if (descriptor >= 0 && !h5press_os_is_open_elsewhere(descriptor) && try_to_lock(descriptor))
            return descriptor;
        if (descriptor >= 0)
            close(descriptor);
        nanosleep(&(struct timespec){.tv_nsec = (long)FIRST_PAUSE_NANOSECONDS << attempt}, NULL);
    }
    h5press_set_error(error, "it is in use by another program; close it there, and run this again");
    return -1;
}
