/* bitshuffle, Blosc, bzip2, LZ4 and LZF, without HDF5. A test skips if its filter is left out. */
#include "filters/catalogue.h"
#include "tests/helpers/testing.h"

enum { BZIP2 = 307, LZF = 32000, BLOSC = 32001, LZ4 = 32004, BITSHUFFLE = 32008 };

struct variant {
    int id;
    struct h5press_values user;
};

static const struct variant variants[] = {
    {BITSHUFFLE, {2, {0, 2}}},
    {BITSHUFFLE, {2, {8, 2}}},
    {BITSHUFFLE, {3, {0, 3, 1}}},
    {BITSHUFFLE, {3, {8, 3, (unsigned)-5}}},
    {BITSHUFFLE, {1, {24}}},
    {LZ4, {0, {0}}},
    {LZ4, {1, {1}}},
    {LZF, {0, {0}}},
    {BZIP2, {1, {1}}},
    {BLOSC, {0, {0}}},
    {BLOSC, {7, {0, 0, 0, 0, 5, 2, 1}}},
    {BLOSC, {7, {0, 0, 0, 0, 1, 1, 5}}},
    {BLOSC, {7, {0, 0, 0, 0, 9, 0, 4}}},
    {BLOSC, {7, {0, 0, 0, 0, 0, 1, 2}}},
};

static const struct h5press_filter *filter_or_skip(int id)
{
    const struct h5press_filter *filter = h5press_find_filter(id);
    if (!filter)
        skip();
    return filter;
}

static struct h5press_values stored_values(struct variant variant,
                                           const struct h5press_chunk_form *dataset)
{
    struct h5press_error error;
    assert_true(filter_or_skip(variant.id)->configure(dataset, &variant.user, &error));
    return variant.user;
}

static struct h5press_chunk_form words(uint64_t count)
{
    return make_dataset(H5PRESS_SIGNED, 4, 1, &count);
}

static void check_round_trip(struct variant variant, const struct h5press_chunk_form *dataset,
                             const uint8_t *chunk)
{
    const struct h5press_filter *filter = filter_or_skip(variant.id);
    struct h5press_values values = stored_values(variant, dataset);
    size_t bytes = dataset->chunk_bytes;
    struct h5press_buffer stored = encoded(filter, &values, chunk, bytes);
    assert_true(stored.size <= filter->bound(bytes));
    assert_true(decodes_to(filter, &values, stored.data, stored.size, 0, chunk, bytes));
    assert_true(decodes_to(filter, &values, stored.data, stored.size, bytes, chunk, bytes));
    free(stored.data);
}

TEST(any_chunk_comes_back)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        for (unsigned trial = 0; trial < 3 * PATTERNS; trial++) {
            struct h5press_chunk_form dataset = random_dataset(&seed, (size_t)2 << trial % 14);
            uint8_t *chunk = make_chunk(&seed, &dataset, (enum pattern)(trial % PATTERNS), true);
            check_round_trip(variants[i], &dataset, chunk);
            free(chunk);
        }
    }
}

/* The checks on claimed sizes must let the best ratios through. */
TEST(a_large_chunk_of_zeros_comes_back)
{
    static const struct variant one_block[] = {{BITSHUFFLE, {2, {1 << 30, 2}}},
                                               {BITSHUFFLE, {2, {1 << 30, 3}}},
                                               {BLOSC, {7, {0, 0, 0, 0, 9, 0, 0}}}};
    struct h5press_chunk_form dataset = words(3 * MIB / 2);
    uint8_t *zeros = calloc(dataset.chunk_bytes, 1);
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        check_round_trip(variants[i], &dataset, zeros);
    for (size_t i = 0; i < COUNT_OF(one_block); i++)
        check_round_trip(one_block[i], &dataset, zeros);
    free(zeros);
}

/* HDF5 would keep the mask of a chunk that the original plugin had stored unfiltered. */
TEST(lzf_and_blosc_never_store_a_chunk_at_its_own_length)
{
    enum { BYTES = 600 };
    static const struct variant declining[] = {{LZF, {0}}, {BLOSC, {7, {0, 0, 0, 0, 5, 0, 1}}}};
    struct h5press_chunk_form dataset = make_dataset(H5PRESS_UNSIGNED, 1, 1, (uint64_t[]){BYTES});
    uint8_t chunk[BYTES];
    for (size_t i = 0; i < COUNT_OF(declining); i++) {
        struct h5press_values values = stored_values(declining[i], &dataset);
        size_t longest_below = 0;
        random_bytes(&(uint64_t){1}, chunk, BYTES);
        for (size_t zeros = 0; zeros < 100; zeros++) {
            memset(chunk, 0, zeros);
            struct h5press_buffer stored =
                encoded(filter_or_skip(declining[i].id), &values, chunk, BYTES);
            assert_int_not_equal(stored.size, BYTES);
            if (stored.size < BYTES)
                longest_below = max_u64(longest_below, stored.size);
            free(stored.data);
            check_round_trip(declining[i], &dataset, chunk);
        }
        assert_int_equal(longest_below, BYTES - 1);
    }
}

/* estimate() runs before any allocation, and has no workspace here to make one with. */
static void assert_header_refused(int id, const struct h5press_values *values,
                                  const uint8_t *stored, size_t size)
{
    struct h5press_error error;
    struct h5press_call call = {values->at, values->count, NULL, &error};
    struct h5press_buffer copy = buffer_of(stored, size, size);
    assert_false(
        filter_or_skip(id)->estimate(&call, copy.data, size, &(struct h5press_estimate){0}));
    assert_contains(error.text, "damaged chunk");
    free(copy.data);
}

TEST(a_lying_header_is_refused_before_any_allocation)
{
    enum { WORDS = 8192, BYTES = 4 * WORDS };
    static const struct variant with_lz4 = {BITSHUFFLE, {2, {0, 2}}};
    static const struct variant with_zstd = {BITSHUFFLE, {2, {0, 3}}};
    static const struct variant lz4 = {LZ4, {1, {8192}}};
    static const struct variant blosc = {BLOSC, {0}};
    const struct {
        struct variant variant;
        size_t offset, size;
        uint64_t lie; /* big-endian, but for Blosc */
    } lies[] = {
        {with_lz4, 0, 8, UINT64_MAX},
        {with_lz4, 0, 8, 1U << 31},
        {with_lz4, 0, 8, BYTES / 2},
        {with_lz4, 0, 8, BYTES + 4},
        {with_lz4, 0, 8, BYTES + 1},
        {with_lz4, 0, 8, 0},
        {with_lz4, 8, 4, 1U << 30},
        {with_lz4, 8, 4, 12},
        {with_lz4, 12, 4, UINT32_MAX},
        {with_zstd, 0, 8, 1U << 31},
        {with_zstd, 0, 8, BYTES - 32},
        {with_zstd, 8, 4, 16384},
        {lz4, 0, 8, 1U << 31},
        {lz4, 0, 8, BYTES / 2},
        {lz4, 8, 4, 0},
        {lz4, 12, 4, 0},
        {blosc, 0, 1, 9},
        {blosc, 2, 1, 0xE0},
        {blosc, 2, 1, 2},
        {blosc, 3, 1, 0},
        {blosc, 4, 4, 1U << 30},
        {blosc, 4, 4, BYTES + 1},
        {blosc, 8, 4, 0},
        {blosc, 8, 4, 1U << 30},
        {blosc, 12, 4, 1U << 30},
        {blosc, 16, 4, 1U << 30},
        {{BZIP2, {0}}, 3, 1, '0'},
        {{LZF, {0}}, 0, 1, 0xE0},
    };
    struct h5press_chunk_form dataset = words(WORDS);
    uint8_t *chunk = make_chunk(&(uint64_t){1}, &dataset, SPARSE, false);
    for (size_t i = 0; i < COUNT_OF(lies); i++) {
        int id = lies[i].variant.id;
        struct h5press_values values = stored_values(lies[i].variant, &dataset);
        struct h5press_buffer stored = encoded(filter_or_skip(id), &values, chunk, BYTES);
        uint8_t *field = (uint8_t *)stored.data + lies[i].offset;
        (id == BLOSC ? store_le : store_be)(field, lies[i].lie, lies[i].size);
        assert_header_refused(id, &values, stored.data, stored.size);
        free(stored.data);
    }
    free(chunk);
}

/* LZF and bitshuffle alone record no size, so a cut between their tokens or elements is valid. */
TEST(a_chunk_that_is_cut_short_is_refused)
{
    static const struct variant sized[] = {
        {BITSHUFFLE, {2, {32, 2}}}, {BITSHUFFLE, {2, {32, 3}}}, {LZ4, {1, {128}}}, {BLOSC, {0}},
        {BZIP2, {1, {1}}},
    };
    struct h5press_chunk_form dataset = words(75);
    uint8_t *chunk = make_chunk(&(uint64_t){1}, &dataset, FEW_VALUES, false);
    for (size_t i = 0; i < COUNT_OF(sized); i++) {
        const struct h5press_filter *filter = filter_or_skip(sized[i].id);
        struct h5press_values values = stored_values(sized[i], &dataset);
        struct h5press_buffer stored = encoded(filter, &values, chunk, dataset.chunk_bytes);
        for (size_t size = 1; size < stored.size; size++)
            assert_refused(filter, &values, stored.data, size, "damaged chunk");
        free(stored.data);
    }
    free(chunk);
    assert_refused(filter_or_skip(LZF), &(struct h5press_values){0}, "\5ab", 3, "cut short");
    assert_refused(filter_or_skip(LZF), &(struct h5press_values){0}, "\0a\40\1", 4, "its start");
}

TEST(bitshuffle_tells_the_users_values_from_stored_ones)
{
    static const struct h5press_values cases[][2] = {
        {{0, {0}}, {3, {0, 4, 4}}},
        {{1, {64}}, {4, {0, 4, 4, 64}}},
        {{2, {0, 2}}, {5, {0, 4, 4, 0, 2}}},
        {{2, {0, 3}}, {6, {0, 4, 4, 0, 3, 3}}},
        {{3, {0, 3, 4}}, {6, {0, 4, 4, 0, 3, 4}}},
        {{5, {0, 3, 2, 512, 2}}, {5, {0, 4, 4, 512, 2}}},
        {{6, {0, 4, 4, 0, 4, 4}}, {3, {0, 4, 4}}},
        {{8, {0, 4, 4, 0, 4, 4, 0, 2}}, {5, {0, 4, 4, 0, 2}}},
    };
    struct h5press_chunk_form dataset = words(100);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct variant variant = {BITSHUFFLE, cases[i][0]};
        for (int round = 0; round < 2; round++) {
            variant.user = stored_values(variant, &dataset);
            assert_int_equal(variant.user.count, cases[i][1].count);
            assert_memory_equal(variant.user.at, cases[i][1].at, sizeof variant.user.at);
        }
    }
}

RUN_TESTS(T(any_chunk_comes_back), T(a_large_chunk_of_zeros_comes_back),
          T(lzf_and_blosc_never_store_a_chunk_at_its_own_length),
          T(a_lying_header_is_refused_before_any_allocation),
          T(a_chunk_that_is_cut_short_is_refused),
          T(bitshuffle_tells_the_users_values_from_stored_ones))
