/*
 * predict on noise that repeats itself, which goes to zstd without shuffle. The input is a recipe
 * for an array, and edits to its values. It must come back. Then more edits damage the stored
 * chunk.
 */
#include "tests/fuzz/predict_checks.h"
#include "tests/helpers/recurring.h"

enum { ELEMENTS = 2048 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader in = {data, data + size, false};
    uint64_t seed = get_le(&in, 2);
    enum predict_level level = get_le(&in, 1) % 2 ? LEVEL_SMALL : LEVEL_FAST;
    uint64_t mode = get_le(&in, 1);
    struct h5press_rounding rounding = choose_rounding(mode, get_le(&in, 1));
    struct h5press_chunk_form dataset = random_dataset(&seed, ELEMENTS);
    if (in.failed || dataset.element.kind == H5PRESS_OPAQUE)
        return 0;
    struct trial trial = {dataset, level, rounding, true, true};
    round_trip_and_damage(&trial, make_recurring(&dataset, ECHOED, 1, seed), &in);
    return 0;
}
