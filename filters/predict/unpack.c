#include "filters/predict/blocks.h"

#include "common/simd.h"

/* ORs 32 fields of `width` bits into the words, at bit `to`. */
static void add_fields(uint32_t *words, const uint8_t *in, unsigned to, unsigned width)
{
    for (size_t group = 0; group < BLOCK; group += 8, in += width) {
        uint64_t bits = load_le(in, width);
        for (size_t i = 0; i < 8; i++)
            words[group + i] |= (uint32_t)(bits >> i * width & ((1U << width) - 1)) << to;
    }
}

static void add_escapes(uint32_t *words, const uint8_t *tokens, unsigned shift, struct reader *raw)
{
    for (size_t i = 0; i < BLOCK; i++) {
        if (tokens[i] == 0) {
            uint32_t folded = (uint32_t)get_varint(raw);
            words[i] += (folded >> 1 ^ -(folded & 1)) << shift;
        }
    }
}

static void unpack_scalar(uint32_t *words, size_t blocks, const uint8_t *modes,
                          const uint8_t *tokens[STREAMS], struct reader *raw)
{
    for (size_t b = 0; b < blocks; b++, words += BLOCK) {
        unsigned shift = mode_shift(modes[b]);
        unsigned stream = mode_stream(modes[b]);
        const uint8_t *low = get_bytes(raw, shift * (size_t)(BLOCK / 8));
        memset(words, 0, BLOCK * sizeof *words);
        for (unsigned to = 0; low && to < shift; to += 8, low += BLOCK)
            add_fields(words, low, to, (unsigned)min_u64(shift - to, 8));
        if (stream == STREAM_NONE)
            continue;
        add_fields(words, tokens[stream], shift, token_bits(stream));
        for (size_t i = 0; i < BLOCK; i++)
            words[i] -= mode_offset(modes[b]);
        if (stream >= STREAM_SINGLES)
            add_escapes(words, tokens[stream], shift, raw);
        tokens[stream] += token_bytes(stream);
    }
}

#if H5PRESS_HAVE_SIMD

enum { BLOCK_VECTORS = BLOCK / VEC_WORDS, BYTE_VECTORS = BLOCK / VEC_BYTES };

/* Fields of `width` bits to bytes. Reads up to 8 bytes past the fields. */
SIMD_INLINE vu32 get_field_vector(const uint8_t *in, unsigned width)
{
    vu64 v = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < VEC_BYTES / 8; i++)
        v[i] = load_le(in + i * width, 8);
    v = (v & 0x00000000FFFFFFFF) | (v >> 4 * width) << 32;
    vu32 w = ((vu32)v & 0xFFFF) | ((vu32)v >> 2 * width) << 16;
    w = (w & 0x00FF00FF) | (w >> width & 0x00FF00FF) << 8;
    return w & ((1U << width) - 1) * 0x01010101U;
}

/* `low` holds the block's raw bits. Returns whether there are escapes to add. */
SIMD_INLINE bool unpack_vectors(uint32_t *words, unsigned mode, const uint8_t *token,
                                const uint8_t *low)
{
    unsigned stream = mode_stream(mode);
    size_t planes = (mode & 31) / 8;
    unsigned width = mode & 7;
    uint8_t fields[BLOCK];
    uint8_t spread[BLOCK];
    vu32 escapes = {0};
    for (size_t j = 0; j < BYTE_VECTORS; j++) {
        vstore(fields + j * VEC_BYTES,
               get_field_vector(low + planes * BLOCK + j * VEC_BYTES / 8 * width, width));
        vu32 bytes;
        if (stream >= STREAM_SINGLES) {
            bytes = vload(token + j * VEC_BYTES);
            escapes |= (vu32)((vu8)bytes == 0);
        } else if (stream >= STREAM_PAIRS) {
            vu16 pairs = vspread(token + j * VEC_BYTES / 2);
            bytes = (vu32)((pairs | pairs << 4) & 0x0F0F);
        } else {
            bytes = get_field_vector(token + j * VEC_BYTES / 4, 2);
        }
        vstore(spread + j * VEC_BYTES, bytes);
    }
    /* Widening straight from memory is cheaper than the shuffles that compilers would use. */
    __asm__("" : "+m"(fields), "+m"(spread));
    vu32 moved[BLOCK_VECTORS];
#pragma GCC unroll 8
    for (size_t j = 0; j < BLOCK_VECTORS; j++)
        moved[j] = vwiden(spread + j * VEC_WORDS) << width | vwiden(fields + j * VEC_WORDS);
    while (planes-- > 0) {
#pragma GCC unroll 8
        for (size_t j = 0; j < BLOCK_VECTORS; j++)
            moved[j] = moved[j] << 8 | vwiden(low + planes * BLOCK + j * VEC_WORDS);
    }
    uint32_t offset = mode_offset(mode);
#pragma GCC unroll 8
    for (size_t j = 0; j < BLOCK_VECTORS; j++)
        vstore(words + j * VEC_WORDS, moved[j] - offset);
    return vany(escapes);
}

SIMD static void unpack_simd(uint32_t *words, size_t blocks, const uint8_t *modes,
                             const uint8_t *tokens[STREAMS], struct reader *raw)
{
    for (size_t b = 0; b < blocks; b++, words += BLOCK) {
        unsigned mode = modes[b];
        unsigned stream = mode_stream(mode);
        const uint8_t *low = raw->at;
        size_t low_bytes = mode_shift(mode) * (size_t)(BLOCK / 8);
        if (mode == 0) {
#pragma GCC unroll 8
            for (size_t j = 0; j < BLOCK; j += VEC_WORDS)
                vstore(words + j, (vu32){0});
        } else if (bytes_left(raw) < low_bytes + 8) {
            unpack_scalar(words, 1, modes + b, tokens, raw);
        } else if (mode == MODE_NOISE) {
            raw->at += low_bytes;
            for (size_t j = 0; j < BLOCK; j += VEC_WORDS)
                vstore(words + j, vwiden(low + j) | vwiden(low + BLOCK + j) << 8 |
                                      vwiden(low + 2 * (size_t)BLOCK + j) << 16 |
                                      vwiden(low + 3 * (size_t)BLOCK + j) << 24);
        } else {
            const uint8_t *token = tokens[stream];
            raw->at += low_bytes;
            tokens[stream] += token_bytes(stream);
            if (unpack_vectors(words, mode, token, low))
                add_escapes(words, token, mode_shift(mode), raw);
        }
    }
}

#endif

void h5press_unpack_blocks(uint32_t *words, size_t blocks, const uint8_t *modes,
                           const uint8_t *tokens[STREAMS], struct reader *raw)
{
    H5PRESS_KERNEL(unpack)(words, blocks, modes, tokens, raw);
}
