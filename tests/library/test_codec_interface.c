#include "filters/catalogue.h"
#include "lib/h5press_codec.h"
#include "tests/helpers/testing.h"

static h5press_array array_of(const struct h5press_chunk_form *dataset, uint8_t *fill)
{
    const struct h5press_element *element = &dataset->element;
    h5press_array array = {.type = (h5press_type)element->kind,
                           .big_endian = element->big_endian,
                           .element_size = element->size,
                           .rank = dataset->rank};
    memcpy(array.shape, dataset->chunk, sizeof array.shape);
    if (element->has_fill) {
        (element->big_endian ? store_be : store_le)(fill, element->fill, element->size);
        array.fill = fill;
    }
    return array;
}

/* What HDF5 would store: shuffle if asked, then the filter. */
static struct h5press_buffer stored_by_hdf5(struct h5press_compression compression,
                                            struct h5press_chunk_form dataset, bool shuffle,
                                            const uint8_t *values)
{
    struct h5press_error error;
    struct h5press_buffer buffer = buffer_of(values, dataset.chunk_bytes, 0);
    struct h5press_values size = {1, {(unsigned)dataset.element.size}};
    if (shuffle)
        assert_true(run_filter(h5press_find_filter(H5PRESS_ID_SHUFFLE), H5PRESS_ENCODE, &size,
                               &buffer, &error));
    dataset.element.shuffled = shuffle;
    struct h5press_values stored =
        h5press_recipe_values(compression.recipe, compression.level, H5PRESS_NO_ROUNDING);
    if (compression.filter->configure)
        assert_true(compression.filter->configure(&dataset, &stored, &error));
    assert_true(run_filter(compression.filter, H5PRESS_ENCODE, &stored, &buffer, &error));
    return buffer;
}

static void check_codec(h5press_codec_context *context, struct h5press_compression compression,
                        uint64_t *seed)
{
    struct h5press_chunk_form dataset = random_dataset(seed, 3000);
    dataset.element.shuffled = false;
    size_t bytes = dataset.chunk_bytes;
    uint8_t fill[8];
    h5press_array array = array_of(&dataset, fill);
    h5press_settings settings = {.codec = compression.recipe->name,
                                 .shuffle = (int)random_below(seed, 2),
                                 .mode = (int)random_below(seed, 3),
                                 .precision = 2};
    assert_int_equal(h5press_codec_configure(context, &array, &settings), H5PRESS_OK);
    uint8_t *values = make_chunk(seed, &dataset, (enum pattern)random_below(seed, PATTERNS), true);
    size_t capacity = h5press_codec_bound(context);
    uint8_t *chunk = malloc(capacity);
    size_t length = 0;
    assert_int_equal(h5press_codec_encode(context, values, bytes, chunk, capacity, &length),
                     H5PRESS_OK);
    /* liblzf does not clear its hash table, so it may find other matches the second time. */
    if (settings.mode == H5PRESS_LOSSLESS && strcmp(settings.codec, "lzf") != 0) {
        struct h5press_buffer stored =
            stored_by_hdf5(compression, dataset, settings.shuffle, values);
        assert_int_equal(length, stored.size);
        assert_memory_equal(chunk, stored.data, length);
        free(stored.data);
    }

    size_t size = 0;
    assert_int_equal(h5press_codec_peek(context, chunk, length, NULL, &size), H5PRESS_OK);
    assert_int_equal(size, bytes);
    uint8_t *back = malloc(bytes);
    assert_int_equal(h5press_codec_decode(context, chunk, length, back, bytes, &size), H5PRESS_OK);
    h5press_round_chunk((struct h5press_rounding){(enum h5press_rounding_kind)settings.mode, 2},
                        &dataset.element, values, bytes);
    assert_int_equal(size, bytes);
    assert_memory_equal(back, values, bytes);
    free(back);
    free(chunk);
    free(values);
}

TEST(every_codec_writes_the_filters_own_chunks_and_reads_them)
{
    uint64_t seed = 1;
    h5press_codec_context *context = h5press_codec_create();
    for (size_t i = 0; h5press_compression_at(i).filter; i++)
        for (int trial = 0; trial < 40; trial++)
            check_codec(context, h5press_compression_at(i), &seed);
    h5press_codec_destroy(context);
}

enum { ROWS = 30, COLUMNS = 40 };
static const h5press_array frame = {
    .type = H5PRESS_TYPE_SIGNED, .element_size = 2, .rank = 3, .shape = {1, ROWS, COLUMNS}};

struct example {
    h5press_codec_context *context;
    int16_t values[ROWS * COLUMNS];
    uint8_t chunk[4 * ROWS * COLUMNS];
    size_t length;
};

static void make_example(struct example *example, const h5press_settings *settings)
{
    example->context = h5press_codec_create();
    for (int i = 0; i < ROWS * COLUMNS; i++)
        example->values[i] = (int16_t)(i / COLUMNS * 99 + i % COLUMNS * 31 + i * i % 97 % 3);
    assert_int_equal(h5press_codec_configure(example->context, &frame, settings), H5PRESS_OK);
    assert_int_equal(h5press_codec_encode(example->context, example->values, sizeof example->values,
                                          example->chunk, sizeof example->chunk, &example->length),
                     H5PRESS_OK);
}

TEST(a_new_context_tells_a_predict_chunks_type_and_shape_and_undoes_its_shuffle)
{
    struct example example;
    make_example(&example, &(h5press_settings){.shuffle = 1});
    h5press_codec_context *reader = h5press_codec_create();
    h5press_array found;
    assert_int_equal(h5press_codec_peek(reader, example.chunk, example.length, &found, NULL), 0);
    assert_true(found.type == H5PRESS_TYPE_SIGNED && found.element_size == 2 && found.rank == 2);
    assert_true(found.shape[0] == ROWS && found.shape[1] == COLUMNS);
    int16_t back[ROWS * COLUMNS];
    size_t size = 0;
    assert_int_equal(
        h5press_codec_decode(reader, example.chunk, example.length, back, sizeof back, &size), 0);
    assert_memory_equal(back, example.values, sizeof back);
    h5press_codec_destroy(reader);
    h5press_codec_destroy(example.context);
}

TEST(too_small_a_capacity_is_not_overrun_and_the_need_is_told)
{
    struct example example;
    make_example(&example, NULL);
    size_t needed = 0;
    uint8_t *tight = malloc(example.length);
    for (size_t capacity = example.length - 1; capacity <= example.length; capacity++) {
        assert_int_equal(h5press_codec_encode(example.context, example.values,
                                              sizeof example.values, tight, capacity, &needed),
                         capacity < example.length ? H5PRESS_TOO_SMALL : H5PRESS_OK);
        assert_int_equal(needed, example.length);
    }
    assert_memory_equal(tight, example.chunk, example.length);
    assert_int_equal(h5press_codec_decode(example.context, example.chunk, example.length, tight,
                                          example.length, &needed),
                     H5PRESS_TOO_SMALL);
    assert_int_equal(needed, sizeof example.values);
    free(tight);
    h5press_codec_destroy(example.context);
}

static void assert_decode_fails(struct example *example, size_t length, h5press_status status,
                                const char *message)
{
    size_t size = 1;
    assert_int_equal(h5press_codec_decode(example->context, example->chunk, length, example->values,
                                          sizeof example->values, &size),
                     status);
    assert_int_equal(size, 0);
    assert_contains(h5press_codec_message(example->context), message);
}

TEST(bad_chunks_have_their_status_and_message)
{
    struct example example;
    make_example(&example, NULL);
    assert_decode_fails(&example, example.length - 1, H5PRESS_DAMAGED, "checksum");
    assert_decode_fails(&example, 0, H5PRESS_DAMAGED, "damaged");
    h5press_array other = frame;
    other.type = H5PRESS_TYPE_UNSIGNED;
    assert_int_equal(h5press_codec_configure(example.context, &other, NULL), H5PRESS_OK);
    assert_decode_fails(&example, example.length, H5PRESS_DAMAGED, "another type");
    example.chunk[0] = 99;
    assert_decode_fails(&example, example.length, H5PRESS_NEWER_FORMAT, "upgrade h5press");
    h5press_codec_destroy(example.context);

    for (size_t i = 0; h5press_compression_at(i).filter; i++) {
        make_example(&example,
                     &(h5press_settings){.codec = h5press_compression_at(i).recipe->name});
        assert_decode_fails(&example, example.length / 2, H5PRESS_DAMAGED, " ");
        h5press_codec_destroy(example.context);
    }
}

TEST(bad_descriptions_are_refused_and_change_nothing)
{
    static const struct {
        h5press_array array;
        h5press_settings settings;
        const char *message;
    } cases[] = {
        {{.element_size = 0}, {0}, "0 bytes"},
        {{.type = H5PRESS_TYPE_FLOAT, .element_size = 3}, {0}, "3 bytes"},
        {{.type = (h5press_type)99, .element_size = 4}, {0}, "type 99"},
        {{.element_size = 1, .rank = 33}, {0}, "rank 33"},
        {{.element_size = 1, .rank = 2, .shape = {5, 0}}, {0}, "axis 1"},
        {{.element_size = 1, .rank = 2, .shape = {UINT64_C(1) << 32, UINT64_C(1) << 32}},
         {0},
         "GiB"},
        {{.element_size = 1}, {.codec = "lzma"}, "'lzma' is not a codec"},
        {{.element_size = 1}, {.codec = "none"}, "name a codec"},
        {{.element_size = 1}, {.codec = "gzip", .level = 10}, "from 0 to 9"},
        {{.element_size = 1}, {.mode = 9}, "mode 9"},
        {{.element_size = 1}, {.mode = H5PRESS_BITS, .precision = -1}, "-1 mantissa bits"},
    };
    struct example example;
    make_example(&example, NULL);
    size_t bound = h5press_codec_bound(example.context);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(
            h5press_codec_configure(example.context, &cases[i].array, &cases[i].settings),
            H5PRESS_INVALID);
        assert_contains(h5press_codec_message(example.context), cases[i].message);
        assert_int_equal(h5press_codec_bound(example.context), bound);
    }
    assert_int_equal(h5press_codec_encode(example.context, example.values, 7, example.chunk,
                                          sizeof example.chunk, &example.length),
                     H5PRESS_INVALID);
    h5press_codec_destroy(example.context);
}

/* bitshuffle's chunks do not record their element size, so it cannot do without the array. */
TEST(a_context_with_no_array_decodes_rightly_or_is_refused)
{
    for (size_t i = 0; h5press_compression_at(i).filter; i++) {
        struct h5press_compression compression = h5press_compression_at(i);
        h5press_settings settings = {.codec = compression.recipe->name};
        settings.level = h5press_recipe_has_levels(compression.recipe);
        struct example example;
        make_example(&example, &settings);
        if (h5press_codec_configure(example.context, NULL, &settings) == H5PRESS_OK) {
            int16_t back[ROWS * COLUMNS] = {0};
            size_t size = 0;
            h5press_status status = h5press_codec_decode(example.context, example.chunk,
                                                         example.length, back, sizeof back, &size);
            assert_int_equal(status, H5PRESS_OK);
            assert_memory_equal(back, example.values, sizeof back);
        } else {
            assert_contains(settings.codec, "bitshuffle");
            assert_contains(h5press_codec_message(example.context), "describe the array");
        }
        h5press_codec_destroy(example.context);
    }
}

RUN_TESTS(T(every_codec_writes_the_filters_own_chunks_and_reads_them),
          T(a_new_context_tells_a_predict_chunks_type_and_shape_and_undoes_its_shuffle),
          T(too_small_a_capacity_is_not_overrun_and_the_need_is_told),
          T(bad_chunks_have_their_status_and_message),
          T(a_context_with_no_array_decodes_rightly_or_is_refused),
          T(bad_descriptions_are_refused_and_change_nothing))
