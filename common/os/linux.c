/* The calls that complete posix.c on Linux. */
#include "common/os/posix.h"

#include <link.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>

enum { MAX_MATCHES = 64 };

struct search {
    const char *stem;
    const char *paths[MAX_MATCHES];
    size_t count;
};

size_t h5press_os_allocated_size(void *memory)
{
    return malloc_usable_size(memory);
}

/* Many distributions give huge pages only on request. This asks for those wholly inside. */
void h5press_os_will_fill(void *memory, size_t size)
{
    const size_t huge_page = 2 * MIB;
    size_t lead = (huge_page - (uintptr_t)memory % huge_page) % huge_page;
    if (size >= 2 * huge_page)
        (void)madvise((uint8_t *)memory + lead, (size - lead) / huge_page * huge_page,
                      MADV_HUGEPAGE);
}

unsigned h5press_os_cpu_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return h5press_posix_online_cpus();
    return (unsigned)CPU_COUNT(&allowed);
}

/* Runs under a lock of the loader's, so opening a library here could deadlock with a dlopen(). */
static int note_match(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    if (h5press_posix_library_is_named(info->dlpi_name, search->stem))
        search->paths[search->count++] = info->dlpi_name;
    return search->count == MAX_MATCHES;
}

size_t h5press_os_libraries_named(const char *stem, struct h5press_library **found, size_t capacity)
{
    struct search search = {.stem = stem};
    dl_iterate_phdr(note_match, &search);
    size_t count = 0;
    for (size_t i = 0; i < search.count && count < capacity; i++) {
        struct h5press_library *library = h5press_os_library_if_loaded(search.paths[i]);
        if (library)
            found[count++] = library;
    }
    return count;
}

bool h5press_os_program_path(char path[H5PRESS_MAX_PATH])
{
    return h5press_os_real_path("/proc/self/exe", path);
}
