#include "common/codec/workspace.h"

#include <stdlib.h>

/* More than the kinds of context that all filters have together. */
enum { MAX_CONTEXTS = 16 };

struct area {
    uint8_t *data;
    size_t size;
};

struct context {
    const struct h5press_context_type *type;
    void *state;
};

struct h5press_workspace {
    struct area areas[H5PRESS_AREAS];
    struct context contexts[MAX_CONTEXTS];
    size_t largest_unsized;
};

struct h5press_workspace *h5press_workspace_create(void)
{
    return calloc(1, sizeof(struct h5press_workspace));
}

void h5press_workspace_destroy(struct h5press_workspace *workspace)
{
    if (!workspace)
        return;
    for (size_t i = 0; i < H5PRESS_AREAS; i++)
        free(workspace->areas[i].data);
    for (size_t i = 0; i < MAX_CONTEXTS; i++) {
        struct context *context = &workspace->contexts[i];
        if (context->state)
            context->type->destroy(context->state);
    }
    free(workspace);
}

static bool is_too_large(const struct context *context)
{
    return context->type->size && context->type->size(context->state) > H5PRESS_MAX_RETAINED;
}

void h5press_workspace_trim(struct h5press_workspace *workspace)
{
    for (size_t i = 0; i < H5PRESS_AREAS; i++) {
        if (workspace->areas[i].size > H5PRESS_MAX_RETAINED) {
            free(workspace->areas[i].data);
            workspace->areas[i] = (struct area){0};
        }
    }
    for (size_t i = 0; i < MAX_CONTEXTS; i++) {
        struct context *context = &workspace->contexts[i];
        if (context->state && is_too_large(context)) {
            context->type->destroy(context->state);
            context->state = NULL;
        }
    }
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
        (void)h5press_fail_because(H5PRESS_CAUSE_MEMORY, error,
                                   "out of memory for %zu bytes of scratch", bytes);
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
    for (size_t i = 0; i < MAX_CONTEXTS; i++) {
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
    (void)h5press_fail_because(H5PRESS_CAUSE_MEMORY, error, "out of memory for a codec context");
    return NULL;
}

size_t *h5press_largest_unsized(struct h5press_workspace *workspace)
{
    return &workspace->largest_unsized;
}
