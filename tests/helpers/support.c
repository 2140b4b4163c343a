#include "tests/helpers/support.h"

#include "common/ieee.h"

#include <libdeflate.h>
#include <math.h>

uint64_t random_bits(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return mixed ^ mixed >> 32;
}

size_t random_below(uint64_t *state, size_t limit)
{
    return random_bits(state) % limit;
}

void random_bytes(uint64_t *state, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)random_bits(state);
}

/* From -1 to 1. */
static double random_unit(uint64_t *state)
{
    return (double)(int64_t)random_bits(state) * 0x1p-63;
}

struct h5press_chunk_form make_dataset(enum h5press_kind kind, size_t size, int rank,
                                       const uint64_t *chunk)
{
    struct h5press_chunk_form dataset = {.element = {.kind = kind, .size = size},
                                         .rank = rank,
                                         .chunk_bytes = size,
                                         .size_is_exact = true,
                                         .is_array = true};
    for (int axis = 0; axis < rank; axis++)
        dataset.chunk_bytes *= dataset.chunk[axis] = chunk[axis];
    return dataset;
}

struct h5press_chunk_form random_dataset(uint64_t *state, size_t elements)
{
    enum h5press_kind kind = (enum h5press_kind)min_u64(random_below(state, 6), H5PRESS_FLOAT);
    size_t size = kind == H5PRESS_FLOAT ? (size_t)4 << random_below(state, 2)
                                        : 1 + random_below(state, kind ? 8 : 20);
    uint64_t chunk[H5PRESS_RANK_LIMIT];
    int rank = 1 + (int)random_below(state, random_below(state, 8) ? 4 : 12);
    for (int axis = rank - 1; axis >= 0; axis--) {
        size_t even = (size_t)pow((double)elements, 1.0 / (axis + 1));
        chunk[axis] = 1 + random_below(state, axis && random_below(state, 3) == 0 ? 9 : 2 * even);
        elements = max_u64(1, elements / chunk[axis]);
    }
    struct h5press_chunk_form dataset = make_dataset(kind, size, rank, chunk);
    struct h5press_element *element = &dataset.element;
    element->shuffled = random_below(state, 3) == 0;
    element->big_endian = kind && random_below(state, 3) == 0;
    element->has_fill = kind && random_below(state, 2);
    if (element->has_fill && kind == H5PRESS_FLOAT)
        element->fill = ieee_bits((double[]){-99.9, 1e34, -999, 3}[random_below(state, 4)], size);
    else if (element->has_fill)
        element->fill = (random_bits(state) | UINT64_C(1) << 63) >> (64 - 8 * size);
    return dataset;
}

static double pattern_value(uint64_t *state, enum pattern pattern, size_t i, size_t row,
                            double scale)
{
    size_t y = i / row;
    double smooth = scale * (sin((double)(i % row) * 0.05) * cos((double)y * 0.03) + 0.3);
    double noisy = smooth + scale * 0.001 * random_unit(state);
    uint64_t repeated = i % 1531;
    switch (pattern) {
    case SMOOTH:
        return smooth;
    case CONSTANT:
        return scale;
    case BINARY_GRID:
        return rint(noisy * 128) / 128;
    case DECIMAL_DIVIDED:
        return rint(noisy * 1000) / 1000;
    case DECIMAL_MULTIPLIED:
        return rint(noisy * 1000) * (double)0.001F;
    case NEAR_DECIMAL:
        return (double)((float)(rint(noisy * 1000) / 1000 + 20) - 20.0F);
    case MOLECULES:
        repeated = i / 9 * 3 + i % 3;
        return scale * (random_unit(&repeated) + 0.01 * random_unit(state));
    case SPARSE:
        return i / 50 % 40 == 7 ? noisy : 0;
    case SPIKY:
        return random_below(state, 50) ? rint(smooth) : rint(scale * 1e4 * random_unit(state));
    case TILED:
        return scale * random_unit(&repeated);
    case FEW_VALUES:
        repeated = random_below(state, 5);
        return scale * random_unit(&repeated);
    default:
        return noisy;
    }
}

static uint64_t special_bits(uint64_t *state, const struct h5press_element *element)
{
    if (element->kind != H5PRESS_FLOAT || random_below(state, 2))
        return element->fill;
    uint64_t infinity = ieee_infinity(element->size);
    uint64_t choices[] = {0,
                          1,
                          infinity,
                          infinity - 1,
                          infinity + 1 + random_below(state, 1 << 22),
                          infinity | infinity >> 1,
                          ieee_magnitude(element->fill + 1, element->size)};
    return choices[random_below(state, COUNT_OF(choices))] |
           (random_below(state, 2) ? ieee_sign(element->size) : 0);
}

uint8_t *make_chunk(uint64_t *state, const struct h5press_chunk_form *dataset, enum pattern pattern,
                    bool specials)
{
    const struct h5press_element *element = &dataset->element;
    size_t size = element->size;
    size_t count = dataset->chunk_bytes / size;
    uint8_t *native = calloc(count, size);
    uint8_t *chunk = malloc(dataset->chunk_bytes);
    REQUIRE(native && chunk);
    double scale = (double[]){30, 100, 500}[random_below(state, 3)];
    uint64_t multiple = (uint64_t[]){1, 1, 16, 1000003, 100000000003}[random_below(state, 5)];
    size_t rarity = (size_t[]){2, 30, 1000}[random_below(state, 3)];
    size_t run = 0;
    uint64_t special = 0;
    for (size_t i = 0; i < count; i++) {
        double value = pattern_value(state, pattern, i, dataset->chunk[dataset->rank - 1], scale);
        uint64_t bits = element->kind == H5PRESS_FLOAT ? ieee_bits(value, size)
                                                       : (uint64_t)llrint(value) * multiple;
        if (specials && run == 0 && random_below(state, rarity) == 0) {
            run = 1 + random_below(state, random_below(state, 2) ? 1 : 2 * rarity);
            special = special_bits(state, element);
        }
        bits = run ? special : pattern == NOISE ? random_bits(state) : bits;
        run -= run > 0;
        store_native(native + i * size, bits, min_u64(size, 8));
    }
    h5press_elements_store(element, chunk, dataset->chunk_bytes, 0, count, native);
    free(native);
    return chunk;
}

struct h5press_values configured(const struct h5press_filter *filter,
                                 const struct h5press_chunk_form *dataset, size_t count, int first,
                                 int second)
{
    struct h5press_error error;
    struct h5press_values values = {count, {(unsigned)first, (unsigned)second}};
    REQUIRE(filter->configure(dataset, &values, &error));
    return values;
}

struct h5press_buffer buffer_of(const void *data, size_t size, size_t capacity)
{
    void *copy = malloc(max_u64(1, max_u64(size, capacity)));
    REQUIRE(copy);
    return (struct h5press_buffer){memcpy(copy, data, size), size, capacity};
}

bool run_filter(const struct h5press_filter *filter, enum h5press_direction direction,
                const struct h5press_values *values, struct h5press_buffer *buffer,
                struct h5press_error *error)
{
    struct h5press_buffer before = *buffer;
    struct h5press_buffer copy = buffer_of(buffer->data, buffer->size, 0);
    struct h5press_buffer exact_values =
        buffer_of(values->at, values->count * sizeof *values->at, 0);
    size_t size = h5press_filter_run_hdf5(filter, NULL, direction, exact_values.data, values->count,
                                          buffer->size, &buffer->capacity, &buffer->data, error);
    if (size) {
        REQUIRE(buffer->capacity == size);
        buffer->size = size;
    } else {
        REQUIRE(buffer->data == before.data && buffer->capacity == before.capacity);
        REQUIRE(memcmp(buffer->data, copy.data, copy.size) == 0);
    }
    free(exact_values.data);
    free(copy.data);
    return size != 0;
}

struct h5press_buffer encoded(const struct h5press_filter *filter,
                              const struct h5press_values *values, const void *data, size_t size)
{
    struct h5press_error error;
    struct h5press_buffer buffer = buffer_of(data, size, size);
    REQUIRE(run_filter(filter, H5PRESS_ENCODE, values, &buffer, &error));
    return buffer;
}

bool decodes_to(const struct h5press_filter *filter, const struct h5press_values *values,
                const void *stored, size_t size, size_t capacity, const void *expected,
                size_t expected_size)
{
    struct h5press_error error = {.text = "other bytes came back"};
    struct h5press_buffer buffer = buffer_of(stored, size, capacity);
    bool same = run_filter(filter, H5PRESS_DECODE, values, &buffer, &error) &&
                buffer.size == expected_size && memcmp(buffer.data, expected, expected_size) == 0;
    if (!same)
        fprintf(stderr, "%s\n", error.text);
    free(buffer.data);
    return same;
}

void mend_predict_checksum(uint8_t *chunk, size_t size)
{
    if (size >= 4)
        store_le(chunk + size - 4, libdeflate_crc32(0, chunk, size - 4), 4);
}
