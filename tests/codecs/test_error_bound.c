/* Rounding within an absolute error. exhaustive_rounding.c proves the same for every float32. */
#include "common/ieee.h"
#include "common/kernels/cpu.h"
#include "tests/helpers/testing.h"

#include <float.h>
#include <math.h>

enum { COUNT = 4099, USUAL_BOUNDS = 8 };

static const double bounds[] = {0.01,     0.1,   0.5,   0.75,    3,    1000, 1e-7,
                                1.999999, 1e-30, 3e-41, 1.5e-45, 1e30, 3e38, 1e300};

/* Any bits, every magnitude from a step upwards, and the floats around ties. */
static uint64_t awkward_value(uint64_t *seed, double step, size_t size)
{
    if (random_below(seed, 8) == 0)
        return random_bits(seed) >> (64 - 8 * size);
    size_t shift = 8 + random_below(seed, 56);
    double steps = (double)(random_bits(seed) >> shift) / 2;
    uint64_t near = ieee_bits(steps * step, size) + random_below(seed, 5) - 2;
    return ieee_magnitude(near, size) | (random_below(seed, 2) ? ieee_sign(size) : 0);
}

static void check_bound(double bound, size_t size, uint64_t *seed)
{
    static uint8_t input[COUNT * 8];
    static uint8_t results[2][COUNT * 8];
    struct h5press_rounding rounding = h5press_rounding_within(bound);
    double step = h5press_error_step(rounding, size);
    struct h5press_element element = {.kind = H5PRESS_FLOAT,
                                      .size = size,
                                      .big_endian = HOST_IS_BIG_ENDIAN,
                                      .has_fill = true,
                                      .fill = ieee_bits(step, size)};
    for (size_t i = 0; i < COUNT; i++)
        store_native(input + i * size, awkward_value(seed, step, size), size);
    for (int vector = 0; vector < 2; vector++) {
        h5press_simd_allow(vector);
        memcpy(results[vector], input, COUNT * size);
        h5press_round_chunk(rounding, &element, results[vector], COUNT * size);
    }
    assert_memory_equal(results[0], results[1], COUNT * size);
    h5press_round_chunk(rounding, &element, results[1], COUNT * size);
    assert_memory_equal(results[0], results[1], COUNT * size);

    size_t changed = 0;
    for (size_t at = 0; at < COUNT * size; at += size) {
        uint64_t x = load_native(input + at, size);
        uint64_t y = load_native(results[0] + at, size);
        if (x == y)
            continue;
        changed++;
        assert_true(fabsl((long double)ieee_value(x, size) - ieee_value(y, size)) <= bound);
        assert_true(x != element.fill && y != element.fill && (x ^ y) < ieee_sign(size));
    }
    assert_true(changed > 20);
}

TEST(the_bound_holds_and_rounding_twice_equals_rounding_once)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        for (int trial = 0; trial < 20; trial++)
            check_bound(bounds[i], trial % 2 ? 4 : 8, &seed);
}

TEST(the_step_is_within_a_hundredth_of_twice_the_bound)
{
    for (size_t i = 0; i < USUAL_BOUNDS; i++) {
        struct h5press_rounding rounding = h5press_rounding_within(bounds[i]);
        double step = h5press_error_step(rounding, 4);
        assert_true(step <= 2 * bounds[i] && step > 1.98 * bounds[i]);
        assert_true(h5press_error_step(h5press_with_binary_step(rounding), 4) ==
                    exp2(floor(log2(2 * bounds[i]))));
    }
}

TEST(a_bound_that_is_not_a_positive_float32_is_refused)
{
    const double refused[] = {0, -0.0, -1, NAN, INFINITY, -INFINITY, 1e-60};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        struct h5press_error error;
        assert_false(h5press_rounding_check(h5press_rounding_within(refused[i]), &error));
        assert_contains(error.text, "above zero");
    }
}

static size_t predict_size(const struct h5press_chunk_form *dataset, const uint8_t *chunk,
                           struct h5press_rounding rounding)
{
    struct h5press_values values =
        configured(&h5press_predict_filter, dataset, 2, (int)rounding.kind, rounding.precision);
    struct h5press_buffer stored =
        encoded(&h5press_predict_filter, &values, chunk, dataset->chunk_bytes);
    struct h5press_buffer expected = buffer_of(chunk, dataset->chunk_bytes, 0);
    h5press_round_chunk(rounding, &dataset->element, expected.data, expected.size);
    assert_true(decodes_to(&h5press_predict_filter, &values, stored.data, stored.size, 0,
                           expected.data, expected.size));
    free(expected.data);
    free(stored.data);
    return stored.size;
}

TEST(predict_gains_from_the_wider_step_even_when_it_is_not_told_of_it)
{
    for (size_t size = 4; size <= 8; size += 4) {
        struct h5press_chunk_form dataset =
            make_dataset(H5PRESS_FLOAT, size, 2, (uint64_t[]){200, 300});
        uint8_t *chunk = make_chunk(&(uint64_t){2}, &dataset, ROUGH, false);
        struct h5press_rounding rounding = h5press_rounding_within(0.015);
        size_t told = predict_size(&dataset, chunk, rounding);
        size_t binary = predict_size(&dataset, chunk, h5press_with_binary_step(rounding));
        size_t half_a_bit_each = dataset.chunk_bytes / size / 16;
        assert_true(told + half_a_bit_each < binary);
        h5press_round_chunk(rounding, &dataset.element, chunk, dataset.chunk_bytes);
        assert_int_equal(predict_size(&dataset, chunk, H5PRESS_NO_ROUNDING), told);
        free(chunk);
    }
}

RUN_TESTS(T(the_bound_holds_and_rounding_twice_equals_rounding_once),
          T(the_step_is_within_a_hundredth_of_twice_the_bound),
          T(a_bound_that_is_not_a_positive_float32_is_refused),
          T(predict_gains_from_the_wider_step_even_when_it_is_not_told_of_it))
