/* deflate and zstd against the libraries that others use, and both and predict under damage. */
#include "tests/helpers/testing.h"

#include <zlib.h>
#include <zstd.h>

static const struct h5press_filter *const compressors[] = {
    &h5press_deflate_filter, &h5press_zstd_filter, &h5press_predict_filter};
static const struct h5press_values no_values = {0};

static struct h5press_chunk_form plain_bytes(size_t size)
{
    return make_dataset(H5PRESS_OPAQUE, 1, 1, (uint64_t[]){size});
}

TEST(round_trips_in_any_capacity_with_any_knowledge_of_the_size)
{
    uint64_t seed = 1;
    for (size_t trial = 0; trial < trials(900); trial++) {
        const struct h5press_filter *filter = compressors[trial % 3];
        struct h5press_chunk_form dataset =
            random_dataset(&seed, (size_t)1 << random_below(&seed, 14));
        size_t bytes = dataset.chunk_bytes;
        uint8_t *chunk =
            make_chunk(&seed, &dataset, (enum pattern)random_below(&seed, PATTERNS), trial % 2);
        size_t knowledge = random_below(&seed, 3);
        if (knowledge == 1) {
            dataset.size_is_exact = dataset.is_array = false;
            dataset.chunk_bytes = 1 + random_below(&seed, 2 * bytes);
        }
        struct h5press_values values =
            knowledge ? configured(filter, &dataset, 0, 0, 0) : no_values;
        struct h5press_buffer stored = encoded(filter, &values, chunk, bytes);
        const size_t capacities[] = {1, stored.size, bytes - 1, bytes, 3 * bytes};
        for (size_t i = 0; i < COUNT_OF(capacities); i++)
            assert_true(
                decodes_to(filter, &values, stored.data, stored.size, capacities[i], chunk, bytes));
        free(stored.data);
        free(chunk);
    }
}

TEST(zlib_reads_our_streams_and_we_read_zlibs)
{
    static uint8_t other[2 * MIB];
    uint64_t seed = 2;
    for (int trial = 0; trial < 13 * 4; trial++) {
        struct h5press_chunk_form dataset =
            make_dataset(H5PRESS_FLOAT, 8, 1, (uint64_t[]){1 + random_below(&seed, 20000)});
        dataset.element.shuffled = true; /* so that it starts with noise */
        size_t bytes = dataset.chunk_bytes;
        uint8_t *chunk = make_chunk(
            &seed, &dataset, (enum pattern[]){ROUGH, NOISE, TILED, CONSTANT}[trial % 4], false);
        struct h5press_values values =
            configured(&h5press_deflate_filter, &dataset, 1, trial / 4, 0);
        struct h5press_buffer ours = encoded(&h5press_deflate_filter, &values, chunk, bytes);
        uLongf size = sizeof other;
        assert_int_equal(uncompress(other, &size, ours.data, (uLong)ours.size), Z_OK);
        assert_int_equal(size, bytes);
        assert_memory_equal(other, chunk, bytes);

        z_stream stream = {.next_in = chunk,
                           .avail_in = (uInt)bytes,
                           .next_out = other,
                           .avail_out = sizeof other};
        assert_int_equal(
            deflateInit2(&stream, trial % 10, Z_DEFLATED, 9 + trial % 7, 1 + trial % 9, trial % 5),
            Z_OK);
        assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
        deflateEnd(&stream);
        size_t junk = (size_t)trial % 3;
        assert_true(decodes_to(&h5press_deflate_filter, &values, other, stream.total_out + junk, 0,
                               chunk, bytes));
        free(ours.data);
        free(chunk);
    }
}

TEST(repeating_noise_is_not_taken_for_noise)
{
    static uint8_t data[256 * KIB];
    uint64_t seed = 3;
    for (size_t at = 0; at < sizeof data; at += 16 * KIB) {
        random_bytes(&seed, data + at, 8 * KIB);
        memcpy(data + at + 8 * KIB, data + at, 8 * KIB);
    }
    struct h5press_buffer stored = encoded(&h5press_deflate_filter, &no_values, data, sizeof data);
    assert_true(stored.size < sizeof data * 55 / 100);
    free(stored.data);
}

static size_t unsized_frame(uint8_t *out, size_t room, const uint8_t *in, size_t size)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_contentSizeFlag, 0);
    size_t length = ZSTD_compress2(context, out, room, in, size);
    ZSTD_freeCCtx(context);
    assert_true(ZSTD_getFrameContentSize(out, length) == ZSTD_CONTENTSIZE_UNKNOWN);
    return length;
}

TEST(zstd_reads_unsized_and_several_frames)
{
    /* The large case outgrows all scratch so far, and has to be measured. */
    static uint8_t data[12 * MIB];
    static uint8_t frames[MIB];
    for (size_t i = 0; i < sizeof data; i += 4096)
        data[i] = (uint8_t)(i >> 12);
    for (size_t size = 3000; size <= sizeof data; size *= 4000) {
        size_t first = unsized_frame(frames, sizeof frames, data, size / 3);
        assert_true(decodes_to(&h5press_zstd_filter, &no_values, frames, first, 0, data, size / 3));
        static const uint8_t skippable_frame[] = {0x50, 0x2A, 0x4D, 0x18, 1, 0, 0, 0, 42};
        memcpy(frames + first, skippable_frame, sizeof skippable_frame);
        first += sizeof skippable_frame;
        size_t second = ZSTD_compress(frames + first, sizeof frames - first, data + size / 3,
                                      size - size / 3, 1);
        assert_true(
            decodes_to(&h5press_zstd_filter, &no_values, frames, first + second, 0, data, size));
        assert_refused(&h5press_zstd_filter, &no_values, frames, first + second - 1,
                       "damaged chunk");
    }
}

TEST(zstd_frames_carry_size_and_checksum_and_negative_levels_count)
{
    uint64_t seed = 4;
    struct h5press_chunk_form dataset = make_dataset(H5PRESS_FLOAT, 4, 1, (uint64_t[]){20000});
    uint8_t *chunk = make_chunk(&seed, &dataset, BINARY_GRID, false);
    static uint8_t expected[100000];
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, -3);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t size = ZSTD_compress2(context, expected, sizeof expected, chunk, dataset.chunk_bytes);
    struct h5press_values values = configured(&h5press_zstd_filter, &dataset, 1, -3, 0);
    struct h5press_buffer ours = encoded(&h5press_zstd_filter, &values, chunk, dataset.chunk_bytes);
    assert_int_equal(ours.size, size);
    assert_memory_equal(ours.data, expected, size);
    assert_int_equal(ZSTD_getFrameContentSize(ours.data, size), dataset.chunk_bytes);
    ZSTD_freeCCtx(context);
    free(ours.data);
    free(chunk);
}

TEST(a_valid_chunk_of_another_size_is_an_error)
{
    static const uint8_t data[1001];
    for (size_t i = 0; i < 3; i += 2) {
        for (size_t size = 999; size <= 1001; size += 2) {
            struct h5press_chunk_form expected = plain_bytes(1000);
            struct h5press_values values = configured(compressors[i], &expected, 0, 0, 0);
            struct h5press_buffer stored = encoded(compressors[i], &no_values, data, size);
            assert_refused(compressors[i], &values, stored.data, stored.size,
                           "damaged chunk: it decodes to");
            free(stored.data);
        }
    }
}

TEST(impossible_sizes_are_refused_before_decoding)
{
    struct h5press_chunk_form huge = plain_bytes(3000 * MIB);
    struct h5press_values values = configured(&h5press_deflate_filter, &huge, 0, 0, 0);
    assert_refused(&h5press_deflate_filter, &values, "x\x9c\x03\0\0\0\0\x01", 8, "cannot hold");
    assert_refused(&h5press_zstd_filter, &no_values, "\x28\xB5\x2F\xFD\xA0\0\0\0\xC0\x01\0\0", 12,
                   "cannot hold");
}

TEST(damage_gives_an_error_or_the_right_values)
{
    enum { CHUNKS = 100, DAMAGES = 100 };
    uint64_t seed = 5;
    for (size_t i = 0; i < COUNT_OF(compressors); i++) {
        size_t refused = 0;
        size_t collisions = 0;
        for (size_t c = 0; c < CHUNKS; c++) {
            struct h5press_chunk_form dataset = random_dataset(&seed, 4000);
            uint8_t *chunk = make_chunk(&seed, &dataset, (enum pattern)(c % PATTERNS), c % 2);
            struct h5press_values values = configured(compressors[i], &dataset, 0, 0, 0);
            struct h5press_buffer stored =
                encoded(compressors[i], &values, chunk, dataset.chunk_bytes);
            for (size_t d = 0; d < DAMAGES; d++) {
                struct h5press_error error;
                size_t size = d % 4 ? stored.size : 1 + random_below(&seed, stored.size - 1);
                struct h5press_buffer bad =
                    buffer_of(stored.data, size, d % 2 * dataset.chunk_bytes);
                for (size_t flips = d % 4; flips > 0; flips--)
                    ((uint8_t *)bad.data)[random_below(&seed, size)] ^=
                        (uint8_t)(1 << random_below(&seed, 8));
                if (run_filter(compressors[i], H5PRESS_DECODE, &values, &bad, &error)) {
                    assert_int_equal(bad.size, dataset.chunk_bytes);
                    if (memcmp(bad.data, chunk, bad.size) != 0) {
                        /* The one exception: Adler-32 can miss a shifted periodic pattern. */
                        assert_ptr_equal(compressors[i], &h5press_deflate_filter);
                        assert_int_equal(adler32_z(1, bad.data, bad.size),
                                         adler32_z(1, chunk, bad.size));
                        collisions++;
                    }
                } else {
                    refused++;
                }
                free(bad.data);
            }
            free(stored.data);
            free(chunk);
        }
        assert_true(collisions <= CHUNKS * DAMAGES / 1000);
        printf("%s: of %d, %zu refused, %zu wrong with the right checksum, the rest right\n",
               compressors[i]->name, CHUNKS * DAMAGES, refused, collisions);
    }
}

RUN_TESTS(T(round_trips_in_any_capacity_with_any_knowledge_of_the_size),
          T(zlib_reads_our_streams_and_we_read_zlibs), T(repeating_noise_is_not_taken_for_noise),
          T(zstd_reads_unsized_and_several_frames),
          T(zstd_frames_carry_size_and_checksum_and_negative_levels_count),
          T(a_valid_chunk_of_another_size_is_an_error),
          T(impossible_sizes_are_refused_before_decoding),
          T(damage_gives_an_error_or_the_right_values))
