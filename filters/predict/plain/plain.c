/* METHOD_PLAIN: byte planes, coded by zstd. For any bytes, and for arrays full of repeats. */
#include "filters/predict/plain/plain.h"
#include "filters/predict/entropy/streams.h"
#include "filters/predict/format/scratch.h"
#include "filters/predict/plain/planes.h"

#include "common/kernels/shuffle.h"

enum {
    PIECE = 1024,         /* elements rounded at a time */
    LONG_PLANE = 8 << 10, /* bytes: worth a frame of its own */
};

void h5press_copy_to_planes(const struct source *source, size_t first, size_t count,
                            uint8_t *planes, size_t stride)
{
    const struct h5press_element *element = &source->element;
    struct h5press_element shuffled = *element;
    shuffled.shuffled = true;
    for (size_t done = 0; done < count; done += PIECE) {
        _Alignas(64) uint8_t native[PIECE * 8];
        size_t length = min_u64(PIECE, count - done);
        source_copy(source, first + done, length, native);
        h5press_elements_store(&shuffled, planes, stride * element->size, done, length, native);
    }
}

static bool put_frames(const struct h5press_call *call, const uint8_t *data, size_t bytes,
                       size_t frames, struct writer *out)
{
    size_t length = bytes / frames;
    for (size_t i = 0; i < frames && !out->failed; i++) {
        size_t frame = room_left(out);
        if (!h5press_frame_write(call, CODE_MORE_MATCHES, data + i * length,
                                 i + 1 < frames ? length : bytes - i * length, out->at, &frame))
            return false;
        out->at += frame;
        out->failed = frame == 0;
    }
    return true;
}

static bool encode(const struct h5press_call *call, const struct source *source,
                   const struct header *header, uint8_t *out, size_t *size, bool must_fit,
                   size_t frames)
{
    size_t bytes = source->bytes;
    size_t width = source->element.size;
    bool rounds = source_rounds(source);
    bool as_it_is = !rounds && (source->element.shuffled || width == 1);
    size_t aside = must_fit ? 0 : *size;
    uint8_t *scratch = h5press_scratch(call->workspace, H5PRESS_AREA_CODEC,
                                       aside + (as_it_is ? 0 : bytes), call->error);
    if (!scratch)
        return false;
    if (rounds)
        h5press_copy_to_planes(source, 0, bytes / width, scratch + aside, bytes / width);
    else if (!as_it_is)
        h5press_shuffle(scratch + aside, source->chunk, bytes, width);

    struct header plain = *header;
    plain.method = METHOD_PLAIN;
    plain.rank = 1;
    plain.shape[0] = plain.count;
    uint8_t *start = must_fit ? out : scratch;
    struct writer writer = {start, start + *size, false};
    h5press_header_write(&writer, &plain);
    if (!put_frames(call, as_it_is ? source->chunk : scratch + aside, bytes, frames, &writer))
        return false;
    if (writer.failed)
        return !must_fit || h5press_fail(call->error, "zstd exceeded its own bound");
    *size = (size_t)(writer.at - start);
    memmove(out, start, *size);
    return true;
}

bool h5press_plain_encode(const struct h5press_call *call, const struct source *source,
                          const struct header *header, uint8_t *out, size_t *size, bool must_fit)
{
    return encode(call, source, header, out, size, must_fit, 1);
}

bool h5press_plain_encode_by_plane(const struct h5press_call *call, const struct source *source,
                                   const struct header *header, uint8_t *out, size_t *size)
{
    size_t width = source->element.size;
    return width == 1 || source->bytes / width < LONG_PLANE ||
           encode(call, source, header, out, size, false, width);
}

bool h5press_plain_decode(const struct h5press_call *call, const struct header *header,
                          struct reader *in, uint8_t *out)
{
    bool as_it_is = header->element.shuffled || header->element.size == 1;
    uint8_t *planes = h5press_decode_scratch(call, header, as_it_is ? 0 : header->bytes);
    if (!planes ||
        !h5press_frame_read(call, in->at, bytes_left(in), as_it_is ? out : planes, header->bytes))
        return false;
    if (!as_it_is)
        h5press_unshuffle(out, planes, header->bytes, header->element.size);
    return true;
}
