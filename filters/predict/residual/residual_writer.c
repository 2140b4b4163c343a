#include "filters/predict/entropy/streams.h"
#include "filters/predict/residual/residuals.h"

/* Below this many elements, more code tables cost more than they save. */
enum { MANY_STREAMS_FROM = 65536 };

void h5press_residual_writer_init(struct residual_writer *writer, const struct header *header,
                                  struct arena *arena)
{
    h5press_residuals_init(&writer->shared, header, arena);
    writer->few_streams = header->count < MANY_STREAMS_FROM;
    writer->gathered = carve(arena, segment_length(header) + STREAMS * (size_t)BLOCK);
}

/* Raw bits go straight to the output, behind a length that is filled in at the end. */
void h5press_residuals_begin(struct residual_writer *writer, struct writer *out)
{
    writer->out = out;
    writer->length_field = out->at;
    put_le(out, 0, RAW_LENGTH_BYTES);
    writer->shared.blocks = writer->held_count = writer->count = 0;
}

static void pack_strip(struct residual_writer *writer, uint8_t *const lanes[MAX_SEQUENCES],
                       size_t first, size_t count)
{
    struct residuals *shared = &writer->shared;
    size_t halves = shared->lane / 4;
    size_t blocks = divide_up(count, BLOCK);
    for (size_t channel = 0; channel < shared->channels; channel++) {
        const uint8_t *from = lanes[channel / halves] + first * shared->lane;
        const uint32_t *words = (const uint32_t *)from;
        if (!lanes_are_words(shared) || count % BLOCK) {
            KERNEL(h5press_split_channel)(shared, from, count, channel % halves);
            words = shared->words;
        }
        uint8_t *modes = shared->modes[channel] + shared->blocks;
        uint8_t *tokens = shared->tokens[channel] + shared->blocks * BLOCK;
        KERNEL(h5press_pack_blocks)(words, blocks, writer->few_streams, modes, tokens, writer->out);
    }
    shared->blocks += blocks;
    writer->count += count;
}

void h5press_residuals_put(struct residual_writer *writer, uint8_t *const lanes[MAX_SEQUENCES],
                           size_t first, size_t count)
{
    struct residuals *shared = &writer->shared;
    if (writer->held_count == 0 && count == shared->strip) {
        pack_strip(writer, lanes, first, count);
        return;
    }
    while (count > 0) {
        size_t piece = min_u64(count, shared->strip - writer->held_count);
        for (size_t i = 0; i < shared->sequences; i++)
            memcpy(shared->held[i] + writer->held_count * shared->lane,
                   lanes[i] + first * shared->lane, piece * shared->lane);
        first += piece;
        count -= piece;
        writer->held_count += piece;
        if (writer->held_count == shared->strip) {
            pack_strip(writer, shared->held, 0, shared->strip);
            writer->held_count = 0;
        }
    }
}

static bool write_channel(struct residual_writer *writer, const struct h5press_call *call,
                          size_t channel)
{
    const uint8_t *modes = writer->shared.modes[channel];
    const uint8_t *tokens = writer->shared.tokens[channel];
    size_t blocks = writer->shared.blocks;
    size_t sizes[STREAMS];
    KERNEL(h5press_stream_sizes)(modes, blocks, sizes);

    /* Every block is copied whole, so each stream is followed by a gap for the overrun. */
    uint8_t *ends[STREAMS] = {writer->gathered};
    for (size_t stream = 1; stream < STREAMS; stream++)
        ends[stream] = ends[stream - 1] + sizes[stream - 1] + BLOCK;
    for (size_t b = 0; b < blocks; b++) {
        unsigned stream = mode_stream(modes[b]);
        memcpy(ends[stream], tokens + b * BLOCK, BLOCK);
        ends[stream] += token_bytes(stream);
    }

    bool ok = h5press_stream_write(call, writer->out, modes, blocks, CODE_SYMBOLS);
    for (size_t stream = 1; ok && stream < STREAMS; stream++)
        ok = h5press_stream_write(call, writer->out, ends[stream] - sizes[stream], sizes[stream],
                                  CODE_SYMBOLS);
    return ok;
}

bool h5press_residuals_end(struct residual_writer *writer, const struct h5press_call *call)
{
    struct writer *out = writer->out;
    if (writer->held_count > 0)
        pack_strip(writer, writer->shared.held, 0, writer->held_count);
    if (out->failed)
        return true;
    size_t raw_bytes = (size_t)(out->at - writer->length_field) - RAW_LENGTH_BYTES;
    store_le(writer->length_field, raw_bytes, RAW_LENGTH_BYTES);
    put_varint(out, writer->count);
    for (size_t channel = 0; channel < writer->shared.channels; channel++)
        if (!write_channel(writer, call, channel))
            return false;
    return true;
}
