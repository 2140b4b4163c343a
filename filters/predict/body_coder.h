/* What a method that holds bodies is handed, since the table of methods lies above it. */
#pragma once

#include "filters/predict/model/source.h"
#include "filters/predict/stored_values.h"

/* As h5press_body_encode(), h5press_body_open(), h5press_body_decode() and h5press_body_bound(). */
struct body_coder {
    bool (*encode)(const struct h5press_call *call, const struct source *source,
                   enum predict_level level, struct header *header, uint8_t *out, size_t *size);
    bool (*open)(struct reader *in, struct header *header, struct h5press_error *error);
    bool (*decode)(const struct h5press_call *call, const struct header *header, struct reader *in,
                   uint8_t *out);
    size_t (*bound)(size_t bytes);
};

/* A body within another, once it has been opened. */
struct body {
    struct header header;
    struct reader payload;
};

/* Whether a body decodes to little-endian elements and nothing else. */
static inline bool is_bare(const struct header *header)
{
    return !header->element.big_endian && !header->element.shuffled && !header->foreign_size &&
           tail_bytes(header) == 0;
}
