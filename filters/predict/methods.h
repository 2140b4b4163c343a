/*
 * A chunk's body is a header and a payload, and a method is one way to code the payload.
 * h5press_body_encode() chooses one. Each has a folder, and its encoder returns false only on an
 * error.
 *
 * The table in methods.c holds what a reader needs of the methods that code their own payload.
 * Three others hold bodies in theirs: METHOD_SCALED and METHOD_RANKS are handed a coder for those,
 * and members/ lies above this file.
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
