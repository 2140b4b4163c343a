/* predict's method for labels, on generated maps. */
#include "tests/helpers/labels.h"
#include "tests/helpers/predict_check.h"

/* The size after a round trip, which must have used the method if and only if at level 2. */
static size_t stored_size(const struct h5press_chunk_form *dataset, const uint8_t *chunk,
                          enum predict_level level)
{
    struct h5press_buffer stored = predict_round_trip(dataset, chunk, level, H5PRESS_NO_ROUNDING);
    assert_int_equal(method_of(stored) == METHOD_LABELS, level == LEVEL_SMALL);
    free(stored.data);
    return stored.size;
}

TEST(labels_of_every_size_keep_their_gain)
{
    const uint64_t shape[] = {300, 200};
    for (size_t size = 1; size <= 8; size++) {
        for (size_t kinds = 4; kinds <= 4000; kinds *= 1000) {
            uint64_t seed = size;
            struct h5press_chunk_form dataset = make_dataset(H5PRESS_UNSIGNED, size, 2, shape);
            uint8_t *chunk = make_labels(&seed, &dataset, (size_t)shape[1], kinds);
            size_t fast = stored_size(&dataset, chunk, LEVEL_FAST);
            assert_in_range(stored_size(&dataset, chunk, LEVEL_SMALL), 1, fast * 6 / 10);
            free(chunk);
        }
    }
}

RUN_TESTS(T(labels_of_every_size_keep_their_gain))
