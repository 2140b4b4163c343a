/* METHOD_SCALED, decoding. Its bodies hold integers, so they cannot be scaled in turn. */
#include "filters/predict/entropy/streams.h"
#include "filters/predict/format/value_list.h"
#include "filters/predict/scaled/scale.h"
#include "filters/predict/scaled/scaled.h"

struct decoder {
    const struct header *header;
    struct body coded_integers;
    struct body coded_corrections; /* its count is 0 if it is absent */
    struct planes planes;
    int32_t *integers;
    int32_t *corrections; /* without any, a strip of zeros */
    uint8_t *strip;
    struct reader phases;
    struct list_reader list;
};

static bool damaged(struct h5press_error *error, const char *why)
{
    return h5press_fail(error, "damaged chunk: %s", why);
}

/* Opens a body with a word for each element. */
static bool open_words(const struct body_coder *others, const struct header *outer,
                       struct reader *in, bool optional, struct body *words,
                       struct h5press_error *error)
{
    *words = (struct body){.payload = get_section(in, get_le(in, LENGTH_BYTES))};
    if (optional && !in->failed && bytes_left(&words->payload) == 0)
        return true;
    const uint8_t *start = words->payload.at;
    if (in->failed || bytes_left(&words->payload) <= METHOD_AT)
        return damaged(error, "its integers are cut short");
    if (start[VERSION_AT] != FORMAT_VERSION || start[METHOD_AT] == METHOD_MEMBERS ||
        start[METHOD_AT] == METHOD_SCALED)
        return damaged(error, "its integers have an invalid header");
    if (!others->open(&words->payload, &words->header, error))
        return false;
    const struct header *header = &words->header;
    const struct h5press_element *element = &header->element;
    return (element->kind == H5PRESS_SIGNED && element->size == sizeof(int32_t) &&
            is_bare(header) && header->count == outer->count) ||
           damaged(error, "its integers do not match its elements");
}

static bool open_bodies(const struct body_coder *others, const struct header *header,
                        struct reader *in, struct body *integers, struct body *corrections,
                        struct h5press_error *error)
{
    if (header->element.kind != H5PRESS_FLOAT || header->count == 0)
        return damaged(error, "invalid header");
    return open_words(others, header, in, false, integers, error) &&
           open_words(others, header, in, true, corrections, error) &&
           (tail_bytes(header) <= bytes_left(in) || damaged(error, "wrong length"));
}

bool h5press_scaled_check(const struct body_coder *others, const struct header *header,
                          struct reader payload, struct h5press_error *error)
{
    struct body integers;
    struct body corrections;
    return open_bodies(others, header, &payload, &integers, &corrections, error);
}

static bool decode_words(const struct body_coder *others, const struct h5press_call *call,
                         struct body *words, int32_t *out)
{
    if (!others->decode(call, &words->header, &words->payload, (uint8_t *)out))
        return false;
    for (size_t i = 0; HOST_IS_BIG_ENDIAN && i < words->header.count; i++)
        out[i] = (int32_t)__builtin_bswap32((uint32_t)out[i]);
    return true;
}

static double get_term(struct reader *in)
{
    return ieee_value(__builtin_bswap64(get_varint(in)), 8);
}

static bool read_scales(struct reader *in, const struct header *header, struct planes *planes)
{
    planes->length = get_varint_up_to(in, (uint32_t)header->count);
    planes->scale_count = get_varint_up_to(in, MAX_SCALES);
    if (planes->length == 0 || header->count % planes->length != 0 ||
        planes->length < min_u64(MIN_PLANE, header->count))
        return false;
    planes->count = header->count / planes->length;
    for (struct scale *scale = planes->scales; scale < planes->scales + planes->scale_count;
         scale++) {
        scale->narrowing = (enum narrowing)get_le(in, 1);
        scale->step = get_term(in);
        scale->offset = get_term(in);
        scale->factor = get_term(in);
        if (!scale_is_valid(scale, header->element.size))
            return false;
    }
    return true;
}

static void lay_out(struct decoder *decoder, size_t phase_bytes, size_t list_bytes,
                    uint8_t **phases, uint8_t **list, struct arena *arena)
{
    size_t corrections = max_u64(decoder->coded_corrections.header.count, SCALED_STRIP);
    decoder->integers = (int32_t *)carve(arena, decoder->header->count * sizeof(int32_t));
    decoder->corrections = (int32_t *)carve(arena, corrections * sizeof(int32_t));
    decoder->strip = carve(arena, SCALED_STRIP * sizeof(double));
    decoder->planes.numbers = carve(arena, decoder->planes.count);
    *phases = carve(arena, phase_bytes);
    *list = carve(arena, list_bytes);
}

static void take_exceptions(struct decoder *decoder, const int32_t *integers, size_t count,
                            uint8_t *values)
{
    size_t size = decoder->header->element.size;
    for (size_t i = 0; i < count; i++)
        if (integers[i] == EXCEPTION_MARK)
            store_lane(values, i, get_listed(&decoder->list, size), size);
}

static void decode_plane(struct decoder *decoder, const struct scale *scale,
                         const int32_t *integers, size_t first, uint8_t *out)
{
    const struct header *header = decoder->header;
    const struct h5press_element *element = &header->element;
    bool native = h5press_element_is_native(element);
    bool corrected = decoder->coded_corrections.header.count > 0;
    for (size_t at = 0; at < decoder->planes.length; at += SCALED_STRIP) {
        size_t count = min_u64(SCALED_STRIP, decoder->planes.length - at);
        uint8_t *values = native ? out + (first + at) * element->size : decoder->strip;
        const int32_t *corrections = decoder->corrections + (corrected ? first + at : 0);
        if (KERNEL(h5press_scale)(scale, element->size, integers + at, corrections, count, values))
            take_exceptions(decoder, integers + at, count, values);
        if (!native)
            h5press_elements_store(element, out, header->bytes, first + at, count, values);
    }
}

static bool decode_planes(struct decoder *decoder, uint8_t *out)
{
    const struct planes *planes = &decoder->planes;
    for (size_t plane = 0; plane < planes->count; plane++)
        if (planes->numbers[plane] >= planes->scale_count)
            return false;
    size_t starts[MAX_SCALES];
    find_starts(planes, starts);
    for (size_t plane = 0; plane < planes->count; plane++) {
        size_t number = planes->numbers[plane];
        uint64_t reversed = get_varint(&decoder->phases);
        decoder->phases.failed |= reversed >> PHASE_BITS != 0;
        struct scale scale = with_phase(planes->scales[number], reverse_phase(reversed));
        decode_plane(decoder, &scale, decoder->integers + starts[number], plane * planes->length,
                     out);
        starts[number] += planes->length;
    }
    return !decoder->phases.failed && bytes_left(&decoder->phases) == 0 &&
           list_is_used_up(&decoder->list);
}

bool h5press_scaled_decode(const struct body_coder *others, const struct h5press_call *call,
                           const struct header *header, struct reader *in, uint8_t *out)
{
    struct decoder decoder = {.header = header};
    struct planes *planes = &decoder.planes;
    if (!open_bodies(others, header, in, &decoder.coded_integers, &decoder.coded_corrections,
                     call->error))
        return false;
    if (!read_scales(in, header, planes))
        return damaged(call->error, "invalid scales");
    size_t phase_bytes = get_varint_up_to(in, (uint32_t)(planes->count * MAX_PHASE_BYTES));
    size_t list_bytes = get_varint_up_to(in, (uint32_t)max_list_bytes(header, header->count));
    if (in->failed)
        return damaged(call->error, "invalid scales");

    uint8_t *phases = NULL;
    uint8_t *list = NULL;
    struct arena arena = {NULL, 0};
    lay_out(&decoder, phase_bytes, list_bytes, &phases, &list, &arena);
    arena = (struct arena){
        h5press_scratch(call->workspace, H5PRESS_AREA_SCALED, arena.used, call->error), 0};
    if (!arena.base)
        return false;
    lay_out(&decoder, phase_bytes, list_bytes, &phases, &list, &arena);
    decoder.phases = (struct reader){phases, phases + phase_bytes, false};
    decoder.list.in = (struct reader){list, list + list_bytes, false};
    memset(decoder.corrections, 0, SCALED_STRIP * sizeof(int32_t));

    return h5press_stream_read(call, in, planes->numbers, planes->count) &&
           h5press_stream_read(call, in, phases, phase_bytes) &&
           h5press_stream_read(call, in, list, list_bytes) &&
           decode_words(others, call, &decoder.coded_integers, decoder.integers) &&
           (decoder.coded_corrections.header.count == 0 ||
            decode_words(others, call, &decoder.coded_corrections, decoder.corrections)) &&
           (decode_planes(&decoder, out) ||
            damaged(call->error, "its planes do not match their lists")) &&
           h5press_tail_read(in, header, out, call->error);
}
