/* Elements with members: their stored list, their chunks, and the codec interface. */
#include "filters/predict/stored_members.h"
#include "lib/h5press_codec.h"
#include "tests/helpers/testing.h"

#include <math.h>

static struct h5press_run random_run(uint64_t *seed)
{
    struct h5press_run run = {.kind = (enum h5press_kind)random_below(seed, 4),
                              .big_endian = random_below(seed, 4) == 0,
                              .size = 1 + (uint32_t)random_below(seed, 8),
                              .count = 1 + (uint32_t)random_below(seed, 4) / 2};
    if (run.kind == H5PRESS_FLOAT)
        run.size = 2U << random_below(seed, 3);
    while (random_below(seed, 8) == 0)
        h5press_run_repeat(&run, 1 + random_below(seed, 4));
    return run;
}

/* Returns the element's size. Half of all types repeat a pattern. */
static size_t random_members(uint64_t *seed, size_t most_runs, struct h5press_members *members)
{
    *members = (struct h5press_members){0};
    h5press_members_add(members, 0, (struct h5press_run){H5PRESS_SIGNED, .size = 2, .count = 1});
    size_t period = random_below(seed, 2) ? 2 + random_below(seed, 3) : SIZE_MAX;
    for (size_t i = random_below(seed, most_runs); i > 0; i--)
        h5press_members_add(members, members->bytes,
                            members->count > period ? members->runs[members->count - period]
                                                    : random_run(seed));
    size_t repeats = 1 + random_below(seed, 4) / 2;
    size_t size = repeats * (members->bytes + random_below(seed, 2));
    h5press_members_finish(members, size, repeats);
    return size;
}

TEST(a_stored_list_reads_back_whole_or_as_its_start)
{
    enum { ROOM = 9 };
    uint64_t seed = 1;
    size_t cut = 0;
    for (int trial = 0; trial < 1000; trial++) {
        struct h5press_members members;
        struct h5press_members back;
        unsigned values[ROOM];
        size_t size = random_members(&seed, 40, &members);
        size_t used = h5press_members_pack(&members, values, ROOM);
        bool fits = used > 0;
        used = fits ? used : h5press_members_pack_first(&members, values, ROOM);
        h5press_members_unpack(values, used, size, &back);
        cut += !fits;
        assert_int_equal(back.is_cut_short, !fits);
        assert_int_equal(back.bytes * back.repeats, size);
        assert_in_range(back.count, fits ? members.count : 2, members.count);
        for (size_t i = 0; i < back.count - !fits; i++) {
            assert_true(h5press_runs_are_alike(&back.runs[i], &members.runs[i]));
            assert_int_equal(back.runs[i].count, members.runs[i].count);
        }
    }
    assert_in_range(cut, 100, 900);
}

TEST(random_types_come_back_and_damage_is_survived)
{
    const struct h5press_filter *predict = &h5press_predict_filter;
    uint64_t seed = 2;
    size_t by_members = 0;
    for (int trial = 0; trial < 60; trial++) {
        struct h5press_chunk_form dataset = make_dataset(H5PRESS_OPAQUE, 1, 1, (uint64_t[]){1});
        size_t size = random_members(&seed, trial % 4 ? 6 : 60, &dataset.members);
        size_t count = 1 + random_below(&seed, 900);
        size_t tail = 4 * random_below(&seed, 2);
        size_t bytes = count * size + tail;
        dataset.element = (struct h5press_element){.size = size, .shuffled = trial % 2};
        dataset.chunk[0] = count;
        dataset.chunk_bytes = count * size;
        dataset.size_is_exact = tail == 0;
        /* Each byte of an element wanders by itself. */
        uint8_t *data = calloc(bytes, 1);
        size_t step = dataset.element.shuffled ? 1 : size;
        for (size_t i = 0; i < bytes; i++)
            data[i] = (uint8_t)(i < step ? i : data[i - step] + random_below(&seed, 2));

        struct h5press_values values = configured(predict, &dataset, 0, 0, 0);
        struct h5press_buffer chunk = encoded(predict, &values, data, bytes);
        assert_true(decodes_to(predict, &values, chunk.data, chunk.size, 0, data, bytes));
        by_members += ((uint8_t *)chunk.data)[1] == 3;
        for (int damage = 0; damage < 8; damage++) {
            struct h5press_error error;
            struct h5press_buffer copy = buffer_of(chunk.data, chunk.size, 0);
            ((uint8_t *)copy.data)[random_below(&seed, min_u64(copy.size, 40))] ^= 1 << damage;
            mend_predict_checksum(copy.data, copy.size);
            if (!run_filter(predict, H5PRESS_DECODE, &values, &copy, &error))
                assert_contains(error.text, "chunk");
            free(copy.data);
        }
        free(chunk.data);
        free(data);
    }
    assert_true(by_members >= 20);
}

enum { COUNT = 4000 };

struct row {
    double time;
    float place[6];
    int32_t step;
    char name[4];
};

static const h5press_member row_members[] = {
    {H5PRESS_TYPE_FLOAT, HOST_IS_BIG_ENDIAN, .size = 8, .offset = offsetof(struct row, time)},
    {H5PRESS_TYPE_FLOAT, HOST_IS_BIG_ENDIAN, 4, offsetof(struct row, place), 1, {6}},
    {H5PRESS_TYPE_SIGNED, HOST_IS_BIG_ENDIAN, .size = 4, .offset = offsetof(struct row, step)},
};

/* Encodes, peeks and decodes `size` bytes. Returns the chunk's length. */
static size_t round_trip(h5press_codec_context *context, const h5press_array *array,
                         const h5press_settings *settings, const void *values, void *back,
                         h5press_array *seen)
{
    size_t size = array->element_size * (size_t)array->shape[0];
    size_t length = 0;
    assert_int_equal(h5press_codec_configure(context, array, settings), H5PRESS_OK);
    size_t capacity = h5press_codec_bound(context);
    uint8_t *chunk = malloc(capacity);
    assert_int_equal(h5press_codec_encode(context, values, size, chunk, capacity, &length),
                     H5PRESS_OK);
    assert_int_equal(h5press_codec_peek(context, chunk, length, seen, NULL), H5PRESS_OK);
    assert_int_equal(h5press_codec_decode(context, chunk, length, back, size, &size), H5PRESS_OK);
    free(chunk);
    return length;
}

TEST(the_codec_interface_takes_a_compound_and_peeks_at_it)
{
    static struct row rows[COUNT];
    static struct row back[COUNT];
    for (int i = 0; i < COUNT; i++) {
        rows[i] = (struct row){.time = 1 + i / 7.0, .step = 3 * i * i, .name = "abc"};
        for (int j = 0; j < 6; j++)
            rows[i].place[j] = (float)(5 + sin(i / 900.0 + j));
    }
    h5press_codec_context *context = h5press_codec_create();
    h5press_array array = {.element_size = sizeof *rows, .rank = 1, .shape = {COUNT}};
    h5press_array seen;
    size_t as_bytes = round_trip(context, &array, NULL, rows, back, &seen);
    array.type = H5PRESS_TYPE_COMPOUND;
    array.members = row_members;
    array.member_count = COUNT_OF(row_members);
    for (int shuffle = 0; shuffle < 2; shuffle++) {
        h5press_settings settings = {.shuffle = shuffle, .mode = H5PRESS_ERROR, .error = 1};
        assert_true(2 * round_trip(context, &array, &settings, rows, back, &seen) < as_bytes);
        assert_memory_equal(back, rows, sizeof rows);
        assert_int_equal(seen.type, H5PRESS_TYPE_COMPOUND);
        assert_int_equal(seen.member_count, COUNT_OF(row_members));
        for (size_t i = 0; i < seen.member_count; i++) {
            assert_int_equal(seen.members[i].type, row_members[i].type);
            assert_int_equal(seen.members[i].size, row_members[i].size);
            assert_int_equal(seen.members[i].offset, row_members[i].offset);
            assert_int_equal(seen.members[i].shape[0], row_members[i].shape[0]);
        }
    }
    h5press_codec_destroy(context);
}

TEST(the_codec_interface_rounds_parts_by_an_error_bound_only)
{
    static float values[2 * COUNT];
    static float back[2 * COUNT];
    const float fill[] = {-99.9F, 88.8F};
    for (int i = 0; i < 2 * COUNT; i++)
        values[i] = i < 2 ? fill[i] : (float)(9 * sin(i / 300.0));
    const h5press_member pair = {H5PRESS_TYPE_FLOAT, HOST_IS_BIG_ENDIAN, 4, 0, 1, {2}};
    h5press_codec_context *context = h5press_codec_create();
    for (int trial = 0; trial < 8; trial++) {
        h5press_array array = {.type = H5PRESS_TYPE_COMPLEX,
                               .big_endian = HOST_IS_BIG_ENDIAN,
                               .element_size = sizeof fill,
                               .rank = 1,
                               .shape = {COUNT},
                               .fill = fill};
        if (trial / 4) {
            array.type = H5PRESS_TYPE_ARRAY;
            array.members = &pair;
            array.member_count = 1;
        }
        h5press_settings settings = {.codec = trial / 2 % 2 ? "zstd" : "predict",
                                     .shuffle = trial % 2,
                                     .mode = H5PRESS_BITS};
        size_t exact = round_trip(context, &array, &settings, values, back, NULL);
        assert_memory_equal(back, values, sizeof values);
        settings.mode = H5PRESS_ERROR;
        settings.error = 0.25;
        assert_true(2 * round_trip(context, &array, &settings, values, back, NULL) < exact);
        assert_memory_equal(back, fill, sizeof fill);
        for (int i = 0; i < 2 * COUNT; i++)
            assert_true(fabsf(back[i] - values[i]) <= 0.25F);
    }
    h5press_codec_destroy(context);
}

TEST(the_codec_interface_takes_float16)
{
    static uint16_t values[COUNT];
    static uint16_t back[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = (uint16_t)(abs(7 * (i - COUNT / 2)) | (i < COUNT / 2 ? 0x8000 : 0));
    h5press_codec_context *context = h5press_codec_create();
    h5press_array array = {.type = H5PRESS_TYPE_FLOAT,
                           .big_endian = HOST_IS_BIG_ENDIAN,
                           .element_size = 2,
                           .rank = 1,
                           .shape = {COUNT}};
    h5press_array seen;
    assert_true(round_trip(context, &array, NULL, values, back, &seen) < 200);
    assert_memory_equal(back, values, sizeof values);
    assert_int_equal(seen.type, H5PRESS_TYPE_FLOAT);
    assert_int_equal(seen.element_size, 2);
    h5press_codec_destroy(context);
}

TEST(the_codec_interface_refuses_impossible_members)
{
    static const struct {
        h5press_type type;
        h5press_member second;
        const char *message;
    } cases[] = {
        {H5PRESS_TYPE_COMPOUND, {H5PRESS_TYPE_FLOAT, .size = 3, .offset = 4}, "invalid type"},
        {H5PRESS_TYPE_COMPOUND, {H5PRESS_TYPE_COMPOUND, .size = 4, .offset = 4}, "invalid type"},
        {H5PRESS_TYPE_COMPOUND, {H5PRESS_TYPE_SIGNED, 0, 1, 4, 1, {1ULL << 32}}, "invalid type"},
        {H5PRESS_TYPE_COMPOUND, {H5PRESS_TYPE_FLOAT, .size = 4, .offset = 3}, "order of their"},
        {H5PRESS_TYPE_COMPOUND, {H5PRESS_TYPE_FLOAT, .size = 4, .offset = 5}, "past the element"},
        {H5PRESS_TYPE_ARRAY, {H5PRESS_TYPE_FLOAT, .size = 4, .offset = 4}, "has one member"},
        {H5PRESS_TYPE_FLOAT, {H5PRESS_TYPE_FLOAT, .size = 4, .offset = 4}, "only a compound"},
    };
    h5press_codec_context *context = h5press_codec_create();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        h5press_member members[] = {{H5PRESS_TYPE_FLOAT, .size = 4}, cases[i].second};
        h5press_array array = {cases[i].type, .element_size = 8, .members = members,
                               .member_count = COUNT_OF(members)};
        assert_int_equal(h5press_codec_configure(context, &array, NULL), H5PRESS_INVALID);
        assert_contains(h5press_codec_message(context), cases[i].message);
    }
    h5press_codec_destroy(context);
}

RUN_TESTS(T(a_stored_list_reads_back_whole_or_as_its_start),
          T(random_types_come_back_and_damage_is_survived),
          T(the_codec_interface_takes_a_compound_and_peeks_at_it),
          T(the_codec_interface_rounds_parts_by_an_error_bound_only),
          T(the_codec_interface_takes_float16), T(the_codec_interface_refuses_impossible_members))
