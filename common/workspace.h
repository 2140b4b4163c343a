/* Scratch memory and codec contexts, kept per thread between chunks. */
#pragma once

#include "common/error.h"
#include "common/util.h"

/* A scratch area or context above this size is released after each chunk. */
#define H5PRESS_MAX_RETAINED (32 * MIB)

enum h5press_area { H5PRESS_AREA_BUFFER, H5PRESS_AREA_CODEC, H5PRESS_AREAS };

/* A kind of context. Its address is its identity. */
struct h5press_context_type {
    void *(*create)(void);
    void (*destroy)(void *context);
    size_t (*size)(const void *context); /* NULL if the size is fixed */
};

struct h5press_workspace;

/*
 * Borrows this thread's workspace until h5press_workspace_release(); NULL if memory ran out.
 * It is freed when the thread exits or the library is unloaded.
 */
struct h5press_workspace *h5press_workspace_acquire(void);
void h5press_workspace_release(struct h5press_workspace *workspace);

/* At least `bytes` bytes with undefined contents, valid until the next call for the same area. */
uint8_t *h5press_scratch(struct h5press_workspace *workspace, enum h5press_area area, size_t bytes,
                         struct h5press_error *error);
size_t h5press_scratch_size(const struct h5press_workspace *workspace, enum h5press_area area);

/* The workspace's context of that type, made on first use. */
void *h5press_context(struct h5press_workspace *workspace, const struct h5press_context_type *type,
                      struct h5press_error *error);

/* The size of the last chunk that was decoded without knowing its size; 0 at first. */
size_t *h5press_last_decoded(struct h5press_workspace *workspace);
