/*
 * Repeats are counted at anchors: the words where a hash of the next eight bytes is small. Equal
 * stretches have equal anchors wherever they lie. The snippet that follows each anchor is hashed
 * into a small table, and the share of snippets that are there already is the estimate.
 */
#include "filters/predict/plain/repeats.h"

#include "common/kernels/vector.h"

enum {
    GROUP = 128,             /* bytes that are searched at once, and give at most one anchor */
    ANCHORS = 512,           /* wanted in a chunk */
    MIN_ANCHOR_SPACING = 16, /* words, on average */
    MIN_SNIPPET = 16,
    MAX_SNIPPET = 128,
    /* A snippet is as long as the rival codes in this many bytes. That is twice the price of a
     * match, and too much for a repeat to come about by chance. */
    SNIPPET_COST = 6,
    TABLE_BITS = 11,
};

/* Odd multipliers with well-mixed bits. */
#define MIX_A UINT32_C(0x9E3779B1)
#define MIX_B UINT32_C(0x85EBCA6B)
#define MIX_WIDE UINT64_C(0x9E3779B97F4A7C15)

/* Bit i is set if word i of the group is an anchor: its hash has no bit from `shift` upwards. */
static uint32_t find_anchors(const uint8_t *group, unsigned shift)
{
    uint32_t found = 0;
#if HAVE_VECTORS
#pragma GCC unroll 8
    for (size_t at = 0; at < GROUP; at += VEC_BYTES) {
        vu32 mixed = (vload(group + at) + MIX_B) * MIX_A;
        mixed = (mixed ^ vload(group + at + 4)) * MIX_B;
        found |= vbits((vu32)(mixed >> shift == 0), 4) << at / 4;
    }
#else
    for (size_t i = 0; i < GROUP / 4; i++) {
        uint32_t mixed = ((uint32_t)load_le(group + 4 * i, 4) + MIX_B) * MIX_A;
        mixed = (mixed ^ (uint32_t)load_le(group + 4 * i + 4, 4)) * MIX_B;
        found |= (uint32_t)(mixed >> shift == 0) << i;
    }
#endif
    return found;
}

static uint64_t hash_snippet(const uint8_t *snippet, size_t length)
{
    enum { FOLD = 29 }; /* brings high bits down, as a product only carries them up */
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i += 8)
        hash = (hash ^ hash >> FOLD ^ load_le(snippet + i, 8)) * MIX_WIDE;
    return hash;
}

double THIS_SET(h5press_repeated_share)(const uint8_t *chunk, size_t bytes, size_t rival_size)
{
    uint64_t wanted = divide_up((uint64_t)SNIPPET_COST * bytes / rival_size, 8) * 8;
    size_t length = min_u64(max_u64(wanted, MIN_SNIPPET), MAX_SNIPPET);
    unsigned shift = 32 - bit_length(max_u64(bytes / 4 / ANCHORS, MIN_ANCHOR_SPACING));
    uint32_t seen[1 << TABLE_BITS] = {0};
    size_t anchors = 0;
    size_t repeats = 0;
    for (size_t at = 0; at + GROUP + MAX_SNIPPET <= bytes; at += GROUP) {
        uint32_t found = find_anchors(chunk + at, shift);
        if (!found)
            continue;
        const uint8_t *snippet = chunk + at + 4 * (size_t)__builtin_ctz(found);
        if (memcmp(snippet, snippet + 8, length - 8) == 0)
            continue; /* a constant stretch, which either method stores for nothing */
        /* The hash's top bits pick the slot, and the next 32 are kept there. */
        uint64_t hash = hash_snippet(snippet, length);
        uint32_t *slot = &seen[hash >> (64 - TABLE_BITS)];
        uint32_t mark = (uint32_t)(hash >> (32 - TABLE_BITS));
        anchors++;
        repeats += *slot == mark;
        *slot = mark;
    }
    return anchors ? (double)repeats / (double)anchors : 0;
}
