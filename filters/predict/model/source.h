/* The chunk being encoded, read a piece at a time: unshuffled, rounded, and in lanes. */
#pragma once

#include "common/codec/guard.h"
#include "filters/predict/model/mapping.h"

struct source {
    struct h5press_element element;
    struct h5press_guarded guarded; /* with no rounding unless the elements are floats */
    const uint8_t *chunk;
    size_t bytes;
    struct h5press_rounding grid; /* on which floats that are not rounded here may lie already */
};

static inline bool source_rounds(const struct source *source)
{
    return source->guarded.rounding.kind != H5PRESS_ROUND_NONE;
}

/* Copies elements [first, first + count) to an array in this machine's byte order. */
static inline void source_copy(const struct source *source, size_t first, size_t count,
                               uint8_t *native)
{
    h5press_elements_load(&source->element, source->chunk, source->bytes, first, count, native);
    if (source_rounds(source))
        h5press_round_guarded(&source->guarded, &source->element, native, native, count);
}

/*
 * Elements [first, first + count), padded with zeros to whole blocks. They are put in `lanes`
 * unless the chunk itself has that form. `spare` is as large as `lanes`.
 */
static inline const uint8_t *source_load(const struct source *source, size_t first, size_t count,
                                         uint8_t *lanes, uint8_t *spare)
{
    const struct h5press_element *element = &source->element;
    size_t lane = lane_size(element);
    const uint8_t *values = source->chunk + first * element->size;
    if (!h5press_element_is_native(element) || count % BLOCK) {
        uint8_t *native = element->size == lane ? lanes : spare;
        h5press_elements_load(element, source->chunk, source->bytes, first, count, native);
        values = native;
    }
    if (element->size != lane)
        h5press_widen(element, values, count, lanes);
    else if (source_rounds(source))
        h5press_round_guarded(&source->guarded, element, lanes, values, count);
    else if (values != lanes)
        return values;
    if (count % BLOCK)
        memset(lanes + count * lane, 0, block_padding(count) * lane);
    return lanes;
}
