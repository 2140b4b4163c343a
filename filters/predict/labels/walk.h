/* The model of METHOD_LABELS: one walk over the elements, which either encodes or decodes them. */
#pragma once

#include "filters/predict/labels/bits.h"

enum {
    MAX_LABEL_BYTES = 8,
    NEAR = 7,        /* neighbours whose labels are candidates */
    NEIGHBOURS = 12, /* those, and the ones that only give context */
    MAX_SPAN = 256,
    SPAN_CLASSES = 9,
    SLOTS = 255,
    SLOT_CONTEXT_BITS = 4,
};

/* The neighbours that have names: left, above, in the plane before, and so on. */
enum { WEST, NORTH, BEFORE, NORTH_EAST, NORTH_WEST, BEFORE_EAST, BEFORE_SOUTH, BEFORE_WEST };

/* The elements, and the distances to the row and the plane before. A distance of 0 means none. */
struct volume {
    size_t size, count;
    size_t row, plane;
};

/* What a walk learns. It starts as zeros. A first index of 2 is whether there is a plane before. */
struct label_model {
    struct odds west[2][1 << (NEIGHBOURS - 1)];
    struct odds west_by_near[2][1 << (NEAR - 1)];
    struct odds other[2][2][2][1 << (NEAR - 1)];
    struct odds whole[2][SPAN_CLASSES];
    struct odds late[SPAN_CLASSES];
    struct number_odds distance[2][SPAN_CLASSES];
    struct number_odds slot[1 << SLOT_CONTEXT_BITS];
    struct number_odds byte[MAX_LABEL_BYTES];
    uint64_t slots[SLOTS]; /* the labels that were last spelt out */
    uint64_t latest;
    size_t spelt;
    /* For the encoder's choice, counts of: */
    size_t changes;   /* elements that differ from WEST */
    size_t strangers; /* those that differ from all near neighbours */
    size_t corners;   /* changes that neither the row nor the plane before has in that place */
};

/*
 * Both take `labels` in this machine's byte order, and stop early once coder->used passes
 * coder->size.
 */
void h5press_walk_encode(struct coder *coder, struct label_model *model,
                         const struct volume *volume, const uint8_t *labels);

/* Returns false if the bits make no sense. */
bool h5press_walk_decode(struct coder *coder, struct label_model *model,
                         const struct volume *volume, uint8_t *labels);
