/*
 * METHOD_FITTED, the heart of level 2. Each element is predicted from up to 16 earlier ones, with
 * weights that are fitted to the chunk. What the prediction misses is coded with rANS, an
 * arithmetic coder that suits vector code. Its table depends on how large the misses nearby were,
 * so calm and rough regions each get a code that fits them.
 *
 * The best predictors of an element are those just left of it and just above it. To have both, 32
 * lanes each take a row, and each runs two or three steps behind the one above:
 *
 *                  column ->
 *     lane 0   . . . . . . . . . . # _ _ _ _      .  decoded
 *     lane 1   . . . . . o o o # _ _ _ _ _ _      #  decoded together in this step
 *     lane 2   . . . . o o @ _ _ _ _ _ _ _ _      @  one of those, and
 *     lane 3   . . . . # _ _ _ _ _ _ _ _ _ _      o  its nearest taps
 *       ...                                       _  still to come
 *     lane 31  then lane 0 goes on with row 32
 *
 * Decoding a grid takes integers only. The encoder fits in floating point, with every sum in a
 * fixed order and no function that C libraries round differently, so all instruction sets write
 * the same bytes. Its choices are in plan.c, linear_mapping.c, fit.c and choose_tables.c, which can
 * change without touching the format.
 */
#pragma once

#include "filters/predict/model/source.h"

/*
 * Replaces the body of *size bytes at `out` if it can make one that is shorter.
 * `array` is the header as h5press_residual_encode() left it.
 */
bool h5press_fitted_encode(const struct h5press_call *call, const struct source *source,
                           const struct header *array, uint8_t *out, size_t *size);
bool h5press_fitted_can_hold(const struct header *header, size_t payload);
bool h5press_fitted_decode(const struct h5press_call *call, const struct header *header,
                           struct reader *in, uint8_t *out);
