/*
 * A chunk's body is a header and a payload, and a method is one way to code the payload. The table
 * in methods.c holds what a reader needs of each method, and h5press_body_encode() chooses one.
 * METHOD_MEMBERS is not in it: its payload is a list of such bodies, so members/ lies above this.
 */
#pragma once

#include "filters/predict/model/source.h"
#include "filters/predict/stored_values.h"

/* Room that suffices for the body of any chunk of `bytes` bytes, and for its checksum. */
size_t h5press_body_bound(size_t bytes);

/*
 * Guards the source's rounding, and writes a body by the method that suits it best. `header`
 * describes the array on entry. *size is the room at `out`, and becomes the body's length.
 */
bool h5press_body_encode(const struct h5press_call *call, const struct source *unguarded,
                         enum predict_level level, struct header *header, uint8_t *out,
                         size_t *size);

/*
 * Reads the header of the body in `in`, and leaves `in` at the payload. Allocates nothing, and
 * refuses a payload that is too short for what the header promises. A list of members is left for
 * the caller to check.
 */
bool h5press_body_open(struct reader *in, struct header *header, struct h5press_error *error);

/* Decodes the payload of an opened body, other than a list of members, to header->bytes bytes at
 * `out`. */
bool h5press_body_decode(const struct h5press_call *call, const struct header *header,
                         struct reader *in, uint8_t *out);

/*
 * The rest is for the methods. Their encoders return false only on an error; when the result does
 * not fit, or is not worth having, they set out->failed.
 */

/*
 * Scratch for decoding. What a chunk needs depends on the encoder's choices, so this asks for
 * enough for any chunk of its size, where that can be retained: later ones then allocate nothing.
 */
static inline uint8_t *h5press_decode_scratch(const struct h5press_call *call,
                                              const struct header *header, size_t needed)
{
    size_t ample = header->bytes + min_u64(header->bytes, MIB) * 7 / 8 + 192 * KIB;
    return h5press_scratch(call->workspace, H5PRESS_AREA_CODEC,
                           max_u64(needed, ample <= H5PRESS_MAX_RETAINED ? ample : 0), call->error);
}

/* METHOD_RESIDUAL. The encoder fills in its part of the header, and writes header and payload. */
bool h5press_residual_encode(const struct h5press_call *call, const struct source *source,
                             struct header *header, struct writer *out);
bool h5press_residual_decode(const struct h5press_call *call, const struct header *header,
                             struct reader *in, uint8_t *out);

/*
 * METHOD_FITTED. Replaces the body of *size bytes at `out` if it can make one that is shorter.
 * `array` is the header as h5press_residual_encode() left it.
 */
bool h5press_fitted_encode(const struct h5press_call *call, const struct source *source,
                           const struct header *array, uint8_t *out, size_t *size);
bool h5press_fitted_can_hold(const struct header *header, size_t payload);
bool h5press_fitted_decode(const struct h5press_call *call, const struct header *header,
                           struct reader *in, uint8_t *out);

/* METHOD_PLAIN. Writes a chunk at `out` if it is shorter than *size, which it then updates. */
bool h5press_plain_encode(const struct h5press_call *call, const struct source *source,
                          const struct header *header, uint8_t *out, size_t *size, bool must_fit);
bool h5press_plain_decode(const struct h5press_call *call, const struct header *header,
                          struct reader *in, uint8_t *out);

/* Sets *worth if a sample suggests that METHOD_PLAIN might take less than `size` bytes. */
bool h5press_plain_might_win(const struct h5press_call *call, const struct source *source,
                             size_t size, bool *worth);
