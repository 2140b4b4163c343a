#include "common/ieee.h"
#include "common/kernels/shuffle.h"
#include "tests/helpers/predict_check.h"

#include <zstd.h>

static const struct h5press_filter *const predict = &h5press_predict_filter;

static struct header header_of(const struct h5press_buffer *stored)
{
    struct h5press_error error;
    struct header header;
    struct reader in = {stored->data, (uint8_t *)stored->data + stored->size, false};
    assert_true(h5press_header_read(&in, &header, &error));
    return header;
}

static struct h5press_buffer lossless(const struct h5press_chunk_form *dataset,
                                      const uint8_t *chunk)
{
    return predict_round_trip(dataset, chunk, LEVEL_FAST, H5PRESS_NO_ROUNDING);
}

static size_t zstd_size(const struct h5press_chunk_form *dataset, const uint8_t *chunk)
{
    size_t bytes = dataset->chunk_bytes;
    uint8_t *room = malloc(bytes + ZSTD_compressBound(bytes));
    h5press_shuffle(room, chunk, bytes, dataset->element.size);
    size_t size = ZSTD_compress(room + bytes, ZSTD_compressBound(bytes), room, bytes, 3);
    free(room);
    return size;
}

TEST(both_kernels_write_the_same_bytes_and_read_back_the_rounded_bits)
{
    uint64_t seed = 1;
    size_t residual = 0;
    for (size_t trial = 0; trial < trials(1500); trial++) {
        struct h5press_chunk_form dataset =
            random_dataset(&seed, trial % 100 ? (size_t)2 << trial % 14 : 400000);
        uint8_t *chunk = random_chunk(&seed, &dataset);
        struct h5press_rounding rounding = random_rounding(&seed, 12);
        rounding.precision -= rounding.kind == H5PRESS_ROUND_DIGITS ? 3 : 0;
        struct h5press_buffer stored =
            round_trip_in_both_sets(&dataset, chunk, LEVEL_FAST, rounding);
        residual += method_of(stored) == METHOD_RESIDUAL;
        free(stored.data);
        free(chunk);
    }
    assert_true(residual > trials(300));
}

TEST(never_much_larger_than_shuffle_and_zstd)
{
    uint64_t seed = 2;
    for (size_t trial = 0; trial < trials(600); trial++) {
        struct h5press_chunk_form dataset =
            random_dataset(&seed, trial % 10 ? (size_t)64 << trial % 10 : 200000);
        dataset.element.shuffled = false;
        uint8_t *chunk =
            make_chunk(&seed, &dataset, (enum pattern)(trial % PATTERNS), random_below(&seed, 2));
        struct h5press_buffer stored = lossless(&dataset, chunk);
        size_t theirs = zstd_size(&dataset, chunk);
        if (stored.size > theirs + theirs / 50 + 24)
            fail_msg("trial %zu: %zu bytes against %zu", trial, stored.size, theirs);
        free(stored.data);
        free(chunk);
    }
}

TEST(grids_are_found)
{
    static const struct {
        size_t size;
        enum pattern pattern;
        enum mapping_kind kind;
    } cases[] = {{4, BINARY_GRID, MAP_MULTIPLY},        {8, BINARY_GRID, MAP_MULTIPLY},
                 {4, DECIMAL_DIVIDED, MAP_DIVIDE},      {8, DECIMAL_DIVIDED, MAP_DIVIDE},
                 {4, DECIMAL_MULTIPLIED, MAP_MULTIPLY}, {4, ROUGH, MAP_BITS}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t seed = 3;
        struct h5press_chunk_form dataset =
            make_dataset(H5PRESS_FLOAT, cases[i].size, 2, (uint64_t[]){200, 300});
        uint8_t *chunk = make_chunk(&seed, &dataset, cases[i].pattern, false);
        /* A fill that nothing declares must not hide the grid. */
        for (size_t at = 1000; at < 9000; at++)
            store_native(chunk + at * cases[i].size, ieee_bits(-9999.123456, cases[i].size),
                         cases[i].size);
        struct h5press_buffer stored = lossless(&dataset, chunk);
        struct header header = header_of(&stored);
        assert_int_equal(header.method, METHOD_RESIDUAL);
        assert_int_equal(header.mapping.kind, cases[i].kind);
        assert_false(header.mapping.corrected);
        if (cases[i].pattern >= DECIMAL_DIVIDED)
            assert_true(stored.size < zstd_size(&dataset, chunk) * 55 / 100);
        free(stored.data);
        free(chunk);
    }
}

TEST(shuffle_and_byte_order_cost_nothing)
{
    size_t sizes[4];
    for (size_t i = 0; i < 4; i++) {
        uint64_t seed = 4;
        struct h5press_chunk_form dataset =
            make_dataset(H5PRESS_FLOAT, 4, 2, (uint64_t[]){100, 333});
        dataset.element.shuffled = i & 1;
        dataset.element.big_endian = i & 2;
        uint8_t *chunk = make_chunk(&seed, &dataset, BINARY_GRID, true);
        struct h5press_buffer stored = lossless(&dataset, chunk);
        sizes[i] = stored.size;
        assert_int_equal(sizes[i], sizes[0]);
        free(stored.data);
        free(chunk);
    }
}

TEST(values_left_from_another_dataset_neither_round_nor_refuse)
{
    uint8_t bytes[1600];
    random_bytes(&(uint64_t){5}, bytes, sizeof bytes);
    struct h5press_chunk_form floats = make_dataset(H5PRESS_FLOAT, 4, 1, (uint64_t[]){100});
    struct h5press_values values = configured(predict, &floats, 2, H5PRESS_ROUND_DIGITS, 1);
    struct h5press_buffer stored = encoded(predict, &values, bytes, sizeof bytes);
    assert_true(decodes_to(predict, &values, stored.data, stored.size, 0, bytes, sizeof bytes));
    free(stored.data);
}

TEST(a_varint_may_have_ten_bytes_but_no_more_than_64_bits)
{
    enum { SIZE_AT = 3, LAST_AT = SIZE_AT + MAX_VARINT - 1 };
    const uint8_t chunk[] = {1, 2, 3};
    const struct h5press_values no_values = {0};
    struct h5press_buffer stored = encoded(predict, &no_values, chunk, sizeof chunk);
    size_t size = stored.size + MAX_VARINT - 1;
    uint8_t *padded = buffer_of(stored.data, stored.size, size).data;
    memmove(padded + LAST_AT, padded + SIZE_AT, stored.size - SIZE_AT);
    padded[SIZE_AT] |= 0x80;
    memset(padded + SIZE_AT + 1, 0x80, MAX_VARINT - 2);
    for (uint8_t last = 0; last <= 2; last++) {
        padded[LAST_AT] = last;
        mend_predict_checksum(padded, size);
        if (last == 0)
            assert_true(decodes_to(predict, &no_values, padded, size, 0, chunk, sizeof chunk));
        else
            assert_refused(predict, &no_values, padded, size, "invalid header");
    }
    free(padded);
    free(stored.data);
}

RUN_TESTS(T(both_kernels_write_the_same_bytes_and_read_back_the_rounded_bits),
          T(never_much_larger_than_shuffle_and_zstd), T(grids_are_found),
          T(shuffle_and_byte_order_cost_nothing),
          T(values_left_from_another_dataset_neither_round_nor_refuse),
          T(a_varint_may_have_ten_bytes_but_no_more_than_64_bits))
