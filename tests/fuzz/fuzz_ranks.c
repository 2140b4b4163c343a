/*
 * predict on values that recur, and on hidden rows. The input is a recipe for an array, and edits
 * to its values. The array must come back. Then more edits damage the stored chunk.
 */
#include "tests/fuzz/predict_checks.h"
#include "tests/helpers/recurring.h"

enum { FEWEST_ELEMENTS = 256, MORE_ELEMENTS = 4096 };
enum { SMALL = 1, FLAT = 2 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader in = {data, data + size, false};
    uint64_t seed = get_le(&in, 2);
    uint64_t flags = get_le(&in, 1);
    size_t elements = FEWEST_ELEMENTS + get_le(&in, 2) % MORE_ELEMENTS;
    enum recurring kind = (enum recurring)(get_le(&in, 1) % RECURRING_KINDS);
    size_t variety = 1 + 2 * get_le(&in, 1);
    uint64_t mode = get_le(&in, 1);
    struct h5press_rounding rounding = choose_rounding(mode, get_le(&in, 1));
    struct h5press_chunk_form dataset = random_dataset(&seed, elements);
    if (in.failed || dataset.element.kind == H5PRESS_OPAQUE)
        return 0;
    if (flags & FLAT) {
        dataset.rank = 1;
        dataset.chunk[0] = dataset.chunk_bytes / dataset.element.size;
    }
    struct trial trial = {dataset, flags & SMALL ? LEVEL_SMALL : LEVEL_FAST, rounding, true, true};
    round_trip_and_damage(&trial, make_recurring(&dataset, kind, variety, seed), &in);
    return 0;
}
