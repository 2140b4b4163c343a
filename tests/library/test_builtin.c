/* The replacements for shuffle and fletcher32, against HDF5's own filter functions. */
#include "common/kernels/cpu.h"
#include "filters/builtin/builtin.h"
#include "lib/accelerate/overrides.h"
#include "tests/helpers/testing.h"

#include <dlfcn.h>
#include <malloc.h>

enum { SHUFFLE = 1, FLETCHER32 = 2 }; /* places in the list of overrides */

/* Both must fail, or both give the same bytes. Returns ours, with size 0 for a failure. */
static struct h5press_buffer run_both(size_t which, unsigned flags, size_t count, unsigned value,
                                      const void *data, size_t size)
{
    const H5Z_class2_t *stock = h5press_stock_class(h5press_host_near(H5PRESS_CALLER), which);
    struct h5press_buffer theirs = buffer_of(data, size, size);
    struct h5press_buffer ours = buffer_of(data, size, size);
    theirs.size = stock->filter(flags, count, &value, size, &theirs.capacity, &theirs.data);
    ours.size = h5press_override(stock, which)
                    .filter(flags, count, &value, size, &ours.capacity, &ours.data);
    H5Eclear2(H5E_DEFAULT);
    assert_int_equal(ours.size, theirs.size);
    assert_memory_equal(ours.data, theirs.data, ours.size);
    free(theirs.data);
    return ours;
}

TEST(shuffle_is_byte_identical)
{
    static uint8_t data[20000];
    uint64_t seed = 1;
    H5open();
    random_bytes(&seed, data, sizeof data);
    for (unsigned trial = 0; trial < 6000; trial++) {
        size_t size = 1 + random_below(&seed, trial % 7 ? 300 : sizeof data);
        unsigned width = trial < 4000 ? trial / 4 % 34 : (unsigned)random_below(&seed, 400);
        h5press_simd_allow(trial & 2);
        free(
            run_both(SHUFFLE, trial & 1 ? H5Z_FLAG_REVERSE : 0, trial % 101 != 0, width, data, size)
                .data);
    }
}

TEST(fletcher32_is_byte_identical_and_accepts_the_same_checksums)
{
    static uint8_t data[70000];
    uint64_t seed = 2;
    size_t accepted = 0;
    for (size_t trial = 0; trial < 3000; trial++) {
        size_t size = 1 + random_below(&seed, trial % 10 ? 900 : sizeof data);
        /* All ones and all zeros are where the two forms of zero modulo 65535 part. */
        memset(data, trial % 4 == 0 ? 0 : 0xFF, size);
        random_bytes(&seed, data, trial % 4 < 2 ? 0 : size);
        h5press_simd_allow(trial % 3);
        struct h5press_buffer stored = run_both(FLETCHER32, 0, 0, 0, data, size);
        uint8_t *sum = (uint8_t *)stored.data + size;
        uint64_t right = load_le(sum, 4);
        const uint64_t forms[] = {right, (right & 0x00FF00FF) << 8 | (right >> 8 & 0x00FF00FF),
                                  load_be(sum, 4), right ^ 0xFFFF, right + 1};
        for (size_t i = 0; i < 2 * COUNT_OF(forms); i++) {
            store_le(sum, forms[i / 2], 4);
            struct h5press_buffer result =
                run_both(FLETCHER32, H5Z_FLAG_REVERSE | (i % 2 ? H5Z_FLAG_SKIP_EDC : 0), 0, 0,
                         stored.data, stored.size);
            accepted += result.size > 0 && i % 2 == 0;
            free(result.data);
        }
        free(stored.data);
    }
    assert_true(accepted >= 6000 && accepted < 9000);
}

/* hdf5plugin's Blosc2 and LZ4 can leave *buf_size at the size of a chunk, in a smaller buffer. */
TEST(a_buffer_is_not_taken_to_be_as_large_as_another_filter_says)
{
    static const uint8_t zeros[10000];
    const struct h5press_values level = {1, {4}};
    struct h5press_error error;
    struct h5press_buffer stored = encoded(&h5press_gzip_filter, &level, zeros, sizeof zeros);
    struct h5press_buffer buffer = buffer_of(stored.data, stored.size, 0);
    buffer.capacity = sizeof zeros;
    assert_true(run_filter(&h5press_gzip_filter, H5PRESS_DECODE, &level, &buffer, &error));
    assert_true(malloc_usable_size(buffer.data) >= sizeof zeros);
    assert_memory_equal(buffer.data, zeros, sizeof zeros);
    free(buffer.data);
    free(stored.data);
}

static herr_t future_version(unsigned *major, unsigned *minor, unsigned *release)
{
    *major = 3;
    *minor = *release = 0;
    return 0;
}

TEST(an_unknown_hdf5_is_left_alone)
{
    struct h5press_error status;
    struct h5press_host host = *h5press_host_near(H5PRESS_CALLER);
    assert_true(h5press_can_override(&host, &status));
    struct h5press_host hiding = host;
    hiding.handle = dlopen("libm.so.6", RTLD_LAZY);
    assert_false(h5press_can_override(&hiding, &status));
    assert_contains(status.text, "does not export H5Z_DEFLATE");
    dlclose(hiding.handle);
    host.H5get_libversion = future_version;
    assert_false(h5press_can_override(&host, &status));
    assert_contains(status.text, "HDF5 3.0.0 is not a known release");
}

RUN_TESTS(T(shuffle_is_byte_identical),
          T(fletcher32_is_byte_identical_and_accepts_the_same_checksums),
          T(a_buffer_is_not_taken_to_be_as_large_as_another_filter_says),
          T(an_unknown_hdf5_is_left_alone))
