/* METHOD_UNSHUFFLED: whole elements in one zstd frame. For values that merely repeat. */
#include "filters/predict/entropy/streams.h"
#include "filters/predict/format/scratch.h"
#include "filters/predict/plain/plain.h"

#include "common/kernels/shuffle.h"

enum { PIECE = 1024 /* elements rounded at a time */ };

/* Copies the data to `data`: unshuffled and rounded, in its stored byte order. */
static void copy_data(const struct source *source, uint8_t *data)
{
    const struct h5press_element *element = &source->element;
    if (!source_rounds(source)) {
        h5press_unshuffle(data, source->chunk, source->bytes, element->size);
        return;
    }
    struct h5press_element unshuffled = *element;
    unshuffled.shuffled = false;
    size_t count = source->bytes / element->size;
    for (size_t first = 0; first < count; first += PIECE) {
        _Alignas(64) uint8_t native[PIECE * 8];
        size_t length = min_u64(PIECE, count - first);
        source_copy(source, first, length, native);
        h5press_elements_store(&unshuffled, data, source->bytes, first, length, native);
    }
}

bool h5press_unshuffled_encode(const struct h5press_call *call, const struct source *source,
                               const struct header *array, uint8_t *out, size_t *size)
{
    bool as_it_is = !source_rounds(source) && !source->element.shuffled;
    size_t limit = *size - *size / MIN_NEW_GAIN - 1;
    uint8_t *aside = h5press_scratch(call->workspace, H5PRESS_AREA_CODEC,
                                     limit + (as_it_is ? 0 : source->bytes), call->error);
    if (!aside)
        return false;
    if (!as_it_is)
        copy_data(source, aside + limit);
    struct header header = *array;
    header.method = METHOD_UNSHUFFLED;
    struct writer writer = {aside, aside + limit, false};
    h5press_header_write(&writer, &header);
    size_t frame = room_left(&writer);
    if (!h5press_frame_write(call, CODE_MORE_MATCHES, as_it_is ? source->chunk : aside + limit,
                             source->bytes, writer.at, &frame))
        return false;
    if (!writer.failed && frame > 0) {
        *size = (size_t)(writer.at - aside) + frame;
        memcpy(out, aside, *size);
    }
    return true;
}

bool h5press_unshuffled_decode(const struct h5press_call *call, const struct header *header,
                               struct reader *in, uint8_t *out)
{
    bool shuffled = header->element.shuffled;
    uint8_t *data = shuffled ? h5press_decode_scratch(call, header, header->bytes) : out;
    if (!data || !h5press_frame_read(call, in->at, bytes_left(in), data, header->bytes))
        return false;
    if (shuffled)
        h5press_shuffle(out, data, header->bytes, header->element.size);
    return true;
}
