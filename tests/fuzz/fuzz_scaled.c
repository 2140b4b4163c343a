/*
 * predict on floats that were integers. The input is a recipe: a writer, a type and a shape, and
 * edits to the values. They must come back. Then more edits damage the stored chunk.
 */
#include "tests/fuzz/predict_checks.h"
#include "tests/helpers/scaled.h"

enum { MOST_ELEMENTS = 2048, LONGEST_SIDE = 24 };
enum {
    WIDE = 1,
    NARROW = 2,
    GAPS = 4,
    FILL = 8,
    SWAPPED = 16,
    SHUFFLED = 32,
    SMALL = 64,
    VECTORS = 128
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader in = {data, data + size, false};
    uint64_t seed = get_le(&in, 1);
    uint64_t flags = get_le(&in, 1);
    enum writer_kind writer = (enum writer_kind)(get_le(&in, 1) % WRITERS);
    uint64_t shape[3] = {1 + get_le(&in, 1)};
    shape[1] = 1 + get_le(&in, 1) % LONGEST_SIDE;
    shape[2] = 1 + get_le(&in, 1) % LONGEST_SIDE;
    if (in.failed || shape[0] * shape[1] * shape[2] > MOST_ELEMENTS)
        return 0;
    struct h5press_chunk_form dataset = make_dataset(H5PRESS_FLOAT, flags & WIDE ? 8 : 4, 3, shape);
    dataset.element.big_endian = flags & SWAPPED;
    dataset.element.shuffled = flags & SHUFFLED;
    dataset.element.has_fill = flags & FILL;
    dataset.element.fill = flags & FILL ? ieee_bits(1e20, dataset.element.size) : 0;
    struct trial trial = {dataset, flags & SMALL ? LEVEL_SMALL : LEVEL_FAST, H5PRESS_NO_ROUNDING,
                          flags & VECTORS, flags & VECTORS};
    uint8_t *chunk = make_scaled(&seed, &dataset, writer, flags & NARROW, flags & GAPS);
    round_trip_and_damage(&trial, chunk, &in);
    return 0;
}
