/* What rounding spares because of the values around it. */
#include "common/codec/ends.h"
#include "common/ieee.h"
#include "common/kernels/cpu.h"
#include "tests/helpers/awkward.h"
#include "tests/helpers/testing.h"

enum { LONGEST = 3000 };

struct series {
    struct h5press_element element;
    struct h5press_rounding rounding;
    size_t count;
    uint8_t bytes[LONGEST * 8];
};

static void put(struct series *series, size_t index, double value)
{
    size_t size = series->element.size;
    store_native(series->bytes + index * size, ieee_bits(value, size), size);
}

static void make_awkward(uint64_t *seed, struct series *series)
{
    series->element = (struct h5press_element){.kind = H5PRESS_FLOAT,
                                               .size = random_below(seed, 2) ? 4 : 8,
                                               .big_endian = HOST_IS_BIG_ENDIAN};
    series->rounding = random_rounding(seed);
    series->count = 1 + random_below(seed, random_below(seed, 2) ? 40 : LONGEST);
    double values[LONGEST];
    fill_awkwardly(seed, values, series->count);
    for (size_t i = 0; i < series->count; i++)
        put(series, i, values[i]);
}

static void round_series(struct series *series)
{
    h5press_round_chunk(series->rounding, &series->element, series->bytes,
                        series->count * series->element.size);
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
        round_series(&scalar);
        h5press_simd_allow(true);
        for (int pass = 0; pass < 2; pass++) {
            round_series(&vector);
            if (memcmp(scalar.bytes, vector.bytes, scalar.count * scalar.element.size) != 0)
                fail_msg("trial %zu differs in pass %d", trial, pass);
        }
    }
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
        round_series(&series);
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
          T(ordinary_data_is_rounded_as_if_there_were_no_guard),
          T(markers_are_spelt_in_one_digit_or_are_huge_and_round))
