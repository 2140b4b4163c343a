/*
 * A thread finds its workspace through a key, which frees it when the thread ends. But HDF5 unloads
 * its plugins while threads live on, so all workspaces are on a list too, to be freed then.
 *
 * At process exit other threads may still be filtering, and HDF5 may flush chunks after the list is
 * gone. So a busy workspace is left for its borrower to free, and later loans get a new one each.
 */
#include "common/hdf5/thread_workspace.h"

#include "common/os/os.h"

#include <stdlib.h>

/* The lock for static data guards the three variables below, and all of this but `workspace`. */
struct h5press_loan {
    struct h5press_workspace *workspace;
    struct h5press_loan *next;
    bool listed; /* a thread keeps it between chunks */
    bool busy;
};

static struct h5press_loan *list;
static struct h5press_thread_key key;
static enum { NO_KEY, HAS_KEY, UNLOADED } state;

static void destroy(struct h5press_loan *loan)
{
    h5press_workspace_destroy(loan->workspace);
    free(loan);
}

static void on_thread_end(void *value)
{
    h5press_os_lock_statics();
    for (struct h5press_loan **link = &list; *link; link = &(*link)->next) {
        if (*link == value) {
            *link = (*link)->next;
            destroy(value);
            break;
        }
    }
    h5press_os_unlock_statics();
}

H5PRESS_AT_UNLOAD static void on_unload(void)
{
    h5press_os_lock_statics();
    bool had_key = state == HAS_KEY;
    state = UNLOADED;
    while (list) {
        struct h5press_loan *loan = list;
        list = loan->next;
        loan->listed = false;
        if (!loan->busy)
            destroy(loan);
    }
    h5press_os_unlock_statics();
    if (had_key)
        h5press_os_key_destroy(key); /* may call on_thread_end(), which takes the lock */
}

/* Called with the lock held. */
static struct h5press_loan *create(void)
{
    struct h5press_loan *loan = calloc(1, sizeof *loan);
    if (!loan)
        return NULL;
    loan->workspace = h5press_workspace_create();
    if (!loan->workspace) {
        free(loan);
        return NULL;
    }
    if (state == HAS_KEY && h5press_os_key_set(key, loan)) {
        loan->listed = true;
        loan->next = list;
        list = loan;
    }
    return loan;
}

struct h5press_loan *h5press_loan_begin(void)
{
    h5press_os_lock_statics();
    if (state == NO_KEY && h5press_os_key_create(&key, on_thread_end))
        state = HAS_KEY;
    struct h5press_loan *loan = state == HAS_KEY ? h5press_os_key_get(key) : NULL;
    if (!loan)
        loan = create();
    if (loan)
        loan->busy = true;
    h5press_os_unlock_statics();
    return loan;
}

struct h5press_workspace *h5press_loan_workspace(const struct h5press_loan *loan)
{
    return loan->workspace;
}

void h5press_loan_end(struct h5press_loan *loan)
{
    h5press_workspace_trim(loan->workspace);
    h5press_os_lock_statics();
    loan->busy = false;
    if (!loan->listed)
        destroy(loan);
    h5press_os_unlock_statics();
}
