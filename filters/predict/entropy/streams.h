/*
 * predict's one interface to its byte coder, which is zstd: no other file of the filter names it.
 *
 * A frame is coded bytes whose decoded length the caller knows. A stream is a frame or the bytes
 * themselves, whichever is shorter, behind a length that says which.
 */
#pragma once

#include "filters/predict/format/header.h"

/* What the coder looks for. All give frames that one decoder reads. */
enum coding {
    CODE_SYMBOLS,      /* Huffman codes; matches only in a stream so uniform that they pay */
    CODE_MATCHES,      /* Huffman codes and a quick search for repeats */
    CODE_MORE_MATCHES, /* the same with a longer search */
};

/* Returns false on an error. Running out of room only sets out->failed. */
bool h5press_stream_write(const struct h5press_call *call, struct writer *out, const uint8_t *data,
                          size_t size, enum coding coding);

/* Reads a stream that must have exactly `size` bytes. */
bool h5press_stream_read(const struct h5press_call *call, struct reader *in, uint8_t *data,
                         size_t size);

/* Codes `length` bytes. *size is the room at `out`, and becomes the frame's size, or 0 if the room
 * did not suffice. Returns false on an error. */
bool h5press_frame_write(const struct h5press_call *call, enum coding coding, const uint8_t *data,
                         size_t length, uint8_t *out, size_t *size);

/* Reads a frame of `size` bytes that must decode to exactly `length`. */
bool h5press_frame_read(const struct h5press_call *call, const uint8_t *frame, size_t size,
                        uint8_t *data, size_t length);

/* Room that suffices for the frame of any `length` bytes. */
size_t h5press_frame_bound(size_t length);

/* The most that a frame of `size` bytes can decode to. */
uint64_t h5press_frame_max_decoded(size_t size);
