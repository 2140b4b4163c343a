#include "filters/predict/fitted/kernels.h"
#include "filters/predict/fitted/step.h"
#include "filters/predict/format/header.h"

enum { FREQUENCY_MASK = (1 << RANGE_START_SHIFT) - 1 };

#if HAVE_VECTORS

typedef uint16_t half_vector __attribute__((vector_size(VEC_BYTES / 2)));

ALWAYS_INLINE vu32 symbols_of(vu32 codes)
{
    /* A float holds the length and the top bits. Long codes lose their low bits first, so that
     * converting them cannot round upwards. */
    enum { DROPPED = 8, EXACT_BITS = 24 };
    vu32 is_long = (vu32)(codes >> EXACT_BITS != 0);
    vu32 top = float_bits(codes >> (is_long & DROPPED)) /
               ((1 << FLOAT_MANTISSA_BITS) / SYMBOLS_PER_OCTAVE);
    vu32 symbols =
        top - (FLOAT_BIAS + 1) * SYMBOLS_PER_OCTAVE + (is_long & DROPPED * SYMBOLS_PER_OCTAVE);
    return vselect((vu32)(codes / SYMBOLS_PER_OCTAVE == 0), codes, symbols);
}

ALWAYS_INLINE void analyse_step(struct wavefront *restrict wave, const struct constants *model,
                                uint32_t *restrict cells, uint16_t *restrict keys)
{
    vu32 sums[VECTORS];
    sum_taps(wave, model, sums);
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++) {
        size_t lane = v * VEC_WORDS;
        struct forecast expected = forecast_for(wave, model, lane, sums[v]);
        vu32 words = vload(cells + lane);
        vu32 misses = ((words - expected.prediction) ^ expected.negate) - expected.negate;
        remember(wave, model, lane, &expected, words, misses);

        vu32 codes = model->predicted ? -misses << 1 ^ (vu32)((vi32)-misses >> 31) : misses;
        vu32 contexts = vselect((vu32)(expected.pattern == 0),
                                class_of(expected.activity) * FRACTIONS + expected.fraction,
                                expected.pattern + (FIRST_PATTERN_CONTEXT - 1));
        vu32 symbols =
            vselect((vu32)(words == CELL_EXCEPTION), vword(SYMBOL_EXCEPTION), symbols_of(codes));
        vu32 wide_keys =
            vselect((vu32)(words == CELL_EMPTY), vword(KEY_EMPTY), contexts * SYMBOLS + symbols);
        half_vector narrow_keys = __builtin_convertvector(wide_keys, half_vector);
        memcpy(keys + lane, &narrow_keys, sizeof narrow_keys);
        vstore(cells + lane, codes);
    }
}

/* For each set of lanes, a byte for each of them, in order, in the last of VEC_WORDS bytes. */
#define AT_END(set, lane)                                                                          \
    ((uint64_t)((set) >> (lane)&1) * (lane)                                                        \
     << 8 * ((7 - __builtin_popcount((set) >> (lane) >> 1)) % VEC_WORDS))
#define ALL_AT_END(set)                                                                            \
    (AT_END(set, 1) | AT_END(set, 2) | AT_END(set, 3) | AT_END(set, 4) | AT_END(set, 5) |          \
     AT_END(set, 6) | AT_END(set, 7))
static const uint64_t lanes_at_end[] = {EACH_SET_OF_LANES(ALL_AT_END)};

/* Moves a unit out of each state that is too large to take what comes. The last lane goes first. */
ALWAYS_INLINE vu32 spill(vu32 states, vu32 too_large, uint8_t **units)
{
    uint32_t set = vbits(too_large, 4);
    vu32 moved = vpermute(states, vwiden((const uint8_t *)&lanes_at_end[set]));
    half_vector halves = __builtin_convertvector(moved, half_vector);
    memcpy(*units - sizeof halves, &halves, sizeof halves);
    *units -= UNIT_BYTES * (size_t)__builtin_popcount(set);
    return states >> (too_large & UNIT_BITS);
}

ALWAYS_INLINE vu32 put_bits(vu32 states, vu32 bits, vu32 count, uint8_t **units)
{
    states = spill(states, (vu32)(states << count >> count != states), units);
    return states << count | (bits & ((vword(1) << count) - 1));
}

ALWAYS_INLINE vu32 put_symbols(vu32 states, vu32 ranges, unsigned bits, uint8_t **units)
{
    vu32 frequency = ranges & FREQUENCY_MASK;
    states = spill(states, ~(vu32)((vi32)frequency > (vi32)(states >> (32 - bits))), units);
    /* The quotient is below 2^22, so that of two floats is off by at most 1. */
    vf32 half = (vf32)float_bits(states >> 1);
    vu32 quotient =
        (vu32) __builtin_convertvector((half + half) / (vf32)float_bits(frequency), vi32);
    vu32 rest = states - quotient * frequency;
    vu32 over = (vu32)((vi32)rest < 0);
    vu32 under = (vu32)((vi32)rest >= (vi32)frequency);
    quotient += over - under;
    rest += (over & frequency) - (under & frequency);
    return (quotient << bits) + rest + (ranges >> RANGE_START_SHIFT);
}

static inline void encode_step(struct rans_encoder *rans, const uint32_t *codes,
                               const uint16_t *keys)
{
    uint8_t *units = rans->units;
    vu32 states[VECTORS];
    vu32 ranges[VECTORS];
    vu32 raw_bits[VECTORS];
    vu32 most_raw_bits = {0};
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++) {
        vu32 wide_keys = vwiden_halves(keys + v * VEC_WORDS);
        states[v] = vload(rans->states + v * VEC_WORDS);
        ranges[v] = vgather(rans->ranges, wide_keys);
        raw_bits[v] = raw_bits_of_each(wide_keys % SYMBOLS, true);
        most_raw_bits = vmax(most_raw_bits, raw_bits[v]);
    }
    if (vany((vu32)((vi32)most_raw_bits > UNIT_BITS))) {
        UNROLLED
        for (size_t v = VECTORS; v > 0; v--)
            states[v - 1] = put_bits(states[v - 1], vload(codes + (v - 1) * VEC_WORDS) >> UNIT_BITS,
                                     vmax(raw_bits[v - 1], vword(UNIT_BITS)) - UNIT_BITS, &units);
    }
    if (vany(most_raw_bits)) {
        UNROLLED
        for (size_t v = VECTORS; v > 0; v--)
            states[v - 1] = put_bits(states[v - 1], vload(codes + (v - 1) * VEC_WORDS),
                                     vmin(raw_bits[v - 1], vword(UNIT_BITS)), &units);
    }
    UNROLLED
    for (size_t v = VECTORS; v > 0; v--)
        vstore(rans->states + (v - 1) * VEC_WORDS,
               put_symbols(states[v - 1], ranges[v - 1], rans->table_bits, &units));
    rans->units = units;
}

#else

static void analyse_step(struct wavefront *wave, const struct model *model, uint32_t *cells,
                         uint16_t *keys)
{
    for (ptrdiff_t lane = 0; lane < LANES; lane++) {
        struct forecast expected = forecast_for(wave, model, lane);
        uint32_t cell = cells[lane];
        uint32_t miss = expected.negate ? expected.prediction - cell : cell - expected.prediction;
        remember(wave, model, lane, &expected, cell, miss);

        uint32_t code = model->predicted ? zigzag(-miss) : miss;
        unsigned context = expected.pattern
                               ? FIRST_PATTERN_CONTEXT + expected.pattern - 1
                               : class_of(expected.activity) * FRACTIONS + expected.fraction;
        unsigned symbol = cell == CELL_EXCEPTION ? SYMBOL_EXCEPTION : symbol_of(code);
        keys[lane] = (uint16_t)(cell == CELL_EMPTY ? KEY_EMPTY : context * SYMBOLS + symbol);
        cells[lane] = code;
    }
}

/* Narrows a state to the `frequency` slots from `start`, of 2^bits. */
static void put_range(struct rans_encoder *rans, size_t lane, uint32_t start, uint32_t frequency,
                      unsigned bits)
{
    uint32_t state = rans->states[lane];
    if (state >> (32 - bits) >= frequency) {
        rans->units -= UNIT_BYTES;
        store_le(rans->units, state & UNIT_MASK, UNIT_BYTES);
        state >>= UNIT_BITS;
    }
    rans->states[lane] = (state / frequency << bits) + state % frequency + start;
}

static void put_bits(struct rans_encoder *rans, size_t lane, uint32_t bits, unsigned count)
{
    if (count > 0)
        put_range(rans, lane, bits & ((1U << count) - 1), 1, count);
}

static void encode_step(struct rans_encoder *rans, const uint32_t *codes, const uint16_t *keys)
{
    unsigned raw_bits[LANES];
    for (size_t lane = LANES; lane-- > 0;) {
        raw_bits[lane] = raw_bits_of(keys[lane] % SYMBOLS);
        if (raw_bits[lane] > UNIT_BITS)
            put_bits(rans, lane, codes[lane] >> UNIT_BITS, raw_bits[lane] - UNIT_BITS);
    }
    for (size_t lane = LANES; lane-- > 0;)
        put_bits(rans, lane, codes[lane], (unsigned)min_u64(raw_bits[lane], UNIT_BITS));
    for (size_t lane = LANES; lane-- > 0;) {
        uint32_t range = rans->ranges[keys[lane]];
        put_range(rans, lane, range >> RANGE_START_SHIFT, range & FREQUENCY_MASK, rans->table_bits);
    }
}

#endif

void THIS_SET(h5press_analyse_steps)(struct wavefront *wave, size_t steps, uint32_t *cells,
                                     uint16_t *keys)
{
#if HAVE_VECTORS
    struct constants constants = constants_of(wave);
    const struct constants *model = &constants;
#else
    const struct model *model = wave->model;
#endif
    for (size_t step = 0; step < steps; step++) {
        analyse_step(wave, model, cells + step * LANES, keys + step * LANES);
        wavefront_advance(wave);
    }
}

bool THIS_SET(h5press_encode_steps)(struct rans_encoder *rans, size_t steps, const uint32_t *codes,
                                    const uint16_t *keys)
{
    while (steps-- > 0) {
        if (rans->units - rans->limit < STEP_BYTES)
            return false;
        encode_step(rans, codes + steps * LANES, keys + steps * LANES);
    }
    return true;
}

void THIS_SET(h5press_find_words_below)(const uint32_t *words, size_t blocks, int32_t lowest,
                                        uint32_t *found)
{
    for (size_t block = 0; block < blocks; block++, words += BLOCK) {
#if HAVE_VECTORS
        for (size_t i = 0; i < BLOCK; i += VEC_WORDS)
            found[block] |= vbits((vu32)((vi32)vload(words + i) < lowest), 4) << i;
#else
        for (size_t i = 0; i < BLOCK; i++)
            found[block] |= (uint32_t)((int32_t)words[i] < lowest) << i;
#endif
    }
}

void THIS_SET(h5press_mark_exceptions)(uint32_t *words, uint32_t marked)
{
    for (uint32_t i = 0; i < BLOCK; i++)
        words[i] = marked >> i & 1 ? CELL_EXCEPTION : words[i];
}
