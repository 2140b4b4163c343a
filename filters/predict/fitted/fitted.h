#pragma once

#include "filters/predict/model/source.h"

/*
 * METHOD_FITTED. Replaces the body of *size bytes at `out` if it can make one that is shorter.
 * `array` is the header as h5press_residual_encode() left it.
 */
bool h5press_fitted_encode(const struct h5press_call *call, const struct source *source,
                           const struct header *array, uint8_t *out, size_t *size);
bool h5press_fitted_can_hold(const struct header *header, size_t payload);
bool h5press_fitted_decode(const struct h5press_call *call, const struct header *header,
                           struct reader *in, uint8_t *out);
