/* predict counts in the steps of an error bound, whether it rounded the values itself or not. */
#include "tests/helpers/predict_check.h"

static size_t stored_size(const struct h5press_chunk_form *dataset, const uint8_t *chunk,
                          struct h5press_rounding rounding)
{
    struct h5press_buffer stored = predict_round_trip(dataset, chunk, LEVEL_FAST, rounding);
    free(stored.data);
    return stored.size;
}

TEST(a_free_step_is_no_dearer_than_the_power_of_two_below_it)
{
    const double bounds[] = {0.0007, 0.003, 0.11};
    for (size_t trial = 0; trial < 2 * COUNT_OF(bounds); trial++) {
        uint64_t seed = trial;
        struct h5press_chunk_form dataset =
            make_dataset(H5PRESS_FLOAT, trial % 2 ? 8 : 4, 2, (uint64_t[]){150, 200});
        size_t bytes = dataset.chunk_bytes;
        uint8_t *chunk = make_chunk(&seed, &dataset, ROUGH, false);
        struct h5press_rounding free_step = h5press_rounding_within(bounds[trial / 2]);
        struct h5press_rounding binary_step = h5press_with_binary_step(free_step);
        uint8_t *coarse = buffer_of(chunk, bytes, 0).data;
        h5press_round_chunk(free_step, &dataset.element, coarse, bytes);

        size_t size = stored_size(&dataset, chunk, free_step);
        assert_in_range(size, 1, stored_size(&dataset, chunk, binary_step));
        /* A float32 holds few multiples of a fine step exactly, and then only the bound tells. */
        if (dataset.element.size == 8 || bounds[trial / 2] > 0.1)
            assert_int_equal(stored_size(&dataset, coarse, H5PRESS_NO_ROUNDING), size);
        free(chunk);
        free(coarse);
    }
}

RUN_TESTS(T(a_free_step_is_no_dearer_than_the_power_of_two_below_it))
