/* The calls that complete posix.c on macOS. The checks compile and link them, but run none. */
#include "common/os/posix.h"

#include <mach-o/dyld.h>
#include <malloc/malloc.h>

size_t h5press_os_allocated_size(void *memory)
{
    return malloc_size(memory);
}

/* macOS takes no such hint. */
void h5press_os_will_fill(void *memory, size_t size)
{
    (void)memory;
    (void)size;
}

/* macOS does not bind a process to some of the CPUs. */
unsigned h5press_os_cpu_count(void)
{
    return h5press_posix_online_cpus();
}

size_t h5press_os_libraries_named(const char *stem, struct h5press_library **found, size_t capacity)
{
    size_t count = 0;
    for (uint32_t i = 0; i < _dyld_image_count() && count < capacity; i++) {
        const char *path = _dyld_get_image_name(i); /* NULL if the list has just become shorter */
        if (!path || !h5press_posix_library_is_named(path, stem))
            continue;
        struct h5press_library *library = h5press_os_library_if_loaded(path);
        if (library)
            found[count++] = library;
    }
    return count;
}

bool h5press_os_program_path(char path[H5PRESS_MAX_PATH])
{
    char as_started[H5PRESS_MAX_PATH];
    uint32_t size = sizeof as_started;
    return _NSGetExecutablePath(as_started, &size) == 0 && h5press_os_real_path(as_started, path);
}
