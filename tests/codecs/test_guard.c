/* What rounding spares because of the values around it. */
#include "common/codec/ends.h"
#include "common/ieee.h"
#include "common/kernels/cpu.h"
#include "tests/helpers/testing.h"

#include <math.h>

enum { LONGEST = 3000 };

static const double markers[] = {-999.9, -9.99, 1e20, -876.5, -9e33, 777.7, -99.9, -999, 0};

struct series {
    struct h5press_element element;
    struct h5press_rounding rounding;
    size_t count;
    uint8_t bytes[LONGEST * 8];
};

static double uniform(uint64_t *seed)
{
    return (double)random_below(seed, 1 << 24) / (1 << 24);
}

static void put(struct series *series, size_t index, double value)
{
    size_t size = series->element.size;
    store_native(series->bytes + index * size, ieee_bits(value, size), size);
}

static double get(const struct series *series, size_t index)
{
    return ieee_load(series->bytes + index * series->element.size, series->element.size);
}

static struct h5press_rounding random_rounding(uint64_t *seed)
{
    switch (random_below(seed, 3)) {
    case 0:
        return (struct h5press_rounding){H5PRESS_ROUND_DIGITS, (int)random_below(seed, 5) - 1};
    case 1:
        return (struct h5press_rounding){H5PRESS_ROUND_BITS, (int)random_below(seed, 14)};
    default:
        return h5press_rounding_within(pow(10, 4 * uniform(seed) - 3.5));
    }
}

/* Any mix of what the guard looks for, often on the edge of counting as that. */
static void make_awkward(uint64_t *seed, struct series *series)
{
    series->element = (struct h5press_element){.kind = H5PRESS_FLOAT,
                                               .size = random_below(seed, 2) ? 4 : 8,
                                               .big_endian = HOST_IS_BIG_ENDIAN};
    series->rounding = random_rounding(seed);
    series->count = 1 + random_below(seed, random_below(seed, 2) ? 40 : LONGEST);
    double width = pow(10, 5 * uniform(seed) - 2);
    double start = width * (4 * uniform(seed) - 3);
    double clipped = random_below(seed, 2) ? 0.6 * uniform(seed) : 0;
    double scale = random_below(seed, 3) ? 0 : pow(10, (double)random_below(seed, 3));
    for (size_t i = 0; i < series->count; i++) {
        double value = start + width * fmin(fmax(uniform(seed), clipped / 2), 1 - clipped / 2);
        put(series, i, scale > 0 ? rint(value * scale) / scale : value);
    }
    for (size_t kinds = random_below(seed, 6); kinds > 0; kinds--) {
        double value = random_below(seed, 2) ? markers[random_below(seed, COUNT_OF(markers))]
                                             : start + width * (6 * uniform(seed) - 2.5);
        for (size_t left = 1 + random_below(seed, 2) * random_below(seed, series->count); left--;)
            put(series, random_below(seed, series->count), value);
    }
}

static void round_part(struct series *series, size_t first, size_t count)
{
    size_t size = series->element.size;
    h5press_round_chunk(series->rounding, &series->element, series->bytes + first * size,
                        count * size);
}

TEST(rounding_twice_equals_rounding_once_in_every_kernel)
{
    uint64_t seed = 1;
    static struct series scalar;
    static struct series vector;
    for (size_t trial = 0; trial < trials(20000); trial++) {
        make_awkward(&seed, &scalar);
        vector = scalar;
        h5press_simd_allow(false);
        round_part(&scalar, 0, scalar.count);
        h5press_simd_allow(true);
        for (int pass = 0; pass < 2; pass++) {
            round_part(&vector, 0, vector.count);
            if (memcmp(scalar.bytes, vector.bytes, scalar.count * scalar.element.size) != 0)
                fail_msg("trial %zu differs in pass %d", trial, pass);
        }
    }
}

TEST(after_any_rewrites_in_any_chunks_a_value_is_its_original_or_its_rounded_form)
{
    uint64_t seed = 2;
    static struct series original;
    static struct series stored;
    size_t changed = 0;
    for (size_t trial = 0; trial < trials(2000); trial++) {
        make_awkward(&seed, &original);
        stored = original;
        size_t size = original.element.size;
        for (int rewrite = 0; rewrite < 8; rewrite++) {
            size_t first = random_below(&seed, original.count);
            size_t length = 1 + random_below(&seed, original.count - first);
            if (random_below(&seed, 2))
                memcpy(stored.bytes + first * size, original.bytes + first * size, length * size);
            size_t chunk = 1 + random_below(&seed, original.count);
            for (size_t at = 0; at < original.count; at += chunk)
                round_part(&stored, at, min_u64(chunk, original.count - at));
        }
        for (size_t i = 0; i < original.count; i++) {
            double x = get(&original, i);
            double y = get(&stored, i);
            changed += x != y;
            REQUIRE(y == x || y == h5press_round_number(original.rounding, x, size));
            REQUIRE(fabs(y - x) <= h5press_step_near(original.rounding, x, size) * 0.504);
        }
    }
    assert_true(changed > 0);
}

TEST(ordinary_data_is_rounded_as_if_there_were_no_guard)
{
    uint64_t seed = 3;
    static struct series series;
    static struct series plain;
    for (size_t trial = 0; trial < 300; trial++) {
        make_awkward(&seed, &series);
        series.count = LONGEST;
        for (size_t i = 0; i < LONGEST; i++)
            put(&series, i, 50 * (uniform(&seed) + uniform(&seed) - 1) + uniform(&seed) / 1000);
        plain = series;
        round_part(&series, 0, LONGEST);
        h5press_round_native(plain.rounding, &plain.element, plain.bytes, plain.bytes, LONGEST);
        assert_memory_equal(series.bytes, plain.bytes, LONGEST * series.element.size);
    }
}

TEST(markers_are_spelt_in_one_digit_or_are_huge_and_round)
{
    const double spelt[] = {-9.9,     9.99,   -9.99,    -99,  99.9,  -999, -999.9, 9999,
                            -99999.9, -888.8, 9.999e20, 1e20, -9e33, 1e35, -1e10};
    const double others[] = {0,   1,      9,     9.9,  99,       0.999,  100,
                             1e6, -998.9, 999.8, 88.8, 1.234e20, -999.91};
    for (size_t i = 0; i < COUNT_OF(spelt); i++)
        assert_true(h5press_is_spelt_as_marker(spelt[i]) &&
                    h5press_is_spelt_as_marker((float)spelt[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(h5press_is_spelt_as_marker(others[i]));
}

RUN_TESTS(T(rounding_twice_equals_rounding_once_in_every_kernel),
          T(after_any_rewrites_in_any_chunks_a_value_is_its_original_or_its_rounded_form),
          T(ordinary_data_is_rounded_as_if_there_were_no_guard),
          T(markers_are_spelt_in_one_digit_or_are_huge_and_round))
