/*
 * For kernels: the halves of a step that the encoder and the decoder share. forecast_for() says
 * what the earlier cells predict, and remember() records the outcome. The plain form works on one
 * lane and is the reference; the vector form does the same for VEC_WORDS lanes.
 */
#pragma once

#include "common/kernels/vector.h"
#include "filters/predict/fitted/tables.h"
#include "filters/predict/fitted/wavefront.h"

enum { HALF = 1 << (FRACTION_BITS - 1) /* in eighths */ };

#if HAVE_VECTORS

#define VECTORS (LANES / VEC_WORDS)
#define UNROLLED _Pragma("GCC unroll 8")

/* The entries of a table with one for each set of up to 8 lanes, as vbits() gives it. */
#define SETS_4(entry, s) entry(s), entry((s) + 1), entry((s) + 2), entry((s) + 3)
#define SETS_16(entry, s)                                                                          \
    SETS_4(entry, s), SETS_4(entry, (s) + 4), SETS_4(entry, (s) + 8), SETS_4(entry, (s) + 12)
#define SETS_64(entry, s)                                                                          \
    SETS_16(entry, s), SETS_16(entry, (s) + 16), SETS_16(entry, (s) + 32), SETS_16(entry, (s) + 48)
#define EACH_SET_OF_LANES(entry)                                                                   \
    SETS_64(entry, 0), SETS_64(entry, 64), SETS_64(entry, 128), SETS_64(entry, 192)

/*
 * What a step needs of the wavefront and its model, where the compiler can see that no store
 * changes it. Numbers are vectors, so that an instruction can take them straight from memory.
 */
struct constants {
    bool predicted;
    bool has_exceptions;
    size_t tap_count;
    uint32_t *cells;
    uint32_t *differences;
    uint32_t *errors;
    vu32 error_shift;
    vu32 error_gain;
    vu32 largest_error;
    vu32 difference_shift;
    vu32 weight_shift;
};

struct forecast {
    vu32 prediction;
    vu32 negate;   /* all ones if the exact prediction is below the rounded one */
    vu32 fraction; /* the eighths between the two */
    vu32 activity;
    vu32 pattern; /* a bit for each neighbour that is an exception */
};

/*
 * A word in every lane. Its value is hidden from the compiler, which then keeps the vector for the
 * whole loop. GCC would otherwise build it anew at each use, and shift by it in a slower way.
 */
ALWAYS_INLINE vu32 vword(uint32_t word)
{
    vu32 words = vsplat(word, 4);
    __asm__("" : "+" VEC_REGISTER(words));
    return words;
}

ALWAYS_INLINE struct constants constants_of(const struct wavefront *wave)
{
    const struct model *model = wave->model;
    return (struct constants){
        .predicted = model->predicted,
        .has_exceptions = model->has_exceptions,
        .tap_count = model->tap_count,
        .cells = wave->cells,
        .differences = wave->differences,
        .errors = wave->errors,
        .error_shift = vword(model->error_shift),
        .error_gain = vword(model->error_gain),
        .largest_error = vword(MAX_ACTIVITY >> model->error_gain),
        .difference_shift = vword(model->difference_shift),
        .weight_shift = vword(model->weight_shift),
    };
}

ALWAYS_INLINE vu32 are_marks(vu32 cells)
{
    return (vu32)((vi32)vword(CELL_EXCEPTION + 1) > (vi32)cells);
}

/* Words below 2^24 convert exactly, so a float's top bits give their logarithm. */
ALWAYS_INLINE vu32 float_bits(vu32 words)
{
    return vto_float(words, 4);
}

enum { FLOAT_MANTISSA_BITS = 23, FLOAT_BIAS = 127 };

ALWAYS_INLINE vu32 class_of(vu32 activity)
{
    return (float_bits(activity + vword(1)) >> (FLOAT_MANTISSA_BITS - 1)) - vword(2 * FLOAT_BIAS);
}

ALWAYS_INLINE vu32 raw_bits_of_each(vu32 symbols, bool has_exceptions)
{
    vu32 bits = vmax(symbols / SYMBOLS_PER_OCTAVE, vword(1)) - vword(1);
    return has_exceptions ? bits & (vu32)(symbols != vword(SYMBOL_EXCEPTION)) : bits;
}

/* The first neighbour that is no mark. Away from edges and exceptions that is neighbour 0. */
ALWAYS_INLINE vu32 base_of(const struct wavefront *wave, const struct constants *model, size_t lane)
{
    const int32_t *places = wave->places + PLACE_NEIGHBOURS;
    vu32 base = vload(model->cells + places[0] + lane);
    if (!model->has_exceptions && __builtin_expect(vbits(are_marks(base), 4) == 0, true))
        return base;
    base = vload(wave->latest + lane);
    UNROLLED
    for (size_t i = NEIGHBOURS; i > 0; i--) {
        vu32 cells = vload(model->cells + places[i - 1] + lane);
        base = vselect(are_marks(cells), base, cells);
    }
    return base;
}

ALWAYS_INLINE void sum_taps(const struct wavefront *wave, const struct constants *model,
                            vu32 sums[VECTORS])
{
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++)
        sums[v] = (vu32){0};
    for (size_t tap = 0; model->predicted && tap < model->tap_count; tap++) {
        const uint32_t *differences = model->differences + wave->places[PLACE_TAPS + tap];
        UNROLLED
        for (size_t v = 0; v < VECTORS; v++)
            sums[v] += vdot_pairs(vload(differences + v * VEC_WORDS),
                                  vload(wave->tap_weights[tap] + v * VEC_WORDS));
    }
}

/* `sum` is from sum_taps(). */
ALWAYS_INLINE struct forecast forecast_for(const struct wavefront *wave,
                                           const struct constants *model, size_t lane, vu32 sum)
{
    struct forecast forecast = {0};
    UNROLLED
    for (size_t i = NEIGHBOURS; i > 0; i--) {
        ptrdiff_t place = wave->places[PLACE_NEIGHBOURS + i - 1];
        if (model->has_exceptions)
            forecast.pattern += forecast.pattern -
                                (vu32)(vload(model->cells + place + lane) == vword(CELL_EXCEPTION));
        forecast.activity += vdot_pairs(vload(model->errors + place + lane),
                                        vload(wave->activity_weights[i - 1] + lane));
    }
    forecast.activity = vmin(forecast.activity >> ACTIVITY_WEIGHT_BITS, vword(MAX_ACTIVITY));
    if (model->predicted) {
        vu32 eighths = ((vu32)((vi32)sum >> (vi32)model->weight_shift) << model->difference_shift) +
                       vword(HALF);
        forecast.prediction = base_of(wave, model, lane) + (vu32)((vi32)eighths >> FRACTION_BITS);
        forecast.negate = (vu32)((eighths & vword(HALF)) == 0);
        forecast.fraction = (eighths ^ forecast.negate) & vword(FRACTIONS - 1);
    }
    return forecast;
}

/* `misses` is the cells less the prediction, negated where the forecast says so. */
ALWAYS_INLINE void remember(struct wavefront *wave, const struct constants *model, size_t lane,
                            const struct forecast *forecast, vu32 cells, vu32 misses)
{
    ptrdiff_t own = wave->places[PLACE_OWN];
    vu32 marks = are_marks(cells);
    if (model->predicted) {
        vu32 differences[2];
        for (size_t i = 0; i < 2; i++) {
            vu32 other = vload(model->cells + wave->places[PLACE_NEIGHBOURS + i] + lane);
            differences[i] =
                (vu32)((vi32)(cells - other) >> (vi32)model->difference_shift) & ~are_marks(other);
        }
        vstore(model->differences + own + lane, vpair(differences[0], differences[1]) & ~marks);
        vstore(wave->latest + lane, vselect(marks, vload(wave->latest + lane), cells));
    }
    vu32 error = vabs((misses << FRACTION_BITS) - forecast->fraction) >> model->error_shift;
    error = vmin(error, model->largest_error) << model->error_gain;
    vstore(model->errors + own + lane,
           vselect(marks, forecast->activity, error) | forecast->activity << 16);
    vstore(model->cells + own + lane, cells);
}

#else

struct forecast {
    uint32_t prediction;
    bool negate;       /* the exact prediction is below the rounded one */
    uint32_t fraction; /* the eighths between the two */
    uint32_t activity;
    unsigned pattern; /* a bit for each neighbour that is an exception */
};

static inline unsigned class_of(uint32_t activity)
{
    unsigned octave = bit_length((activity + 1) / 2);
    return 2 * octave + ((activity + 1) << 1 >> octave & 1);
}

static inline uint32_t dot_pairs(uint32_t a, uint32_t b)
{
    return (uint32_t)((int16_t)a * (int16_t)b) +
           (uint32_t)((int16_t)(a >> 16) * (int16_t)(b >> 16));
}

static inline struct forecast forecast_for(const struct wavefront *wave, const struct model *model,
                                           ptrdiff_t lane)
{
    struct forecast forecast = {0};
    uint32_t base = wave->latest[lane];
    for (size_t i = NEIGHBOURS; i-- > 0;) {
        uint32_t cell = wave->cells[wave->places[PLACE_NEIGHBOURS + i] + lane];
        base = is_mark(cell) ? base : cell;
        if (model->has_exceptions && cell == CELL_EXCEPTION)
            forecast.pattern |= 1U << i;
        forecast.activity += dot_pairs(wave->errors[wave->places[PLACE_NEIGHBOURS + i] + lane],
                                       wave->activity_weights[i][lane]);
    }
    forecast.activity = (uint32_t)min_u64(forecast.activity >> ACTIVITY_WEIGHT_BITS, MAX_ACTIVITY);
    if (!model->predicted)
        return forecast;

    uint32_t sum = 0;
    for (size_t i = 0; i < model->tap_count; i++)
        sum += dot_pairs(wave->differences[wave->places[PLACE_TAPS + i] + lane],
                         wave->tap_weights[i][lane]);
    uint32_t eighths =
        ((uint32_t)((int32_t)sum >> model->weight_shift) << model->difference_shift) + HALF;
    forecast.prediction = base + (uint32_t)((int32_t)eighths >> FRACTION_BITS);
    forecast.negate = (eighths & HALF) == 0;
    forecast.fraction = (forecast.negate ? ~eighths : eighths) % FRACTIONS;
    return forecast;
}

static inline int32_t difference_of(uint32_t cell, uint32_t other, unsigned shift)
{
    int32_t difference = is_mark(cell) || is_mark(other) ? 0 : (int32_t)(cell - other) >> shift;
    return difference < INT16_MIN ? INT16_MIN : difference > INT16_MAX ? INT16_MAX : difference;
}

/* `miss` is the cell less the prediction, negated if the forecast says so. */
static inline void remember(struct wavefront *wave, const struct model *model, ptrdiff_t lane,
                            const struct forecast *forecast, uint32_t cell, uint32_t miss)
{
    ptrdiff_t at = wave->places[PLACE_OWN] + lane;
    uint32_t eighths = (miss << FRACTION_BITS) - forecast->fraction;
    uint32_t error = ((int32_t)eighths < 0 ? -eighths : eighths) >> model->error_shift;
    error = (uint32_t)min_u64(error, MAX_ACTIVITY >> model->error_gain) << model->error_gain;
    wave->cells[at] = cell;
    wave->errors[at] = (is_mark(cell) ? forecast->activity : error) | forecast->activity << 16;
    wave->differences[at] =
        make_pair(difference_of(cell, wave->cells[wave->places[PLACE_NEIGHBOURS + 0] + lane],
                                model->difference_shift),
                  difference_of(cell, wave->cells[wave->places[PLACE_NEIGHBOURS + 1] + lane],
                                model->difference_shift));
    if (!is_mark(cell))
        wave->latest[lane] = cell;
}

#endif
