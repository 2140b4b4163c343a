/* Fails each allocation of the codec interface in turn. */
#include "filters/catalogue.h"
#include "lib/h5press_codec.h"
#include "tests/helpers/allocations.h"
#include "tests/helpers/testing.h"

enum { ROWS = 200, COLUMNS = 300, BYTES = sizeof(float[ROWS][COLUMNS]) };

/* With too little capacity for the bound, so that scratch is needed as well. */
static h5press_status round_trip(h5press_codec_context *context, const h5press_settings *settings,
                                 const uint8_t *values)
{
    static const h5press_array array = {
        .type = H5PRESS_TYPE_FLOAT, .element_size = 4, .rank = 2, .shape = {ROWS, COLUMNS}};
    static uint8_t chunk[BYTES];
    static uint8_t back[BYTES];
    size_t length = 0;
    size_t size = 0;
    h5press_status status = h5press_codec_configure(context, &array, settings);
    if (status == H5PRESS_OK)
        status = h5press_codec_encode(context, values, BYTES, chunk, sizeof chunk, &length);
    if (status == H5PRESS_OK)
        status = h5press_codec_decode(context, chunk, length, back, sizeof back, &size);
    if (status == H5PRESS_OK)
        assert_memory_equal(back, values, BYTES);
    return status;
}

static void fail_each_allocation(const h5press_settings *settings, const uint8_t *values)
{
    long failures = 0;
    for (long fail_at = 1;; fail_at++) {
        reset_allocations(fail_at);
        h5press_codec_context *context = h5press_codec_create();
        h5press_status status = context ? round_trip(context, settings, values) : H5PRESS_OK;
        bool was_reached = allocations.made >= fail_at;
        reset_allocations(0);
        if (status != H5PRESS_OK) {
            failures++;
            assert_int_equal(status, H5PRESS_NO_MEMORY);
            assert_contains(h5press_codec_message(context), "memory");
            assert_int_equal(round_trip(context, settings, values), H5PRESS_OK);
        }
        h5press_codec_destroy(context);
        if (!was_reached)
            break;
    }
    assert_true(failures >= 2);
}

TEST(a_failed_allocation_is_a_status_and_the_context_still_works)
{
    struct h5press_chunk_form dataset =
        make_dataset(H5PRESS_FLOAT, 4, 2, (uint64_t[]){ROWS, COLUMNS});
    uint8_t *values = make_chunk(&(uint64_t){1}, &dataset, BINARY_GRID, false);
    for (size_t i = 0; h5press_compression_at(i).filter; i++) {
        const struct h5press_recipe *recipe = h5press_compression_at(i).recipe;
        h5press_settings settings = {.codec = recipe->name, .shuffle = 1};
        fail_each_allocation(&settings, values);
        settings.level = recipe->max_level;
        if (recipe->compares_levels)
            fail_each_allocation(&settings, values);
    }
    free(values);
}

RUN_TESTS(T(a_failed_allocation_is_a_status_and_the_context_still_works))
