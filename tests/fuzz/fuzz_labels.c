/*
 * predict's method for labels. The input is a recipe: a seed for a map, its size and rounding, and
 * edits to its values. The map must come back. Then more edits damage the stored chunk.
 */
#include "tests/fuzz/predict_checks.h"
#include "tests/helpers/labels.h"

enum { ELEMENTS = 1200, LARGEST_LABEL = 8 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader in = {data, data + size, false};
    uint64_t seed = get_le(&in, 2);
    size_t kinds = 2 + get_le(&in, 1);
    uint64_t mode = get_le(&in, 1);
    struct h5press_rounding rounding = choose_rounding(mode, get_le(&in, 1));
    struct h5press_chunk_form dataset = random_dataset(&seed, ELEMENTS);
    if (in.failed || dataset.element.size > LARGEST_LABEL)
        return 0;
    struct trial trial = {dataset, LEVEL_SMALL, rounding, true, true};
    uint8_t *chunk = make_labels(&seed, &dataset, (size_t)dataset.chunk[dataset.rank - 1], kinds);
    round_trip_and_damage(&trial, chunk, &in);
    return 0;
}
