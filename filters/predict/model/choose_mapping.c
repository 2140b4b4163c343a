/*
 * Finds the mapping that gives a sample its shortest integers. Floats that were rounded, packed or
 * read from text lie on a grid, whose step is a power of two, a small multiple of one, or a decimal
 * fraction. Each candidate is priced in bits: a step half as large costs every value one more, and
 * a value off the grid costs an exception. Where no grid is cheaper, the floats' own bits are the
 * integers.
 */
#include "filters/predict/model/choose.h"

#include "common/ieee.h"

#include <math.h>

enum {
    EXCEPTION_BITS = 80,     /* what a value that fits no grid costs over one that fits */
    MAX_TRIAL = 4 * BLOCK,   /* values on which a decimal grid is tried */
    MAX_DECIMAL_STEP = 1000, /* in units of the last decimal place */
};

/* In bits a value. Bit patterns are not linear across powers of two, so a grid wins a near tie. */
static const double binary_grid_favour = 0.25;
/* What a decimal grid must save, in bits a value, so that chance does not decide. */
static const double decimal_grid_margin = 0.75;
/* How far from a decimal grid a value still counts as near it, in steps. */
static const double near_grid = 0.03;

/* The finite, non-zero, unmasked magnitudes of a float sample. */
struct magnitudes {
    size_t size;
    size_t count;
    uint64_t bits[MAX_SAMPLE];
};

static double number(const struct h5press_element *element, uint64_t lane)
{
    if (element->kind == H5PRESS_FLOAT)
        return ieee_value(lane, element->size);
    return element->kind == H5PRESS_SIGNED ? (double)sign_extend(lane, element->size)
                                           : (double)lane;
}

/* The lowest or the highest value of a sample, and the nearest other value. */
struct extreme {
    uint64_t lane;
    double value;
    double next;
};

static inline void track_lowest(struct extreme *extreme, double value, uint64_t lane)
{
    if (value < extreme->value)
        *extreme = (struct extreme){lane, value, extreme->value};
    else if (value < extreme->next && value != extreme->value)
        extreme->next = value;
}

/*
 * Masks the fill value unless it lies among the data. Many files declare none, or another than
 * they use, so a value that is further from the rest than the rest is wide counts as a fill too.
 */
static void choose_masked(const struct h5press_element *element, const struct sample *sample,
                          struct mapper *mapper)
{
    struct extreme low = {0, INFINITY, INFINITY};
    struct extreme high = low; /* of the negated values */
    for (size_t i = 0; i < sample->count; i++) {
        double value = number(element, sample->values[i]);
        if (fabs(value) < (double)INFINITY) {
            track_lowest(&low, value, sample->values[i]);
            track_lowest(&high, -value, sample->values[i]);
        }
    }
    uint64_t fill = element->fill;
    if (element->kind == H5PRESS_SIGNED)
        fill = (uint64_t)sign_extend(fill, element->size) & (ieee_sign(mapper->lane) * 2 - 1);
    double declared = number(element, fill);
    bool is_extreme = element->has_fill && (declared == low.value || declared == -high.value);
    double width_above = -high.value - low.next;
    double width_below = -high.next - low.value;
    mapper->has_masked = true;
    if (!is_extreme && width_above > 0 && low.next - low.value > width_above)
        mapper->masked = low.lane;
    else if (!is_extreme && width_below > 0 && high.next - high.value > width_below)
        mapper->masked = high.lane;
    else if (element->has_fill && !(declared > low.value && declared < -high.value))
        mapper->masked = fill;
    else
        mapper->has_masked = false;
}

static struct mapping power_of_two(int exponent, size_t size)
{
    return (struct mapping){.kind = MAP_MULTIPLY, .factor = ieee_bits(ldexp(1, exponent), size)};
}

/* The best power-of-two grid, and in *cost its cost per value. */
static struct mapping binary_grid(const struct magnitudes *values, double *cost)
{
    /* Bit positions count from the last bit of the subnormals, plus one. */
    enum { POSITIONS = 2048 + 64 + 64 };
    uint16_t lowest_at[POSITIONS] = {0};
    uint16_t highest_at[POSITIONS] = {0};
    int mantissa = (int)ieee_mantissa_bits(values->size);
    int bias = values->size == 4 ? 127 : 1023;
    int range = values->size == 4 ? 30 : 51; /* bits in the longest count of steps */
    int first = POSITIONS;
    int last = 0;
    double lengths = 0;
    for (size_t i = 0; i < values->count; i++) {
        int exponent = (int)(values->bits[i] >> mantissa);
        int lowest = exponent + __builtin_ctzll(values->bits[i] | UINT64_C(1) << mantissa);
        lowest_at[lowest]++;
        highest_at[exponent + mantissa]++;
        lengths += exponent + mantissa + 1;
        first = lowest < first ? lowest : first;
        last = lowest > last ? lowest : last;
    }
    /* A step misses the values with a lower bit, and those too large to count in steps. */
    size_t misfits = 0;
    for (int at = first + range; at <= last + mantissa; at++)
        misfits += highest_at[at];
    int best = bias + mantissa;
    *cost = INFINITY;
    for (int at = first; at <= last; at++) {
        double trial = (lengths + (double)misfits * EXCEPTION_BITS) / (double)values->count - at;
        bool step_is_normal = at > mantissa && at < 2 * bias + mantissa;
        bool most_fit = 2 * misfits < values->count;
        if (trial < *cost && most_fit && step_is_normal) {
            *cost = trial;
            best = at;
        }
        misfits += lowest_at[at];
        misfits -= highest_at[at + range];
    }
    return power_of_two(best - bias - mantissa, values->size);
}

/* The cost per value of a grid, with or without corrections, whichever it sets as the cheaper. */
static double grid_cost(struct mapping *mapping, const uint8_t *lanes, size_t count, size_t size)
{
    uint8_t integers[MAX_TRIAL * 8];
    uint8_t corrections[MAX_TRIAL * 8];
    uint32_t exceptions[MAX_TRIAL / BLOCK];
    struct mapper mapper = {.mapping = *mapping, .lane = size};
    mapper.mapping.corrected = true;
    h5press_map(&mapper, lanes, divide_up(count, BLOCK), integers, corrections, exceptions);
    size_t shared = 0;
    size_t exact = 0;
    size_t corrected = count;
    for (size_t i = 0; i < count; i++) {
        if (exceptions[i / BLOCK] >> i % BLOCK & 1) {
            shared += EXCEPTION_BITS;
            continue;
        }
        int64_t correction = sign_extend(load_lane(corrections, i, size), size);
        shared += bit_length(load_lane(integers, i, size));
        exact += correction ? EXCEPTION_BITS : 0;
        corrected += 2 * (size_t)bit_length((uint64_t)(correction < 0 ? -correction : correction));
    }
    mapping->corrected = corrected < exact;
    return (double)(shared + min_u64(exact, corrected)) / (double)count;
}

/* If nearly all values are near multiples of 1 / scale, gives the multiples' common divisor. */
static uint64_t near_decimal(const uint8_t *lanes, size_t count, size_t size, double scale)
{
    double epsilon = size == 4 ? 0x1p-23 : 0x1p-52;
    size_t misses = 0;
    uint64_t divisor = 0;
    for (size_t i = 0; i < count; i++) {
        double scaled = ieee_load(lanes + i * size, size) * scale;
        uint64_t point = scaled * epsilon < 1 ? (uint64_t)llrint(scaled) : 0;
        if (point == 0 || fabs(scaled - (double)point) > near_grid + scaled * epsilon) {
            if (++misses > count / 8)
                return 0;
            continue;
        }
        if (divisor != 1)
            divisor = greatest_common_divisor(point, divisor);
    }
    return divisor;
}

/*
 * Tries the grid of `units` / `scale`, in two forms. Text and rounding functions give n / 10^d, and
 * trajectory formats give n * 10^-d, which differs in the last bit for about half of all n.
 */
static void try_decimal_step(const uint8_t *lanes, size_t count, size_t size, double units,
                             double scale, struct mapping *best, double *to_beat)
{
    struct mapping trials[] = {
        {.kind = MAP_MULTIPLY, .factor = ieee_bits(units / scale, size)},
        {.kind = MAP_DIVIDE, .factor = ieee_bits(scale / units, size)},
    };
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        double cost = grid_cost(&trials[i], lanes, count, size);
        if (cost < *to_beat) {
            *to_beat = cost;
            *best = trials[i];
        }
    }
}

/* Picks values from all over the sample. Returns their number. */
static size_t pick_trial(const struct magnitudes *values, uint8_t lanes[MAX_TRIAL * 8])
{
    uint32_t available = (uint32_t)values->count; /* 32-bit division is much the quicker */
    uint32_t count = (uint32_t)min_u64(available, MAX_TRIAL);
    memset(lanes, 0, (size_t)MAX_TRIAL * 8);
    for (uint32_t i = 0; i < count; i++)
        store_lane(lanes, i, values->bits[i * available / count], values->size);
    return count;
}

/*
 * Values that an error bound rounded before they came here have a small odd factor in common.
 * Returns it, or 1. A sample with few distinct values can have one by chance, and gives 1.
 */
static uint64_t odd_factor(const struct magnitudes *values)
{
    enum { MIN_DISTINCT = 16 };
    const uint64_t prime_above_factors = 257;
    uint64_t leading_one = UINT64_C(1) << ieee_mantissa_bits(values->size);
    uint64_t factor = 0;
    uint64_t seen = 0; /* a bit for each odd part, by a hash */
    for (size_t i = 0; i < values->count && factor != 1; i++) {
        uint64_t significand = values->bits[i] % leading_one + leading_one;
        uint64_t odd = significand >> __builtin_ctzll(significand);
        factor = greatest_common_divisor(odd, factor);
        seen |= UINT64_C(1) << odd % prime_above_factors % 64;
    }
    bool is_small = factor >> H5PRESS_STEP_BITS == 0;
    return is_small && __builtin_popcountll(seen) >= MIN_DISTINCT ? factor : 1;
}

/* Replaces *best, and returns true, if multiples of `step` are cheaper. `cost` is that of bits. */
static bool try_step(const struct magnitudes *values, double step, struct mapping *best,
                     double cost)
{
    size_t size = values->size;
    struct mapping trial = {.kind = MAP_MULTIPLY, .factor = ieee_bits(step, size)};
    if (trial.factor == 0 || !ieee_is_finite(trial.factor, size))
        return false;
    uint8_t lanes[MAX_TRIAL * 8];
    size_t count = pick_trial(values, lanes);
    struct mapping binary = *best;
    double rival = best->kind == MAP_MULTIPLY ? grid_cost(&binary, lanes, count, size) : cost;
    if (grid_cost(&trial, lanes, count, size) >= rival)
        return false;
    *best = trial;
    return true;
}

/* Replaces *best if a decimal grid beats its cost. */
static void try_decimal_grids(const struct magnitudes *values, struct mapping *best, double cost)
{
    size_t size = values->size;
    uint8_t lanes[MAX_TRIAL * 8];
    size_t count = pick_trial(values, lanes);
    bool on_binary_grid = best->kind == MAP_MULTIPLY;
    double finest = on_binary_grid ? 1 / ieee_value(best->factor, size) : INFINITY;
    int max_digits = size == 4 ? 10 : 22; /* the largest power of ten that the type holds exactly */
    double scale = 1;
    for (int digits = 0; digits <= max_digits && scale <= finest; digits++, scale *= 10) {
        uint64_t divisor = near_decimal(lanes, count, size, scale);
        if (divisor == 0)
            continue;
        /* Costs are compared on these values alone. */
        struct mapping binary = *best;
        double rival = on_binary_grid ? grid_cost(&binary, lanes, count, size) : cost;
        double to_beat = rival - decimal_grid_margin;
        try_decimal_step(lanes, count, size, 1, scale, best, &to_beat);
        if (divisor > 1 && divisor <= MAX_DECIMAL_STEP)
            try_decimal_step(lanes, count, size, (double)divisor, scale, best, &to_beat);
        if (to_beat < rival - decimal_grid_margin)
            return;
    }
}

/*
 * Rounding spares some values, such as the limit at which a field saturates. Each would count as a
 * costly exception, though their runs are cheap, so they get no say in the mapping. If there are
 * many different ones, the grid is not that of these values.
 */
static void drop_spared(struct magnitudes *values, struct h5press_rounding grid)
{
    enum { FEWEST_ON_GRID = 16, FEW_KINDS = 8, VALUES_PER_FURTHER_KIND = 32 };
    size_t size = values->size;
    uint8_t before[MAX_SAMPLE * 8];
    uint8_t after[MAX_SAMPLE * 8];
    for (size_t i = 0; i < values->count; i++)
        store_lane(before, i, values->bits[i], size);
    struct h5press_element element = {.kind = H5PRESS_FLOAT, .size = size};
    h5press_round_native(grid, &element, after, before, values->count);
    if (memcmp(before, after, values->count * size) == 0)
        return;

    uint64_t kinds[FEW_KINDS + MAX_SAMPLE / VALUES_PER_FURTHER_KIND];
    size_t kind_count = 0;
    size_t on_grid = 0;
    for (size_t i = 0; i < values->count; i++) {
        bool is_known = load_lane(after, i, size) == values->bits[i];
        on_grid += is_known;
        for (size_t kind = 0; kind < kind_count && !is_known; kind++)
            is_known = kinds[kind] == values->bits[i];
        if (!is_known && kind_count == FEW_KINDS + values->count / VALUES_PER_FURTHER_KIND)
            return;
        if (!is_known)
            kinds[kind_count++] = values->bits[i];
    }
    if (on_grid < FEWEST_ON_GRID)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < values->count; i++)
        if (load_lane(after, i, size) == values->bits[i])
            values->bits[kept++] = values->bits[i];
    values->count = kept;
}

struct mapper h5press_choose_mapping(const struct h5press_element *element,
                                     const struct sample *sample)
{
    struct mapper mapper = {.lane = lane_size(element)};
    choose_masked(element, sample, &mapper);

    size_t size = element->size;
    bool is_float = element->kind == H5PRESS_FLOAT;
    struct magnitudes values;
    values.size = size;
    values.count = 0;
    for (size_t i = 0; i < sample->count; i++) {
        uint64_t value = sample->values[i];
        uint64_t bits = is_float ? ieee_magnitude(value, size) : value;
        bool is_number = !is_float || ieee_is_finite(bits, size);
        bool is_masked = mapper.has_masked && value == mapper.masked;
        if (bits && is_number && !is_masked)
            values.bits[values.count++] = bits;
    }
    if (is_float && values.count > 0 && sample->grid.kind != H5PRESS_ROUND_NONE)
        drop_spared(&values, sample->grid);
    uint64_t used_bits = 0;
    for (size_t i = 0; i < values.count; i++)
        used_bits |= values.bits[i];
    if (!is_float) {
        mapper.mapping.shift = used_bits ? (unsigned)__builtin_ctzll(used_bits) : 0;
        return mapper;
    }
    if (values.count == 0) {
        mapper.mapping = power_of_two(0, size);
        return mapper;
    }

    unsigned mantissa = ieee_mantissa_bits(size);
    unsigned shift = (unsigned)__builtin_ctzll(used_bits | UINT64_C(1) << mantissa);
    double bits_cost = mantissa + 1 - shift;
    double cost = 0;
    mapper.mapping = binary_grid(&values, &cost);
    if (cost > bits_cost + binary_grid_favour)
        mapper.mapping = (struct mapping){.kind = MAP_BITS, .shift = shift};
    double step =
        sample->grid.kind == H5PRESS_ROUND_ERROR ? h5press_error_step(sample->grid, size) : 0;
    if (step == 0 && mapper.mapping.kind == MAP_MULTIPLY) {
        uint64_t factor = odd_factor(&values);
        step = factor > 1 ? (double)factor * ieee_value(mapper.mapping.factor, size) : 0;
    }
    if (!try_step(&values, step, &mapper.mapping, bits_cost))
        try_decimal_grids(&values, &mapper.mapping, bits_cost);
    return mapper;
}
