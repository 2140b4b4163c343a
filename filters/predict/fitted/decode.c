/* METHOD_FITTED, from grids to elements. */
#include "filters/predict/entropy/streams.h"
#include "filters/predict/fitted/fitted.h"
#include "filters/predict/fitted/grid.h"
#include "filters/predict/fitted/kernels.h"
#include "filters/predict/format/scratch.h"
#include "filters/predict/format/value_list.h"
#include "filters/predict/model/target.h"

struct decoder {
    const struct header *header;
    size_t lane;
    uint8_t *out;
    /* The part at hand. */
    struct layout layout;
    struct split split;
    struct stored_grid grids[GRID_ROLES];
    struct list_reader list;
    /* Scratch. */
    uint32_t *words[GRID_ROLES];
    uint8_t *integers;
    uint8_t *corrections;
    uint8_t *list_start;
    uint8_t *grid_scratch;
};

bool h5press_fitted_can_hold(const struct header *header, size_t payload)
{
    uint64_t parts = divide_up(header->count, header->part_length);
    return parts * LANES * STATE_BYTES + tail_bytes(header) <= payload;
}

static bool open_part(struct decoder *decoder, struct reader *in, size_t count)
{
    if (!h5press_fitted_layout_read(in, count, &decoder->layout))
        return false;
    if (decoder->lane == 8) {
        decoder->split.origin = get_le(in, sizeof(uint64_t));
        decoder->split.low_bits = get_varint_up_to(in, MAX_LOW_BITS);
    }
    for (enum grid_role role = 0; role < GRID_ROLES; role++)
        if (has_grid(decoder->header, decoder->split, role) &&
            !h5press_grid_open(in, &decoder->layout, &decoder->grids[role]))
            return false;
    return true;
}

static void lay_out(struct decoder *decoder, size_t list_bytes, struct arena *arena)
{
    size_t grid_bytes = 0;
    for (enum grid_role role = 0; role < GRID_ROLES; role++) {
        decoder->words[role] = NULL;
        if (has_grid(decoder->header, decoder->split, role)) {
            decoder->words[role] =
                (uint32_t *)carve(arena, (decoder->layout.count + BLOCK) * sizeof(uint32_t));
            grid_bytes = max_u64(
                grid_bytes, h5press_grid_decoder_bytes(&decoder->layout, &decoder->grids[role]));
        }
    }
    decoder->integers = carve(arena, MAX_STRIP * decoder->lane);
    decoder->corrections = carve(arena, MAX_STRIP * decoder->lane);
    decoder->list_start = carve(arena, list_bytes);
    decoder->grid_scratch = carve(arena, grid_bytes);
}

/* Makes integers and corrections of 64 bits from the words at `at`. */
static void join_words(const struct decoder *decoder, size_t at, size_t count)
{
    uint64_t *integers = (uint64_t *)decoder->integers;
    int64_t *corrections = (int64_t *)decoder->corrections;
    uint32_t *const *words = decoder->words;
    struct split split = decoder->split;
    for (size_t i = 0; i < count; i++)
        integers[i] = split.origin + ((uint64_t)words[GRID_HIGH][at + i] << split.low_bits);
    for (size_t i = 0; words[GRID_LOW] && i < count; i++)
        integers[i] += words[GRID_LOW][at + i];
    for (size_t i = 0; words[GRID_CORRECTIONS] && i < count; i++)
        corrections[i] = (int32_t)words[GRID_CORRECTIONS][at + i];
}

static void restore_exceptions(struct decoder *decoder, const uint32_t *words, size_t count,
                               uint8_t *values)
{
    size_t size = decoder->header->element.size;
    size_t exceptions = KERNEL(h5press_count_exceptions)(words, count);
    if (exceptions > 0 && exceptions <= decoder->list.run) {
        KERNEL(h5press_fill_exceptions)(words, count, decoder->list.value, decoder->lane, values);
        decoder->list.run -= exceptions;
        return;
    }
    for (size_t i = 0; exceptions > 0; i++) {
        if (words[i] != CELL_EXCEPTION)
            continue;
        store_lane(values, i, get_listed(&decoder->list, size), decoder->lane);
        exceptions--;
    }
}

/* The words at `at` become the elements from `first`. */
static void write_strip(struct decoder *decoder, size_t at, size_t first, size_t count)
{
    const struct header *header = decoder->header;
    const uint8_t *integers = decoder->integers;
    const uint8_t *corrections = decoder->corrections;
    if (decoder->lane == 8) {
        join_words(decoder, at, count + block_padding(count));
    } else {
        integers = (const uint8_t *)(decoder->words[GRID_HIGH] + at);
        if (header->mapping.corrected)
            corrections = (const uint8_t *)(decoder->words[GRID_CORRECTIONS] + at);
    }

    struct target target = {header, decoder->out, first, count};
    uint8_t *values = target_unmap(&target, integers, corrections, decoder->integers);
    if (decoder->grids[GRID_HIGH].model.has_exceptions)
        restore_exceptions(decoder, decoder->words[GRID_HIGH] + at, count, values);
    target_store(&target, values, decoder->corrections);
}

static bool decode_part(struct decoder *decoder, const struct h5press_call *call, struct reader *in,
                        size_t first, size_t count)
{
    const struct header *header = decoder->header;
    if (!open_part(decoder, in, count))
        return h5press_fail(call->error, "damaged chunk: invalid model");
    size_t list_bytes = get_varint_up_to(in, (uint32_t)max_list_bytes(header, count));
    if (in->failed)
        return h5press_fail(call->error, "damaged chunk: invalid exception list");

    struct arena arena = {NULL, 0};
    lay_out(decoder, list_bytes, &arena);
    /* Models differ a little from chunk to chunk. Rounding up lets most reuse the scratch. */
    size_t unit = (size_t)1 << bit_length(arena.used / 8);
    arena =
        (struct arena){h5press_decode_scratch(call, header, divide_up(arena.used, unit) * unit), 0};
    if (!arena.base)
        return false;
    lay_out(decoder, list_bytes, &arena);
    if (!h5press_stream_read(call, in, decoder->list_start, list_bytes))
        return false;
    decoder->list.in =
        (struct reader){decoder->list_start, decoder->list_start + list_bytes, false};

    for (enum grid_role role = 0; role < GRID_ROLES; role++) {
        uint32_t *words = decoder->words[role];
        if (!words)
            continue;
        if (!h5press_grid_decode(&decoder->layout, &decoder->grids[role], decoder->grid_scratch,
                                 words))
            return h5press_fail(call->error, "damaged chunk: a grid does not decode");
        memset(words + count, 0, BLOCK * sizeof *words);
    }
    for (size_t at = 0; at < count; at += MAX_STRIP)
        write_strip(decoder, at, first + at, min_u64(MAX_STRIP, count - at));
    return list_is_used_up(&decoder->list) ||
           h5press_fail(call->error, "damaged chunk: the exceptions do not add up");
}

bool h5press_fitted_decode(const struct h5press_call *call, const struct header *header,
                           struct reader *in, uint8_t *out)
{
    struct decoder decoder = {.header = header, .lane = lane_size(&header->element), .out = out};
    for (size_t first = 0; first < header->count;) {
        size_t count = min_u64(header->part_length, header->count - first);
        if (!decode_part(&decoder, call, in, first, count))
            return false;
        first += count;
    }
    return h5press_tail_read(in, header, out, call->error);
}
