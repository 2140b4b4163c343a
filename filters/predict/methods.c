#include "filters/predict/methods.h"

#include "filters/predict/entropy/streams.h"
#include "filters/predict/fitted/fitted.h"
#include "filters/predict/labels/labels.h"
#include "filters/predict/plain/plain.h"
#include "filters/predict/residual/residual.h"

enum {
    MAX_HEADER_BYTES = 512,
    MIN_LABELS_GAIN = 32,  /* they must save one part in this many */
    MIN_SEGMENT_BYTES = 6, /* a residual segment's raw length and two counts */
};

static bool plain_can_hold(const struct header *header, size_t payload)
{
    return header->bytes <= h5press_frame_max_decoded(payload);
}

static bool residual_can_hold(const struct header *header, size_t payload)
{
    size_t segments = divide_up(header->count, segment_length(header));
    return segments * MIN_SEGMENT_BYTES + tail_bytes(header) <= payload;
}

static const struct {
    /* Whether `payload` bytes could decode to the size in the header. */
    bool (*can_hold)(const struct header *header, size_t payload);
    bool (*decode)(const struct h5press_call *call, const struct header *header, struct reader *in,
                   uint8_t *out);
} methods[METHODS] = {
    [METHOD_PLAIN] = {plain_can_hold, h5press_plain_decode},
    [METHOD_RESIDUAL] = {residual_can_hold, h5press_residual_decode},
    [METHOD_FITTED] = {h5press_fitted_can_hold, h5press_fitted_decode},
    [METHOD_LABELS] = {h5press_labels_can_hold, h5press_labels_decode},
};

size_t h5press_body_bound(size_t bytes)
{
    return h5press_frame_bound(bytes) + MAX_HEADER_BYTES;
}

/* Level 1: the residual method or the plain one. */
static bool encode_fast(const struct h5press_call *call, const struct source *source,
                        struct header *header, uint8_t *out, size_t *size)
{
    if (source->element.kind != H5PRESS_OPAQUE) {
        struct writer writer = {out, out + *size, false};
        if (!h5press_residual_encode(call, source, header, &writer))
            return false;
        size_t written = (size_t)(writer.at - out);
        /* A result so near the raw size is not worth the scratch to weigh it against the other. */
        if (!writer.failed && written < source->bytes - source->bytes / 64) {
            bool worth = false;
            *size = written;
            return h5press_plain_might_win(call, source, written, &worth) &&
                   (!worth || h5press_plain_encode(call, source, header, out, size, false));
        }
    }
    return h5press_plain_encode(call, source, header, out, size, true);
}

/* The methods that take elements as numbers or as bytes. */
static bool encode_values(const struct h5press_call *call, const struct source *source,
                          enum predict_level level, struct header *header, uint8_t *out,
                          size_t *size)
{
    if (!encode_fast(call, source, header, out, size))
        return false;
    /* Level 2 competes with level 1's result, and so is never the larger. */
    if (level == LEVEL_FAST || source->element.kind == H5PRESS_OPAQUE)
        return true;
    return h5press_fitted_encode(call, source, header, out, size);
}

bool h5press_body_encode(const struct h5press_call *call, const struct source *unguarded,
                         enum predict_level level, struct header *header, uint8_t *out,
                         size_t *size)
{
    struct source guarded = *unguarded;
    guarded.guarded =
        h5press_guard(guarded.guarded.rounding, &guarded.element, guarded.chunk, guarded.bytes);
    const struct source *source = &guarded;
    const struct header array = *header;
    struct labels_result labels = {0};
    if (level == LEVEL_SMALL && !h5press_labels_encode(call, source, &array, out, *size, &labels))
        return false;
    if (labels.beats_numbers) {
        /* Only a pattern that repeats from afar can do better, and zstd is quick on labels. */
        *size = labels.size;
        return h5press_plain_encode(call, source, &array, out, size, false);
    }
    if (!encode_values(call, source, level, header, out, size))
        return false;
    if (labels.size == 0 || labels.size > *size - *size / MIN_LABELS_GAIN)
        return true;
    /* The others have written over the labels, which costs less than to keep a copy aside. */
    *size = labels.size;
    return h5press_labels_encode(call, source, &array, out, *size, &labels);
}

bool h5press_body_open(struct reader *in, struct header *header, struct h5press_error *error)
{
    if (!h5press_header_read(in, header, error))
        return false;
    if (header->method == METHOD_MEMBERS)
        return true;
    return methods[header->method].can_hold(header, bytes_left(in)) ||
           h5press_fail(error, "damaged chunk: %zu stored bytes cannot hold %zu", bytes_left(in),
                        header->bytes);
}

bool h5press_body_decode(const struct h5press_call *call, const struct header *header,
                         struct reader *in, uint8_t *out)
{
    return methods[header->method].decode(call, header, in, out);
}
