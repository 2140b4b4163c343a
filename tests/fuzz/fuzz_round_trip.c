/*
 * Input: a seed for the dataset and its values, a compression from the catalogue, its level, a
 * rounding, and bytes to lay over the values.
 */
#include "common/codec/heap_ids.h"
#include "filters/catalogue.h"
#include "tests/fuzz/predict_checks.h"

enum {
    SIZE_CHOICES = 12,
    PRESIZED = 16,
    SPECIAL_VALUES = 32,
    ENCODE_WITH_VECTORS = 64,
    DECODE_WITH_VECTORS = 128,
};
enum { HIGHEST_LEVEL = 9 };

/* Those that can round have the most paths, so they get every other choice. */
static struct h5press_compression choose_compression(uint64_t choice, uint64_t level)
{
    size_t count = 1;
    while (h5press_compression_at(count).filter)
        count++;
    size_t index = choice / 2 % count;
    while (choice % 2 == 0 && !h5press_compression_at(index).recipe->can_round)
        index = (index + 1) % count;
    struct h5press_compression compression = h5press_compression_at(index);
    struct h5press_error ignored; /* a level that it lacks leaves the default */
    unsigned levels = (unsigned)min_u64((unsigned)compression.recipe->max_level, HIGHEST_LEVEL) + 1;
    h5press_set_level(&compression, (long long)(level % levels), &ignored);
    return compression;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader in = {data, data + size, false};
    uint64_t seed = get_le(&in, 2);
    uint64_t flags = get_le(&in, 1);
    uint64_t choice = get_le(&in, 1);
    uint64_t precision = get_le(&in, 1);
    enum pattern pattern = (enum pattern)(get_le(&in, 1) % PATTERNS);
    uint64_t mode_and_level = get_le(&in, 1);
    if (in.failed)
        return 0;
    struct h5press_chunk_form dataset = random_dataset(&seed, (size_t)2 << flags % SIZE_CHOICES);
    uint8_t *chunk = make_chunk(&seed, &dataset, pattern, flags & SPECIAL_VALUES);
    size_t bytes = dataset.chunk_bytes;
    memcpy(chunk, in.at, min_u64(bytes_left(&in), bytes));

    struct h5press_compression compression =
        choose_compression(choice, mode_and_level / ROUNDING_KINDS);
    const struct h5press_filter *filter = compression.filter;
    struct h5press_rounding rounding = H5PRESS_NO_ROUNDING;
    if (compression.recipe->can_round)
        rounding = choose_rounding(mode_and_level, precision);
    struct h5press_values values =
        h5press_recipe_values(compression.recipe, compression.level, rounding);
    struct h5press_error error;
    REQUIRE(!filter->configure || filter->configure(&dataset, &values, &error));

    h5press_simd_allow(flags & ENCODE_WITH_VECTORS);
    struct h5press_buffer stored = encoded(filter, &values, chunk, bytes);
    h5press_simd_allow(flags & DECODE_WITH_VECTORS);
    if (!h5press_holds_heap_ids(&dataset.element, chunk, bytes))
        h5press_round_chunk(rounding, &dataset.element, chunk, bytes);
    REQUIRE(decodes_to(filter, &values, stored.data, stored.size, flags & PRESIZED ? bytes : 0,
                       chunk, bytes));
    free(stored.data);
    free(chunk);
    return 0;
}
