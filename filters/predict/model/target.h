/* The chunk being decoded, written a strip at a time. It undoes what source.h does. */
#pragma once

#include "filters/predict/model/mapping.h"

/* Elements [first, first + count) of a chunk, on their way there. */
struct target {
    const struct header *header;
    uint8_t *chunk;
    size_t first;
    size_t count;
};

/* The strip's place in the chunk if that has the form of lanes, and otherwise `lanes`. */
static inline uint8_t *target_lanes(const struct target *target, uint8_t *lanes)
{
    const struct h5press_element *element = &target->header->element;
    uint8_t *place = target->chunk + target->first * element->size;
    bool suits = h5press_element_is_native(element) && element->size == lane_size(element) &&
                 target->count % BLOCK == 0 && (uintptr_t)place % sizeof(uint32_t) == 0;
    return suits ? place : lanes;
}

/*
 * Maps integers back to values, and returns those, for the caller to put the exceptions in. They
 * are put in `lanes`, which may be `integers`, unless the chunk itself has that form.
 */
static inline uint8_t *target_unmap(const struct target *target, const uint8_t *integers,
                                    const uint8_t *corrections, uint8_t *lanes)
{
    size_t lane = lane_size(&target->header->element);
    lanes = target_lanes(target, lanes);
    if (lanes != integers || !is_identity(&target->header->mapping))
        h5press_unmap(&target->header->mapping, lane, integers, corrections,
                      divide_up(target->count, BLOCK), lanes);
    return lanes;
}

/* Puts those values in the chunk if they are not there yet, and clobbers them and `spare`. */
static inline void target_store(const struct target *target, uint8_t *values, uint8_t *spare)
{
    const struct h5press_element *element = &target->header->element;
    uint8_t *place = target->chunk + target->first * element->size;
    if (element->size != lane_size(element)) {
        uint8_t *narrow = h5press_element_is_native(element) ? place : spare;
        h5press_narrow(element, values, target->count, narrow);
        values = narrow;
    }
    if (values != place)
        h5press_elements_store(element, target->chunk, target->header->bytes, target->first,
                               target->count, values);
}
