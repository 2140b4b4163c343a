/* Byte streams of known length, stored raw or as one zstd frame, whichever is shorter. */
#pragma once

#include "filters/predict/format/header.h"

enum stream_coding {
    CODE_SYMBOLS, /* Huffman codes alone, unless the stream is so uniform that matches pay */
    CODE_MATCHES,
};

/* Returns false on an error. Running out of room only sets out->failed. */
bool h5press_stream_write(const struct h5press_call *call, struct writer *out, const uint8_t *data,
                          size_t size, enum stream_coding coding);

/* Reads a stream that must have exactly `size` bytes. */
bool h5press_stream_read(const struct h5press_call *call, struct reader *in, uint8_t *data,
                         size_t size);

/* One frame at `level`, without size or checksum. *size is 0 if the room did not suffice. */
bool h5press_frame_write(const struct h5press_call *call, int level, const uint8_t *data,
                         size_t length, uint8_t *out, size_t *size);
bool h5press_frame_read(const struct h5press_call *call, const uint8_t *frame, size_t size,
                        uint8_t *data, size_t length);
