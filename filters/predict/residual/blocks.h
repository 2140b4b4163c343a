/*
 * Blocks of 32 signed words. A block's mode gives a shift and a stream. Each word is split at the
 * shift: the low bits are noise and are stored raw, and the rest is a small token that goes to the
 * stream, which is entropy coded. The shift follows the block's magnitude, so that a few code
 * tables fit calm and rough regions alike. Small tokens share a byte, which halves the work of the
 * entropy coder and lets it see how neighbours depend on each other.
 */
#pragma once

#include "common/kernels/kernel.h"
#include "filters/predict/format/header.h"

enum {
    STREAM_NONE = 0,    /* no tokens */
    STREAM_QUADS = 1,   /* four to a byte */
    STREAM_PAIRS = 2,   /* and 3, 4: two to a byte */
    STREAM_SINGLES = 5, /* and 6, 7: one to a byte */
    STREAMS = 8,
};

static const uint8_t token_bits[STREAMS] = {0, 2, 4, 4, 4, 8, 8, 8};

/* A mode is one byte: the stream above, and the shift below. */
enum {
    SHIFT_FIELD_BITS = 5,
    SHIFT_FIELD = (1 << SHIFT_FIELD_BITS) - 1,
    MAX_SHIFT = 23,  /* for a block with tokens */
    MODE_ZEROS = 0,  /* no tokens and no raw bits */
    MODE_NOISE = 31, /* no tokens and all 32 bits raw */
};

enum {
    ESCAPE = 0, /* among singles: the real token follows the block's raw bits, zigzagged */
    MAX_SINGLE = 255,
    MAX_ESCAPE_BYTES = 5,
    FIELD_OVERRUN = 8, /* vector code writes this far past a block's fields */
    /* The most raw bytes that packing a block writes. */
    MAX_BLOCK_RAW = BLOCK * ((MAX_SHIFT + 7) / 8 + MAX_ESCAPE_BYTES) + FIELD_OVERRUN,
};

static inline unsigned make_mode(unsigned stream, unsigned shift)
{
    return stream << SHIFT_FIELD_BITS | shift;
}

static inline unsigned mode_stream(unsigned mode)
{
    return mode >> SHIFT_FIELD_BITS;
}

static inline unsigned mode_shift(unsigned mode)
{
    return mode == MODE_NOISE ? 32 : mode & SHIFT_FIELD;
}

/* What a block's fields of `width` bits take. */
static inline size_t field_bytes(unsigned width)
{
    return width * (size_t)(BLOCK / 8);
}

/* Of one block. */
static inline size_t token_bytes(unsigned stream)
{
    return field_bytes(token_bits[stream]);
}

/* For a mode with tokens: added to a word, so that zero falls in the middle of the middle token. */
static inline uint32_t mode_offset(unsigned mode)
{
    uint64_t tokens = UINT64_C(1) << token_bits[mode_stream(mode)];
    uint64_t token_step = UINT64_C(1) << (mode & SHIFT_FIELD);
    return (uint32_t)((tokens + 1) * token_step / 2);
}

/*
 * A mask under which a mode is zero if its block should take the shortcut for having no raw bits.
 * That pays only where the CPU can foresee it, so in a strip with many others no block does.
 */
static inline unsigned raw_bits_test(const uint8_t *modes, size_t blocks)
{
    enum { BLOCKS_PER_OTHER = 4 };
    uint8_t others = 0;
    for (size_t b = 0; b < blocks; b++)
        others = (uint8_t)(others + ((modes[b] & SHIFT_FIELD) != 0));
    return others <= blocks / BLOCKS_PER_OTHER ? SHIFT_FIELD : UINT8_MAX;
}

/* The length of each stream, in bytes. Returns false if a mode is not valid. */
DECLARE_KERNEL(bool, h5press_stream_sizes,
               (const uint8_t *modes, size_t blocks, size_t sizes[STREAMS]))

/*
 * Chooses the mode of each block of a strip and packs it. Block b's tokens start at
 * tokens[b * BLOCK]. `few_streams` suits short sequences, where code tables cost more than they
 * save.
 */
DECLARE_KERNEL(void, h5press_pack_blocks,
               (const uint32_t *words, size_t blocks, bool few_streams, uint8_t *modes,
                uint8_t *tokens, struct writer *raw))

/* The inverse, for valid modes. Advances tokens[stream], which must hold enough, and 32 more. */
DECLARE_KERNEL(void, h5press_unpack_blocks,
               (uint32_t * words, size_t blocks, const uint8_t *modes,
                const uint8_t *tokens[STREAMS], struct reader *raw))
