/* predict's level 2. */
#include "common/ieee.h"
#include "filters/predict/fitted/fitted.h"
#include "filters/predict/fitted/plan.h"
#include "filters/predict/residual/residual.h"
#include "tests/helpers/predict_check.h"

#include <math.h>

static const struct h5press_filter *const predict = &h5press_predict_filter;

struct outcome {
    bool fitted;
    double gain; /* level 1's size over level 2's */
};

static struct outcome round_trip(const struct h5press_chunk_form *dataset,
                                 struct h5press_rounding rounding, const uint8_t *chunk)
{
    struct h5press_buffer rival = predict_round_trip(dataset, chunk, LEVEL_FAST, rounding);
    struct h5press_buffer stored = round_trip_in_both_sets(dataset, chunk, LEVEL_SMALL, rounding);
    assert_true(stored.size <= rival.size);
    assert_int_not_equal(method_of(rival), METHOD_FITTED);
    struct outcome outcome = {method_of(stored) == METHOD_FITTED,
                              (double)rival.size / (double)stored.size};
    free(stored.data);
    free(rival.data);
    return outcome;
}

TEST(any_array_comes_back_and_is_no_larger_than_at_level_1)
{
    uint64_t seed = 1;
    size_t fitted = 0;
    for (size_t trial = 0; trial < trials(150); trial++) {
        struct h5press_chunk_form dataset = random_dataset(&seed, (size_t)2048 << trial % 6);
        uint8_t *chunk = random_chunk(&seed, &dataset);
        fitted += round_trip(&dataset, random_rounding(&seed, 6), chunk).fitted;
        free(chunk);
    }
    bool ran_all = trials(150) == 150; /* a few trials may hold no array that suits the method */
    assert_true(fitted > 10 || !ran_all);
}

/* Writes the fitted method even where it loses. Returns false if it declines the array. */
static bool forced_round_trip(const struct h5press_chunk_form *dataset, const uint8_t *chunk)
{
    size_t bytes = dataset->chunk_bytes;
    struct h5press_error error;
    struct h5press_call call = {.workspace = h5press_workspace_create(), .error = &error};
    struct source source = {.element = dataset->element, .chunk = chunk, .bytes = bytes};
    struct header header = {
        .element = dataset->element, .count = bytes / dataset->element.size, .bytes = bytes};
    for (int axis = dataset->rank > MAX_AXES ? dataset->rank - MAX_AXES : 0; axis < dataset->rank;
         axis++)
        header.shape[header.rank++] = dataset->chunk[axis];
    for (int axis = 0; axis < dataset->rank - MAX_AXES; axis++)
        header.shape[0] *= dataset->chunk[axis];

    size_t size = 4 * bytes + 4 * KIB;
    uint8_t *stored = malloc(size + CHECKSUM_BYTES);
    assert_true(h5press_residual_encode(&call, &source, &header,
                                        &(struct writer){stored, stored + size, false}));
    assert_true(h5press_fitted_encode(&call, &source, &header, stored, &size));
    bool fitted = stored[METHOD_AT] == METHOD_FITTED;
    mend_predict_checksum(stored, size + CHECKSUM_BYTES);
    for (int vector = 0; fitted && vector < 2; vector++) {
        h5press_simd_allow(vector);
        assert_true(decodes_to(predict, &(struct h5press_values){0}, stored, size + CHECKSUM_BYTES,
                               0, chunk, bytes));
    }
    free(stored);
    h5press_workspace_destroy(call.workspace);
    return fitted;
}

TEST(the_method_is_right_also_for_arrays_that_do_not_suit_it)
{
    uint64_t seed = 3;
    size_t fitted = 0;
    for (size_t trial = 0; trial < trials(400); trial++) {
        struct h5press_chunk_form dataset = random_dataset(&seed, (size_t)2048 << trial % 4);
        uint8_t *chunk = random_chunk(&seed, &dataset);
        h5press_simd_allow(trial % 2);
        if (dataset.element.kind != H5PRESS_OPAQUE)
            fitted += forced_round_trip(&dataset, chunk);
        free(chunk);
    }
    assert_true(fitted > trials(150));
}

static double uniform(uint64_t *seed)
{
    return (double)(random_bits(seed) >> 11) * 0x1p-53;
}

static double poisson(uint64_t *seed, double mean)
{
    double count = 0;
    for (double product = uniform(seed); product > exp(-mean); count++)
        product *= uniform(seed);
    return count;
}

enum content {
    WAVES,
    OCEAN,
    FEW_COUNTS,
    MANY_COUNTS,
    LARGE_INTEGERS,
    NEAR_DECIMALS,
    ALL_BITS,
    CHANNELS,
    COLOURS
};

struct field {
    const char *name;
    enum content content;
    enum h5press_kind kind;
    size_t size;
    uint64_t shape[3];
    double gain;
};

static double value_at(const struct field *field, uint64_t *seed, double x, double y, double z)
{
    double waves =
        40 * sin(0.21 * x + 0.13 * y + 0.1 * z) + 25 * cos(0.07 * x - 0.3 * y) + 2 * uniform(seed);
    bool in_gap = fmod(x, 200) < 7 || fmod(y, 90) < 5; /* between a detector's modules */
    switch (field->content) {
    case OCEAN:
        return sin(0.05 * x) * cos(0.08 * y) + 0.03 * z > 0.4 ? NAN : rint(waves);
    case FEW_COUNTS:
        return in_gap ? -1 : poisson(seed, 0.01);
    case MANY_COUNTS:
        return in_gap ? -1 : poisson(seed, 3 + 2 * sin(0.01 * x));
    case LARGE_INTEGERS:
        return waves * 1e8;
    case NEAR_DECIMALS:
        return (double)((float)(rint(waves * 10) / 10 + 20) - 20.0F);
    case ALL_BITS:
        return waves / 3;
    case CHANNELS:
        return rint((100 + 900 * x) * (sin((0.3 + 0.1 * x) * y) + sin(0.11 * y)) +
                    4 * uniform(seed));
    case COLOURS: { /* which share their fine detail */
        uint64_t pixel = (uint64_t)(1000 * z + y);
        return rint(100 + (30 + 10 * x) * sin(0.7 * y) * cos(0.5 * z) + 3 * uniform(&pixel) +
                    uniform(seed));
    }
    default:
        return rint(waves) + 70;
    }
}

static uint8_t *make_field(const struct field *field, struct h5press_chunk_form *dataset)
{
    uint64_t seed = 2;
    *dataset = make_dataset(field->kind, field->size, 3, field->shape);
    uint8_t *chunk = malloc(dataset->chunk_bytes);
    uint8_t *at = chunk;
    for (uint64_t z = 0; z < field->shape[0]; z++) {
        for (uint64_t y = 0; y < field->shape[1]; y++) {
            for (uint64_t x = 0; x < field->shape[2]; x++, at += field->size) {
                double value = value_at(field, &seed, (double)x, (double)y, (double)z);
                store_native(at,
                             field->kind == H5PRESS_FLOAT ? ieee_bits(value, field->size)
                                                          : (uint64_t)llrint(value),
                             field->size);
            }
        }
    }
    return chunk;
}

/* The gains are pinned, so that a poorer fit cannot pass unnoticed behind the fallback. */
TEST(each_kind_of_field_keeps_its_gain_over_level_1)
{
    static const struct field fields[] = {
        {"planes", WAVES, H5PRESS_FLOAT, 4, {12, 50, 130}, 1.543},
        {"one plane", WAVES, H5PRESS_SIGNED, 2, {1, 201, 77}, 1.432},
        {"small chunk", WAVES, H5PRESS_FLOAT, 4, {1, 64, 64}, 1.270},
        {"series", WAVES, H5PRESS_FLOAT, 8, {1, 1, 30011}, 1.390},
        {"few long rows", WAVES, H5PRESS_SIGNED, 4, {1, 5, 9001}, 1.441},
        {"cube", WAVES, H5PRESS_FLOAT, 4, {32, 32, 32}, 1.291},
        {"many small planes", WAVES, H5PRESS_FLOAT, 4, {300, 10, 10}, 1.436},
        {"few narrow planes", WAVES, H5PRESS_FLOAT, 4, {5, 500, 9}, 1.486},
        {"two parts", WAVES, H5PRESS_UNSIGNED, 1, {1, 700, 801}, 1.646},
        {"ocean", OCEAN, H5PRESS_FLOAT, 4, {8, 60, 120}, 1.492},
        {"sparse frame", FEW_COUNTS, H5PRESS_SIGNED, 4, {1, 400, 1100}, 3.117},
        {"dense frame", MANY_COUNTS, H5PRESS_SIGNED, 4, {1, 200, 500}, 1.283},
        {"two words", LARGE_INTEGERS, H5PRESS_SIGNED, 8, {1, 150, 200}, 1.031},
        {"corrections", NEAR_DECIMALS, H5PRESS_FLOAT, 4, {1, 150, 200}, 1.118},
        {"across zero", ALL_BITS, H5PRESS_FLOAT, 4, {1, 150, 200}, 1.107},
        {"channels", CHANNELS, H5PRESS_SIGNED, 4, {1, 6000, 6}, 1.278},
        {"colours", COLOURS, H5PRESS_UNSIGNED, 1, {64, 64, 3}, 1.424},
        {"four channels", CHANNELS, H5PRESS_SIGNED, 2, {1, 9000, 4}, 1.521},
    };
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        struct h5press_chunk_form dataset;
        uint8_t *chunk = make_field(field, &dataset);
        struct outcome outcome = round_trip(&dataset, H5PRESS_NO_ROUNDING, chunk);
        if (outcome.gain < 0.99 * field->gain)
            fail_msg("%s: the gain is %.3f, and was %.3f", field->name, outcome.gain, field->gain);
        free(chunk);
    }
}

/* Time goes by cells, and by the runs of elements between gaps. */
TEST(a_short_last_axis_leaves_few_gaps)
{
    for (uint32_t channels = 2; channels <= 4; channels++) {
        struct header header = {.rank = 4, .shape = {16, 64, 64, channels}};
        header.part_length = header.count = (size_t)16 * 64 * 64 * channels;
        struct plan plan;
        assert_true(h5press_plan_part(&header, header.count, &plan));
        assert_int_equal(plan.layout.width, 64 * channels);
        assert_true(layout_steps(&plan.layout) * LANES < header.count * 9 / 8);
    }
}

TEST(words_that_look_like_marks_are_kept)
{
    struct h5press_chunk_form dataset;
    uint8_t *chunk =
        make_field(&(struct field){"", WAVES, H5PRESS_SIGNED, 4, {1, 100, 200}, 0}, &dataset);
    for (uint32_t i = 0; i < 40; i++)
        store_native(chunk + 4 * (size_t)(499 * i), 0x7FFFFFFEU + i % 5, 4);
    assert_true(forced_round_trip(&dataset, chunk));
    free(chunk);
}

TEST(scratch_is_a_few_times_a_usual_chunk)
{
    struct h5press_chunk_form dataset;
    uint8_t *chunk =
        make_field(&(struct field){"", WAVES, H5PRESS_FLOAT, 4, {16, 128, 128}, 0}, &dataset);
    struct h5press_values values = predict_values(&dataset, LEVEL_SMALL, H5PRESS_NO_ROUNDING);
    size_t bytes = dataset.chunk_bytes;
    size_t size = predict->bound(bytes);
    uint8_t *stored = malloc(size);
    struct h5press_error error;
    struct h5press_call writing = {.values = values.at,
                                   .count = values.count,
                                   .workspace = h5press_workspace_create(),
                                   .error = &error};
    struct h5press_call reading = writing;
    reading.workspace = h5press_workspace_create();
    assert_true(predict->encode(&writing, chunk, bytes, stored, &size));
    assert_int_equal(stored[METHOD_AT], METHOD_FITTED);
    assert_int_equal(predict->decode(&reading, stored, size, chunk, &bytes), H5PRESS_DECODED);
    assert_in_range(h5press_scratch_size(writing.workspace, H5PRESS_AREA_CODEC), bytes, 5 * bytes);
    assert_in_range(h5press_scratch_size(reading.workspace, H5PRESS_AREA_CODEC), bytes,
                    5 * bytes / 2);
    h5press_workspace_destroy(writing.workspace);
    h5press_workspace_destroy(reading.workspace);
    free(stored);
    free(chunk);
}

/* With its checksum made to fit, a damaged chunk fails in every set, or gives the same in each. */
TEST(damage_is_an_error_and_no_crash)
{
    struct h5press_chunk_form dataset;
    uint8_t *chunk =
        make_field(&(struct field){"", OCEAN, H5PRESS_FLOAT, 8, {3, 30, 70}, 0}, &dataset);
    struct h5press_values values = predict_values(&dataset, LEVEL_SMALL, H5PRESS_NO_ROUNDING);
    struct h5press_buffer stored = encoded(predict, &values, chunk, dataset.chunk_bytes);
    assert_int_equal(method_of(stored), METHOD_FITTED);
    size_t refused = 0;
    size_t trials = min_u64(stored.size - CHECKSUM_BYTES, 600);
    for (size_t at = 0; at < trials; at++) {
        struct h5press_buffer damaged[2];
        bool decoded[2];
        for (int vector = 0; vector < 2; vector++) {
            struct h5press_error error;
            damaged[vector] = buffer_of(stored.data, stored.size, 0);
            ((uint8_t *)damaged[vector].data)[at] ^= (uint8_t)(1 << at % 8);
            mend_predict_checksum(damaged[vector].data, stored.size);
            h5press_simd_allow(vector);
            decoded[vector] =
                run_filter(predict, H5PRESS_DECODE, &values, &damaged[vector], &error);
        }
        assert_int_equal(decoded[0], decoded[1]);
        assert_memory_equal(damaged[0].data, damaged[1].data, damaged[0].size);
        refused += !decoded[0];
        free(damaged[0].data);
        free(damaged[1].data);
    }
    assert_true(refused > trials * 9 / 10);
    free(stored.data);
    free(chunk);
}

RUN_TESTS(T(the_method_is_right_also_for_arrays_that_do_not_suit_it),
          T(any_array_comes_back_and_is_no_larger_than_at_level_1),
          T(each_kind_of_field_keeps_its_gain_over_level_1), T(words_that_look_like_marks_are_kept),
          T(a_short_last_axis_leaves_few_gaps), T(scratch_is_a_few_times_a_usual_chunk),
          T(damage_is_an_error_and_no_crash))
