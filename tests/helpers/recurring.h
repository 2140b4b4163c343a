/* Chunks whose values recur, or whose rows are hidden, for predict's tests and its fuzz target. */
#pragma once

#include "tests/helpers/support.h"

#include "common/ieee.h"

enum recurring {
    CALIBRATED, /* a random walk through a curve */
    SKEWED,     /* unrelated values, some far commoner than others */
    BY_STRETCH, /* each stretch has a few values of its own */
    ECHOED,     /* noise, in which half the values are copies of a recent one */
    CHANNELS,   /* interleaved random walks, far apart */
    RECURRING_KINDS
};

static inline uint64_t scrambled(uint64_t number)
{
    number = (number ^ number >> 31) * UINT64_C(0x9E3779B97F4A7C15);
    number = (number ^ number >> 29) * UINT64_C(0xD6E8FEB86659FD93);
    return number ^ number >> 32;
}

/* `variety` is the number of values, or of channels. The caller frees the chunk. */
static inline uint8_t *make_recurring(const struct h5press_chunk_form *dataset, enum recurring kind,
                                      size_t variety, uint64_t seed)
{
    enum { STRETCH = 1000, ECHO = 50, MAX_WALKS = 512 };
    const struct h5press_element *element = &dataset->element;
    size_t size = element->size;
    size_t count = dataset->chunk_bytes / size;
    uint8_t *native = malloc(dataset->chunk_bytes);
    uint8_t *chunk = calloc(dataset->chunk_bytes, 1);
    REQUIRE(native && chunk);
    uint64_t walks[MAX_WALKS] = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t random = scrambled((seed << 32) + i);
        size_t channel = kind == CHANNELS ? i % min_u64(variety, MAX_WALKS) : 0;
        walks[channel] += random % 5 - 2;
        uint64_t place = (walks[0] + variety / 2) % variety;
        uint64_t rare = random % variety;
        uint64_t number = kind == CALIBRATED   ? place * place * 1009 + scrambled(place) % 1009
                          : kind == SKEWED     ? scrambled(1 + (rare >> (random >> 32) % 8))
                          : kind == BY_STRETCH ? scrambled(1 + i / STRETCH * variety + rare)
                          : kind == ECHOED     ? random
                                               : scrambled(channel) % 20000 + 9999 + walks[channel];
        if (element->kind == H5PRESS_FLOAT)
            number = ieee_bits((double)(int64_t)number / (kind == CHANNELS ? 4 : 77777.7), size);
        if (kind == ECHOED && i >= ECHO && random >> 63)
            number = load_native(native + (i - 1 - random % ECHO) * size, size);
        store_native(native + i * size, number, size);
    }
    h5press_elements_store(element, chunk, dataset->chunk_bytes, 0, count, native);
    free(native);
    return chunk;
}
