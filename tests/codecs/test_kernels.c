/* The common kernels against their definitions, in each instruction set that the CPU has. */
#include "common/ieee.h"
#include "common/kernels/cpu.h"
#include "common/kernels/fletcher32.h"
#include "common/kernels/shuffle.h"
#include "common/kernels/swap.h"
#include "tests/helpers/testing.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

#define DIGITS(n) ((struct h5press_rounding){H5PRESS_ROUND_DIGITS, n})
#define BITS(n) ((struct h5press_rounding){H5PRESS_ROUND_BITS, n})

TEST(each_set_has_its_own_kernels_and_can_be_chosen)
{
    enum h5press_set best = H5PRESS_SET_scalar;
    for (enum h5press_set set = 0; set < H5PRESS_SETS; set++) {
        if (h5press_use_set(set))
            best = set;
        assert_int_equal(h5press_set_in_use(), best);
        assert_true(KERNEL(h5press_transpose) == h5press_transpose_for(best));
        assert_int_equal(h5press_transpose_for(set) == h5press_transpose_scalar, set == 0);
    }
    h5press_simd_allow(false);
    assert_int_equal(h5press_set_in_use(), H5PRESS_SET_scalar);
    h5press_simd_allow(true);
    assert_int_equal(h5press_set_in_use(), best);
}

/* Takes the sets in turn, with the scalar one for any that the CPU lacks. */
static void use_set_for(size_t trial)
{
    if (!h5press_use_set((enum h5press_set)(trial % H5PRESS_SETS)))
        h5press_simd_allow(false);
}

TEST(swapping_reverses_each_element)
{
    enum { MOST = 100 };
    uint64_t seed = 4;
    uint8_t in[MOST * 8];
    uint8_t out[MOST * 8];
    random_bytes(&seed, in, sizeof in);
    for (size_t trial = 0; trial < 400; trial++) {
        size_t size = 1 + trial / H5PRESS_SETS % 8;
        size_t count = random_below(&seed, MOST);
        use_set_for(trial);
        memcpy(out, in, sizeof in);
        KERNEL(h5press_swap_bytes)(out, count, size);
        for (size_t i = 0; i < MOST; i++)
            REQUIRE(load_le(out + i * size, size) ==
                    (i < count ? load_be : load_le)(in + i * size, size));
    }
}

TEST(shuffle_follows_its_definition)
{
    enum { MOST = 3000 };
    uint64_t seed = 1;
    uint8_t in[MOST];
    uint8_t out[MOST];
    uint8_t back[MOST];
    random_bytes(&seed, in, sizeof in);
    for (size_t trial = 0; trial < 2000; trial++) {
        size_t size = 1 + trial / H5PRESS_SETS % 20;
        size_t bytes = random_below(&seed, MOST);
        size_t count = bytes / size;
        use_set_for(trial);
        h5press_shuffle(out, in, bytes, size);
        for (size_t at = 0; at < bytes; at++)
            REQUIRE(out[at < count * size ? at % size * count + at / size : at] == in[at]);
        h5press_unshuffle(back, out, bytes, size);
        assert_memory_equal(back, in, bytes);
    }
}

TEST(fletcher32_kernels_agree)
{
    static uint8_t data[100000];
    uint64_t seed = 2;
    assert_int_equal(h5press_fletcher32((const uint8_t *)"badc", 4), 0x2926C6C4);
    for (size_t trial = 0; trial < 60; trial++) {
        size_t bytes = random_below(&seed, sizeof data);
        memset(data, trial % 3 ? 0xFF : 0, bytes);
        random_bytes(&seed, data, trial % 3 == 2 ? bytes : 0);
        h5press_simd_allow(false);
        uint32_t expected = h5press_fletcher32(data, bytes);
        h5press_simd_allow(true);
        assert_int_equal(h5press_fletcher32(data, bytes), expected);
    }
}

/* Rounds many copies of one value, which covers the vector loop and its tail. */
static uint64_t rounded_bits(struct h5press_rounding rounding, uint64_t bits, size_t size,
                             double fill)
{
    enum { COUNT = 19 };
    struct h5press_element element = {H5PRESS_FLOAT, size,      HOST_IS_BIG_ENDIAN,
                                      false,         fill != 0, ieee_bits(fill, size)};
    uint8_t chunk[COUNT * 8];
    for (size_t i = 0; i < COUNT; i++)
        store_native(chunk + i * size, bits, size);
    h5press_round_native(rounding, &element, chunk, chunk, COUNT);
    assert_memory_equal(chunk, chunk + size, (COUNT - 1) * size);
    return load_native(chunk, size);
}

static void assert_rounds(struct h5press_rounding rounding, double value, double fill,
                          double expected)
{
    for (size_t size = 4; size <= 8; size += 4)
        assert_int_equal(rounded_bits(rounding, ieee_bits(value, size), size, fill),
                         ieee_bits(expected, size));
}

TEST(the_scale_is_netcdf4_pythons)
{
    for (int digits = -300; digits <= 300; digits++)
        assert_int_equal(h5press_log2_scale(digits), (int)ceil(digits * log2(10)));
}

TEST(known_roundings)
{
    h5press_simd_allow(true);
    assert_rounds(DIGITS(0), 2.5, 0, 2);
    assert_rounds(DIGITS(0), 3.5, 0, 4);
    assert_rounds(DIGITS(0), -0.2, 0, -0.0);
    assert_rounds(DIGITS(1), 1.03, 0, 1);
    assert_rounds(DIGITS(1), 1.04, 0, 1.0625);
    assert_rounds(DIGITS(-2), 100, 0, 128);
    assert_rounds(DIGITS(300), 0.1, 0, 0.1);
    assert_rounds(DIGITS(-300), 1e30, 0, 0);
    assert_rounds(BITS(2), 1.125, 0, 1);
    assert_rounds(BITS(2), 1.375, 0, 1.5);
    assert_rounds(BITS(2), -1.9, 0, -2);
    assert_rounds(BITS(60), 0.1, 0, 0.1);
}

TEST(fills_and_special_values_keep_their_bits)
{
    assert_rounds(DIGITS(1), -99.9, -99.9, -99.9);
    assert_rounds(DIGITS(1), -999.01, -999, -999.01);
    assert_rounds(BITS(3), 16.01, 16, 16.01);
    assert_rounds(BITS(3), 1e34, 1e34, 1e34);
    const struct h5press_rounding roundings[] = {DIGITS(0), DIGITS(5), DIGITS(300), BITS(1),
                                                 BITS(22)};
    for (size_t size = 4; size <= 8; size += 4) {
        uint64_t infinity = ieee_infinity(size);
        const uint64_t specials[] = {0, infinity - 1, infinity, infinity + 1, ieee_sign(size) - 1};
        for (size_t i = 0; i < 2 * COUNT_OF(specials) * COUNT_OF(roundings); i++) {
            uint64_t bits = specials[i / 2 % COUNT_OF(specials)] | (i % 2 ? ieee_sign(size) : 0);
            assert_int_equal(rounded_bits(roundings[i / 2 / COUNT_OF(specials)], bits, size, 0),
                             bits);
        }
    }
    /* These would round to infinity. */
    assert_int_equal(rounded_bits(DIGITS(-37), ieee_bits(FLT_MAX, 4), 4, 0), ieee_bits(FLT_MAX, 4));
    assert_int_equal(rounded_bits(DIGITS(-300), ieee_bits(DBL_MAX, 8), 8, 0),
                     ieee_bits(DBL_MAX, 8));
}

static void check_bound(struct h5press_rounding rounding, const struct h5press_element *element,
                        const uint8_t *before, const uint8_t *after, size_t bytes)
{
    size_t size = element->size;
    bool by_digits = rounding.kind == H5PRESS_ROUND_DIGITS;
    double bound =
        ldexp(0.5, by_digits ? -h5press_log2_scale(rounding.precision) : -rounding.precision);
    for (size_t i = 0; i < bytes / size; i++) {
        uint8_t x[8];
        uint8_t y[8];
        h5press_elements_load(element, before, bytes, i, 1, x);
        h5press_elements_load(element, after, bytes, i, 1, y);
        double magnitude = fmax(fabs(ieee_load(x, size)), size == 4 ? FLT_MIN : DBL_MIN);
        REQUIRE(memcmp(x, y, size) == 0 || fabs(ieee_load(x, size) - ieee_load(y, size)) <=
                                               bound * (by_digits ? 1 : magnitude));
    }
}

TEST(rounding_is_bounded_idempotent_and_the_same_in_both_kernels)
{
    uint64_t seed = 3;
    for (size_t trial = 0; trial < 3000; trial++) {
        struct h5press_chunk_form dataset = random_dataset(&seed, 600);
        size_t bytes = dataset.chunk_bytes;
        int range = trial % 4 ? 45 : 300;
        struct h5press_rounding rounding =
            trial % 3 ? DIGITS((int)random_below(&seed, 2 * (size_t)range + 1) - range)
                      : BITS((int)random_below(&seed, 55));
        uint8_t *input = make_chunk(&seed, &dataset, trial % 2 ? NOISE : ROUGH, true);
        uint8_t *scalar = buffer_of(input, bytes, 0).data;
        uint8_t *vector = buffer_of(input, bytes, 0).data;
        h5press_simd_allow(false);
        h5press_round_chunk(rounding, &dataset.element, scalar, bytes);
        h5press_simd_allow(true);
        for (int pass = 0; pass < 2; pass++) {
            h5press_round_chunk(rounding, &dataset.element, vector, bytes);
            assert_memory_equal(scalar, vector, bytes);
        }
        if (dataset.element.kind == H5PRESS_FLOAT)
            check_bound(rounding, &dataset.element, input, vector, bytes);
        else
            assert_memory_equal(input, vector, bytes);
        free(input);
        free(scalar);
        free(vector);
    }
}

TEST(the_hosts_rounding_mode_changes_nothing)
{
    const struct h5press_element element = {H5PRESS_FLOAT, 4, HOST_IS_BIG_ENDIAN, false, false, 0};
    float values[] = {1, 2.25F, 3, 4};
    fesetround(FE_UPWARD);
    h5press_round_chunk(DIGITS(0), &element, (uint8_t *)values, sizeof values);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    assert_true(values[1] == 2);
}

RUN_TESTS(T(each_set_has_its_own_kernels_and_can_be_chosen), T(swapping_reverses_each_element),
          T(shuffle_follows_its_definition), T(fletcher32_kernels_agree),
          T(the_scale_is_netcdf4_pythons), T(known_roundings),
          T(fills_and_special_values_keep_their_bits),
          T(rounding_is_bounded_idempotent_and_the_same_in_both_kernels),
          T(the_hosts_rounding_mode_changes_nothing))
