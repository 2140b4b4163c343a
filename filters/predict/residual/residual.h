/*
 * METHOD_RESIDUAL, the heart of level 1. For each chunk, from a sample:
 *
 * 1. Values become integers (model/choose_mapping.c). Floats on a grid become multiples of its
 *    step, with a correction if they are a few last bits off. Others are taken by their bits.
 * 2. Fills, declared or not, non-finite values and values off the grid are listed apart. Each is
 *    replaced by its own prediction, so a land mask does not disturb the prediction of the sea.
 * 3. The integers are differenced along the axes that help, some of them twice (model/lags.h).
 * 4. Residuals are split into raw bits and tokens (blocks.h), and zstd gives the tokens Huffman
 *    codes. Sizes that repeat, as with the atoms of water, are grouped first.
 */
#pragma once

#include "filters/predict/model/source.h"

/*
 * The encoder fills in its part of the header, and writes header and payload. If the result does
 * not fit, or is not worth having, it sets out->failed.
 */
bool h5press_residual_encode(const struct h5press_call *call, const struct source *source,
                             struct header *header, struct writer *out);
bool h5press_residual_decode(const struct h5press_call *call, const struct header *header,
                             struct reader *in, uint8_t *out);
