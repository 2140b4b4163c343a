/*
 * Blocks of 32 signed words. A block's mode gives a shift and a stream. Each word is split at the
 * shift: the low bits are noise and are stored raw, and the rest is a small token that goes to the
 * stream, which is entropy coded. The shift follows the block's magnitude, so that a few code
 * tables fit calm and rough regions alike. Small tokens share a byte, which halves the work of the
 * entropy coder and lets it see how neighbours depend on each other.
 */
#pragma once

#include "filters/predict/format/header.h"

enum {
    STREAM_NONE = 0,    /* no tokens */
    STREAM_QUADS = 1,   /* four to a byte */
    STREAM_PAIRS = 2,   /* and 3, 4: two to a byte */
    STREAM_SINGLES = 5, /* and 6, 7: one to a byte; token 0 escapes to a varint */
    STREAMS = 8,
    MAX_SHIFT = 23,  /* for a block with tokens */
    MODE_NOISE = 31, /* no tokens and all 32 bits raw */
    /* The most raw bytes that packing a block writes: low bits, escapes, and vector overrun. */
    MAX_BLOCK_RAW = BLOCK * (3 + 5) + 8,
};

static inline unsigned mode_stream(unsigned mode)
{
    return mode >> 5;
}

static inline unsigned mode_shift(unsigned mode)
{
    return mode == MODE_NOISE ? 32 : mode & 31;
}

static inline unsigned token_bits(unsigned stream)
{
    return 0x88844420U >> 4 * stream & 15;
}

/* Of one block. */
static inline size_t token_bytes(unsigned stream)
{
    return token_bits(stream) * (size_t)(BLOCK / 8);
}

/* Added to a word so that zero falls in the middle of the middle token. */
static inline uint32_t mode_offset(unsigned mode)
{
    return (uint32_t)((((UINT64_C(1) << token_bits(mode_stream(mode))) + 1) << (mode & 31)) >> 1);
}

/* The length of each stream, in bytes. Returns false if a mode is not valid. */
bool h5press_stream_sizes(const uint8_t *modes, size_t blocks, size_t sizes[STREAMS]);

/*
 * Chooses the mode of each block and packs it. Block b's tokens start at tokens[b * BLOCK].
 * `few_streams` suits short sequences, where code tables cost more than they save.
 */
void h5press_pack_blocks(const uint32_t *words, size_t blocks, bool few_streams, uint8_t *modes,
                         uint8_t *tokens, struct writer *raw);

/* The inverse, for valid modes. Advances tokens[stream], which must hold enough, and 32 more. */
void h5press_unpack_blocks(uint32_t *words, size_t blocks, const uint8_t *modes,
                           const uint8_t *tokens[STREAMS], struct reader *raw);
