/* The steps by which the plugins, the threaded I/O and the codec interface all run a codec. */
#pragma once

#include "common/codec/filter.h"

/* Refuses a chunk that is empty or past the limit. */
bool h5press_check_chunk_size(uint64_t size, struct h5press_error *error);

/* Sets the form's chunk_bytes from its shape. Refuses a shape that is past the limit. */
bool h5press_set_chunk_bytes(struct h5press_chunk_form *form, size_t element_bytes,
                             struct h5press_error *error);

/* Refuses a chunk that decodes to another size than expected. HDF5 before 2.0 does not check. */
bool h5press_check_decoded_size(size_t size, size_t expected, struct h5press_error *error);

/*
 * Encodes `size` bytes, and returns where the *length bytes of the result are: at `out` if its
 * capacity reaches the filter's bound, and otherwise in scratch. NULL on failure.
 */
const uint8_t *h5press_encode_chunk(const struct h5press_filter *filter,
                                    const struct h5press_call *call, const uint8_t *in, size_t size,
                                    uint8_t *out, size_t capacity, size_t *length);

/* Finds the decoded size of a chunk whose estimate is not exact. */
bool h5press_measure_chunk(const struct h5press_filter *filter, const struct h5press_call *call,
                           const uint8_t *in, size_t length, size_t *size);

/* Decodes a chunk that has passed estimate(). Any size but `expected` is an error. */
bool h5press_decode_chunk(const struct h5press_filter *filter, const struct h5press_call *call,
                          const uint8_t *in, size_t length, uint8_t *out, size_t expected);
