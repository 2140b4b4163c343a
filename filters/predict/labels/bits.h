/*
 * An adaptive binary arithmetic coder. One function both writes and reads, so that a model is
 * spelt out once: it is given the value when encoding, and returns the value either way.
 */
#pragma once

#include "common/util.h"

enum {
    CODER_BYTES = 4,
    CHANCE_BITS = 16,
    EVEN = 1 << (CHANCE_BITS - 1),
    MAX_USES = 127,
    MAX_NUMBER_LOG = 8,
};

/* What is known of one kind of bit. All zeros is knowing nothing. */
struct odds {
    int16_t lean; /* the chance of a 1, less EVEN */
    uint16_t uses;
};

/* The same for a number from 1 to 511. */
struct number_odds {
    struct odds longer[MAX_NUMBER_LOG];
    struct odds digits[2 << MAX_NUMBER_LOG];
};

struct coder {
    uint32_t low, high;
    uint32_t code;     /* when decoding */
    const uint8_t *in; /* when decoding */
    uint8_t *out;      /* when encoding */
    size_t size;
    size_t used; /* passes `size` if the bytes or the room run out */
};

ALWAYS_INLINE void shift_byte(struct coder *coder, bool decoding)
{
    if (decoding)
        coder->code = coder->code << 8 | (coder->used < coder->size ? coder->in[coder->used] : 0);
    else if (coder->used < coder->size)
        coder->out[coder->used] = (uint8_t)(coder->low >> 24);
    coder->used++;
    coder->low <<= 8;
    coder->high = coder->high << 8 | 0xFF;
}

/* Quickly at first, and then ever more slowly. The chance never reaches 0 or 1. */
ALWAYS_INLINE void learn(struct odds *odds, bool bit)
{
    unsigned shift = bit_length(odds->uses + 1U);
    int lean = odds->lean;
    odds->lean =
        (int16_t)(bit ? lean + ((EVEN - 1 - lean) >> shift) : lean - ((EVEN + lean) >> shift));
    odds->uses = (uint16_t)(odds->uses + (odds->uses < MAX_USES));
}

ALWAYS_INLINE bool code_bit(struct coder *coder, bool decoding, struct odds *odds, bool bit)
{
    uint64_t chance = (uint16_t)(EVEN + odds->lean);
    uint32_t middle = coder->low + (uint32_t)((coder->high - coder->low) * chance >> CHANCE_BITS);
    if (decoding)
        bit = coder->code <= middle;
    if (bit)
        coder->high = middle;
    else
        coder->low = middle + 1;
    learn(odds, bit);
    while ((coder->low ^ coder->high) >> 24 == 0)
        shift_byte(coder, decoding);
    return bit;
}

/* The number's length in unary, and then its binary digits. */
ALWAYS_INLINE unsigned code_number(struct coder *coder, bool decoding, struct number_odds *odds,
                                   unsigned number)
{
    unsigned log = 0;
    while (log < MAX_NUMBER_LOG && code_bit(coder, decoding, &odds->longer[log], number >> log > 1))
        log++;
    unsigned known = 1;
    for (unsigned left = log; left > 0; left--)
        known = 2 * known + code_bit(coder, decoding, &odds->digits[(1U << log) + known],
                                     number >> (left - 1) & 1);
    return known;
}
