/*
 * METHOD_SCALED, encoding. A survey gives each plane a scale. The plane then gets its phase and
 * becomes integers, which lie next to those of the other planes with that scale.
 */
#include "filters/predict/entropy/streams.h"
#include "filters/predict/format/value_list.h"
#include "filters/predict/scaled/scaled.h"
#include "filters/predict/scaled/survey.h"

enum {
    /* If the estimate is one part in this many, the other methods are not tried on the floats.
     * That halves the time. */
    CLEAR_GAIN = 8,
    BODY_MARGIN = 128, /* room for a body's header, beyond its frame */
};

struct encoder {
    const struct body_coder *others;
    const struct h5press_call *call;
    enum predict_level level;
    struct survey *survey;
    int32_t *integers;
    int32_t *corrections;
    bool is_corrected;
    uint8_t *strips[2];
    uint8_t *phases_start;
    struct writer phases;
    uint8_t *list_start;
    struct list_writer list;
};

static size_t room_for_words(size_t count)
{
    return LENGTH_BYTES + h5press_frame_bound(count * sizeof(int32_t)) + BODY_MARGIN;
}

static void lay_out(struct encoder *encoder, const struct header *header, struct arena *arena)
{
    struct planes *planes = &encoder->survey->planes;
    encoder->integers = (int32_t *)carve(arena, room_for_words(header->count));
    encoder->corrections = (int32_t *)carve(arena, header->count * sizeof(int32_t));
    for (size_t i = 0; i < COUNT_OF(encoder->strips); i++)
        encoder->strips[i] = carve(arena, SCALED_STRIP * sizeof(double));
    planes->numbers = carve(arena, planes->count);
    encoder->phases_start = carve(arena, planes->count * MAX_PHASE_BYTES);
    encoder->list_start = carve(arena, max_list_bytes(header, header->count));
}

static void list_exceptions(struct encoder *encoder, const uint8_t *values, const int32_t *integers,
                            size_t count)
{
    size_t size = encoder->survey->source->element.size;
    for (size_t i = 0; i < count; i++)
        if (integers[i] == EXCEPTION_MARK)
            put_listed(&encoder->list, load_lane(values, i, size), 1, size);
}

/* Values that needed a correction join `missed`, unless that is NULL. Returns whether any did. */
static bool unscale_plane(struct encoder *encoder, struct scale scale, size_t first,
                          int32_t *integers, struct clues *missed)
{
    const struct survey *survey = encoder->survey;
    size_t size = survey->source->element.size;
    unsigned all = 0;
    for (size_t at = 0; at < survey->planes.length; at += SCALED_STRIP) {
        size_t count = min_u64(SCALED_STRIP, survey->planes.length - at);
        int32_t *corrections = encoder->corrections + first + at;
        const uint8_t *values =
            source_load(survey->source, first + at, count, encoder->strips[0], encoder->strips[1]);
        unsigned found = KERNEL(h5press_unscale)(&scale, size, survey->masked, values, count,
                                                 integers + at, corrections);
        if (found & HAS_EXCEPTIONS)
            list_exceptions(encoder, values, integers + at, count);
        if (found & HAS_CORRECTIONS && missed)
            for (size_t i = 0; i < count && missed->count < MAX_CLUES; i++)
                if (corrections[i])
                    missed->at[missed->count++] = ieee_value(load_lane(values, i, size), size);
        all |= found;
    }
    return all & HAS_CORRECTIONS;
}

static void encode_plane(struct encoder *encoder, size_t plane, int32_t *integers)
{
    const struct survey *survey = encoder->survey;
    size_t number = survey->planes.numbers[plane];
    const struct scale *scale = &survey->planes.scales[number];
    size_t first = plane * survey->planes.length;
    uint64_t phase = 0;
    bool is_corrected = false;
    if (survey->owners[number] == plane) {
        is_corrected = unscale_plane(encoder, with_phase(*scale, phase), first, integers, NULL);
    } else {
        struct clues clues;
        struct encoder start = *encoder;
        h5press_gather_clues(survey, first, survey->planes.length, CLUES_TO_CHECK, &clues);
        phase = h5press_find_phase(&clues, scale);
        is_corrected = unscale_plane(encoder, with_phase(*scale, phase), first, integers, &clues);
        /* The values that the phase missed narrow it down, for a second try. */
        uint64_t better = is_corrected ? h5press_find_phase(&clues, scale) : phase;
        if (better != phase) {
            *encoder = start;
            phase = better;
            is_corrected = unscale_plane(encoder, with_phase(*scale, phase), first, integers, NULL);
        }
    }
    encoder->is_corrected |= is_corrected;
    put_varint(&encoder->phases, reverse_phase(phase));
}

/* Returns whether the planes kept their order. */
static bool encode_planes(struct encoder *encoder)
{
    const struct planes *planes = &encoder->survey->planes;
    size_t starts[MAX_SCALES];
    find_starts(planes, starts);
    bool in_order = true;
    for (size_t plane = 0; plane < planes->count && !encoder->list.out.failed; plane++) {
        size_t *start = &starts[planes->numbers[plane]];
        in_order &= *start == plane * planes->length;
        encode_plane(encoder, plane, encoder->integers + *start);
        *start += planes->length;
    }
    end_list_run(&encoder->list, encoder->survey->source->element.size);
    return in_order;
}

/* Makes one axis of all those that count planes. */
static void merge_outer_axes(struct header *header, size_t planes)
{
    while (header->shape[0] < planes)
        merge_slowest_axes(header->shape, &header->rank);
}

/* Writes words as a body with the shape of `array`, behind its length. It clobbers them. */
static bool put_words(const struct encoder *encoder, const struct header *array, int32_t *words,
                      enum predict_level level, struct writer *out)
{
    out->failed |= room_left(out) < room_for_words(array->count);
    if (out->failed)
        return true;
    for (size_t i = 0; HOST_IS_BIG_ENDIAN && i < array->count; i++)
        words[i] = (int32_t)__builtin_bswap32((uint32_t)words[i]);
    struct header header = {
        .element = {H5PRESS_SIGNED, sizeof *words, .has_fill = true, .fill = EXCEPTION_MARK},
        .rank = array->rank,
        .count = array->count,
        .bytes = array->count * sizeof *words};
    memcpy(header.shape, array->shape, sizeof header.shape);
    struct source source = {.element = header.element,
                            .guarded = h5press_unguarded(H5PRESS_NO_ROUNDING),
                            .chunk = (const uint8_t *)words,
                            .bytes = header.bytes};
    size_t size = room_left(out) - LENGTH_BYTES;
    if (!encoder->others->encode(encoder->call, &source, level, &header, out->at + LENGTH_BYTES,
                                 &size))
        return false;
    out->failed |= size > UINT32_MAX;
    put_le(out, size, LENGTH_BYTES);
    out->at += size;
    return true;
}

/* They are coded where the integers were, since `out` may have too little room left to try. */
static bool put_corrections(const struct encoder *encoder, const struct header *array,
                            struct writer *out)
{
    if (!encoder->is_corrected) {
        put_le(out, 0, LENGTH_BYTES);
        return true;
    }
    uint8_t *start = (uint8_t *)encoder->integers;
    struct writer aside = {start, start + room_for_words(array->count), false};
    if (!put_words(encoder, array, encoder->corrections, encoder->level, &aside))
        return false;
    out->failed |= aside.failed;
    put_bytes(out, start, (size_t)(aside.at - start));
    return true;
}

static void put_term(struct writer *out, double term)
{
    put_varint(out, __builtin_bswap64(ieee_bits(term, 8)));
}

static bool put_tables(const struct encoder *encoder, struct writer *out)
{
    const struct planes *planes = &encoder->survey->planes;
    put_varint(out, planes->length);
    put_varint(out, planes->scale_count);
    for (size_t number = 0; number < planes->scale_count; number++) {
        const struct scale *scale = &planes->scales[number];
        put_le(out, scale->narrowing, 1);
        put_term(out, scale->step);
        put_term(out, scale->offset);
        put_term(out, scale->factor);
    }
    size_t phase_bytes = (size_t)(encoder->phases.at - encoder->phases_start);
    size_t list_bytes = (size_t)(encoder->list.out.at - encoder->list_start);
    put_varint(out, phase_bytes);
    put_varint(out, list_bytes);
    const struct h5press_call *call = encoder->call;
    return h5press_stream_write(call, out, planes->numbers, planes->count, CODE_MATCHES) &&
           h5press_stream_write(call, out, encoder->phases_start, phase_bytes, CODE_MATCHES) &&
           h5press_stream_write(call, out, encoder->list_start, list_bytes, CODE_MATCHES);
}

/* Fails `out` if the chunk does not suit. *extra becomes the bytes that follow the integers. */
static bool write_body(struct encoder *encoder, const struct header *array, struct writer *out,
                       size_t *extra)
{
    struct arena arena = {NULL, 0};
    lay_out(encoder, array, &arena);
    const struct h5press_call *call = encoder->call;
    arena = (struct arena){
        h5press_scratch(call->workspace, H5PRESS_AREA_SCALED, arena.used, call->error), 0};
    if (!arena.base)
        return false;
    lay_out(encoder, array, &arena);
    size_t planes = encoder->survey->planes.count;
    uint8_t *phases = encoder->phases_start;
    uint8_t *list = encoder->list_start;
    encoder->phases = (struct writer){phases, phases + planes * MAX_PHASE_BYTES, false};
    encoder->list.out = (struct writer){list, list + max_list_bytes(array, array->count), false};
    out->failed = !h5press_survey_planes(encoder->survey);
    if (out->failed)
        return true;

    struct header header = *array;
    header.method = METHOD_SCALED;
    h5press_header_write(out, &header);
    if (!encode_planes(encoder))
        merge_outer_axes(&header, planes);
    out->failed |= encoder->list.out.failed;
    if (!put_words(encoder, &header, encoder->integers, encoder->level, out))
        return false;
    const uint8_t *integers_end = out->at;
    if (!out->failed && !(put_corrections(encoder, array, out) && put_tables(encoder, out)))
        return false;
    *extra = (size_t)(out->at - integers_end);
    h5press_tail_write(out, array, encoder->survey->source->chunk);
    return true;
}

bool h5press_scaled_encode(const struct body_coder *others, const struct h5press_call *call,
                           const struct source *source, enum predict_level level,
                           struct header *header, uint8_t *out, size_t *size)
{
    struct survey survey;
    if (!h5press_survey_chunk(source, header, level, &survey))
        return others->encode(call, source, level, header, out, size);
    struct encoder encoder = {.others = others, .call = call, .level = level, .survey = &survey};
    struct writer writer = {out, out + *size, false};
    size_t extra = 0;
    if (!write_body(&encoder, header, &writer, &extra))
        return false;
    size_t written = (size_t)(writer.at - out);
    if (writer.failed || written >= header->count * sizeof(int32_t))
        return others->encode(call, source, level, header, out, size);

    /* The estimate does not hold for data so regular that it takes less than a bit a value. */
    size_t needed = extra + written / CLEAR_GAIN;
    if (survey.saving < (double)needed || written < header->count / 8) {
        memcpy(encoder.integers, out, written);
        if (!others->encode(call, source, level, header, out, size))
            return false;
        if (written >= *size - *size / MIN_NEW_GAIN)
            return true;
        memcpy(out, encoder.integers, written);
    }
    *size = written;
    return true;
}
