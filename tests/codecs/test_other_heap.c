/* A chunk's buffer stays on HDF5's heap, whichever way a filter replaces it. */
#include "filters/catalogue.h"
#include "tests/helpers/other_heap.h"
#include "tests/helpers/testing.h"

static const struct h5press_heap other_heap = {other_allocate, other_release};

/* Runs the filter on a tight copy of `in`, and returns a copy of the result; empty on failure. */
static struct h5press_buffer run(const struct h5press_filter *filter,
                                 enum h5press_direction direction,
                                 const struct h5press_values *values, const void *in, size_t size)
{
    struct h5press_error error;
    void *data = other_copy(in, size);
    size_t capacity = size;
    size = h5press_filter_run_hdf5(filter, &other_heap, direction, values->at, values->count, size,
                                   &capacity, &data, &error);
    struct h5press_buffer result = buffer_of(data, size, 0);
    other_release(data);
    assert_int_equal(blocks_alive, 0);
    return result;
}

static void round_trip(const struct h5press_filter *filter, const struct h5press_values *values,
                       const uint8_t *chunk, size_t size)
{
    struct h5press_buffer stored = run(filter, H5PRESS_ENCODE, values, chunk, size);
    assert_true(stored.size > 0);
    /* Where the size is not recorded, the second chunk fits its scratch snugly. */
    for (int i = 0; i < 2; i++) {
        struct h5press_buffer back = run(filter, H5PRESS_DECODE, values, stored.data, stored.size);
        assert_int_equal(back.size, size);
        assert_memory_equal(back.data, chunk, size);
        free(back.data);
    }
    free(run(filter, H5PRESS_DECODE, values, stored.data, stored.size / 2).data);
    free(stored.data);
}

TEST(every_filter_keeps_to_the_heap_that_it_is_given)
{
    static const enum pattern patterns[] = {CONSTANT, NOISE}; /* one shrinks, and one grows */
    uint64_t seed = 1;
    struct h5press_chunk_form dataset = make_dataset(H5PRESS_FLOAT, 4, 1, (uint64_t[]){5000});
    for (size_t p = 0; p < COUNT_OF(patterns); p++) {
        uint8_t *chunk = make_chunk(&seed, &dataset, patterns[p], false);
        for (size_t i = 0; h5press_filter_at(i); i++) {
            const struct h5press_filter *filter = h5press_filter_at(i);
            if (!filter->configure || !filter->decode)
                continue;
            struct h5press_values values = configured(filter, &dataset, 0, 0, 0);
            round_trip(filter, &values, chunk, dataset.chunk_bytes);
        }
        /* With no values, the decoder is not told the size. */
        round_trip(&h5press_deflate_filter, &(struct h5press_values){0}, chunk,
                   dataset.chunk_bytes);
        free(chunk);
    }
}

RUN_TESTS(T(every_filter_keeps_to_the_heap_that_it_is_given))
