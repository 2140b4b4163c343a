/*
 * Rebuilds each block's words from its tokens and its raw bits (blocks.h). The raw bits are whole
 * bytes, lowest first, and then fields of fewer than 8 bits. Eight fields of any width fill whole
 * bytes, so one byte shuffle and one product, taken from a table, spread them over a vector.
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
            words[i] += unzigzag((uint32_t)get_varint(raw)) << shift;
    }
}

#if HAVE_VECTORS

/* Fields are unpacked in 16-bit slots. Word i has field i below, and field i + VEC_WORDS above. */
enum { BLOCK_VECTORS = BLOCK / VEC_WORDS, SLOTS = 2 * VEC_WORDS, MAX_SLOTS = 16, OVERREAD = 16 };

/* A slot takes the two bytes that hold its field, and a product moves the field to the upper. */
struct field_layout {
    _Alignas(32) uint16_t bytes[MAX_SLOTS];
    uint16_t factors[MAX_SLOTS];
    uint16_t masks[MAX_SLOTS];
    uint32_t spare_bits[MAX_SLOTS / 2]; /* of a byte, for each word */
};

#define FIRST_BIT(slot, w) (((slot) / 2 + (slot) % 2 * VEC_WORDS) * (w))
#define SLOT_BYTES(slot, w) (FIRST_BIT(slot, w) / 8 | (FIRST_BIT(slot, w) / 8 + 1) % 16 << 8)
#define SLOT_FACTOR(slot, w) (256 >> FIRST_BIT(slot, w) % 8)
#define SLOT_MASK(slot, w) (((1 << (w)) - 1) << 8)
#define SPARE_BITS(word, w) (8 - (w))
#define FOUR(f, slot, w) f(slot, w), f((slot) + 1, w), f((slot) + 2, w), f((slot) + 3, w)
#define EACH_SLOT(f, w) FOUR(f, 0, w), FOUR(f, 4, w), FOUR(f, 8, w), FOUR(f, 12, w)
#define EACH_WORD(f, w) FOUR(f, 0, w), FOUR(f, 4, w)
#define LAYOUT(w)                                                                                  \
    {EACH_SLOT(SLOT_BYTES, w)}, {EACH_SLOT(SLOT_FACTOR, w)}, {EACH_SLOT(SLOT_MASK, w)},            \
    {                                                                                              \
        EACH_WORD(SPARE_BITS, w)                                                                   \
    }
static const struct field_layout layouts[] = {{LAYOUT(0)}, {LAYOUT(1)}, {LAYOUT(2)},
                                              {LAYOUT(3)}, {LAYOUT(4)}, {LAYOUT(5)},
                                              {LAYOUT(6)}, {LAYOUT(7)}, {LAYOUT(8)}};

/* A block's fields from number `first`, each in the upper byte of its slot. */
ALWAYS_INLINE vu16 get_fields(const uint8_t *fields, size_t first, size_t width)
{
    const struct field_layout *layout = &layouts[width];
    vu16 slots = (vu16)vpick(fields + first / 8 * width, vload(layout->bytes));
    return slots * (vu16)vload(layout->factors) & (vu16)vload(layout->masks);
}

/* Modes change from block to block, so nothing here branches on the stream. */
ALWAYS_INLINE void unpack_tokens(uint32_t *restrict words, unsigned mode, const uint8_t *tokens,
                                 const uint8_t *low, size_t planes)
{
    unsigned width = (mode & SHIFT_FIELD) % 8;
    size_t bits = token_bits[mode_stream(mode)];
    vu32 moved[BLOCK_VECTORS];
#pragma GCC unroll 4
    for (size_t first = 0; first < BLOCK; first += SLOTS) {
        /* The masks keep whole words' shifts from mixing their two slots. */
        vu32 slots = (vu32)get_fields(tokens, first, bits) >> vload(layouts[width].spare_bits) |
                     (vu32)get_fields(low + planes * BLOCK, first, width) >> 8;
        moved[first / VEC_WORDS] = slots & UINT16_MAX;
        moved[first / VEC_WORDS + 1] = slots >> 16;
    }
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

/* A block of quads or pairs without raw bits. */
ALWAYS_INLINE void unpack_small(uint32_t *restrict words, unsigned stream, const uint8_t *tokens)
{
    uint32_t offset = mode_offset(make_mode(stream, 0));
#pragma GCC unroll 4
    for (size_t first = 0; first < BLOCK; first += SLOTS) {
        vu32 slots = (vu32)get_fields(tokens, first, token_bits[stream]);
        vstore(words + first, (slots >> 8 & UINT8_MAX) - offset);
        vstore(words + first + VEC_WORDS, (slots >> 24) - offset);
    }
}

ALWAYS_INLINE void unpack_noise(uint32_t *restrict words, const uint8_t *low)
{
    for (size_t i = 0; i < BLOCK; i += VEC_WORDS) {
        vu32 word = {0};
#pragma GCC unroll 4
        for (size_t plane = 0; plane < 4; plane++)
            word |= vwiden(low + plane * BLOCK + i) << 8 * plane;
        vstore(words + i, word);
    }
}

ALWAYS_INLINE void unpack_zeros(uint32_t *words)
{
    vu32 zero = {0};
    __asm__("" : "+" VEC_REGISTER(zero)); /* or this becomes a slow string instruction */
#pragma GCC unroll 8
    for (size_t i = 0; i < BLOCK; i += VEC_WORDS)
        vstore(words + i, zero);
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
    uint8_t padded[sizeof(uint32_t) * BLOCK + OVERREAD] = {0};
    const uint8_t *next = raw->at;
    const uint8_t *end = raw->end;
    unsigned raw_bits = raw_bits_test(modes, blocks);
    for (size_t b = 0; b < blocks; b++, words += BLOCK) {
        unsigned mode = modes[b];
        if (mode == MODE_ZEROS) {
            unpack_zeros(words);
            continue;
        }
        if ((mode & raw_bits) == 0 && mode_stream(mode) < STREAM_SINGLES) {
            unpack_small(words, mode_stream(mode), tokens[mode_stream(mode)]);
            tokens[mode_stream(mode)] += token_bytes(mode_stream(mode));
            continue;
        }
        const uint8_t *low = next;
        size_t low_bytes = field_bytes(mode_shift(mode));
        size_t left = (size_t)(end - next);
        if (__builtin_expect(left < low_bytes + OVERREAD, 0)) {
            /* Loads must stay inside the chunk. Sparse data has no raw bits, and is always here. */
            raw->failed |= left < low_bytes;
            low_bytes = min_u64(low_bytes, left);
            low = low_bytes ? memcpy(padded, low, low_bytes) : padded;
        }
        next += low_bytes;
        if (mode == MODE_NOISE) {
            unpack_noise(words, low);
            continue;
        }
        unsigned stream = mode_stream(mode);
        const uint8_t *block_tokens = tokens[stream];
        tokens[stream] += token_bytes(stream);
        size_t planes = (mode & SHIFT_FIELD) / 8; /* whole raw bytes of a word */
        if (planes == 0)
            unpack_tokens(words, mode, block_tokens, low, 0);
        else
            unpack_tokens(words, mode, block_tokens, low, planes);
        if (__builtin_expect(has_escape(block_tokens) && stream >= STREAM_SINGLES, 0)) {
            raw->at = next;
            add_escapes(words, block_tokens, mode_shift(mode), raw);
            next = raw->at;
        }
    }
    raw->at = next;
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
