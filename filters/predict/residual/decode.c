/*
 * METHOD_RESIDUAL, decoding. A segment's streams are decoded first. Then each strip is unpacked,
 * summed along the lags and mapped back to elements while it is in the first-level cache.
 * Exceptions take part in the sums with a residual of zero, and are overwritten at the end.
 */
#include "filters/predict/entropy/streams.h"
#include "filters/predict/format/scratch.h"
#include "filters/predict/model/lags.h"
#include "filters/predict/model/target.h"
#include "filters/predict/residual/residual.h"
#include "filters/predict/residual/residuals.h"

/* Exceptions within a strip. */
struct patch {
    uint32_t first;
    uint32_t count;
    uint64_t value;
};

struct decoder {
    const struct header *header;
    size_t lane;
    uint8_t *out;
    struct differencer differencer;
    struct residual_reader residuals;
    uint8_t *lanes[MAX_SEQUENCES];
    struct patch *patches;
    uint8_t *list_start;
    /* The exception list, and what is left of its current entry. */
    struct reader list;
    uint64_t gap;
    uint64_t run;
    uint64_t value;
};

static void lay_out(struct decoder *decoder, struct arena *arena)
{
    const struct header *header = decoder->header;
    for (size_t i = 0; i < MAX_SEQUENCES; i++)
        decoder->lanes[i] = carve(arena, MAX_STRIP * decoder->lane);
    decoder->patches = (struct patch *)carve(arena, MAX_STRIP * sizeof(struct patch));
    h5press_residuals_init(&decoder->residuals.shared, header, arena);
    decoder->list_start = carve(arena, max_segment_list_bytes(header));
    h5press_differencer_init(&decoder->differencer, header, arena);
}

static void next_entry(struct decoder *decoder)
{
    struct reader *list = &decoder->list;
    if (bytes_left(list) == 0 || list->failed) {
        decoder->gap = UINT64_MAX;
        return;
    }
    decoder->gap = get_varint(list);
    uint64_t code = get_varint(list);
    decoder->run = code / 2 + 1;
    if (code & 1)
        decoder->value = get_le(list, decoder->header->element.size);
}

/* Lays out the strip's residuals, with zeros at the exceptions. Returns the number of patches. */
static size_t gather(struct decoder *decoder, uint8_t *const lanes[MAX_SEQUENCES], size_t count)
{
    size_t patches = 0;
    for (size_t at = 0; at < count;) {
        if (decoder->gap == 0 && decoder->run == 0)
            next_entry(decoder);
        size_t length = min_u64(decoder->gap, count - at);
        h5press_residuals_take(&decoder->residuals, lanes, at, length);
        decoder->gap -= length;
        at += length;
        length = min_u64(decoder->run, count - at);
        if (length > 0) {
            memset(lanes[0] + at * decoder->lane, 0, length * decoder->lane);
            decoder->patches[patches++] =
                (struct patch){(uint32_t)at, (uint32_t)length, decoder->value};
            decoder->run -= length;
            at += length;
        }
    }
    return patches;
}

ALWAYS_INLINE void apply_patches(const struct patch *patches, size_t count, uint8_t *values,
                                 size_t lane)
{
    for (size_t p = 0; p < count; p++) {
        struct patch patch = patches[p];
        for (size_t i = 0; i < patch.count; i++)
            store_native(values + (patch.first + i) * lane, patch.value, lane);
    }
}

static void decode_strip(struct decoder *decoder, size_t first, size_t count)
{
    /* Working in the chunk saves a copy, and unpacking hides the wait for its memory. */
    struct target target = {decoder->header, decoder->out, first, count};
    uint8_t *lanes[MAX_SEQUENCES] = {target_lanes(&target, decoder->lanes[0]), decoder->lanes[1]};
    size_t patches = gather(decoder, lanes, count);
    h5press_accumulate(&decoder->differencer, lanes[0], count);
    uint8_t *values = target_unmap(&target, lanes[0], lanes[1], lanes[0]);
    if (decoder->lane == 4)
        apply_patches(decoder->patches, patches, values, 4);
    else
        apply_patches(decoder->patches, patches, values, 8);
    target_store(&target, values, decoder->lanes[1]);
}

static bool decode_segment(struct decoder *decoder, const struct h5press_call *call,
                           struct reader *in, size_t first, size_t end)
{
    if (!h5press_residuals_open(&decoder->residuals, call, in, end - first))
        return false;
    uint64_t list_bytes = get_varint(in);
    if (in->failed || list_bytes > max_segment_list_bytes(decoder->header))
        return h5press_fail(call->error, "damaged chunk: invalid exception list");
    if (!h5press_stream_read(call, in, decoder->list_start, list_bytes))
        return false;
    decoder->list = (struct reader){decoder->list_start, decoder->list_start + list_bytes, false};
    decoder->gap = decoder->run = decoder->value = 0;

    size_t strip = decoder->residuals.shared.strip;
    for (; first < end; first += strip)
        decode_strip(decoder, first, min_u64(strip, end - first));
    bool list_done = !decoder->list.failed && bytes_left(&decoder->list) == 0 && decoder->run == 0;
    return (list_done && h5press_residuals_exhausted(&decoder->residuals)) ||
           h5press_fail(call->error, "damaged chunk: a segment's parts do not add up");
}

bool h5press_residual_decode(const struct h5press_call *call, const struct header *header,
                             struct reader *in, uint8_t *out)
{
    struct decoder decoder = {.header = header, .lane = lane_size(&header->element), .out = out};
    struct arena arena = {NULL, 0};
    lay_out(&decoder, &arena);
    arena = (struct arena){h5press_decode_scratch(call, header, arena.used), 0};
    if (!arena.base)
        return false;
    lay_out(&decoder, &arena);

    size_t segment = segment_length(header);
    for (size_t first = 0; first < header->count; first += segment)
        if (!decode_segment(&decoder, call, in, first, min_u64(first + segment, header->count)))
            return false;

    return h5press_tail_read(in, header, out, call->error);
}
