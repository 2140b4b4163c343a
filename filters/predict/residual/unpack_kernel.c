/*
 * Rebuilds each block's words from its tokens and its raw bits (blocks.h). The raw bits are whole
 * bytes, lowest first, and then fields of fewer than 8 bits. Eight fields of any width fill whole
 * bytes, so one byte shuffle and one shift, taken from a table, spread them over eight words.
 */
#include "filters/predict/residual/blocks.h"

#include "common/kernels/vector.h"

/* Short runs with byte-wide counters and no branch, which compilers vectorise. */
bool THIS_SET(h5press_stream_sizes)(const uint8_t *modes, size_t blocks, size_t sizes[STREAMS])
{
    enum { RUN = 240 };
    uint8_t invalid = 0;
    memset(sizes, 0, STREAMS * sizeof *sizes);
    for (size_t first = 0; first < blocks; first += RUN) {
        size_t end = min_u64(first + RUN, blocks);
        uint8_t counts[STREAMS] = {0};
        for (size_t b = first; b < end; b++) {
            uint8_t mode = modes[b];
            uint8_t shift = mode & SHIFT_FIELD;
            uint8_t unshifted = (uint8_t)(mode - shift);
            uint8_t max_shift = unshifted == make_mode(STREAM_NONE, 0) ? 0 : MAX_SHIFT;
            invalid |= (uint8_t)((shift > max_shift) & (mode != MODE_NOISE));
#pragma GCC unroll 8
            for (unsigned stream = 1; stream < STREAMS; stream++)
                counts[stream] =
                    (uint8_t)(counts[stream] + (unshifted == (uint8_t)make_mode(stream, 0)));
        }
        for (unsigned stream = 1; stream < STREAMS; stream++)
            sizes[stream] += counts[stream] * token_bytes(stream);
    }
    return !invalid;
}

static void add_escapes(uint32_t *words, const uint8_t *tokens, unsigned shift, struct reader *raw)
{
    for (size_t i = 0; i < BLOCK; i++) {
        if (tokens[i] == ESCAPE)
            words[i] += unfold_sign((uint32_t)get_varint(raw)) << shift;
    }
}

#if HAVE_VECTORS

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
#define FIRST_BYTE(i, w) ((i) * (w) / 8)
#define SECOND_BYTE(i, w) ((FIRST_BYTE(i, w) + 1) % 8)
#define FIELD_BYTES(i, w) (FIRST_BYTE(i, w) | SECOND_BYTE(i, w) << 8)
#define FIELD_SHIFT(i, w) ((i) * (w) % 8)
#define FIELD_MASK(i, w) ((1 << (w)) - 1)
#define LAYOUT(w)                                                                                  \
    {                                                                                              \
        EIGHT(FIELD_BYTES, w), EIGHT(FIELD_SHIFT, w), EIGHT(FIELD_MASK, w)                         \
    }
static const struct field_layout layouts[] = {LAYOUT(0), LAYOUT(1), LAYOUT(2), LAYOUT(3), LAYOUT(4),
                                              LAYOUT(5), LAYOUT(6), LAYOUT(7), LAYOUT(8)};

/* Vector `j` of a block's fields. Reads up to FIELD_OVERRUN bytes past them. */
ALWAYS_INLINE vu32 get_fields(const uint8_t *in, size_t j, size_t width)
{
    const struct field_layout *layout = &layouts[width];
    size_t first = j * VEC_WORDS % 8;
    return vpick(in + j * VEC_WORDS / 8 * width, vload(layout->bytes + first)) >>
               vload(layout->shifts + first) &
           vload(layout->masks + first);
}

/* Modes change from block to block, so nothing here branches on the stream. */
ALWAYS_INLINE void unpack_vectors(uint32_t *restrict words, unsigned mode, const uint8_t *token,
                                  const uint8_t *low)
{
    size_t planes = (mode & SHIFT_FIELD) / 8;
    unsigned width = (mode & SHIFT_FIELD) % 8;
    size_t bits = token_bits[mode_stream(mode)];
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

ALWAYS_INLINE bool has_escape(const uint8_t *tokens)
{
    vu32 zeros = {0};
    for (size_t at = 0; at < BLOCK; at += VEC_BYTES)
        zeros |= (vu32)((vu8)vload(tokens + at) == ESCAPE);
    return vany(zeros);
}

void THIS_SET(h5press_unpack_blocks)(uint32_t *words, size_t blocks, const uint8_t *modes,
                                     const uint8_t *tokens[STREAMS], struct reader *raw)
{
    const uint8_t *low = raw->at;
    for (size_t b = 0; b < blocks; b++, words += BLOCK) {
        unsigned mode = modes[b];
        unsigned stream = mode_stream(mode);
        size_t low_bytes = field_bytes(mode_shift(mode));
        const uint8_t *token = tokens[stream];
        if (mode == MODE_ZEROS) {
            vu32 zero = {0};
            __asm__("" : "+" VEC_REGISTER(zero)); /* or this becomes a slow string instruction */
#pragma GCC unroll 8
            for (size_t j = 0; j < BLOCK; j += VEC_WORDS)
                vstore(words + j, zero);
        } else if ((size_t)(raw->end - low) < low_bytes + FIELD_OVERRUN) {
            raw->at = low;
            h5press_unpack_blocks_scalar(words, 1, modes + b, tokens, raw);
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
            if (__builtin_expect(has_escape(token) && stream >= STREAM_SINGLES, 0)) {
                raw->at = low;
                add_escapes(words, token, mode_shift(mode), raw);
                low = raw->at;
            }
        }
    }
    raw->at = low;
}

#else

/* ORs 32 fields of `width` bits into the words, at bit `to`. */
static void add_fields(uint32_t *words, const uint8_t *in, unsigned to, unsigned width)
{
    for (size_t group = 0; group < BLOCK; group += 8, in += width) {
        uint64_t bits = load_le(in, width);
        for (size_t i = 0; i < 8; i++)
            words[group + i] |= (uint32_t)(bits >> i * width & ((1U << width) - 1)) << to;
    }
}

void THIS_SET(h5press_unpack_blocks)(uint32_t *words, size_t blocks, const uint8_t *modes,
                                     const uint8_t *tokens[STREAMS], struct reader *raw)
{
    for (size_t b = 0; b < blocks; b++, words += BLOCK) {
        unsigned shift = mode_shift(modes[b]);
        unsigned stream = mode_stream(modes[b]);
        const uint8_t *low = get_bytes(raw, field_bytes(shift));
        memset(words, 0, BLOCK * sizeof *words);
        for (unsigned to = 0; low && to < shift; to += 8, low += BLOCK)
            add_fields(words, low, to, (unsigned)min_u64(shift - to, 8));
        if (stream == STREAM_NONE)
            continue;
        add_fields(words, tokens[stream], shift, token_bits[stream]);
        for (size_t i = 0; i < BLOCK; i++)
            words[i] -= mode_offset(modes[b]);
        if (stream >= STREAM_SINGLES)
            add_escapes(words, tokens[stream], shift, raw);
        tokens[stream] += token_bytes(stream);
    }
}

#endif
