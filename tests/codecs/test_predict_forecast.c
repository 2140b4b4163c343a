/* predict forecasts whether shuffle + zstd would be smaller, and must not miss where it is. */
#include "common/kernels/shuffle.h"
#include "tests/helpers/testing.h"

#include <zstd.h>

typedef uint32_t generator(uint64_t *seed, size_t i);

/* Noise about a mean, which differencing only makes worse. */
static uint32_t counts(uint64_t *seed, size_t i)
{
    (void)i;
    return 14 + (uint32_t)__builtin_popcountll(random_bits(seed));
}

static uint32_t flags(uint64_t *seed, size_t i)
{
    (void)i;
    return UINT32_C(1) << random_below(seed, 31);
}

/* The same few pixels in every frame, with a period that no axis has. */
static uint32_t hot_pixels(uint64_t *seed, size_t i)
{
    (void)seed;
    uint64_t place = i % 5003;
    return random_below(&place, 100) ? 0 : (uint32_t)random_below(&place, 900);
}

static uint32_t tiles(uint64_t *seed, size_t i)
{
    (void)seed;
    uint64_t place = i % 1201;
    return (uint32_t)random_below(&place, 1000);
}

static void assert_as_small_as_zstd(generator *value, uint64_t rows, uint64_t columns)
{
    struct h5press_chunk_form dataset =
        make_dataset(H5PRESS_UNSIGNED, 4, 2, (uint64_t[]){rows, columns});
    dataset.element.big_endian = HOST_IS_BIG_ENDIAN;
    size_t bytes = dataset.chunk_bytes;
    size_t room = ZSTD_compressBound(bytes);
    uint8_t *chunk = malloc(2 * bytes + room);
    uint64_t seed = 1;
    for (size_t i = 0; i < bytes / 4; i++)
        store_native(chunk + 4 * i, value(&seed, i), 4);
    h5press_shuffle(chunk + bytes, chunk, bytes, 4);
    size_t theirs = ZSTD_compress(chunk + 2 * bytes, room, chunk + bytes, bytes, 3);

    struct h5press_values values = configured(&h5press_predict_filter, &dataset, 0, 0, 0);
    struct h5press_buffer stored = encoded(&h5press_predict_filter, &values, chunk, bytes);
    if (stored.size > theirs + 24)
        fail_msg("%zu bytes against zstd's %zu", stored.size, theirs);
    free(stored.data);
    free(chunk);
}

TEST(small_chunks)
{
    assert_as_small_as_zstd(counts, 32, 128);
    assert_as_small_as_zstd(flags, 32, 128);
    assert_as_small_as_zstd(tiles, 32, 128);
}

TEST(large_chunks)
{
    assert_as_small_as_zstd(counts, 1024, 1024);
    assert_as_small_as_zstd(tiles, 1024, 1024);
    assert_as_small_as_zstd(hot_pixels, 1024, 1024);
}

RUN_TESTS(T(small_chunks), T(large_chunks))
