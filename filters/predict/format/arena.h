/*
 * Hands out consecutive aligned pieces of scratch. A coder lays its scratch out twice: first in an
 * arena without a base, which only adds up the sizes, and then in that much memory.
 */
#pragma once

#include "common/util.h"

enum {
    PIECE_ALIGNMENT = 64,
    PIECE_OVERRUN = 64, /* vector code may run this far past a piece's end */
};

struct arena {
    uint8_t *base;
    size_t used;
};

static inline uint8_t *carve(struct arena *arena, size_t size)
{
    uint8_t *start = arena->base ? arena->base + arena->used : NULL;
    arena->used += PIECE_ALIGNMENT + size + PIECE_OVERRUN;
    return start ? start + -(uintptr_t)start % PIECE_ALIGNMENT : NULL;
}
