/* predict's method for labels, on generated maps. */
#include "filters/predict/format/header.h"
#include "filters/predict/stored_values.h"
#include "tests/helpers/labels.h"
#include "tests/helpers/testing.h"

/* The size after a round trip, which must have used the method if and only if at level 2. */
static size_t stored_size(const struct h5press_chunk_form *dataset, const uint8_t *chunk, int level)
{
    const struct h5press_filter *predict = &h5press_predict_filter;
    size_t bytes = dataset->chunk_bytes;
    struct h5press_error error;
    struct h5press_values values = h5press_predict_user_values((int)level, H5PRESS_NO_ROUNDING);
    assert_true(predict->configure(dataset, &values, &error));
    struct h5press_buffer stored = encoded(predict, &values, chunk, bytes);
    assert_true(decodes_to(predict, &values, stored.data, stored.size, 0, chunk, bytes));
    assert_int_equal(((uint8_t *)stored.data)[1] == METHOD_LABELS, level == LEVEL_SMALL);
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
