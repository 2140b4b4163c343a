/* Three ways to look at a stretch of the input, from the cheapest to the most thorough. */
#pragma once

#include "filters/deflate/blocks.h"

/* Bytes `start` to `end` of a chunk, at most STRETCH_BYTES. */
struct stretch {
    const uint8_t *chunk;
    size_t chunk_size;
    size_t start, end;
};

/* 1. The survey, which makes no tokens. */

enum { LANDMARK_HASH_BITS = 11, MAX_SURVEYED_MATCH = 8 };

/* Where each landmark was last seen. All zero at the start of a chunk. */
struct landmarks {
    uint32_t position[1 << LANDMARK_HASH_BITS];
};

struct survey {
    uint32_t skew;      /* the cost that Huffman codes would save; only right while it is small */
    uint32_t doubles;   /* bytes that equal the one before */
    uint32_t landmarks; /* places at which a match was looked for */
    /* How many of them had a match of each length, and the extra bits of those distances. */
    uint32_t matches[MAX_SURVEYED_MATCH + 1];
    uint32_t distance_bits[MAX_SURVEYED_MATCH + 1];
};

/* Call it for the stretches of a chunk in order. */
DECLARE_KERNEL(void, h5press_deflate_survey,
               (const struct stretch *stretch, struct landmarks *landmarks, struct survey *survey))

/*
 * The two parsers fill `block->tokens`, which has room for MAX_STRETCH_TOKENS, and set its `count`
 * and `size`. The size exceeds the stretch's if the last match runs on.
 */

/* 2. Literals, and runs of one byte. */
DECLARE_KERNEL(void, h5press_deflate_find_runs,
               (const struct stretch *stretch, struct block *block))

/* 3. Literals, and matches at any distance. */

enum { KEY_HASH_BITS = 15, MAX_KEY_BYTES = 8 };

/* Chains of places whose keys hash alike, modulo 2^16. All zero at the start of a chunk. */
struct chains {
    uint16_t latest[1 << KEY_HASH_BITS];
    uint16_t previous[1 << 16];
    size_t end; /* of the places that were entered */
};

/* How many candidates are compared for each match: one, two or several. */
enum depth { QUICK, THOROUGH, DEEP };

struct search {
    uint32_t key_bytes;    /* the shortest match: MIN_MATCH to MAX_KEY_BYTES */
    uint32_t literal_bits; /* what a byte costs if it is not matched */
    enum depth depth;
};

DECLARE_KERNEL(void, h5press_deflate_find_matches,
               (const struct stretch *stretch, const struct search *search, struct chains *chains,
                struct block *block))
