/*
 * METHOD_FITTED, from elements to grids. The chunk is cut into parts, which bounds the scratch. A
 * part's elements become integers as in METHOD_RESIDUAL, and those become grids of 32-bit words.
 * An exception leaves a mark in the grids, and its value goes to a list.
 */
#include "filters/predict/entropy/streams.h"
#include "filters/predict/fitted/fitted.h"
#include "filters/predict/fitted/grid.h"
#include "filters/predict/fitted/kernels.h"
#include "filters/predict/fitted/linear_mapping.h"
#include "filters/predict/format/value_list.h"
#include "filters/predict/model/choose.h"
#include "filters/predict/model/scatter.h"

enum {
    MIN_RIVAL_BYTES = 256, /* the lanes' states alone take half of this */
    MIN_GAIN = 32,         /* the method is slower to read, so it must save one part in this many */
    MIN_CHANNELS_GAIN = 16, /* and more with channels, which need many taps */
    MIN_ELEMENTS = 1536,    /* fewer cannot pay for a model */
    MAX_SCRATCH_CHUNKS = 8,
    SPARE_SCRATCH = 8 * MIB,
    DETECTOR_FLAGS = 2, /* pixel detectors mark gaps with -1, and faulty pixels with -2 */
};

struct encoder {
    const struct source *source;
    const struct header *header;
    struct mapper mapper;
    bool masks_flags;
    struct split split;
    bool has_exceptions;
    struct list_writer list;
    /* Scratch. */
    uint8_t *aside; /* for the result */
    uint8_t *values;
    uint8_t *integers;
    uint8_t *corrections;
    uint8_t *list_start;
    uint32_t *words[GRID_ROLES];
    uint8_t *grid_scratch;
};

/* Up to MAX_STRIP elements after mapping. */
struct strip {
    size_t count;
    const uint8_t *values;
    uint32_t exceptions[MAX_STRIP / BLOCK]; /* a bit for each */
};

static void lay_out(struct encoder *encoder, size_t room, size_t grid_bytes, struct arena *arena)
{
    const struct header *header = encoder->header;
    size_t lane = encoder->mapper.lane;
    encoder->aside = carve(arena, room);
    encoder->values = carve(arena, MAX_STRIP * lane);
    encoder->integers = carve(arena, MAX_STRIP * lane);
    encoder->corrections = carve(arena, MAX_STRIP * lane);
    encoder->list_start = carve(arena, max_list_bytes(header, header->part_length));
    struct split widest = {.low_bits = lane == 8 ? MAX_LOW_BITS : 0};
    for (enum grid_role role = 0; role < GRID_ROLES; role++)
        if (has_grid(header, widest, role))
            encoder->words[role] =
                (uint32_t *)carve(arena, (header->part_length + BLOCK) * sizeof(uint32_t));
    encoder->grid_scratch = carve(arena, grid_bytes);
}

static void map_strip(const struct encoder *encoder, size_t first, size_t end, uint8_t *integers,
                      struct strip *strip)
{
    strip->count = min_u64(MAX_STRIP, end - first);
    strip->values =
        source_load(encoder->source, first, strip->count, encoder->values, encoder->integers);
    h5press_map(&encoder->mapper, strip->values, divide_up(strip->count, BLOCK), integers,
                encoder->corrections, strip->exceptions);
}

static bool is_exception(const struct strip *strip, size_t i)
{
    return strip->exceptions[i / BLOCK] >> i % BLOCK & 1;
}

/* Whether the only negative integers in a sample are a detector's flags, and others are counts. */
static bool has_detector_flags(const struct encoder *encoder)
{
    enum { WINDOWS = 128 };
    const struct header *header = encoder->header;
    if (header->mapping.kind != MAP_INTEGER || header->mapping.shift != 0 ||
        encoder->mapper.lane != 4)
        return false;
    size_t flags = 0;
    size_t repeats = 0;
    for (uint32_t window = 0; window < WINDOWS; window++) {
        struct strip strip;
        size_t first = scattered(window, header->count);
        map_strip(encoder, first, min_u64(first + BLOCK, header->count), encoder->integers, &strip);
        const int32_t *integers = (const int32_t *)encoder->integers;
        for (size_t i = 1; i < strip.count; i++) {
            if (integers[i] < -DETECTOR_FLAGS && !is_exception(&strip, i))
                return false;
            flags += integers[i] < 0;
            repeats += integers[i] < 0 && integers[i] == integers[i - 1];
        }
    }
    return 4 * repeats > 3 * flags;
}

/* The high words get as many bits as they can hold without reaching the marks. */
static struct split choose_split(const struct encoder *encoder, size_t first, size_t end)
{
    enum { HIGH_BITS = 31 };
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    const int64_t *integers = (const int64_t *)encoder->integers;
    for (; first < end; first += MAX_STRIP) {
        struct strip strip;
        map_strip(encoder, first, end, encoder->integers, &strip);
        for (size_t i = 0; i < strip.count; i++) {
            if (!is_exception(&strip, i)) {
                lowest = integers[i] < lowest ? integers[i] : lowest;
                highest = integers[i] > highest ? integers[i] : highest;
            }
        }
    }
    unsigned bits = bit_length((uint64_t)highest - (uint64_t)lowest);
    return (struct split){(uint64_t)lowest,
                          bits > HIGH_BITS ? (unsigned)min_u64(bits - HIGH_BITS, MAX_LOW_BITS) : 0};
}

/* Puts a strip of 64-bit integers at `at` in the grids. A correction beyond 32 bits gets a mark. */
static void split_strip(const struct encoder *encoder, size_t count, size_t at)
{
    const uint64_t *integers = (const uint64_t *)encoder->integers;
    const int64_t *corrections = (const int64_t *)encoder->corrections;
    struct split split = encoder->split;
    for (size_t i = 0; i < count; i++) {
        uint64_t above = integers[i] - split.origin;
        encoder->words[GRID_HIGH][at + i] = (uint32_t)(above >> split.low_bits);
        encoder->words[GRID_LOW][at + i] =
            (uint32_t)(above & ((UINT64_C(1) << split.low_bits) - 1));
    }
    for (size_t i = 0; encoder->header->mapping.corrected && i < count; i++)
        encoder->words[GRID_CORRECTIONS][at + i] =
            corrections[i] == (int32_t)corrections[i] ? (uint32_t)corrections[i] : CELL_EXCEPTION;
}

/* Lists the values of a block that have a bit in `marked`. */
static void list_block(struct encoder *encoder, const uint8_t *values, uint32_t marked)
{
    size_t lane = encoder->mapper.lane;
    while (marked) {
        uint64_t value = load_lane(values, (size_t)__builtin_ctz(marked), lane);
        bool is_uniform =
            marked == UINT32_MAX && memcmp(values, values + lane, (BLOCK - 1) * lane) == 0;
        put_listed(&encoder->list, value, is_uniform ? BLOCK : 1, encoder->header->element.size);
        marked = is_uniform ? 0 : marked & (marked - 1);
    }
}

/* Marks and lists the exceptions. A word that would look like a mark, or is a flag, makes one. */
static void take_exceptions(struct encoder *encoder, struct strip *strip, size_t at)
{
    size_t blocks = divide_up(strip->count, BLOCK);
    uint32_t *grids[GRID_ROLES];
    size_t grid_count = 0;
    for (enum grid_role role = 0; role < GRID_ROLES; role++) {
        if (!has_grid(encoder->header, encoder->split, role))
            continue;
        grids[grid_count] = encoder->words[role] + at;
        int32_t lowest = encoder->masks_flags ? 0 : (int32_t)CELL_EXCEPTION + 1;
        KERNEL(h5press_find_words_below)(grids[grid_count++], blocks, lowest, strip->exceptions);
    }
    strip->exceptions[blocks - 1] &= UINT32_MAX >> block_padding(strip->count);

    for (size_t block = 0; block < blocks; block++) {
        uint32_t marked = strip->exceptions[block];
        list_block(encoder, strip->values + block * BLOCK * encoder->mapper.lane, marked);
        for (size_t grid = 0; marked && grid < grid_count; grid++)
            KERNEL(h5press_mark_exceptions)(grids[grid] + block * BLOCK, marked);
        encoder->has_exceptions |= strip->exceptions[block] != 0;
    }
}

static void fill_grids(struct encoder *encoder, size_t first, size_t count)
{
    const struct header *header = encoder->header;
    uint8_t *list = encoder->list_start;
    encoder->list =
        (struct list_writer){.out = {list, list + max_list_bytes(header, count), false}};
    encoder->has_exceptions = false;
    for (size_t at = 0; at < count; at += MAX_STRIP) {
        struct strip strip;
        if (encoder->mapper.lane == 8) {
            map_strip(encoder, first + at, first + count, encoder->integers, &strip);
            split_strip(encoder, strip.count, at);
        } else {
            map_strip(encoder, first + at, first + count,
                      (uint8_t *)(encoder->words[GRID_HIGH] + at), &strip);
            if (header->mapping.corrected)
                memcpy(encoder->words[GRID_CORRECTIONS] + at, encoder->corrections,
                       strip.count * sizeof(uint32_t));
        }
        take_exceptions(encoder, &strip, at);
    }
    end_list_run(&encoder->list, header->element.size);
}

static bool encode_part(struct encoder *encoder, const struct h5press_call *call,
                        const struct plan *plan, size_t first, struct writer *out)
{
    h5press_fitted_layout_write(out, &plan->layout);
    if (encoder->mapper.lane == 8) {
        encoder->split = choose_split(encoder, first, first + plan->layout.count);
        put_le(out, encoder->split.origin, sizeof(uint64_t));
        put_varint(out, encoder->split.low_bits);
    }
    fill_grids(encoder, first, plan->layout.count);
    out->failed |= encoder->list.out.failed;
    for (enum grid_role role = 0; role < GRID_ROLES && !out->failed; role++)
        if (has_grid(encoder->header, encoder->split, role))
            h5press_grid_encode(plan, encoder->words[role], encoder->has_exceptions,
                                encoder->grid_scratch, out);
    size_t list_bytes = (size_t)(encoder->list.out.at - encoder->list_start);
    put_varint(out, list_bytes);
    return h5press_stream_write(call, out, encoder->list_start, list_bytes, CODE_MATCHES);
}

/* Tries the mapper's mapping, and replaces the body at `out` if that gives less than `limit`. */
static bool encode_with(const struct h5press_call *call, const struct source *source,
                        const struct header *array, struct mapper mapper, size_t limit,
                        uint8_t *out, size_t *size)
{
    struct header header = *array;
    header.method = METHOD_FITTED;
    header.mapping = mapper.mapping;
    header.part_length = h5press_plan_part_length(&header);
    size_t last_first = (header.count - 1) / header.part_length * header.part_length;
    struct plan full;
    struct plan last;
    if (!h5press_plan_part(&header, header.part_length, &full) ||
        !h5press_plan_part(&header, header.count - last_first, &last))
        return true;

    struct encoder encoder = {.source = source, .header = &header, .mapper = mapper};
    size_t room = limit + STEP_BYTES;
    size_t grid_bytes =
        max_u64(h5press_grid_encoder_bytes(&full), h5press_grid_encoder_bytes(&last));
    /* Asking for the same for every chunk of a dataset lets the later ones allocate nothing. */
    size_t ample =
        max_u64(room, min_u64(header.bytes, header.part_length * header.element.size) + STEP_BYTES);
    struct arena arena = {NULL, 0};
    lay_out(&encoder, ample, grid_bytes, &arena);
    if (arena.used > MAX_SCRATCH_CHUNKS * (uint64_t)header.bytes + SPARE_SCRATCH)
        return true;
    arena = (struct arena){
        h5press_scratch(call->workspace, H5PRESS_AREA_CODEC, arena.used, call->error), 0};
    if (!arena.base)
        return false;
    lay_out(&encoder, ample, grid_bytes, &arena);
    encoder.masks_flags = has_detector_flags(&encoder);

    struct writer writer = {encoder.aside, encoder.aside + room, false};
    h5press_header_write(&writer, &header);
    for (size_t first = 0; first < header.count && !writer.failed; first += header.part_length)
        if (!encode_part(&encoder, call, first == last_first ? &last : &full, first, &writer))
            return false;
    h5press_tail_write(&writer, &header, source->chunk);
    size_t written = (size_t)(writer.at - encoder.aside);
    if (!writer.failed && written < limit) {
        memcpy(out, encoder.aside, written);
        *size = written;
    }
    return true;
}

bool h5press_fitted_encode(const struct h5press_call *call, const struct source *source,
                           const struct header *array, uint8_t *out, size_t *size)
{
    /* Level 1 may have found that the misses repeat every few rows, as they do for the atoms of
     * water. That is worth more than anything a neighbour can tell. */
    bool has_molecules = array->shape[array->rank - 1] == COORDINATES &&
                         array->period > COORDINATES && array->element.size >= sizeof(float);
    if (*size < MIN_RIVAL_BYTES || array->count < MIN_ELEMENTS || has_molecules)
        return true;
    struct sample sample;
    h5press_take_sample(source, array->count, &sample);
    struct mapper mapper = h5press_choose_mapping(&source->element, &sample);
    mapper.mapping = array->mapping; /* which may have been revised on the whole chunk */
    size_t limit =
        *size - *size / (h5press_plan_channels(array) > 1 ? MIN_CHANNELS_GAIN : MIN_GAIN);
    if (!encode_with(call, source, array, mapper, limit, out, size))
        return false;
    if (!h5press_choose_linear_mapping(&sample, &mapper))
        return true;
    return encode_with(call, source, array, mapper, min_u64(limit, *size), out, size);
}
