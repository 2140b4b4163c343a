/* predict on floats that were integers. */
#include "tests/helpers/predict_check.h"
#include "tests/helpers/scaled.h"

struct outcome {
    size_t size;
    enum method method;
};

/* Frees the chunk. */
static struct outcome round_trip(const struct h5press_chunk_form *dataset, uint8_t *chunk,
                                 enum predict_level level, struct h5press_rounding rounding)
{
    struct h5press_buffer stored = round_trip_in_both_sets(dataset, chunk, level, rounding);
    struct outcome outcome = {stored.size, method_of(stored)};
    free(stored.data);
    free(chunk);
    return outcome;
}

TEST(every_writer_costs_about_what_its_integers_do)
{
    enum { FLOAT32, WIDENED, FLOAT64, FORMS };
    static const struct {
        uint64_t shape[3];
        double bits[2]; /* for a value, at most, at each level */
    } chunks[] = {{{12, 40, 50}, {6.0, 4.7}}, {{744, 8, 8}, {5.6, 4.5}}, {{744, 4, 4}, {6.1, 6.1}}};
    for (size_t i = 0; i < COUNT_OF(chunks); i++)
        for (enum writer_kind writer = 0; writer < WRITERS; writer++)
            for (unsigned form = 0; form < FORMS && (writer != OWN_STEPS || i == 0); form++) {
                uint64_t seed = 1;
                struct h5press_chunk_form dataset =
                    make_dataset(H5PRESS_FLOAT, form == FLOAT32 ? 4 : 8, 3, chunks[i].shape);
                struct outcome stored = round_trip(
                    &dataset, make_scaled(&seed, &dataset, writer, form == WIDENED, false),
                    form == WIDENED ? LEVEL_SMALL : LEVEL_FAST, H5PRESS_NO_ROUNDING);
                size_t count = dataset.chunk_bytes / dataset.element.size;
                double bits = 8 * (double)stored.size / (double)count;
                /* In float64, a step for each plane is found only nearly, and needs corrections. */
                double corrections = writer == OWN_STEPS && form == FLOAT64 ? 3 : 0;
                if (bits > chunks[i].bits[form == WIDENED] + corrections)
                    fail_msg("chunk %zu, writer %d, form %u: %.2f bits", i, writer, form, bits);
            }
}

TEST(fills_byte_orders_and_shuffling)
{
    enum { BIG_ENDIAN_FORM = 1, SHUFFLED = 2, FILL = 4, WIDE = 8, SMALL = 16, FORMS = 32 };
    for (unsigned form = 0; form < FORMS; form++) {
        uint64_t seed = form;
        struct h5press_chunk_form dataset =
            make_dataset(H5PRESS_FLOAT, form & WIDE ? 8 : 4, 3, (const uint64_t[]){5, 31, 37});
        dataset.element.big_endian = form & BIG_ENDIAN_FORM;
        dataset.element.shuffled = form & SHUFFLED;
        dataset.element.has_fill = form & FILL;
        dataset.element.fill = form & FILL ? ieee_bits(-9999, dataset.element.size) : 0;
        uint8_t *chunk = make_scaled(&seed, &dataset, form % WRITERS, false, true);
        enum predict_level level = form & SMALL ? LEVEL_SMALL : LEVEL_FAST;
        assert_int_equal(round_trip(&dataset, chunk, level, H5PRESS_NO_ROUNDING).method,
                         METHOD_SCALED);
    }
}

TEST(a_rounding_finer_than_the_step_keeps_the_scale_at_level_2)
{
    uint64_t seed = 1;
    struct h5press_chunk_form dataset =
        make_dataset(H5PRESS_FLOAT, 4, 3, (const uint64_t[]){5, 40, 50});
    uint8_t *chunk = make_scaled(&seed, &dataset, GRIB_BINARY, true, false);
    struct h5press_rounding rounding = h5press_rounding_within(0x1p-12);
    assert_int_equal(round_trip(&dataset, chunk, LEVEL_SMALL, rounding).method, METHOD_SCALED);
}

TEST(what_release_1_1_coded_well_is_not_scaled)
{
    static const enum pattern patterns[] = {SMOOTH, ROUGH, BINARY_GRID, DECIMAL_DIVIDED};
    for (size_t i = 0; i < 2 * COUNT_OF(patterns); i++) {
        uint64_t seed = 1;
        struct h5press_chunk_form dataset =
            make_dataset(H5PRESS_FLOAT, i % 2 ? 8 : 4, 3, (const uint64_t[]){5, 40, 50});
        uint8_t *chunk = make_chunk(&seed, &dataset, patterns[i / 2], false);
        assert_true(round_trip(&dataset, chunk, LEVEL_SMALL, H5PRESS_NO_ROUNDING).method <
                    METHOD_MEMBERS);
    }
}

RUN_TESTS(T(every_writer_costs_about_what_its_integers_do), T(fills_byte_orders_and_shuffling),
          T(a_rounding_finer_than_the_step_keeps_the_scale_at_level_2),
          T(what_release_1_1_coded_well_is_not_scaled))
