/*
 * Chooses a mode for each block, and splits its words into raw bits and tokens (blocks.h).
 *
 * Two figures describe a block. Its level is the mean of log2(|word| + 1/2), which an outlier does
 * not drag up; it sets the shift. Its reach is the largest magnitude, which sets the token's width.
 */
#include "filters/predict/residual/blocks.h"

#include "common/ieee.h"
#include "common/kernels/vector.h"

/*
 * Levels are in 256ths of a bit. A float's bits, read as an integer, are nearly its logarithm in
 * 2^23rds, plus 127. Shifted down to eighths, the sum of 32 of them is their mean in 256ths.
 */
enum {
    ONE_BIT = 256,
    LEVEL_SHIFT = 20,
    LEVEL_BIAS = 127 * ONE_BIT,
    LEVEL_OF_ZEROS = -ONE_BIT,
    /* The shift is the level plus this, rounded down. Tokens then have a deviation of 1.5 to 3,
     * where the raw bits are within 0.03 bits of noise. */
    SHIFT_ABOVE_LEVEL = 5 * ONE_BIT / 16,
};

/* The reaches, after the shift, from which singles go to their second and third stream. */
enum { WIDE_SINGLES = 16, WIDEST_SINGLES = 48 };

/* Turns the tokens that singles cannot hold into escapes. */
static uint8_t *put_escapes(uint8_t *out, const uint32_t *words, unsigned mode, uint8_t *tokens)
{
    struct writer writer = {out, out + (size_t)BLOCK * MAX_ESCAPE_BYTES, false};
    for (size_t i = 0; i < BLOCK; i++) {
        int32_t token = (int32_t)(words[i] + mode_offset(mode)) >> mode_shift(mode);
        if (token <= ESCAPE || token > MAX_SINGLE) {
            tokens[i] = ESCAPE;
            put_varint(&writer, zigzag((uint32_t)token));
        }
    }
    return writer.at;
}

#if HAVE_VECTORS

enum { BLOCK_VECTORS = BLOCK / VEC_WORDS, BYTE_VECTORS = BLOCK / VEC_BYTES };

/* The two figures, in parts or for several blocks. */
struct figures {
    vu32 levels;
    vu32 reaches;
};

ALWAYS_INLINE struct figures measure_block(const uint32_t *words)
{
    struct figures parts = {{0}, {0}};
#pragma GCC unroll 8
    for (size_t j = 0; j < BLOCK_VECTORS; j++) {
        vu32 word = vload(words + j * VEC_WORDS);
        parts.levels += (vu32)((vf32)(vto_float(word, 4) & INT32_MAX) + 0.5F) >> LEVEL_SHIFT;
        vu32 reaches = word ^ (vu32)((vi32)word >> 31);
        parts.reaches = j ? vmax(parts.reaches, reaches) : reaches;
    }
    return parts;
}

/* Halves the number of parts of each, and interleaves what is left. */
ALWAYS_INLINE struct figures merge(struct figures a, struct figures b)
{
    return (struct figures){
        vzip_words_low(a.levels, b.levels) + vzip_words_high(a.levels, b.levels),
        vmax(vzip_words_low(a.reaches, b.reaches), vzip_words_high(a.reaches, b.reaches))};
}

/* Word i of each 16 bytes is a part of block `first + i`. Block `last` stands in for later ones. */
ALWAYS_INLINE struct figures measure_four(const uint32_t *words, size_t first, size_t last)
{
    struct figures even = merge(measure_block(words + min_u64(first, last) * BLOCK),
                                measure_block(words + min_u64(first + 2, last) * BLOCK));
    struct figures odd = merge(measure_block(words + min_u64(first + 1, last) * BLOCK),
                               measure_block(words + min_u64(first + 3, last) * BLOCK));
    return merge(even, odd);
}

/* Word i has the figures of block `first + i`. */
ALWAYS_INLINE struct figures measure_blocks(const uint32_t *words, size_t first, size_t last)
{
    struct figures low = measure_four(words, first, last);
    if (VEC_WORDS == 4)
        return low;
    struct figures high = measure_four(words, first + 4, last);
    vu32 is_low = (vu32)(vword_numbers() < 4);
    return (struct figures){
        vselect(is_low, low.levels, high.levels) + vback(low.levels, high.levels),
        vmax(vselect(is_low, low.reaches, high.reaches), vback(low.reaches, high.reaches))};
}

ALWAYS_INLINE vu32 modes_hold(unsigned stream, vu32 shift, vu32 reach)
{
    uint32_t tokens = 1U << token_bits[stream];
    vu32 offset = vsplat(tokens + 1, 4) << shift >> 1;
    return (vu32)((vi32)reach < (vi32)((vsplat(tokens, 4) << shift) - offset));
}

/* The reference's choose_mode() for each word, from its last case to its first. */
ALWAYS_INLINE vu32 modes_for(struct figures figures, bool few_streams)
{
    vi32 level = (vi32)figures.levels - LEVEL_BIAS;
    vu32 reach = figures.reaches;
    vi32 ideal_shift = level + SHIFT_ABOVE_LEVEL;
    vu32 wanted_shift = (vu32)(ideal_shift & (ideal_shift > 0)) / ONE_BIT;
    vu32 shift = vmin(wanted_shift, vsplat(MAX_SHIFT, 4));
    vi32 spread = ideal_shift - (vi32)shift * ONE_BIT;
    vu32 is_wide = (vu32)(spread >= ONE_BIT / 2);
    vu32 step = vsplat(few_streams ? 0 : make_mode(1, 0), 4);
    vi32 widest = (vi32)(reach >> shift);

    vu32 mode = make_mode(STREAM_SINGLES, 0) + shift + (step & (vu32)(widest >= WIDE_SINGLES)) +
                (step & (vu32)(widest >= WIDEST_SINGLES));
    vu32 pairs = make_mode(STREAM_PAIRS, 0) + shift;
    mode = vselect(is_wide & (vu32)((vi32)shift < MAX_SHIFT) &
                       modes_hold(STREAM_PAIRS, shift + 1, reach),
                   pairs + step + 1, mode);
    mode = vselect(modes_hold(STREAM_PAIRS, shift, reach),
                   pairs + (step & (vu32)(spread >= 0)) + (step & is_wide), mode);
    mode = vselect((vu32)((vi32)wanted_shift > MAX_SHIFT), vsplat(MODE_NOISE, 4), mode);
    if (!few_streams)
        mode = vselect(modes_hold(STREAM_QUADS, (vu32){0}, reach),
                       vsplat(make_mode(STREAM_QUADS, 0), 4), mode);
    return vselect((vu32)(level == LEVEL_OF_ZEROS), vsplat(MODE_ZEROS, 4), mode);
}

/* May write as far as a whole number of vectors. */
static void choose_modes(const uint32_t *words, size_t blocks, bool few_streams, uint32_t *modes)
{
    for (size_t b = 0; b < blocks; b += VEC_WORDS)
        vstore(modes + b, modes_for(measure_blocks(words, b, blocks - 1), few_streams));
}

/* Bits [from, from + 8) of four vectors of words, as one vector of bytes. */
ALWAYS_INLINE vu32 byte_at(const vu32 *moved, unsigned from)
{
    return vnarrow((vu32[4]){moved[0] >> from & 255, moved[1] >> from & 255, moved[2] >> from & 255,
                             moved[3] >> from & 255});
}

/* Packs the low 0 to 7 bits of each byte: neighbours close ranks in pairs, fours and eights. */
ALWAYS_INLINE uint8_t *put_field_vector(uint8_t *out, vu32 bytes, unsigned width)
{
    static const struct {
        uint32_t first; /* of two fields in 16 bits */
        uint32_t second;
        uint32_t factors; /* for two pairs */
    } widths[] = {
#define WIDTH(w)                                                                                   \
    {((1U << (w)) - 1) * 0x10001, (((1U << (w)) - 1) << (w)) * 0x10001, 1 | 0x10000U << 2 * (w)}
        WIDTH(0), WIDTH(1), WIDTH(2), WIDTH(3), WIDTH(4), WIDTH(5), WIDTH(6), WIDTH(7)};
    vu32 pairs = (bytes & widths[width].first) | (bytes >> (8 - width) & widths[width].second);
    vu64 v = (vu64)vdot_pairs(pairs, vsplat(widths[width].factors, 4));
    v = (v & UINT32_MAX) | v >> 32 << 4 * width;
#pragma GCC unroll 4
    for (size_t i = 0; i < VEC_BYTES / 8; i++, out += width)
        store_le(out, v[i], 8);
    return out;
}

ALWAYS_INLINE uint8_t *pack_block(const uint32_t *words, unsigned mode, unsigned shift,
                                  uint8_t *tokens, uint8_t *out)
{
    unsigned stream = mode_stream(mode);
    uint32_t offset = stream ? mode_offset(mode) : 0;
    vu32 moved[BLOCK_VECTORS];
#pragma GCC unroll 8
    for (size_t j = 0; j < BLOCK_VECTORS; j++)
        moved[j] = vload(words + j * VEC_WORDS) + offset;
    unsigned from = 0;
    for (; from + 8 <= shift; from += 8)
        for (size_t j = 0; j < BYTE_VECTORS; j++, out += VEC_BYTES)
            vstore(out, byte_at(moved + 4 * j, from));
    if (!stream)
        return out;

    for (size_t j = 0; j < BYTE_VECTORS; j++) {
        if (!__builtin_constant_p(shift) || shift > 0)
            out = put_field_vector(out, byte_at(moved + 4 * j, from), shift - from);
        vu32 bytes = byte_at(moved + 4 * j, shift);
        if (stream >= STREAM_SINGLES)
            vstore(tokens + j * VEC_BYTES, bytes);
        else if (stream >= STREAM_PAIRS)
            vsqueeze(tokens + j * VEC_BYTES / 2, ((vu16)bytes | (vu16)bytes >> 4) & 255);
        else
            put_field_vector(tokens + j * VEC_BYTES / 4, bytes, 2);
    }
    if (stream < STREAM_SINGLES)
        return out;
    vu32 outside = {0};
#pragma GCC unroll 8
    for (size_t j = 0; j < BLOCK_VECTORS; j++)
        outside |= (vu32)((moved[j] >> shift) - 1 >= MAX_SINGLE);
    return vany(outside) ? put_escapes(out, words, mode, tokens) : out;
}

#else

/* Whether every word of a block of that reach has a token in that mode. */
static inline bool mode_holds(unsigned stream, unsigned shift, uint32_t reach)
{
    uint64_t span = UINT64_C(1) << (token_bits[stream] + shift);
    return (uint64_t)reach + mode_offset(make_mode(stream, shift)) < span;
}

static unsigned choose_mode(int level, uint32_t reach, bool few_streams)
{
    if (level == LEVEL_OF_ZEROS)
        return MODE_ZEROS;
    if (!few_streams && mode_holds(STREAM_QUADS, 0, reach))
        return make_mode(STREAM_QUADS, 0);
    int ideal_shift = level + SHIFT_ABOVE_LEVEL;
    unsigned shift = ideal_shift > 0 ? (unsigned)ideal_shift / ONE_BIT : 0;
    if (shift > MAX_SHIFT)
        return MODE_NOISE;

    /* The three streams of one token width part narrow blocks from wide ones. */
    int spread = ideal_shift - ONE_BIT * (int)shift;
    bool is_wide = spread >= ONE_BIT / 2;
    unsigned step = few_streams ? 0 : 1;
    if (mode_holds(STREAM_PAIRS, shift, reach))
        return make_mode(STREAM_PAIRS + (spread >= 0 ? step : 0) + (is_wide ? step : 0), shift);
    if (is_wide && shift < MAX_SHIFT && mode_holds(STREAM_PAIRS, shift + 1, reach))
        return make_mode(STREAM_PAIRS + step, shift + 1);
    uint32_t widest = reach >> shift;
    return make_mode(STREAM_SINGLES + (widest >= WIDE_SINGLES ? step : 0) +
                         (widest >= WIDEST_SINGLES ? step : 0),
                     shift);
}

static void measure_block(const uint32_t *words, int *level, uint32_t *reach)
{
    *level = -LEVEL_BIAS;
    *reach = 0;
    for (size_t i = 0; i < BLOCK; i++) {
        int32_t word = (int32_t)words[i];
        *level += (int)(ieee_bits(__builtin_fabsf((float)word) + 0.5F, 4) >> LEVEL_SHIFT);
        *reach =
            (uint32_t)max_u64(*reach, (uint32_t)(word ^ word >> 31)); /* no branch on the sign */
    }
}

static void choose_modes(const uint32_t *words, size_t blocks, bool few_streams, uint32_t *modes)
{
    for (size_t b = 0; b < blocks; b++) {
        int level = 0;
        uint32_t reach = 0;
        measure_block(words + b * BLOCK, &level, &reach);
        modes[b] = choose_mode(level, reach, few_streams);
    }
}

/* Writes 32 fields of `width` bits, the first in the lowest bits: `width` groups of 4 bytes. */
static uint8_t *put_fields(uint8_t *out, const uint32_t *fields, unsigned from, unsigned width)
{
    for (size_t group = 0; group < BLOCK; group += 8, out += width) {
        uint64_t bits = 0;
        for (size_t i = 0; i < 8; i++)
            bits |= (uint64_t)(fields[group + i] >> from & ((1U << width) - 1)) << i * width;
        store_le(out, bits, width);
    }
    return out;
}

static uint8_t *pack_block(const uint32_t *words, unsigned mode, unsigned shift, uint8_t *tokens,
                           uint8_t *out)
{
    unsigned stream = mode_stream(mode);
    uint32_t moved[BLOCK];
    for (size_t i = 0; i < BLOCK; i++)
        moved[i] = words[i] + (stream ? mode_offset(mode) : 0);
    for (unsigned from = 0; from < shift; from += 8)
        out = put_fields(out, moved, from, (unsigned)min_u64(shift - from, 8));
    if (stream)
        put_fields(tokens, moved, shift, token_bits[stream]);
    return stream >= STREAM_SINGLES ? put_escapes(out, words, mode, tokens) : out;
}

#endif

void THIS_SET(h5press_pack_blocks)(const uint32_t *words, size_t blocks, bool few_streams,
                                   uint8_t *modes, uint8_t *tokens, struct writer *raw)
{
    uint32_t chosen[MAX_STRIP / BLOCK];
    if (raw->failed)
        return;
    choose_modes(words, blocks, few_streams, chosen);
    for (size_t b = 0; b < blocks; b++)
        modes[b] = (uint8_t)chosen[b];
    unsigned raw_bits = raw_bits_test(modes, blocks);
    struct writer out = *raw;
    for (size_t b = 0; b < blocks && !out.failed; b++, words += BLOCK, tokens += BLOCK) {
        unsigned mode = chosen[b];
        out.failed = room_left(&out) < MAX_BLOCK_RAW;
        if (mode == MODE_ZEROS || out.failed)
            continue;
        if ((mode & raw_bits) == 0)
            out.at = pack_block(words, mode, 0, tokens, out.at);
        else
            out.at = pack_block(words, mode, mode_shift(mode), tokens, out.at);
    }
    *raw = out;
}
