/* The bit shuffle, with and without vectors, against its definition. */
#include "common/kernels/bit_shuffle.h"
#include "tests/helpers/testing.h"

static void check_shape(size_t count, size_t size, uint64_t *seed)
{
    size_t bytes = count * size;
    uint8_t *elements = malloc(bytes);
    uint8_t *expected = calloc(bytes, 1);
    uint8_t *rows = malloc(bytes);
    uint8_t *back = malloc(bytes);
    uint8_t *scratch = malloc(bytes + count);
    random_bytes(seed, elements, bytes);
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; row < 8 * size; row++)
            if (elements[i * size + row / 8] >> row % 8 & 1)
                expected[row * (count / 8) + i / 8] |= (uint8_t)(1U << i % 8);

    for (int vectors = 0; vectors < 2; vectors++) {
        h5press_simd_allow(vectors);
        memset(rows, 0, bytes);
        memset(back, 0, bytes);
        h5press_shuffle_bits(rows, elements, count, size, scratch);
        assert_memory_equal(rows, expected, bytes);
        h5press_unshuffle_bits(back, expected, count, size, scratch);
        assert_memory_equal(back, elements, bytes);
    }
    free(scratch);
    free(back);
    free(rows);
    free(expected);
    free(elements);
}

TEST(every_bit_goes_where_the_definition_says_and_back)
{
    static const size_t sizes[] = {1, 2, 3, 4, 8, 12, 16};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (size_t groups = 1; groups <= 75; groups++)
            check_shape(groups * H5PRESS_BIT_GROUP, sizes[i], &seed);
}

RUN_TESTS(T(every_bit_goes_where_the_definition_says_and_back))
