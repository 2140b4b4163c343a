#include "filters/predict/entropy/streams.h"
#include "filters/predict/residual/residuals.h"

static bool read_channel(struct residual_reader *reader, const struct h5press_call *call,
                         struct reader *in, size_t channel)
{
    uint8_t *modes = reader->shared.modes[channel];
    size_t blocks = divide_up(reader->packed, BLOCK);
    size_t sizes[STREAMS];
    if (!h5press_stream_read(call, in, modes, blocks))
        return false;
    if (!KERNEL(h5press_stream_sizes)(modes, blocks, sizes))
        return h5press_fail(call->error, "damaged chunk: invalid block mode");
    uint8_t *tokens = reader->shared.tokens[channel];
    for (size_t stream = 0; stream < STREAMS; tokens += sizes[stream++]) {
        reader->next_token[channel][stream] = tokens;
        if (!h5press_stream_read(call, in, tokens, sizes[stream]))
            return false;
    }
    return true;
}

bool h5press_residuals_open(struct residual_reader *reader, const struct h5press_call *call,
                            struct reader *in, size_t elements)
{
    size_t raw_bytes = get_le(in, RAW_LENGTH_BYTES);
    const uint8_t *raw = get_bytes(in, raw_bytes);
    reader->packed = get_varint(in);
    if (in->failed || reader->packed > elements)
        return h5press_fail(call->error, "damaged chunk: invalid segment");
    reader->raw = (struct reader){raw, raw + raw_bytes, false};
    reader->shared.blocks = reader->held_first = reader->held_end = 0;
    for (size_t channel = 0; channel < reader->shared.channels; channel++)
        if (!read_channel(reader, call, in, channel))
            return false;
    return true;
}

static void unpack_strip(struct residual_reader *reader, uint8_t *const lanes[MAX_SEQUENCES],
                         size_t count)
{
    struct residuals *shared = &reader->shared;
    static const uint8_t all_zeros[MAX_STRIP / BLOCK] = {MODE_ZEROS};
    size_t halves = shared->lane / 4;
    size_t blocks = divide_up(count, BLOCK);
    for (size_t channel = 0; channel < shared->channels; channel++) {
        uint8_t *to = lanes[channel / halves];
        const uint8_t *modes = shared->modes[channel] + shared->blocks;
        if (channel % halves == HIGH_HALF && memcmp(modes, all_zeros, blocks) == 0)
            continue;
        uint32_t *words = lanes_are_words(shared) ? (uint32_t *)to : shared->words;
        const uint8_t **tokens = reader->next_token[channel];
        KERNEL(h5press_unpack_blocks)(words, blocks, modes, tokens, &reader->raw);
        if (!lanes_are_words(shared))
            KERNEL(h5press_join_channel)(shared, to, count, channel % halves);
    }
    shared->blocks += blocks;
    reader->packed -= count;
}

void h5press_residuals_take(struct residual_reader *reader, uint8_t *const lanes[MAX_SEQUENCES],
                            size_t first, size_t count)
{
    struct residuals *shared = &reader->shared;
    while (count > 0) {
        if (reader->held_first == reader->held_end) {
            size_t strip = min_u64(shared->strip, reader->packed);
            if (strip == 0) {
                reader->raw.failed = true;
                return;
            }
            if (first == 0 && count == strip) {
                unpack_strip(reader, lanes, strip);
                return;
            }
            unpack_strip(reader, shared->held, strip);
            reader->held_first = 0;
            reader->held_end = strip;
        }
        size_t piece = min_u64(count, reader->held_end - reader->held_first);
        for (size_t i = 0; i < shared->sequences; i++)
            memcpy(lanes[i] + first * shared->lane,
                   shared->held[i] + reader->held_first * shared->lane, piece * shared->lane);
        reader->held_first += piece;
        first += piece;
        count -= piece;
    }
}

bool h5press_residuals_exhausted(const struct residual_reader *reader)
{
    return !reader->raw.failed && bytes_left(&reader->raw) == 0 && reader->packed == 0 &&
           reader->held_first == reader->held_end;
}
