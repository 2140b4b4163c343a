#include "filters/predict/methods.h"

#include "filters/predict/entropy/streams.h"
#include "filters/predict/fitted/fitted.h"
#include "filters/predict/labels/labels.h"
#include "filters/predict/model/rows.h"
#include "filters/predict/plain/plain.h"
#include "filters/predict/ranks/ranks.h"
#include "filters/predict/residual/residual.h"
#include "filters/predict/scaled/scaled.h"

enum {
    MAX_HEADER_BYTES = 512,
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
    [METHOD_UNSHUFFLED] = {plain_can_hold, h5press_unshuffled_decode},
    [METHOD_LABELS] = {h5press_labels_can_hold, h5press_labels_decode},
};

size_t h5press_body_bound(size_t bytes)
{
    return h5press_frame_bound(bytes) + MAX_HEADER_BYTES;
}

/* The first body, for the others to beat: by the residual method, or else by the plain one. */
static bool encode_first(const struct h5press_call *call, const struct source *source,
                         struct header *header, uint8_t *out, size_t *size)
{
    if (source->element.kind != H5PRESS_OPAQUE) {
        struct writer writer = {out, out + *size, false};
        h5press_guess_rows(source, header);
        if (!h5press_residual_encode(call, source, header, &writer))
            return false;
        h5press_confirm_rows(header);
        size_t written = (size_t)(writer.at - out);
        /* A result so near the raw size is not worth the scratch to weigh it against the other. */
        if (!writer.failed && written < source->bytes - source->bytes / 64) {
            *size = written;
            return true;
        }
    }
    return h5press_plain_encode(call, source, header, out, size, true);
}

static bool try_plain(const struct h5press_call *call, const struct source *source,
                      const struct header *header, uint8_t *out, size_t *size)
{
    if (out[METHOD_AT] == METHOD_PLAIN)
        return true;
    /* Every release reads the plain method, so it wins a near tie with ranks. */
    size_t limit = *size + (out[METHOD_AT] == METHOD_RANKS ? *size / MIN_NEW_GAIN : 0);
    bool worth = false;
    if (!h5press_plain_might_win(call, source, limit, &worth) ||
        (worth && !h5press_plain_encode(call, source, header, out, &limit, false)))
        return false;
    if (out[METHOD_AT] == METHOD_PLAIN)
        *size = limit;
    return true;
}

static bool try_unshuffled(const struct h5press_call *call, const struct source *source,
                           enum predict_level level, struct recurrence values,
                           const struct header *header, uint8_t *out, size_t *size)
{
    bool zstd_leads = out[METHOD_AT] == METHOD_PLAIN && source->element.size > 1;
    bool worth = level == LEVEL_SMALL
                     ? values.are_few || values.recur || values.recur_nearby || zstd_leads
                     : values.recur_nearby && out[METHOD_AT] != METHOD_RANKS;
    return !worth || h5press_unshuffled_encode(call, source, header, out, size);
}

/* Level 2 competes with level 1's result, and so is never the larger. */
static bool try_fitted(const struct h5press_call *call, const struct source *source,
                       enum predict_level level, struct header *header, uint8_t *out, size_t *size)
{
    if (level == LEVEL_FAST || source->element.kind == H5PRESS_OPAQUE)
        return true;
    /* What looked like a row may be the period of a wave, which is better fitted as a series. */
    struct header flat = *header;
    h5press_forget_rows(&flat);
    return (!header->has_hidden_rows || h5press_fitted_encode(call, source, &flat, out, size)) &&
           h5press_fitted_encode(call, source, header, out, size);
}

/* For a table and for ranks, which hold no bodies themselves. */
static bool encode_simply(const struct h5press_call *call, const struct source *source,
                          enum predict_level level, struct header *header, uint8_t *out,
                          size_t *size)
{
    return encode_first(call, source, header, out, size) &&
           try_plain(call, source, header, out, size) &&
           try_fitted(call, source, level, header, out, size);
}

static const struct body_coder simple = {encode_simply, h5press_body_open, h5press_body_decode,
                                         h5press_body_bound};

/* The methods that take elements as numbers or as bytes. Each replaces the body if it gains. */
static bool encode_values(const struct h5press_call *call, const struct source *source,
                          enum predict_level level, struct header *header, uint8_t *out,
                          size_t *size)
{
    if (!encode_first(call, source, header, out, size))
        return false;
    struct recurrence values = h5press_survey_values(source, header, *size);
    return (!values.are_few ||
            h5press_ranks_encode(&simple, call, source, header, level, out, size)) &&
           try_plain(call, source, header, out, size) &&
           (level == LEVEL_FAST || out[METHOD_AT] != METHOD_PLAIN ||
            h5press_plain_encode_by_plane(call, source, header, out, size)) &&
           try_unshuffled(call, source, level, values, header, out, size) &&
           try_fitted(call, source, level, header, out, size);
}

/* Every method but METHOD_SCALED, which hands its integers, or unsuited floats, to this. */
static bool encode_unscaled(const struct h5press_call *call, const struct source *source,
                            enum predict_level level, struct header *header, uint8_t *out,
                            size_t *size)
{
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
    if (labels.size == 0 || labels.size > *size - *size / MIN_NEW_GAIN)
        return true;
    /* The others have written over the labels, which costs less than to keep a copy aside. */
    *size = labels.size;
    return h5press_labels_encode(call, source, &array, out, *size, &labels);
}

static const struct body_coder unscaled = {encode_unscaled, h5press_body_open, h5press_body_decode,
                                           h5press_body_bound};

bool h5press_body_encode(const struct h5press_call *call, const struct source *unguarded,
                         enum predict_level level, struct header *header, uint8_t *out,
                         size_t *size)
{
    struct source guarded = *unguarded;
    guarded.guarded =
        h5press_guard(guarded.guarded.rounding, &guarded.element, guarded.chunk, guarded.bytes);
    return h5press_scaled_encode(&unscaled, call, &guarded, level, header, out, size);
}

bool h5press_body_open(struct reader *in, struct header *header, struct h5press_error *error)
{
    if (!h5press_header_read(in, header, error))
        return false;
    if (header->method == METHOD_MEMBERS)
        return true;
    if (header->method == METHOD_SCALED)
        return h5press_scaled_check(&unscaled, header, *in, error);
    if (header->method == METHOD_RANKS)
        return h5press_ranks_check(&simple, header, *in, error);
    return methods[header->method].can_hold(header, bytes_left(in)) ||
           h5press_fail(error, "damaged chunk: %zu stored bytes cannot hold %zu", bytes_left(in),
                        header->bytes);
}

bool h5press_body_decode(const struct h5press_call *call, const struct header *header,
                         struct reader *in, uint8_t *out)
{
    if (header->method == METHOD_SCALED)
        return h5press_scaled_decode(&unscaled, call, header, in, out);
    if (header->method == METHOD_RANKS)
        return h5press_ranks_decode(&simple, call, header, in, out);
    return methods[header->method].decode(call, header, in, out);
}
