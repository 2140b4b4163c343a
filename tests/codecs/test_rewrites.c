/*
 * After any rewrites in any chunks under one rounding, each value is its original or its rounded
 * form, and the bound holds. The forms and bounds here follow docs/rounding.md, and share no code
 * with the filters.
 */
#include "common/ieee.h"
#include "filters/predict/stored_values.h"
#include "tests/helpers/awkward.h"
#include "tests/helpers/testing.h"

#include <float.h>

enum { LONGEST_SIDE = 72, MOST = LONGEST_SIDE * LONGEST_SIDE };
enum { TRIALS = 600, REWRITES = 5 };
enum rounder { PREDICT_FAST, PREDICT_SMALL, ROUNDING_FILTER, ROUNDERS };

/* An array of floats, as their bits. */
struct trial {
    uint64_t seed;
    struct h5press_rounding rounding;
    size_t size;
    uint64_t fill; /* 0 for none */
    size_t rows;
    size_t columns;
    uint64_t original[MOST];
    uint64_t stored[MOST];
};

/* What the trials have reached. */
static struct {
    size_t rounded[ROUNDERS];
    size_t spared[ROUNDERS];
    size_t methods[METHODS];
} seen;

static double in_type(const struct trial *trial, double value)
{
    return trial->size == 4 ? (double)(float)value : value;
}

static double least_normal(const struct trial *trial)
{
    return trial->size == 4 ? FLT_MIN : DBL_MIN;
}

static double error_bound(const struct trial *trial)
{
    return ieee_value((uint32_t)trial->rounding.precision, 4);
}

static double step_at(const struct trial *trial, double value)
{
    int precision = trial->rounding.precision;
    if (trial->rounding.kind == H5PRESS_ROUND_DIGITS)
        return ldexp(1, -(int)ceil(precision * log2(10)));
    if (trial->rounding.kind == H5PRESS_ROUND_BITS)
        return ldexp(1, ilogb(fmax(fabs(value), least_normal(trial))) - precision);
    int exponent = 0;
    double leading_8_bits = floor(256 * frexp(2 * error_bound(trial), &exponent));
    return ldexp(leading_8_bits, exponent - 8);
}

static double rounded_form(const struct trial *trial, double value)
{
    double step = step_at(trial, value);
    double steps = value / step;
    if (trial->rounding.kind == H5PRESS_ROUND_ERROR)
        steps = in_type(trial, steps);
    /* With no mantissa bit, a tie goes to the even exponent, whose bias is odd. */
    if (trial->rounding.kind == H5PRESS_ROUND_BITS && fabs(steps) == 1.5 &&
        trial->rounding.precision == 0 && ilogb(step) % 2 != 0)
        return copysign(step, value);
    return in_type(trial, rint(steps) * step);
}

static bool is_right(const struct trial *trial, uint64_t original, uint64_t stored)
{
    if (stored == original)
        return true;
    double x = ieee_value(original, trial->size);
    double y = ieee_value(stored, trial->size);
    if (!isfinite(x) || !isfinite(y) ||
        (trial->fill && (original == trial->fill || stored == trial->fill)))
        return false;
    bool has_bound = trial->rounding.kind == H5PRESS_ROUND_ERROR;
    return stored == ieee_bits(rounded_form(trial, x), trial->size) &&
           2 * fabs(y - x) <= (has_bound ? 2 * error_bound(trial) : step_at(trial, x));
}

/* The floats around a tie or a point of the grid, where that ends or its multiples get inexact. */
static uint64_t near_a_limit(struct trial *trial, double limit)
{
    uint64_t *seed = &trial->seed;
    double value = limit + step_at(trial, limit) * ((double)random_below(seed, 41) - 20) / 2;
    uint64_t bits = ieee_bits(fabs(value), trial->size) + random_below(seed, 5) - 2;
    return ieee_magnitude(bits, trial->size) | (value < 0 ? ieee_sign(trial->size) : 0);
}

static double random_limit(struct trial *trial)
{
    static const double steps[] = {0, 0x1p16, 0x1p21, 0x1p23, 0x1p50, 0x1p52};
    uint64_t *seed = &trial->seed;
    const double limits[] = {steps[random_below(seed, COUNT_OF(steps))] * step_at(trial, 1),
                             trial->size == 4 ? FLT_MAX : DBL_MAX, least_normal(trial), 1, 100};
    double limit = limits[random_below(seed, 2) * random_below(seed, COUNT_OF(limits))];
    return random_below(seed, 2) ? limit : -limit;
}

/* New values for all elements. */
static void invent(struct trial *trial, uint64_t *bits)
{
    uint64_t *seed = &trial->seed;
    size_t size = trial->size;
    size_t count = trial->rows * trial->columns;
    static double awkward[MOST];
    fill_awkwardly(seed, awkward, count);
    struct h5press_chunk_form form =
        make_dataset(H5PRESS_FLOAT, size, 2, (uint64_t[]){trial->rows, trial->columns});
    form.element.big_endian = HOST_IS_BIG_ENDIAN;
    form.element.fill = trial->fill;
    enum pattern pattern = (enum pattern)random_below(seed, PATTERNS);
    uint8_t *patterned = make_chunk(seed, &form, pattern, random_below(seed, 2));
    double limit = random_limit(trial);
    enum { AWKWARD, PATTERNED, AT_A_LIMIT, AT_THE_FILL, PATCHES, KINDS };
    size_t kind = random_below(seed, 3) ? random_below(seed, KINDS) : AWKWARD;
    for (size_t i = 0; i < count; i++) {
        size_t patch = i / trial->columns / 9 * 8 + i % trial->columns / 11;
        if (kind == PATTERNED)
            bits[i] = load_native(patterned + i * size, size);
        else if (kind == AT_A_LIMIT)
            bits[i] = near_a_limit(trial, limit);
        else if (kind == AT_THE_FILL)
            bits[i] = i % 5 ? near_a_limit(trial, ieee_value(trial->fill, size)) : trial->fill;
        else
            bits[i] = ieee_bits(awkward[kind == PATCHES ? patch % count : i], size);
    }
    free(patterned);
}

static void start(struct trial *trial, uint64_t number)
{
    static const double fills[] = {0, 0, -999.9, -999, 3, 1e34};
    const struct h5press_rounding extremes[] = {
        {H5PRESS_ROUND_DIGITS, 7},      {H5PRESS_ROUND_DIGITS, 40},
        {H5PRESS_ROUND_DIGITS, -37},    {H5PRESS_ROUND_BITS, 22},
        {H5PRESS_ROUND_BITS, 23},       {H5PRESS_ROUND_BITS, 51},
        h5press_rounding_within(3e-41), h5press_rounding_within(1e37),
        h5press_rounding_within(0.5)};
    uint64_t *seed = &trial->seed;
    *seed = number;
    trial->rounding = random_below(seed, 8) ? random_rounding(seed)
                                            : extremes[random_below(seed, COUNT_OF(extremes))];
    trial->size = random_below(seed, 2) ? 4 : 8;
    trial->fill = ieee_bits(fills[random_below(seed, COUNT_OF(fills))], trial->size);
    size_t least = random_below(seed, 4) ? 1 : LONGEST_SIDE - 24;
    trial->rows = least + random_below(seed, 24);
    trial->columns = least + random_below(seed, 24);
    invent(trial, trial->original);
    memcpy(trial->stored, trial->original, sizeof trial->stored);
}

/* A run of elements gets new values, or its originals again. */
static void overwrite_a_part(struct trial *trial)
{
    static uint64_t fresh[MOST];
    size_t count = trial->rows * trial->columns;
    size_t first = random_below(&trial->seed, count);
    size_t bytes = (1 + random_below(&trial->seed, count - first)) * sizeof *fresh;
    if (random_below(&trial->seed, 2)) {
        invent(trial, fresh);
        memcpy(trial->original + first, fresh + first, bytes);
    }
    memcpy(trial->stored + first, trial->original + first, bytes);
}

/* A dataset with other chunks, another byte order and another filter, for the same rounding. */
struct dataset {
    struct h5press_chunk_form form;
    const struct h5press_filter *filter;
    struct h5press_values values;
};

static struct dataset new_dataset(struct trial *trial, enum rounder rounder)
{
    uint64_t *seed = &trial->seed;
    uint64_t chunk[] = {trial->rows, trial->columns};
    for (size_t axis = 0; axis < COUNT_OF(chunk); axis++)
        if (random_below(seed, 2))
            chunk[axis] = 1 + random_below(seed, chunk[axis]);
    struct dataset dataset = {.form = make_dataset(H5PRESS_FLOAT, trial->size, 2, chunk)};
    struct h5press_element *element = &dataset.form.element;
    element->big_endian = random_below(seed, 2);
    element->shuffled = random_below(seed, 2);
    element->has_fill = trial->fill != 0;
    element->fill = trial->fill;
    if (rounder == ROUNDING_FILTER) {
        bool by_digits = trial->rounding.kind == H5PRESS_ROUND_DIGITS;
        dataset.filter = by_digits ? &h5press_quantize_filter : &h5press_bitround_filter;
        dataset.values = (struct h5press_values){1, {(unsigned)trial->rounding.precision}};
    } else {
        dataset.filter = &h5press_predict_filter;
        int level = rounder == PREDICT_SMALL ? LEVEL_SMALL : LEVEL_FAST;
        dataset.values = h5press_predict_user_values(level, trial->rounding);
    }
    struct h5press_error error;
    REQUIRE(dataset.filter->configure(&dataset.form, &dataset.values, &error));
    return dataset;
}

/* Writes the values of a chunk, and reads them back. */
static void round_trip(const struct dataset *dataset, uint8_t *values)
{
    static uint8_t chunk[MOST * sizeof(double)];
    const struct h5press_element *element = &dataset->form.element;
    size_t bytes = dataset->form.chunk_bytes;
    h5press_elements_store(element, chunk, bytes, 0, bytes / element->size, values);
    struct h5press_buffer buffer = encoded(dataset->filter, &dataset->values, chunk, bytes);
    if (dataset->filter == &h5press_predict_filter)
        seen.methods[((const uint8_t *)buffer.data)[METHOD_AT]]++;
    struct h5press_error error;
    REQUIRE(run_filter(dataset->filter, H5PRESS_DECODE, &dataset->values, &buffer, &error));
    REQUIRE(buffer.size == bytes);
    h5press_elements_load(element, buffer.data, bytes, 0, bytes / element->size, values);
    free(buffer.data);
}

/* As in HDF5, what a chunk has beyond the array is the fill value. */
static void rewrite_chunk(struct trial *trial, const struct dataset *dataset, size_t top,
                          size_t left)
{
    static uint8_t values[MOST * sizeof(double)];
    static uint64_t *places[MOST];
    size_t size = trial->size;
    size_t count = dataset->form.chunk_bytes / size;
    for (size_t i = 0; i < count; i++) {
        size_t row = top + i / (size_t)dataset->form.chunk[1];
        size_t column = left + i % (size_t)dataset->form.chunk[1];
        bool is_inside = row < trial->rows && column < trial->columns;
        places[i] = is_inside ? &trial->stored[row * trial->columns + column] : NULL;
        store_native(values + i * size, is_inside ? *places[i] : trial->fill, size);
    }
    round_trip(dataset, values);
    for (size_t i = 0; i < count; i++)
        if (places[i])
            *places[i] = load_native(values + i * size, size);
}

static void rewrite_and_check(struct trial *trial, size_t number)
{
    bool has_filter = trial->rounding.kind != H5PRESS_ROUND_ERROR;
    enum rounder rounder = (enum rounder)random_below(&trial->seed, ROUNDERS - !has_filter);
    struct dataset dataset = new_dataset(trial, rounder);
    static uint64_t given[MOST];
    memcpy(given, trial->stored, sizeof given);
    for (size_t top = 0; top < trial->rows; top += (size_t)dataset.form.chunk[0])
        for (size_t left = 0; left < trial->columns; left += (size_t)dataset.form.chunk[1])
            rewrite_chunk(trial, &dataset, top, left);

    for (size_t i = 0; i < trial->rows * trial->columns; i++) {
        uint64_t original = trial->original[i];
        double value = ieee_value(original, trial->size);
        if (!is_right(trial, original, trial->stored[i]))
            fail_msg("trial %zu: %a became %a", number, value,
                     ieee_value(trial->stored[i], trial->size));
        seen.rounded[rounder] += trial->stored[i] != given[i];
        if (trial->stored[i] == original && isfinite(value)) {
            uint64_t form = ieee_bits(rounded_form(trial, value), trial->size);
            seen.spared[rounder] += form != original && is_right(trial, original, form);
        }
    }
}

TEST(a_value_is_its_original_or_its_rounded_form_and_within_the_bound)
{
    static struct trial trial;
    for (size_t number = 0; number < trials(TRIALS); number++) {
        start(&trial, number);
        for (int rewrite = 0; rewrite < REWRITES; rewrite++) {
            rewrite_and_check(&trial, number);
            if (random_below(&trial.seed, 2))
                overwrite_a_part(&trial);
        }
    }
    if (trials(TRIALS) < TRIALS)
        return;
    /* Filters that rounded nothing would keep the promise too. */
    for (size_t rounder = 0; rounder < ROUNDERS; rounder++)
        assert_in_range(seen.rounded[rounder], seen.spared[rounder] / 4, 4 * seen.spared[rounder]);
    for (size_t method = 0; method < METHODS; method++)
        assert_true(seen.methods[method] > 0 || method == METHOD_MEMBERS);
}

RUN_TESTS(T(a_value_is_its_original_or_its_rounded_form_and_within_the_bound))
