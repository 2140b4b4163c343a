/*
 * The hot loops of METHOD_FITTED.
 *
 * The coder is rANS (Duda's range asymmetric numeral systems) with one state for each lane. A state
 * lies in [2^16, 2^32). Taking a symbol or raw bits out of it makes it smaller, and whenever it
 * falls below that range it takes in a 16-bit unit from a stream that all lanes share. The encoder
 * does the inverse, and so must go through the cells backwards.
 */
#pragma once

#include "common/kernels/kernel.h"
#include "filters/predict/fitted/tables.h"
#include "filters/predict/fitted/wavefront.h"

enum {
    UNIT_BITS = 16,
    UNIT_BYTES = 2,
    UNIT_MASK = (1 << UNIT_BITS) - 1,
    LOWEST_STATE = 1 << UNIT_BITS,
    STATE_BYTES = 4,
    /* A lane moves up to three units in a step, and vector code touches up to 16 bytes more. */
    STEP_BYTES = 3 * LANES * UNIT_BYTES + 16,
};

struct rans_decoder {
    _Alignas(64) uint32_t states[LANES];
    struct table_plan plan;
    const uint32_t *slots;
    struct reader units;
    uint8_t last_units[2 * STEP_BYTES]; /* the stream's end, where it is safe to read past it */
    bool reads_last_units;
};

/*
 * Decodes `steps` steps into `cells`, except for those that are CELL_EMPTY. If the units run out,
 * their reader fails and the cells are undefined.
 */
DECLARE_KERNEL(void, h5press_decode_steps,
               (struct wavefront * wave, struct rans_decoder *rans, size_t steps, uint32_t *cells))

/* Copies runs of a batch's cells to their places among the words. `cells` has room for two batches,
 * of which the second is scratch. */
DECLARE_KERNEL(void, h5press_cells_to_words,
               (uint32_t * cells, size_t steps, const struct run *runs, size_t run_count,
                uint32_t *words))

/* How many words are CELL_EXCEPTION. */
DECLARE_KERNEL(size_t, h5press_count_exceptions, (const uint32_t *words, size_t count))

/* Sets each value, of `size` bytes (4 or 8), whose word is CELL_EXCEPTION. */
DECLARE_KERNEL(void, h5press_fill_exceptions,
               (const uint32_t *restrict words, size_t count, uint64_t value, size_t size,
                uint8_t *restrict values))

/* Replaces the cells of `steps` steps by their codes, and gives their keys. */
DECLARE_KERNEL(void, h5press_analyse_steps,
               (struct wavefront * wave, size_t steps, uint32_t *cells, uint16_t *keys))

struct rans_encoder {
    _Alignas(64) uint32_t states[LANES];
    unsigned table_bits;
    const uint32_t *ranges; /* of each key */
    uint8_t *limit;         /* the lowest address that may be written */
    uint8_t *units;         /* the stream so far, which grows downwards */
};

/* Codes `steps` steps, from the last to the first. Returns false if the room ran out. */
DECLARE_KERNEL(bool, h5press_encode_steps,
               (struct rans_encoder * rans, size_t steps, const uint32_t *codes,
                const uint16_t *keys))

/* For each block of 32 words, sets the bit in `found` of each signed word below `lowest`. */
DECLARE_KERNEL(void, h5press_find_words_below,
               (const uint32_t *words, size_t blocks, int32_t lowest, uint32_t *found))

/* Sets each of 32 words that has a bit in `marked` to CELL_EXCEPTION. */
DECLARE_KERNEL(void, h5press_mark_exceptions, (uint32_t * words, uint32_t marked))
