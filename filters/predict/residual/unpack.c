#include "filters/predict/residual/blocks.h"

#include "common/kernels/simd.h"

/* Short runs with byte-wide counters and no branch, which compilers vectorise. */
bool h5press_stream_sizes(const uint8_t *modes, size_t blocks, size_t sizes[STREAMS])
{
    enum { RUN = 240 };
    uint8_t invalid = 0;
    memset(sizes, 0, STREAMS * sizeof *sizes);
    for (size_t first = 0; first < blocks; first += RUN) {
        size_t end = min_u64(first + RUN, blocks);
        uint8_t counts[STREAMS] = {0};
        for (size_t b = first; b < end; b++) {
            uint8_t mode = modes[b];
            uint8_t most = mode < 32 ? 0 : MAX_SHIFT;
            invalid |= (uint8_t)(((uint8_t)(mode & 31) > most) & (mode != MODE_NOISE));
#pragma GCC unroll 8
            for (unsigned stream = 1; stream < STREAMS; stream++)
                counts[stream] =
                    (uint8_t)(counts[stream] + ((uint8_t)(mode & 0xE0) == (uint8_t)(stream << 5)));
        }
        for (unsigned stream = 1; stream < STREAMS; stream++)
            sizes[stream] += counts[stream] * token_bytes(stream);
    }
    return !invalid;
}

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

enum { BLOCK_VECTORS = BLOCK / VEC_WORDS };

/* Eight fields fill `width` bytes. Field i lies in the two bytes that `bytes[i]` names. */
struct field_layout {
    _Alignas(32) uint32_t bytes[8];
    uint32_t shifts[8];
    uint32_t masks[8];
};

#define EIGHT(f, w)                                                                                \
    {                                                                                              \
        f(0, w), f(1, w), f(2, w), f(3, w), f(4, w), f(5, w), f(6, w), f(7, w)                     \
    }
#define FIELD_BYTES(i, w) ((i) * (w) / 8 | ((i) * (w) / 8 + 1) % 8 << 8)
#define FIELD_SHIFT(i, w) ((i) * (w) % 8)
#define FIELD_MASK(i, w) ((1 << (w)) - 1)
#define LAYOUT(w)                                                                                  \
    {                                                                                              \
        EIGHT(FIELD_BYTES, w), EIGHT(FIELD_SHIFT, w), EIGHT(FIELD_MASK, w)                         \
    }
static const struct field_layout layouts[] = {LAYOUT(0), LAYOUT(1), LAYOUT(2), LAYOUT(3), LAYOUT(4),
                                              LAYOUT(5), LAYOUT(6), LAYOUT(7), LAYOUT(8)};

/* Vector `j` of a block's fields. Reads up to 8 bytes past them. */
SIMD_INLINE vu32 get_fields(const uint8_t *in, size_t j, size_t width)
{
    const struct field_layout *layout = &layouts[width];
    size_t first = j * VEC_WORDS % 8;
    return vpick(in + j * VEC_WORDS / 8 * width, vload(layout->bytes + first)) >>
               vload(layout->shifts + first) &
           vload(layout->masks + first);
}

/* Modes change from block to block, so nothing here branches on the stream. */
SIMD_INLINE void unpack_vectors(uint32_t *restrict words, unsigned mode, const uint8_t *token,
                                const uint8_t *low)
{
    size_t planes = (mode & 31) / 8;
    unsigned width = mode & 7;
    size_t bits = token_bits(mode_stream(mode));
    vu32 moved[BLOCK_VECTORS];
#pragma GCC unroll 8
    for (size_t j = 0; j < BLOCK_VECTORS; j++)
        moved[j] = get_fields(token, j, bits) << width | get_fields(low + planes * BLOCK, j, width);
    while (planes-- > 0) {
#pragma GCC unroll 8
        for (size_t j = 0; j < BLOCK_VECTORS; j++)
            moved[j] = moved[j] << 8 | vwiden(low + planes * BLOCK + j * VEC_WORDS);
    }
    uint32_t offset = mode_offset(mode);
#pragma GCC unroll 8
    for (size_t j = 0; j < BLOCK_VECTORS; j++)
        vstore(words + j * VEC_WORDS, moved[j] - offset);
}

SIMD_INLINE bool has_zero_byte(const uint8_t *block)
{
    vu32 zeros = {0};
    for (size_t at = 0; at < BLOCK; at += VEC_BYTES)
        zeros |= (vu32)((vu8)vload(block + at) == 0);
    return vany(zeros);
}

SIMD static void unpack_simd(uint32_t *words, size_t blocks, const uint8_t *modes,
                             const uint8_t *tokens[STREAMS], struct reader *raw)
{
    const uint8_t *low = raw->at;
    for (size_t b = 0; b < blocks; b++, words += BLOCK) {
        unsigned mode = modes[b];
        unsigned stream = mode_stream(mode);
        size_t low_bytes = mode_shift(mode) * (size_t)(BLOCK / 8);
        const uint8_t *token = tokens[stream];
        if (mode == 0) {
            vu32 zero = {0};
            __asm__("" : "+" VEC_REGISTER(zero)); /* or this becomes a slow string instruction */
#pragma GCC unroll 8
            for (size_t j = 0; j < BLOCK; j += VEC_WORDS)
                vstore(words + j, zero);
        } else if ((size_t)(raw->end - low) < low_bytes + 8) {
            raw->at = low;
            unpack_scalar(words, 1, modes + b, tokens, raw);
            low = raw->at;
        } else if (mode == MODE_NOISE) {
            for (size_t j = 0; j < BLOCK; j += VEC_WORDS)
                vstore(words + j, vwiden(low + j) | vwiden(low + BLOCK + j) << 8 |
                                      vwiden(low + 2 * (size_t)BLOCK + j) << 16 |
                                      vwiden(low + 3 * (size_t)BLOCK + j) << 24);
            low += low_bytes;
        } else {
            unpack_vectors(words, mode, token, low);
            low += low_bytes;
            tokens[stream] = token + token_bytes(stream);
            if (__builtin_expect(has_zero_byte(token) && stream >= STREAM_SINGLES, 0)) {
                raw->at = low;
                add_escapes(words, token, mode_shift(mode), raw);
                low = raw->at;
            }
        }
    }
    raw->at = low;
}

#endif

void h5press_unpack_blocks(uint32_t *words, size_t blocks, const uint8_t *modes,
                           const uint8_t *tokens[STREAMS], struct reader *raw)
{
    H5PRESS_KERNEL(unpack)(words, blocks, modes, tokens, raw);
}
