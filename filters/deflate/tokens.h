/*
 * Tokens: deflate's symbols (RFC 1951, 3.2.5) before they have their Huffman codes.
 *
 * A literal is one token. A match is two, its length and then its distance. Both of deflate's
 * alphabets are numbered in one range here, so that counting and writing treat all tokens alike
 * and have no branch to mispredict.
 */
#pragma once

#include "common/kernels/kernel.h"

enum {
    MIN_MATCH = 3,
    MAX_MATCH = 258,
    MAX_DISTANCE = 32768,

    LITERALS = 256,
    END_OF_BLOCK = 256,
    FIRST_LENGTH = 257,
    LONGEST_LENGTH = 285, /* the symbol for MAX_MATCH */
    FIRST_DISTANCE = 288,
    DISTANCE_SYMBOLS = 30,
    SYMBOLS = 320, /* of both alphabets, rounded up to whole vectors */

    /* The input is judged and parsed in stretches. A match may run on past the end of one. */
    STRETCH_BYTES = 16384,
    MAX_STRETCH_TOKENS = STRETCH_BYTES + 64, /* with room for a whole vector after the last */

    COST_OF_BIT = 256, /* costs are in fractions of a bit */
    COST_OF_BYTE = 8 * COST_OF_BIT,
};

/* The symbol is in the low half, and the value of its extra bits in the high half. */
typedef uint32_t deflate_token;
enum { EXTRA_SHIFT = 16 };

/* Lengths share symbols in ranges that double after every 4 symbols, and distances every 2. */
static inline deflate_token length_token(uint32_t length)
{
    uint32_t value = length - MIN_MATCH;
    uint32_t extra_bits = bit_length(value | 4) - 3;
    uint32_t symbol = FIRST_LENGTH + 4 * extra_bits + (value >> extra_bits);
    uint32_t extra = value & ((1U << extra_bits) - 1);
    return length == MAX_MATCH ? LONGEST_LENGTH : symbol | extra << EXTRA_SHIFT;
}

static inline uint32_t distance_extra_bits(uint32_t distance)
{
    return bit_length((distance - 1) | 2) - 2;
}

static inline deflate_token distance_token(uint32_t distance)
{
    uint32_t value = distance - 1;
    uint32_t extra_bits = distance_extra_bits(distance);
    uint32_t symbol = FIRST_DISTANCE + 2 * extra_bits + (value >> extra_bits);
    uint32_t extra = value & ((1U << extra_bits) - 1);
    return symbol | extra << EXTRA_SHIFT;
}

/* How many extra bits follow each symbol's code. */
extern const uint8_t h5press_deflate_extra_bits[SYMBOLS];

struct histogram {
    uint32_t of[SYMBOLS];
};

/* What is written for a symbol. */
struct code {
    uint16_t bits; /* the first to be written is the lowest */
    uint8_t length;
    uint8_t length_with_extra;
};

/* Writes whole words, so the buffer needs 8 bytes to spare. */
struct bit_writer {
    uint8_t *at;
    uint64_t pending;
    unsigned pending_bits; /* fewer than 8 between calls */
};

enum { MAX_PUT_BITS = 56 };

/* Appends `count` bits, at most MAX_PUT_BITS. `bits` has no others set. */
ALWAYS_INLINE void put_bits(struct bit_writer *writer, uint64_t bits, unsigned count)
{
    writer->pending |= bits << writer->pending_bits;
    writer->pending_bits += count;
    store_le(writer->at, writer->pending, sizeof writer->pending);
    writer->at += writer->pending_bits / 8;
    writer->pending >>= writer->pending_bits & ~7U;
    writer->pending_bits %= 8;
}

/* Sets the histogram to that of the tokens. */
DECLARE_KERNEL(void, h5press_deflate_count,
               (const deflate_token *tokens, size_t count, struct histogram *histogram))

/* The entropy of `symbols` counts: what ideal codes would cost. They add up to less than 2^18. */
DECLARE_KERNEL(uint32_t, h5press_deflate_entropy, (const uint32_t *counts, size_t symbols))

/* Estimates the cost of a block with these tokens, less its header. */
DECLARE_KERNEL(uint32_t, h5press_deflate_cost, (const struct histogram *histogram))

DECLARE_KERNEL(void, h5press_deflate_put_tokens,
               (struct bit_writer * writer, const deflate_token *tokens, size_t count,
                const struct code codes[SYMBOLS]))
