/* Deflate's own compressor: each kind of block against zlib's inflate, and sizes against zlib. */
#include "common/kernels/shuffle.h"
#include "filters/deflate/huffman.h"
#include "filters/deflate/layout.h"
#include "filters/deflate/parse.h"
#include "tests/helpers/deflate_check.h"
#include "tests/helpers/testing.h"

enum { PLANE = 4 * STRETCH_BYTES, MAX_SIZE = 4 * PLANE };
static const struct h5press_deflate_effort efforts[] = {{40, false}, {40, true}};
static uint8_t data[MAX_SIZE];

enum plane { RANDOM, SKEWED, RUNS, FLAT, ROWS, RAMP, SHORT_REPEATS, KINDS };

static void make_plane(uint64_t *seed, enum plane kind, uint8_t *plane, size_t size)
{
    size_t row = 300 + random_below(seed, 8000);
    random_bytes(seed, plane, size);
    for (size_t i = 0; i < size; i++) {
        uint64_t bits = random_bits(seed);
        if (kind == SKEWED)
            plane[i] &= (uint8_t)bits;
        else if (kind == FLAT)
            plane[i] = (uint8_t)row;
        else if (kind == RAMP)
            plane[i] = (uint8_t)i;
        else if (kind == RUNS && i > 0 && bits % 50)
            plane[i] = plane[i - 1];
        else if (kind == ROWS && i >= row && bits % 40)
            plane[i] = plane[i - row];
        else if (kind == SHORT_REPEATS && i >= 200 && i % 8 < 4)
            plane[i] = plane[i - 9 - i / 8 * 37 % 190];
    }
}

static size_t checked_size(struct h5press_deflate_effort effort, size_t size)
{
    struct h5press_buffer blocks = checked_stretches(effort, data, size);
    free(blocks.data);
    return blocks.size;
}

static size_t zlib_size(int level, size_t size)
{
    static uint8_t out[2 * MAX_SIZE];
    uLongf length = sizeof out;
    assert_int_equal(compress2(out, &length, data, (uLong)size, level), Z_OK);
    return length;
}

TEST(any_series_of_planes_inflates_with_zlib)
{
    uint64_t seed = 1;
    for (size_t trial = 0; trial < trials(120); trial++) {
        size_t size = 1 + random_below(&seed, MAX_SIZE >> trial % 4);
        for (size_t at = 0; at < size;) {
            size_t length = 1 + random_below(&seed, 2 * (size_t)PLANE);
            length = min_u64(length, size - at);
            make_plane(&seed, (enum plane)random_below(&seed, KINDS), data + at, length);
            at += length;
        }
        checked_size(efforts[trial / 4 % 2], size);
    }
}

TEST(a_chunk_may_end_anywhere_in_a_stretch)
{
    uint64_t seed = 2;
    for (int kind = 0; kind < KINDS; kind++) {
        make_plane(&seed, (enum plane)kind, data, PLANE);
        for (size_t size = 1; size < 300; size += size < 80 ? 1 : 7) {
            checked_size(efforts[size % 2], size);
            checked_size(efforts[size % 2], STRETCH_BYTES - 40 + size);
        }
    }
}

TEST(each_kind_of_plane_is_about_as_small_as_with_zlib)
{
    uint64_t seed = 3;
    for (int kind = 0; kind < KINDS; kind++) {
        make_plane(&seed, (enum plane)kind, data, MAX_SIZE);
        assert_in_range(checked_size(efforts[0], MAX_SIZE), 1, zlib_size(1, MAX_SIZE) * 103 / 100);
        assert_in_range(checked_size(efforts[1], MAX_SIZE), 1, zlib_size(4, MAX_SIZE) * 105 / 100);
    }
}

TEST(a_plane_is_not_judged_by_the_one_before)
{
    uint64_t seed = 4;
    for (int first = 0; first < KINDS; first++) {
        for (int second = 0; second < KINDS; second++) {
            make_plane(&seed, (enum plane)first, data, MAX_SIZE / 2);
            make_plane(&seed, (enum plane)second, data + MAX_SIZE / 2, MAX_SIZE / 2);
            assert_in_range(checked_size(efforts[1], MAX_SIZE), 1,
                            zlib_size(4, MAX_SIZE) * 105 / 100 + 200);
        }
    }
}

TEST(noise_is_stored_in_the_longest_blocks)
{
    enum { STORED_HEADER_BYTES = 5 };
    uint64_t seed = 5;
    random_bytes(&seed, data, MAX_SIZE);
    assert_int_equal(checked_size(efforts[1], 3 * (size_t)UINT16_MAX),
                     3 * (UINT16_MAX + STORED_HEADER_BYTES));
}

TEST(matches_reach_back_as_far_as_the_format_allows_and_no_further)
{
    for (size_t period = MAX_DISTANCE; period <= MAX_DISTANCE + 1; period++) {
        uint64_t seed = 6;
        random_bytes(&seed, data, period);
        for (size_t i = period; i < MAX_SIZE; i++)
            data[i] = data[i - period];
        for (size_t i = 0; i < COUNT_OF(efforts); i++)
            assert_int_equal(checked_size(efforts[i], MAX_SIZE) < MAX_SIZE / 2,
                             period == MAX_DISTANCE);
    }
}

/* Writes the tokens as one block, and has zlib read it. Returns its length. */
static size_t check_block(deflate_token *tokens, size_t count, const uint8_t *bytes, size_t size)
{
    struct block block = {.bytes = bytes, .size = size, .tokens = tokens, .count = count};
    KERNEL(h5press_deflate_count)(tokens, count, &block.histogram);
    uint8_t *out = malloc(h5press_deflate_bound(size));
    struct bit_writer writer = {.at = out};
    h5press_deflate_put_block(&writer, &block, true);
    size_t length = (size_t)(writer.at - out) + (writer.pending_bits != 0);
    require_inflates_to(out, length, bytes, size);
    free(out);
    return length;
}

TEST(every_length_and_every_distance_has_the_right_token)
{
    static deflate_token tokens[3 * MAX_DISTANCE];
    uint8_t *bytes = malloc((size_t)MAX_DISTANCE * (MAX_MATCH + 1));
    uint64_t seed = 7;
    size_t count = 0;
    size_t size = 0;
    for (uint32_t distance = 1; distance <= MAX_DISTANCE; distance++) {
        uint32_t length = MIN_MATCH + distance % (MAX_MATCH - MIN_MATCH + 1);
        tokens[count++] = bytes[size++] = (uint8_t)random_bits(&seed);
        tokens[count++] = length_token(length);
        tokens[count++] = distance_token(distance);
        for (size_t end = size + length; size < end; size++)
            bytes[size] = bytes[size - distance];
    }
    assert_true(check_block(tokens, count, bytes, size) < size / 10);
    free(bytes);
}

/* Counts that grow like Fibonacci's numbers make the deepest tree. */
TEST(codes_are_complete_and_within_their_limit)
{
    static deflate_token tokens[MAX_SIZE];
    for (size_t symbols = 1; symbols <= 24; symbols++) {
        uint32_t counts[LITERALS] = {1, symbols > 1 ? 2 : 0};
        for (size_t i = 2; i < symbols; i++)
            counts[i] = counts[i - 1] + counts[i - 2];
        for (unsigned limit = 7; limit <= MAX_CODE_LENGTH; limit += MAX_CODE_LENGTH - 7) {
            struct code codes[LITERALS];
            h5press_deflate_make_codes(counts, LITERALS, limit, codes);
            uint32_t places = 0;
            for (size_t i = 0; i < LITERALS; i++) {
                assert_in_range(codes[i].length, counts[i] != 0, limit);
                places += codes[i].length ? 1U << (limit - codes[i].length) : 0;
            }
            assert_int_equal(places, 1U << limit);
        }
        size_t size = 0;
        for (size_t symbol = 0; symbol < symbols; symbol++)
            for (size_t end = size + counts[symbol]; size < end; size++)
                tokens[size] = data[size] = (uint8_t)symbol;
        assert_true(check_block(tokens, size, data, size) < size / 2 + 30);
    }
}

TEST(the_layout_is_read_from_the_bytes)
{
    static float values[MAX_SIZE / sizeof(float)];
    uint64_t seed = 8;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = 280 + (float)random_below(&seed, 1000000) / 1e5F;
    assert_false(h5press_deflate_has_planes((const uint8_t *)values, MAX_SIZE));
    h5press_shuffle(data, (const uint8_t *)values, MAX_SIZE, sizeof(float));
    assert_true(h5press_deflate_has_planes(data, MAX_SIZE));

    for (size_t i = 0; i < MAX_SIZE; i++)
        data[i] = (uint8_t) "etaoin shrdlu"[random_below(&seed, 13)];
    assert_false(h5press_deflate_has_planes(data, MAX_SIZE));
    for (size_t i = 0; i < MAX_SIZE; i++)
        data[i] = random_below(&seed, 100) == 0;
    assert_true(h5press_deflate_has_planes(data, MAX_SIZE));
}

TEST(level_1_finds_matches_of_three_bytes)
{
    uint64_t seed = 10;
    make_plane(&seed, RANDOM, data, MAX_SIZE / 2);
    make_plane(&seed, RUNS, data + MAX_SIZE / 2, MAX_SIZE / 2);
    assert_false(h5press_deflate_has_short_matches(data, MAX_SIZE));
    for (size_t at = 200; at < MAX_SIZE / 2; at += MIN_MATCH + 1)
        memcpy(data + at, data + at - 4 * (2 + random_below(&seed, 40)) + at / 4 % 2, MIN_MATCH);
    assert_true(h5press_deflate_has_short_matches(data, MAX_SIZE));
    struct h5press_values values = {1, {1}};
    struct h5press_buffer stored = encoded(&h5press_deflate_filter, &values, data, MAX_SIZE);
    assert_in_range(stored.size, 1, zlib_size(1, MAX_SIZE) * 103 / 100);
    free(stored.data);
}

TEST(the_filter_writes_zlib_streams_of_planes_at_every_level)
{
    static uint8_t back[MAX_SIZE];
    static const enum plane kinds[] = {RANDOM, SKEWED, ROWS, RUNS};
    uint64_t seed = 9;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        make_plane(&seed, kinds[i], data + i * PLANE, PLANE);
    assert_true(h5press_deflate_has_planes(data, MAX_SIZE));
    for (unsigned level = 0; level <= H5PRESS_DEFLATE_MAX_LEVEL; level++) {
        struct h5press_values values = {1, {level}};
        struct h5press_buffer stored = encoded(&h5press_deflate_filter, &values, data, MAX_SIZE);
        uLongf size = sizeof back;
        assert_int_equal(uncompress(back, &size, stored.data, (uLong)stored.size), Z_OK);
        assert_int_equal(size, MAX_SIZE);
        assert_memory_equal(back, data, MAX_SIZE);
        assert_true(decodes_to(&h5press_deflate_filter, &values, stored.data, stored.size, 0, data,
                               MAX_SIZE));
        free(stored.data);
    }
}

RUN_TESTS(T(any_series_of_planes_inflates_with_zlib), T(a_chunk_may_end_anywhere_in_a_stretch),
          T(each_kind_of_plane_is_about_as_small_as_with_zlib),
          T(a_plane_is_not_judged_by_the_one_before), T(noise_is_stored_in_the_longest_blocks),
          T(matches_reach_back_as_far_as_the_format_allows_and_no_further),
          T(every_length_and_every_distance_has_the_right_token),
          T(codes_are_complete_and_within_their_limit), T(the_layout_is_read_from_the_bytes),
          T(level_1_finds_matches_of_three_bytes),
          T(the_filter_writes_zlib_streams_of_planes_at_every_level))
