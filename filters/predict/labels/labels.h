/*
 * METHOD_LABELS, for labels, masks and flags at level 2. An adaptive binary coder says which
 * neighbour has an element's label, given which neighbours agree with each other. Where all agree,
 * one bit covers up to 256 elements, so the time goes to the boundaries.
 */
#pragma once

#include "filters/predict/model/source.h"

struct labels_result {
    size_t size;        /* of the body, or 0 if the method does not suit or the room ran out */
    bool beats_numbers; /* so clearly that the methods which take differences need not run */
};

/* Writes a body if a sample looks like labels. It may clobber `room` bytes at `out` in any case. */
bool h5press_labels_encode(const struct h5press_call *call, const struct source *source,
                           const struct header *array, uint8_t *out, size_t room,
                           struct labels_result *result);

bool h5press_labels_can_hold(const struct header *header, size_t payload);

bool h5press_labels_decode(const struct h5press_call *call, const struct header *header,
                           struct reader *in, uint8_t *out);
