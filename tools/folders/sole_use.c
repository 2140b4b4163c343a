#include "tools/folders/sole_use.h"

#include "common/os/volume.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

/* The two kinds of lock do not see each other, except on NFS, where our own would be seen. */
static bool try_to_take(int descriptor)
{
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(descriptor, F_GETLK, &whole) == 0 && whole.l_type != F_UNLCK)
        return false;
    return !h5press_os_is_open_elsewhere(descriptor) &&
           (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK);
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
        if (descriptor >= 0 && try_to_take(descriptor))
            return descriptor;
        if (descriptor >= 0)
            close(descriptor);
        nanosleep(&(struct timespec){.tv_nsec = (long)FIRST_PAUSE_NANOSECONDS << attempt}, NULL);
    }
    h5press_set_error(error, "it is in use by another program; close it there, and run this again");
    return -1;
}
