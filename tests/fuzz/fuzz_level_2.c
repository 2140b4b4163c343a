/*
 * predict's level 2. Its chunks are too long and too brittle to be found by mutation, so the input
 * is a recipe: a seed for an array, its size, pattern and rounding, and edits to its values. The
 * array must come back. Then more edits damage the stored chunk.
 *
 * Encoding takes many times as long as decoding. So most inputs only damage a ready-made chunk.
 */
#include "filters/predict/format/header.h"
#include "tests/fuzz/predict_checks.h"

enum { FEWEST_ELEMENTS = 2048, SIZE_CHOICES = 4, READY_CHUNKS = 16, MOST_BYTES = 64 * KIB };
enum {
    INPUTS_PER_RECIPE = 64,
    INPUTS_PER_COMPARISON = 8, /* with the scalar kernels, which are slow */
};
enum { SPECIAL_VALUES = 1, ENCODE_WITH_VECTORS = 2, DECODE_WITH_VECTORS = 4 };

static const struct h5press_filter *const filter = &h5press_predict_filter;

/* The first array for which the fitted method wins, in a series that depends on `index`. */
static struct h5press_buffer make_fitted_chunk(uint64_t index)
{
    h5press_simd_allow(true);
    for (uint64_t seed = index, tries = 0;; tries++) {
        REQUIRE(tries < 1000);
        struct h5press_chunk_form dataset = random_dataset(&seed, FEWEST_ELEMENTS);
        enum pattern pattern = (enum pattern)random_below(&seed, PATTERNS);
        uint8_t *chunk = make_chunk(&seed, &dataset, pattern, index & SPECIAL_VALUES);
        struct h5press_values values = predict_values(&dataset, LEVEL_SMALL, H5PRESS_NO_ROUNDING);
        struct h5press_buffer stored = encoded(filter, &values, chunk, dataset.chunk_bytes);
        free(chunk);
        if (((const uint8_t *)stored.data)[METHOD_AT] == METHOD_FITTED)
            return stored;
        free(stored.data);
    }
}

static void decode_with_vectors(struct h5press_buffer *stored)
{
    struct h5press_error error;
    struct h5press_estimate estimate = {0, false};
    mend_predict_checksum(stored->data, stored->size);
    h5press_simd_allow(true);
    if (filter->estimate(&(struct h5press_call){.error = &error}, stored->data, stored->size,
                         &estimate) &&
        estimate.bytes <= MOST_BYTES)
        (void)run_filter(filter, H5PRESS_DECODE, &(struct h5press_values){0}, stored, &error);
}

static void damage_ready_chunk(struct reader in, bool compares)
{
    static struct h5press_buffer ready[READY_CHUNKS];
    size_t index = get_le(&in, 1) % READY_CHUNKS;
    if (!ready[index].data)
        ready[index] = make_fitted_chunk(index);
    struct h5press_buffer stored = buffer_of(ready[index].data, ready[index].size, 0);
    edit_bytes(&in, stored.data, stored.size);
    if (compares)
        decode_with_both_kernels(stored.data, stored.size, MOST_BYTES);
    else
        decode_with_vectors(&stored);
    free(stored.data);
}

static void follow_recipe(struct reader in)
{
    uint64_t seed = get_le(&in, 2);
    uint64_t flags = get_le(&in, 1);
    size_t elements = (size_t)FEWEST_ELEMENTS << get_le(&in, 1) % SIZE_CHOICES;
    enum pattern pattern = (enum pattern)(get_le(&in, 1) % PATTERNS);
    uint64_t mode = get_le(&in, 1);
    struct h5press_rounding rounding = choose_rounding(mode, get_le(&in, 1));
    struct h5press_chunk_form dataset = random_dataset(&seed, elements);
    if (in.failed || dataset.element.kind == H5PRESS_OPAQUE)
        return;
    struct trial trial = {dataset, LEVEL_SMALL, rounding, flags & ENCODE_WITH_VECTORS,
                          flags & DECODE_WITH_VECTORS};
    round_trip_and_damage(&trial, make_chunk(&seed, &dataset, pattern, flags & SPECIAL_VALUES),
                          &in);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Any mutation changes the sum, so recipes keep their share whatever the corpus holds. */
    size_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += data[i];
    struct reader in = {data, data + size, false};
    if (sum % INPUTS_PER_RECIPE == 0)
        follow_recipe(in);
    else
        damage_ready_chunk(in, sum % INPUTS_PER_COMPARISON == 1);
    return 0;
}
