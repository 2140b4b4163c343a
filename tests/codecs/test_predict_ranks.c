/* Pins what predict makes of values that recur, and of hidden rows. */
#include "tests/helpers/predict_check.h"
#include "tests/helpers/recurring.h"

static const struct array {
    const char *name;
    enum h5press_kind kind;
    enum recurring pattern;
    size_t size;
    size_t variety;
    uint64_t count;
    enum method method; /* at level 1 */
    double ratios[2];   /* raw size over stored size, at each level */
} arrays[] = {
    {"calibrated", H5PRESS_FLOAT, CALIBRATED, 4, 4096, 60000, METHOD_RANKS, {12.51, 13.16}},
    {"calibrated integers",
     H5PRESS_SIGNED,
     CALIBRATED,
     4,
     128,
     60000,
     METHOD_RANKS,
     {12.45, 13.01}},
    {"skewed", H5PRESS_FLOAT, SKEWED, 8, 3000, 60000, METHOD_RANKS, {5.15, 5.36}},
    {"identifiers", H5PRESS_UNSIGNED, SKEWED, 8, 200, 60000, METHOD_RANKS, {11.02, 11.02}},
    {"by stretch", H5PRESS_FLOAT, BY_STRETCH, 4, 16, 60000, METHOD_RANKS, {6.14, 6.73}},
    {"echoed", H5PRESS_FLOAT, ECHOED, 8, 1, 200000, METHOD_UNSHUFFLED, {1.81, 1.81}},
    {"3 channels", H5PRESS_FLOAT, CHANNELS, 4, 3, 60001, METHOD_RESIDUAL, {12.91, 12.91}},
    {"8 channels", H5PRESS_SIGNED, CHANNELS, 8, 8, 60000, METHOD_RESIDUAL, {25.79, 26.75}},
    {"385 channels", H5PRESS_SIGNED, CHANNELS, 2, 385, 131072, METHOD_RESIDUAL, {6.46, 6.46}},
};

/* Returns the ratio. */
static double round_trip(const struct array *array, enum predict_level level, bool is_foreign)
{
    struct h5press_chunk_form dataset = make_dataset(array->kind, array->size, 1, &array->count);
    dataset.element.big_endian = dataset.element.shuffled = is_foreign;
    uint8_t *chunk = make_recurring(&dataset, array->pattern, array->variety, 1);
    struct h5press_buffer stored = predict_round_trip(&dataset, chunk, level, H5PRESS_NO_ROUNDING);
    if (level == LEVEL_FAST && method_of(stored) != array->method)
        fail_msg("%s: the method is %d", array->name, (int)method_of(stored));
    free(stored.data);
    free(chunk);
    return (double)dataset.chunk_bytes / (double)stored.size;
}

TEST(arrays_keep_their_ratios_in_any_byte_order_and_behind_a_shuffle)
{
    for (const struct array *array = arrays; array < arrays + COUNT_OF(arrays); array++) {
        for (size_t i = 0; i < 4; i++) {
            double ratio = round_trip(array, i % 2 ? LEVEL_SMALL : LEVEL_FAST, i / 2);
            if (ratio < 0.98 * array->ratios[i % 2])
                fail_msg("%s: the ratio is %.2f, and was %.2f", array->name, ratio,
                         array->ratios[i % 2]);
        }
    }
}

RUN_TESTS(T(arrays_keep_their_ratios_in_any_byte_order_and_behind_a_shuffle))
