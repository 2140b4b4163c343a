/*
 * METHOD_SCALED: floats that were integers, as in fields from GRIB or unpacked int16. The integers,
 * and any corrections, are bodies of their own, which the other methods code.
 *
 * Each plane has a scale. Its offset from that is reduced to a phase, below one step, so that equal
 * values in two planes have equal integers and prediction across planes works. Levels with
 * different steps often alternate, so the planes are grouped by scale.
 *
 * A chunk with one value from each GRIB field, such as 744 x 1 x 1, gains nothing: each value has
 * its own phase.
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
