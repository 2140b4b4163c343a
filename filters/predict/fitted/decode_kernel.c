#include "filters/predict/fitted/kernels.h"
#include "filters/predict/fitted/step.h"

#if HAVE_VECTORS

/* For each set of lanes that take a unit: where each lane finds the two bytes of its own. */
#define UNIT_PLACE(set, lane) (0x100 + 0x202 * __builtin_popcount((set) % (1 << (lane))))
#define UNIT_PLACES(set)                                                                           \
    {                                                                                              \
        UNIT_PLACE(set, 0), UNIT_PLACE(set, 1), UNIT_PLACE(set, 2), UNIT_PLACE(set, 3),            \
            UNIT_PLACE(set, 4), UNIT_PLACE(set, 5), UNIT_PLACE(set, 6), UNIT_PLACE(set, 7)         \
    }
static const _Alignas(32) uint32_t unit_places[][8] = {EACH_SET_OF_LANES(UNIT_PLACES)};

ALWAYS_INLINE vu32 refill(vu32 states, const uint8_t **units)
{
    vu32 low = (vu32)(states >> UNIT_BITS == 0);
    uint32_t set = vbits(low, 4);
    vu32 taken = vpick(*units, vload(unit_places[set])) & UNIT_MASK;
    *units += UNIT_BYTES * (size_t)__builtin_popcount(set);
    return vselect(low, states << UNIT_BITS | taken, states);
}

ALWAYS_INLINE vu32 take_bits(vu32 *states, vu32 count, const uint8_t **units)
{
    vu32 rest = *states >> count;
    vu32 bits = *states ^ rest << count;
    *states = refill(rest, units);
    return bits;
}

/* A table plan as vectors. */
struct table_finder {
    vu32 bits;
    vu32 slot_mask;
    vu32 lowest_class;
    vu32 highest_class;
    vu32 split_tables; /* what the split classes add to the number of tables */
    vu32 last_class_table;
};

ALWAYS_INLINE struct table_finder finder_of(const struct table_plan *plan)
{
    return (struct table_finder){
        .bits = vword(plan->bits),
        .slot_mask = vword((1U << plan->bits) - 1),
        .lowest_class = vword(plan->lowest_class),
        .highest_class = vword(plan->highest_class),
        .split_tables = vword((FRACTIONS - 1) * plan->split_classes),
        .last_class_table = vword(class_tables(plan) - 1),
    };
}

ALWAYS_INLINE vu32 tables_of(const struct table_finder *finder, const struct forecast *forecast,
                             bool has_exceptions)
{
    vu32 rank =
        vmin(vmax(class_of(forecast->activity), finder->lowest_class), finder->highest_class) -
        finder->lowest_class;
    /* For a split class the first of these is the lesser, and for any other the second. */
    vu32 table = vmin(rank * FRACTIONS + forecast->fraction, rank + finder->split_tables);
    if (has_exceptions)
        table = vselect((vu32)(forecast->pattern == 0), table,
                        forecast->pattern + finder->last_class_table);
    return table;
}

/* Makes it safe to read a step's worth of units. Returns false if they have run out. */
static inline bool secure_units(struct rans_decoder *rans)
{
    struct reader *units = &rans->units;
    units->failed |= units->at > units->end;
    if (units->failed) {
        units->at = units->end;
        return false;
    }
    size_t left = bytes_left(units);
    if (left < STEP_BYTES && !rans->reads_last_units) {
        memcpy(rans->last_units, units->at, left);
        *units = (struct reader){rans->last_units, rans->last_units + left, false};
        rans->reads_last_units = true;
    }
    return true;
}

ALWAYS_INLINE void decode_step(struct wavefront *restrict wave, const struct constants *model,
                               struct rans_decoder *restrict rans,
                               const struct table_finder *finder, uint32_t *restrict cells)
{
    vu32 sums[VECTORS];
    sum_taps(wave, model, sums);
    struct forecast forecasts[VECTORS];
    _Alignas(64) uint32_t found[LANES];
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++) {
        forecasts[v] = forecast_for(wave, model, v * VEC_WORDS, sums[v]);
        vu32 tables = tables_of(finder, &forecasts[v], model->has_exceptions);
        vstore(found + v * VEC_WORDS,
               tables << finder->bits | (vload(rans->states + v * VEC_WORDS) & finder->slot_mask));
    }
    /* The vector units are the busy ones, so the slots are fetched by the others. */
    __asm__("" : "+m"(found));
    const uint32_t *slots = rans->slots;
#pragma GCC unroll 32
    for (size_t lane = 0; lane < LANES; lane++) {
        uint32_t slot = slots[found[lane]];
        __asm__("" : "+r"(slot));
        found[lane] = slot;
    }
    __asm__("" : "+m"(found));

    const uint8_t *units = rans->units.at;
    vu32 states[VECTORS];
    vu32 symbols[VECTORS];
    vu32 raw_bits[VECTORS];
    vu32 codes[VECTORS];
    vu32 most_raw_bits = {0};
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++) {
        vu32 empty = (vu32)(vload(cells + v * VEC_WORDS) == vword(CELL_EMPTY));
        vu32 slot = vload(found + v * VEC_WORDS);
        vu32 frequency = (slot >> SLOT_FREQUENCY_SHIFT & vword(SLOT_FIELD_MASK)) + vword(1);
        states[v] = vload(rans->states + v * VEC_WORDS);
        vu32 next = frequency * (states[v] >> finder->bits) + (slot >> SLOT_RANK_SHIFT);
        states[v] = refill(vselect(empty, states[v], next), &units);
        symbols[v] = slot & vword(SYMBOLS - 1) & ~empty;
        raw_bits[v] = raw_bits_of_each(symbols[v], model->has_exceptions);
        codes[v] = (symbols[v] - raw_bits[v] * SYMBOLS_PER_OCTAVE) << raw_bits[v];
        most_raw_bits = vmax(most_raw_bits, raw_bits[v]);
    }
    if (vany(most_raw_bits)) {
        UNROLLED
        for (size_t v = 0; v < VECTORS; v++)
            codes[v] |= take_bits(&states[v], vmin(raw_bits[v], vword(UNIT_BITS)), &units);
    }
    if (vany((vu32)((vi32)most_raw_bits > UNIT_BITS))) {
        UNROLLED
        for (size_t v = 0; v < VECTORS; v++)
            codes[v] |=
                take_bits(&states[v], vmax(raw_bits[v], vword(UNIT_BITS)) - UNIT_BITS, &units)
                << UNIT_BITS;
    }
    rans->units.at = units;

    UNROLLED
    for (size_t v = 0; v < VECTORS; v++) {
        size_t lane = v * VEC_WORDS;
        vstore(rans->states + lane, states[v]);
        /* Codes 0, 1, 2, 3 are misses of 0, 1, -1, 2. */
        vu32 misses = model->predicted ? -(codes[v] >> 1 ^ -(codes[v] & vword(1))) : codes[v];
        vu32 words =
            forecasts[v].prediction + ((misses ^ forecasts[v].negate) - forecasts[v].negate);
        if (model->has_exceptions)
            words = vselect((vu32)(symbols[v] == vword(SYMBOL_EXCEPTION)), vword(CELL_EXCEPTION),
                            words);
        vu32 before = vload(cells + lane);
        words = vselect((vu32)(before == vword(CELL_EMPTY)), before, words);
        vstore(cells + lane, words);
        remember(wave, model, lane, &forecasts[v], words, misses);
    }
}

/* The two flags are constants in each copy of this loop. */
ALWAYS_INLINE void decode_each(struct wavefront *wave, struct rans_decoder *rans, size_t steps,
                               uint32_t *cells, bool predicted, bool has_exceptions)
{
    struct constants model = constants_of(wave);
    struct table_finder finder = finder_of(&rans->plan);
    model.predicted = predicted;
    model.has_exceptions = has_exceptions;
    for (size_t step = 0; secure_units(rans) && step < steps; step++) {
        decode_step(wave, &model, rans, &finder, cells + step * LANES);
        wavefront_advance(wave);
    }
}

void THIS_SET(h5press_decode_steps)(struct wavefront *wave, struct rans_decoder *rans, size_t steps,
                                    uint32_t *cells)
{
    const struct model *model = wave->model;
    if (model->predicted && model->has_exceptions)
        decode_each(wave, rans, steps, cells, true, true);
    else if (model->predicted)
        decode_each(wave, rans, steps, cells, true, false);
    else if (model->has_exceptions)
        decode_each(wave, rans, steps, cells, false, true);
    else
        decode_each(wave, rans, steps, cells, false, false);
}

#else

static void refill(struct rans_decoder *rans, size_t lane)
{
    if (rans->states[lane] < LOWEST_STATE)
        rans->states[lane] =
            rans->states[lane] << UNIT_BITS | (uint32_t)get_le(&rans->units, UNIT_BYTES);
}

static unsigned take_symbol(struct rans_decoder *rans, size_t lane, const struct forecast *forecast)
{
    unsigned bits = rans->plan.bits;
    unsigned table =
        table_of(&rans->plan, class_of(forecast->activity), forecast->fraction, forecast->pattern);
    uint32_t state = rans->states[lane];
    uint32_t slot = rans->slots[table << bits | (state & ((1U << bits) - 1))];
    uint32_t frequency = (slot >> SLOT_FREQUENCY_SHIFT & SLOT_FIELD_MASK) + 1;
    rans->states[lane] = frequency * (state >> bits) + (slot >> SLOT_RANK_SHIFT);
    refill(rans, lane);
    return slot % SYMBOLS;
}

static uint32_t take_bits(struct rans_decoder *rans, size_t lane, unsigned count)
{
    uint32_t bits = rans->states[lane] & ((1U << count) - 1);
    rans->states[lane] >>= count;
    refill(rans, lane);
    return bits;
}

static void decode_step(struct wavefront *wave, struct rans_decoder *rans, uint32_t *cells)
{
    const struct model *model = wave->model;
    struct forecast forecasts[LANES];
    unsigned symbols[LANES];
    uint32_t codes[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        forecasts[lane] = forecast_for(wave, model, (ptrdiff_t)lane);
        symbols[lane] = cells[lane] == CELL_EMPTY ? 0 : take_symbol(rans, lane, &forecasts[lane]);
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        unsigned raw_bits = raw_bits_of(symbols[lane]);
        codes[lane] = (symbols[lane] - raw_bits * SYMBOLS_PER_OCTAVE) << raw_bits |
                      take_bits(rans, lane, (unsigned)min_u64(raw_bits, UNIT_BITS));
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        if (raw_bits_of(symbols[lane]) > UNIT_BITS)
            codes[lane] |= take_bits(rans, lane, raw_bits_of(symbols[lane]) - UNIT_BITS)
                           << UNIT_BITS;
        const struct forecast *forecast = &forecasts[lane];
        uint32_t miss = model->predicted ? -unzigzag(codes[lane]) : codes[lane];
        if (symbols[lane] == SYMBOL_EXCEPTION)
            cells[lane] = CELL_EXCEPTION;
        else if (cells[lane] != CELL_EMPTY)
            cells[lane] = forecast->prediction + (forecast->negate ? -miss : miss);
        remember(wave, model, (ptrdiff_t)lane, forecast, cells[lane], miss);
    }
}

void THIS_SET(h5press_decode_steps)(struct wavefront *wave, struct rans_decoder *rans, size_t steps,
                                    uint32_t *cells)
{
    for (size_t step = 0; step < steps; step++) {
        decode_step(wave, rans, cells + step * LANES);
        wavefront_advance(wave);
    }
}

#endif

/* Puts a batch's cells in the order of the lanes: BATCH_STEPS for each. */
static void transpose(const uint32_t *restrict cells, size_t steps,
                      uint32_t (*restrict lanes)[BATCH_STEPS])
{
#if HAVE_VECTORS
    /* Each 16 bytes of four vectors hold four steps of four lanes, and are turned on their own. */
    enum { SIDE = 4 };
    for (size_t step = 0; step < steps; step += VEC_WORDS) {
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane += SIDE) {
            vu32 rows[SIDE];
            for (size_t i = 0; i < SIDE; i++)
                rows[i] = vload_lanes((const uint8_t *)(cells + (step + i) * LANES + lane),
                                      SIDE * sizeof *cells * LANES);
            vu32 low[2] = {vzip_words_low(rows[0], rows[2]), vzip_words_low(rows[1], rows[3])};
            vu32 high[2] = {vzip_words_high(rows[0], rows[2]), vzip_words_high(rows[1], rows[3])};
            vstore(lanes[lane] + step, vzip_words_low(low[0], low[1]));
            vstore(lanes[lane + 1] + step, vzip_words_high(low[0], low[1]));
            vstore(lanes[lane + 2] + step, vzip_words_low(high[0], high[1]));
            vstore(lanes[lane + 3] + step, vzip_words_high(high[0], high[1]));
        }
    }
#else
    for (size_t step = 0; step < steps; step++)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane][step] = cells[step * LANES + lane];
#endif
}

void THIS_SET(h5press_cells_to_words)(uint32_t *cells, size_t steps, const struct run *runs,
                                      size_t run_count, uint32_t *words)
{
    uint32_t(*lanes)[BATCH_STEPS] = (uint32_t(*)[BATCH_STEPS])(cells + BATCH_CELLS);
    transpose(cells, steps, lanes);
    for (const struct run *run = runs; run < runs + run_count; run++)
        memcpy(words + run->element, lanes[run->cell % LANES] + run->cell / LANES,
               run->length * sizeof *words);
}

size_t THIS_SET(h5press_count_exceptions)(const uint32_t *words, size_t count)
{
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += words[i] == CELL_EXCEPTION;
    return found;
}

void THIS_SET(h5press_fill_exceptions)(const uint32_t *restrict words, size_t count, uint64_t value,
                                       size_t size, uint8_t *restrict values)
{
    for (size_t i = 0; size == 4 && i < count; i++) {
        uint32_t word = 0;
        memcpy(&word, values + i * 4, 4);
        word = words[i] == CELL_EXCEPTION ? (uint32_t)value : word;
        memcpy(values + i * 4, &word, 4);
    }
    for (size_t i = 0; size == 8 && i < count; i++)
        if (words[i] == CELL_EXCEPTION)
            store_native(values + i * 8, value, 8);
}
