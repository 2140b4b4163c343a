/*
 * What the lanes remember as they move through a grid. The encoder and the decoder keep the same.
 *
 * Each step leaves a row of LANES words in each of three rings. A tap that looks `up` lanes before
 * is then one unaligned load, which for the first lanes runs into the row before it in memory.
 * That row must be the step wrap_delay() earlier. So consecutive steps are not stored in
 * consecutive rows, but a stride apart, with stride * delay = 1 modulo the number of rows.
 */
#pragma once

#include "filters/predict/fitted/model.h"

/* The places in the rings that a step uses. Their number is rounded up to whole vectors. */
enum {
    PLACE_NEIGHBOURS = 0,
    PLACE_TAPS = NEIGHBOURS,
    PLACE_OWN = PLACE_TAPS + MAX_TAPS,
    PLACE_SOON, /* two that will be needed soon: the own row, and the furthest neighbour's */
    PLACES = 24
};

struct wavefront {
    /* Each lane's weights, as pairs of 16 bits. */
    _Alignas(64) uint32_t tap_weights[MAX_TAPS][LANES];
    uint32_t activity_weights[NEIGHBOURS][LANES];
    uint32_t latest[LANES]; /* the base of a cell that has no neighbour */
    int32_t places[PLACES]; /* where lane 0 finds each in the coming step */
    int32_t wraps[PLACES];  /* the value at which a place returns to the ring's start */

    /* The rings. Each is preceded by a copy of its last row. */
    uint32_t *cells;
    uint32_t *differences; /* pairs: from neighbour 0, and from neighbour 1 */
    uint32_t *errors;      /* pairs: the cell's error, and its activity */
    int32_t ring_words;
    int32_t stride; /* in words */

    const struct layout *layout;
    const struct model *model;
    size_t step;
    unsigned next_set[LANES];
    uint64_t next_set_step[LANES];
};

/* The memory that the rings need for a model of at most that reach. */
size_t h5press_wavefront_bytes(size_t reach);

/* `memory` is aligned, and the layout and the model must outlive the wavefront. */
void h5press_wavefront_start(struct wavefront *wave, const struct layout *layout,
                             const struct model *model, uint8_t *memory);

/* Gives each lane its weights. Returns how many steps they hold for, from 1 to `wanted`. */
size_t h5press_wavefront_prepare(struct wavefront *wave, size_t wanted);

/* Ends a step, once its rows are written. */
ALWAYS_INLINE void wavefront_advance(struct wavefront *wave)
{
    int32_t own = wave->places[PLACE_OWN];
    int32_t ring_words = wave->ring_words;
    int32_t stride = wave->stride;
    if (own + LANES == ring_words) {
        memcpy(wave->cells - LANES, wave->cells + own, LANES * sizeof(uint32_t));
        memcpy(wave->differences - LANES, wave->differences + own, LANES * sizeof(uint32_t));
        memcpy(wave->errors - LANES, wave->errors + own, LANES * sizeof(uint32_t));
    }
    /* The stride hides the order of the rows from the CPU. A row is two cache lines. */
    for (size_t place = PLACE_SOON; place < PLACE_SOON + 2; place++) {
        for (ptrdiff_t word = 0; word < LANES; word += LANES / 2) {
            __builtin_prefetch(wave->cells + wave->places[place] + word);
            __builtin_prefetch(wave->differences + wave->places[place] + word);
            __builtin_prefetch(wave->errors + wave->places[place] + word);
        }
    }
    for (size_t i = 0; i < PLACES; i++) {
        int32_t next = wave->places[i] + stride;
        wave->places[i] = next - (next < wave->wraps[i] ? 0 : ring_words);
    }
    wave->step++;
}

static inline uint32_t make_pair(int32_t low, int32_t high)
{
    return (uint16_t)low | (uint32_t)(uint16_t)high << 16;
}
