#include "common/os/volume.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/statvfs.h>

uint64_t h5press_os_free_bytes(const char *path)
{
    struct statvfs status;
    return statvfs(path, &status) == 0 ? (uint64_t)status.f_bavail * status.f_frsize : UINT64_MAX;
}

#ifdef __linux__
#include <sys/vfs.h>

/*
 * Writers of netCDF-3 take no lock. But Linux grants a write lease only on a file that nobody else
 * has open. NFS and SMB also refuse one for their own reasons, so there it tells nothing.
 */
bool h5press_os_is_open_elsewhere(int descriptor)
{
    static const uint32_t remote[] = {0x6969 /* NFS */, 0xFF534D42 /* SMB */, 0xFE534D42};
    struct statfs system = {0};
    fstatfs(descriptor, &system);
    for (size_t i = 0; i < COUNT_OF(remote); i++)
        if ((uint32_t)system.f_type == remote[i])
            return false;
    /* Whoever opens the file during the lease sends a signal, and the usual one ends a process. */
    fcntl(descriptor, F_SETSIG, SIGURG);
    if (fcntl(descriptor, F_SETLEASE, F_WRLCK) != 0)
        return errno == EAGAIN;
    fcntl(descriptor, F_SETLEASE, F_UNLCK);
    return false;
}
#else
bool h5press_os_is_open_elsewhere(int descriptor)
{
    (void)descriptor;
    return false;
}
#endif
