#pragma once

#include "filters/predict/model/source.h"

/*
 * METHOD_RESIDUAL. The encoder fills in its part of the header, and writes header and payload. If
 * the result does not fit, or is not worth having, it sets out->failed.
 */
bool h5press_residual_encode(const struct h5press_call *call, const struct source *source,
                             struct header *header, struct writer *out);
bool h5press_residual_decode(const struct h5press_call *call, const struct header *header,
                             struct reader *in, uint8_t *out);
