/* Scratch memory and codec contexts, kept between chunks. One thread at a time may use one. */
#pragma once

#include "common/codec/error.h"
#include "common/util.h"

/* A scratch area or context above this size is freed by h5press_workspace_trim(). */
#define H5PRESS_MAX_RETAINED (32 * MIB)

enum h5press_area {
    H5PRESS_AREA_BUFFER,  /* for the caller of a codec: a chunk in its stored form */
    H5PRESS_AREA_DECODED, /* and a chunk in its decoded form */
    H5PRESS_AREA_CODEC,
    H5PRESS_AREA_COLUMNS, /* for what a codec is about to be given, such as a compound's members */
    H5PRESS_AREA_RANKS,   /* for a table of values and ranks into it, which a column may need */
    H5PRESS_AREA_SCALED,  /* for the integers that floats were, which may in turn need any other */
    H5PRESS_AREAS,
};

/* A kind of context. Its address is its identity. */
struct h5press_context_type {
    void *(*create)(void);
    void (*destroy)(void *context);
    size_t (*size)(const void *context); /* NULL if the size is fixed */
};

struct h5press_workspace;

/* An empty workspace, or NULL if memory ran out. */
struct h5press_workspace *h5press_workspace_create(void);

/* Frees the workspace and all that it holds. Accepts NULL. */
void h5press_workspace_destroy(struct h5press_workspace *workspace);

/* Call it after each chunk, so that one huge chunk does not keep its memory for good. */
void h5press_workspace_trim(struct h5press_workspace *workspace);

/* At least `bytes` bytes with undefined contents, valid until the next call for the same area. */
uint8_t *h5press_scratch(struct h5press_workspace *workspace, enum h5press_area area, size_t bytes,
                         struct h5press_error *error);
size_t h5press_scratch_size(const struct h5press_workspace *workspace, enum h5press_area area);

/* Gives up the area's memory, and takes `size` bytes from malloc() in its place. */
uint8_t *h5press_scratch_exchange(struct h5press_workspace *workspace, enum h5press_area area,
                                  uint8_t *memory, size_t size);

/* The workspace's context of that type, made on first use. */
void *h5press_context(struct h5press_workspace *workspace, const struct h5press_context_type *type,
                      struct h5press_error *error);

/* The largest chunk so far whose size was not known, or the last if that is too large to keep. */
size_t *h5press_largest_unsized(struct h5press_workspace *workspace);
