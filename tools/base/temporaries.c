/*
 * A signal handler can take no lock, and may run at any moment. So entries are only ever added to
 * the list, never freed under it, and one that is no longer needed waits to be used again. Its
 * state says who may touch its path.
 */
#include "tools/base/temporaries.h"

#include "tools/base/memory.h"

#include <limits.h>
#include <stdatomic.h>
#include <unistd.h>

enum state {
    UNUSED,
    FILLING, /* a repack is writing the path */
    LISTED,
    REMOVED, /* a handler has taken it, and it is never used again */
};

struct h5press_temporary {
    struct h5press_temporary *next;
    atomic_int state;
    char path[PATH_MAX];
};

bool h5press_is_temporary_name(const char *name)
{
    return strncmp(name, H5PRESS_PARTIAL_PREFIX, strlen(H5PRESS_PARTIAL_PREFIX)) == 0 ||
           strncmp(name, H5PRESS_SCRATCH_PREFIX, strlen(H5PRESS_SCRATCH_PREFIX)) == 0;
}

static bool change_state(struct h5press_temporary *entry, int from, int to)
{
    return atomic_compare_exchange_strong(&entry->state, &from, to);
}

static struct h5press_temporary *take_entry(struct h5press_temporaries *temporaries)
{
    for (struct h5press_temporary *entry = temporaries->first; entry; entry = entry->next)
        if (change_state(entry, UNUSED, FILLING))
            return entry;
    struct h5press_temporary *entry = h5press_allocate(1, sizeof *entry);
    atomic_init(&entry->state, FILLING);
    do
        entry->next = temporaries->first;
    while (!atomic_compare_exchange_weak(&temporaries->first, &entry->next, entry));
    return entry;
}

struct h5press_temporary *h5press_list_temporary(struct h5press_temporaries *temporaries,
                                                 const char *path, struct h5press_error *error)
{
    size_t size = strlen(path) + 1;
    if (size > PATH_MAX) {
        h5press_set_error(error, "the path is too long: %s", path);
        return NULL;
    }
    struct h5press_temporary *entry = take_entry(temporaries);
    memcpy(entry->path, path, size);
    entry->state = LISTED;
    return entry;
}

void h5press_unlist_temporary(struct h5press_temporary *entry)
{
    if (entry)
        change_state(entry, LISTED, UNUSED);
}

void h5press_remove_temporaries(struct h5press_temporaries *temporaries)
{
    for (struct h5press_temporary *entry = temporaries->first; entry; entry = entry->next) {
        change_state(entry, LISTED, REMOVED);
        /* Also if another thread's handler took it: this one may end the process first. */
        if (entry->state == REMOVED)
            unlink(entry->path);
    }
}
