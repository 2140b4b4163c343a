/* METHOD_PLAIN and METHOD_UNSHUFFLED: zstd, with and without a shuffle. */
#pragma once

#include "filters/predict/model/source.h"

/*
 * Writes a body at `out` if it fits in *size bytes, and updates that. With `must_fit`, it is an
 * error if it does not. Without, it is a contender: the body that is there survives if it loses.
 */
bool h5press_plain_encode(const struct h5press_call *call, const struct source *source,
                          const struct header *header, uint8_t *out, size_t *size, bool must_fit);

/* A contender with a frame for each byte plane, so that noisy planes spoil no other's code. */
bool h5press_plain_encode_by_plane(const struct h5press_call *call, const struct source *source,
                                   const struct header *header, uint8_t *out, size_t *size);

bool h5press_plain_decode(const struct h5press_call *call, const struct header *header,
                          struct reader *in, uint8_t *out);

/* Sets *worth if a sample suggests that METHOD_PLAIN might take less than `size` bytes. */
bool h5press_plain_might_win(const struct h5press_call *call, const struct source *source,
                             size_t size, bool *worth);

/* Replaces the body at `out` if that is a clear gain on *size. */
bool h5press_unshuffled_encode(const struct h5press_call *call, const struct source *source,
                               const struct header *array, uint8_t *out, size_t *size);
bool h5press_unshuffled_decode(const struct h5press_call *call, const struct header *header,
                               struct reader *in, uint8_t *out);
