/*
 * With the symbols sorted by count, Huffman's tree needs no heap: the nodes are made in order of
 * weight too, so the lightest is always at the front of one of two queues. Only the number of
 * leaves at each depth is kept. Leaves that are too deep are moved up, and the rarest symbols then
 * get the longest codes.
 */
#include "filters/deflate/huffman.h"

struct leaf {
    uint32_t count;
    uint16_t symbol;
};

/* A stable radix sort by count. */
static void sort_leaves(struct leaf *leaves, size_t used)
{
    enum { COUNT_BITS = 18, DIGIT_BITS = 6, DIGITS = 1 << DIGIT_BITS };
    struct leaf sorted[SYMBOLS];
    for (unsigned shift = 0; shift < COUNT_BITS; shift += DIGIT_BITS) {
        uint16_t place[DIGITS + 1] = {0};
        for (size_t i = 0; i < used; i++)
            place[(leaves[i].count >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            place[digit] += place[digit - 1];
        for (size_t i = 0; i < used; i++)
            sorted[place[(leaves[i].count >> shift) % DIGITS]++] = leaves[i];
        memcpy(leaves, sorted, used * sizeof *leaves);
    }
}

/* Counts the leaves at each depth of Huffman's tree. Those below `max_length` count as at it. */
static void count_depths(const struct leaf *leaves, size_t used, unsigned max_length,
                         unsigned *at_depth)
{
    /* The leaves come first, then the inner nodes, and the root last. */
    uint32_t weight[2 * SYMBOLS] = {0};
    uint16_t parent[2 * SYMBOLS] = {0};
    for (size_t i = 0; i < used; i++)
        weight[i] = leaves[i].count;
    size_t root = 2 * used - 2;
    size_t next_leaf = 0;
    size_t next_inner = used;
    for (size_t node = used; node <= root; node++) {
        for (int child = 0; child < 2; child++) {
            bool inner_is_lighter = next_inner < node && weight[next_inner] < weight[next_leaf];
            size_t lightest = next_leaf == used || inner_is_lighter ? next_inner++ : next_leaf++;
            weight[node] += weight[lightest];
            parent[lightest] = (uint16_t)node;
        }
    }

    uint8_t depth[2 * SYMBOLS] = {0};
    for (size_t node = root; node-- > 0;)
        depth[node] = (uint8_t)(depth[parent[node]] + 1);
    for (size_t i = 0; i < used; i++)
        at_depth[min_u64(depth[i], max_length)]++;
}

/* Moving leaves up leaves the last level overfull. Each step hangs one of its leaves beside the
 * deepest leaf above it, which frees exactly one place. */
static void make_room(unsigned *at_depth, unsigned max_length)
{
    uint32_t places = 0;
    for (unsigned depth = 1; depth <= max_length; depth++)
        places += at_depth[depth] << (max_length - depth);
    for (; places > 1U << max_length; places--) {
        unsigned depth = max_length - 1;
        while (at_depth[depth] == 0)
            depth--;
        at_depth[depth]--;
        at_depth[depth + 1] += 2;
        at_depth[max_length]--;
    }
}

/* Huffman codes are written from their highest bit, and all else from its lowest. */
static uint16_t reversed(uint32_t bits, unsigned length)
{
    bits = (bits & 0x5555) << 1 | (bits >> 1 & 0x5555);
    bits = (bits & 0x3333) << 2 | (bits >> 2 & 0x3333);
    bits = (bits & 0x0F0F) << 4 | (bits >> 4 & 0x0F0F);
    return (uint16_t)(__builtin_bswap16((uint16_t)bits) >> (16 - length));
}

void h5press_deflate_make_codes(const uint32_t *counts, size_t symbols, unsigned max_length,
                                struct code *codes)
{
    struct leaf leaves[SYMBOLS];
    size_t used = 0;
    for (size_t symbol = 0; symbol < symbols; symbol++) {
        codes[symbol] = (struct code){0};
        leaves[used] = (struct leaf){counts[symbol], (uint16_t)symbol};
        used += counts[symbol] != 0;
    }
    for (uint16_t symbol = 0; used < 2; symbol++)
        if (counts[symbol] == 0)
            leaves[used++] = (struct leaf){0, symbol};
    sort_leaves(leaves, used);

    unsigned at_depth[MAX_CODE_LENGTH + 1] = {0};
    count_depths(leaves, used, max_length, at_depth);
    make_room(at_depth, max_length);

    uint32_t next_bits[MAX_CODE_LENGTH + 1] = {0};
    for (unsigned length = 1; length <= max_length; length++) {
        next_bits[length] = (next_bits[length - 1] + at_depth[length - 1]) << 1;
        for (unsigned i = 0; i < at_depth[length]; i++)
            codes[leaves[--used].symbol].length = (uint8_t)length;
    }
    for (size_t symbol = 0; symbol < symbols; symbol++) {
        unsigned length = codes[symbol].length;
        if (length)
            codes[symbol].bits = reversed(next_bits[length]++, length);
    }
}
