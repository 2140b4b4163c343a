/* A signal handler may run at any moment, so an entry's state says who may touch its path. */
#include "tools/base/temporaries.h"

#include "tools/base/paths.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum state { UNUSED, LISTED, REMOVED /* by a handler, and never used again */ };
enum { MOST_PARTIALS = 2 }; /* a draft, and the paged file that is made from it */

static struct {
    atomic_int state;
    char path[PATH_MAX];
} partials[MOST_PARTIALS];
static char tag[32];

bool h5press_is_temporary_name(const char *name)
{
    return strncmp(name, H5PRESS_PARTIAL_PREFIX, strlen(H5PRESS_PARTIAL_PREFIX)) == 0 ||
           strncmp(name, H5PRESS_SCRATCH_PREFIX, strlen(H5PRESS_SCRATCH_PREFIX)) == 0;
}

void h5press_tag_partials(const char *text)
{
    snprintf(tag, sizeof tag, "%s-", text);
}

const char *h5press_list_partial(const char *destination, struct h5press_error *error)
{
    size_t i = 0;
    while (i < MOST_PARTIALS && partials[i].state != UNUSED)
        i++;
    struct timespec now = {0};
    timespec_get(&now, TIME_UTC);
    if (i == MOST_PARTIALS ||
        snprintf(partials[i].path, PATH_MAX, "%.*s" H5PRESS_PARTIAL_PREFIX "%s%ld-%zu-%lx",
                 (int)(h5press_base_name(destination) - destination), destination, tag,
                 (long)getpid(), i, (unsigned long)now.tv_nsec) >= PATH_MAX) {
        h5press_set_error(error, "%s: %s",
                          i == MOST_PARTIALS ? "too many partial files" : "the path is too long",
                          destination);
        return NULL;
    }
    partials[i].state = LISTED;
    return partials[i].path;
}

void h5press_unlist_partial(const char *path)
{
    for (size_t i = 0; i < MOST_PARTIALS; i++)
        if (path == partials[i].path)
            atomic_compare_exchange_strong(&partials[i].state, &(int){LISTED}, UNUSED);
}

void h5press_remove_partials(void)
{
    for (size_t i = 0; i < MOST_PARTIALS; i++) {
        atomic_compare_exchange_strong(&partials[i].state, &(int){LISTED}, REMOVED);
        /* Also if another thread's handler took it: this one may end the process first. */
        if (partials[i].state == REMOVED)
            unlink(partials[i].path);
    }
}
