/*
 * METHOD_SCALED: floats that were integers. The integers, and any corrections, are bodies of their
 * own. The other methods code those, and are handed in, since their table lies above this folder.
 */
#pragma once

#include "filters/predict/body_coder.h"

/* Writes a scaled body if that gains, and otherwise what `others` makes of the source. */
bool h5press_scaled_encode(const struct body_coder *others, const struct h5press_call *call,
                           const struct source *source, enum predict_level level,
                           struct header *header, uint8_t *out, size_t *size);

/* Opens the bodies in a payload, without allocating. */
bool h5press_scaled_check(const struct body_coder *others, const struct header *header,
                          struct reader payload, struct h5press_error *error);

bool h5press_scaled_decode(const struct body_coder *others, const struct h5press_call *call,
                           const struct header *header, struct reader *in, uint8_t *out);
