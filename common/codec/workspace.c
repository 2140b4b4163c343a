#include "common/codec/workspace.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

struct area {
    uint8_t *data;
    size_t size;
};

struct context {
    const struct h5press_context_type *type;
    void *state;
};

struct h5press_workspace {
    LIST_ENTRY(h5press_workspace) link;
    bool kept; /* belongs to a thread, and is on the list */
    bool busy;
    struct area areas[H5PRESS_AREAS];
    struct context contexts[16];
    size_t largest_unsized;
};

/* The lock guards all of these, and each workspace's `link`, `kept` and `busy`. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, h5press_workspace) kept_workspaces;
static pthread_key_t key;
static enum { NO_KEY, HAS_KEY, UNLOADED } state;

/* Frees whatever is larger than `limit`. */
static void trim(struct h5press_workspace *workspace, size_t limit)
{
    for (size_t i = 0; i < H5PRESS_AREAS; i++) {
        if (workspace->areas[i].size > limit) {
            free(workspace->areas[i].data);
            workspace->areas[i] = (struct area){0};
        }
    }
    for (size_t i = 0; i < COUNT_OF(workspace->contexts); i++) {
        struct context *context = &workspace->contexts[i];
        if (context->state &&
            (context->type->size ? context->type->size(context->state) : 1) > limit) {
            context->type->destroy(context->state);
            context->state = NULL;
        }
    }
}

static void destroy(struct h5press_workspace *workspace)
{
    trim(workspace, 0);
    free(workspace);
}

static void on_thread_exit(void *value)
{
    struct h5press_workspace *workspace = value;
    pthread_mutex_lock(&lock);
    if (state == HAS_KEY) {
        LIST_REMOVE(workspace, link);
        destroy(workspace);
    }
    pthread_mutex_unlock(&lock);
}

/*
 * At process exit other threads may still be filtering, and HDF5 may flush chunks after this has
 * run. So a busy workspace is left to its user to free, and later calls get one for the call alone.
 */
__attribute__((destructor)) static void on_unload(void)
{
    pthread_mutex_lock(&lock);
    if (state == HAS_KEY)
        pthread_key_delete(key);
    state = UNLOADED;
    struct h5press_workspace *next = LIST_FIRST(&kept_workspaces);
    LIST_INIT(&kept_workspaces);
    while (next) {
        struct h5press_workspace *workspace = next;
        next = LIST_NEXT(workspace, link);
        workspace->kept = false;
        if (!workspace->busy)
            destroy(workspace);
    }
    pthread_mutex_unlock(&lock);
}

struct h5press_workspace *h5press_workspace_acquire(void)
{
    pthread_mutex_lock(&lock);
    if (state == NO_KEY && pthread_key_create(&key, on_thread_exit) == 0)
        state = HAS_KEY;
    struct h5press_workspace *workspace = state == HAS_KEY ? pthread_getspecific(key) : NULL;
    if (!workspace) {
        workspace = calloc(1, sizeof *workspace);
        if (workspace && state == HAS_KEY && pthread_setspecific(key, workspace) == 0) {
            workspace->kept = true;
            LIST_INSERT_HEAD(&kept_workspaces, workspace, link);
        }
    }
    if (workspace)
        workspace->busy = true;
    pthread_mutex_unlock(&lock);
    return workspace;
}

void h5press_workspace_release(struct h5press_workspace *workspace)
{
    trim(workspace, H5PRESS_MAX_RETAINED);
    pthread_mutex_lock(&lock);
    workspace->busy = false;
    if (!workspace->kept)
        destroy(workspace);
    pthread_mutex_unlock(&lock);
}

uint8_t *h5press_scratch(struct h5press_workspace *workspace, enum h5press_area area, size_t bytes,
                         struct h5press_error *error)
{
    struct area *scratch = &workspace->areas[area];
    if (scratch->size < bytes || !scratch->data) {
        free(scratch->data);
        scratch->size = max_u64(bytes, 1);
        scratch->data = malloc(scratch->size);
    }
    if (!scratch->data) {
        scratch->size = 0;
        h5press_set_error(error, "out of memory for %zu bytes of scratch", bytes);
    }
    return scratch->data;
}

size_t h5press_scratch_size(const struct h5press_workspace *workspace, enum h5press_area area)
{
    return workspace->areas[area].size;
}

uint8_t *h5press_scratch_exchange(struct h5press_workspace *workspace, enum h5press_area area,
                                  uint8_t *memory, size_t size)
{
    uint8_t *old = workspace->areas[area].data;
    workspace->areas[area] = (struct area){memory, size};
    return old;
}

void *h5press_context(struct h5press_workspace *workspace, const struct h5press_context_type *type,
                      struct h5press_error *error)
{
    for (size_t i = 0; i < COUNT_OF(workspace->contexts); i++) {
        struct context *context = &workspace->contexts[i];
        if (context->type && context->type != type)
            continue;
        context->type = type;
        if (!context->state)
            context->state = type->create();
        if (context->state)
            return context->state;
        break;
    }
    h5press_set_error(error, "out of memory for a codec context");
    return NULL;
}

size_t *h5press_largest_unsized(struct h5press_workspace *workspace)
{
    return &workspace->largest_unsized;
}
