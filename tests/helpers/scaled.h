/* Generated floats that were integers, for predict's C tests and its fuzz target. */
#pragma once

#include "common/ieee.h"
#include "tests/helpers/support.h"

#include <math.h>

enum writer_kind {
    GRIB_BINARY,      /* each plane has its own offset */
    GRIB_ALTERNATING, /* and the planes take turns with two steps */
    GRIB_DECIMAL,
    OWN_STEPS, /* each plane has a step that is no short number */
    UNPACKED,  /* one gain and offset, in the precision of the result */
    GAIN_ONLY,
    WRITERS
};

static inline double written_value(enum writer_kind writer, bool narrow, double field, size_t plane)
{
    const double gain = 0.0123456789, offset = 3.21987;
    double reference = -30 + (double)(plane * 37 % 1024) / 8192;
    double step = writer == GRIB_ALTERNATING && plane % 2 ? 0x1p-5 : 0x1p-7;
    double integer = rint(field / gain);
    switch (writer) {
    case GRIB_DECIMAL:
        return (rint((field - reference) * 100) + (double)(float)(reference * 100)) * 0.01;
    case OWN_STEPS:
        step = gain + (double)plane * 1e-4;
        break;
    case UNPACKED:
        return narrow ? (double)((float)integer * (float)gain + (float)offset)
                      : integer * gain + offset;
    case GAIN_ONLY:
        return integer * gain;
    default:
        break;
    }
    return reference + rint((field - reference) / step) * step;
}

/*
 * A noisy wave in a dataset of floats with three axes. `narrow` makes it float32, widened or not.
 * With `gaps`, some values are the fill, or else NaN. From malloc().
 */
static inline uint8_t *make_scaled(uint64_t *seed, const struct h5press_chunk_form *dataset,
                                   enum writer_kind writer, bool narrow, bool gaps)
{
    const struct h5press_element *element = &dataset->element;
    size_t size = element->size;
    size_t count = dataset->chunk_bytes / size;
    size_t width = (size_t)dataset->chunk[2];
    size_t plane = (size_t)dataset->chunk[1] * width;
    uint8_t *values = malloc(dataset->chunk_bytes);
    uint8_t *chunk = calloc(dataset->chunk_bytes, 1);
    REQUIRE(values && chunk);
    narrow |= size == 4;
    for (size_t at = 0; at < count; at++) {
        size_t z = at / plane, y = at % plane / width, x = at % width;
        double field = 20 * sin((double)x / 9 + (double)z / 20) * cos((double)y / 7 + 0.5) +
                       (double)random_below(seed, 1000) * 1e-4;
        double value = written_value(writer, narrow, field, z);
        uint64_t bits = ieee_bits(narrow ? (double)(float)value : value, size);
        if (gaps && (x + y) % 32 > 26)
            bits = element->has_fill ? element->fill : ieee_infinity(size) + 1;
        store_native(values + at * size, bits, size);
    }
    h5press_elements_store(element, chunk, dataset->chunk_bytes, 0, count, values);
    free(values);
    return chunk;
}
