/*
 * METHOD_RESIDUAL, encoding. A sample decides the mapping and the lags. The chunk then passes
 * through in strips that stay in the first-level cache: rounded, mapped to integers, differenced,
 * and packed in blocks. Elements that the mapping misses go to a list of runs. At the end of each
 * segment its tokens and its list are entropy coded.
 */
#include "filters/predict/entropy/streams.h"
#include "filters/predict/model/choose.h"
#include "filters/predict/model/lags.h"
#include "filters/predict/residual/residual.h"
#include "filters/predict/residual/residuals.h"

#include "common/ieee.h"

/* With more misfits than one in this many, the mapping is chosen again. */
enum { ELEMENTS_PER_MISFIT = 256 };

/* The exception list of a segment: runs of one value, each after a gap of ordinary elements. */
struct exception_list {
    struct writer out;
    size_t gap;
    size_t run;
    uint64_t value;
    uint64_t previous; /* the value of the run before */
};

struct encoder {
    const struct source *source;
    const struct header *header;
    struct mapper mapper;
    struct differencer differencer;
    struct residual_writer residuals;
    uint8_t *values;
    uint8_t *lanes[MAX_SEQUENCES];
    uint8_t *list_start;
    struct exception_list list;
    /* Finite values that the mapping missed. The first few join the sample, for a second try. */
    size_t misfits;
    size_t max_misfits;
    struct sample *sample;
};

static void lay_out(struct encoder *encoder, struct arena *arena)
{
    const struct header *header = encoder->header;
    size_t strip_bytes = MAX_STRIP * encoder->mapper.lane;
    encoder->values = carve(arena, strip_bytes);
    for (size_t i = 0; i < MAX_SEQUENCES; i++)
        encoder->lanes[i] = carve(arena, strip_bytes);
    h5press_residual_writer_init(&encoder->residuals, header, arena);
    h5press_differencer_init(&encoder->differencer, header, arena);
    encoder->list_start = carve(arena, max_segment_list_bytes(header));
}

static void end_run(struct encoder *encoder)
{
    struct exception_list *list = &encoder->list;
    const struct h5press_element *element = &encoder->source->element;
    if (list->run == 0)
        return;
    bool is_new = list->value != list->previous;
    put_varint(&list->out, list->gap);
    put_varint(&list->out, (list->run - 1) * 2 + is_new);
    if (is_new)
        put_le(&list->out, list->value, element->size);
    list->previous = list->value;
    list->gap = list->run = 0;

    bool expected = (encoder->mapper.has_masked && list->value == encoder->mapper.masked) ||
                    (element->kind == H5PRESS_FLOAT && !ieee_is_finite(list->value, element->size));
    if (!expected && encoder->misfits++ < MAX_MISFITS && encoder->sample->count < MAX_SAMPLE)
        encoder->sample->values[encoder->sample->count++] = list->value;
}

ALWAYS_INLINE void list_exceptions(struct encoder *encoder, const uint8_t *values, size_t count,
                                   size_t lane)
{
    struct exception_list *list = &encoder->list;
    bool uniform = memcmp(values, values + lane, (count - 1) * lane) == 0;
    size_t step = uniform ? count : 1;
    for (size_t i = 0; i < count; i += step) {
        uint64_t value = load_native(values + i * lane, lane);
        if (value != list->value)
            end_run(encoder);
        list->value = value;
        list->run += step;
    }
}

/* The first position from `at` whose bit differs from `set`, or `end`. */
static size_t run_end(const uint32_t *bits, size_t at, size_t end, bool set)
{
    while (at < end) {
        uint32_t differing = (set ? ~bits[at / BLOCK] : bits[at / BLOCK]) >> at % BLOCK;
        if (differing)
            return min_u64(at + (size_t)__builtin_ctz(differing), end);
        at += BLOCK - at % BLOCK;
    }
    return end;
}

/* A strip that needs no mapping, and so has no exceptions. */
static void encode_integers(struct encoder *encoder, size_t first, size_t count)
{
    uint8_t *integers = encoder->lanes[0];
    const uint8_t *values = source_load(encoder->source, first, count, integers, encoder->values);
    if (values != integers)
        memcpy(integers, values, count * encoder->mapper.lane);
    h5press_difference(&encoder->differencer, integers, count);
    h5press_residuals_put(&encoder->residuals, encoder->lanes, 0, count);
}

static void encode_strip(struct encoder *encoder, size_t first, size_t count)
{
    size_t lane = encoder->mapper.lane;
    uint8_t *integers = encoder->lanes[0];
    uint32_t exceptions[MAX_STRIP / BLOCK];
    if (is_identity(&encoder->mapper.mapping) && !encoder->mapper.has_masked) {
        encode_integers(encoder, first, count);
        return;
    }
    const uint8_t *values = source_load(encoder->source, first, count, encoder->values, integers);
    bool any = h5press_map(&encoder->mapper, values, divide_up(count, BLOCK), integers,
                           encoder->lanes[1], exceptions);
    for (size_t at = 0; at < count;) {
        size_t end = any ? run_end(exceptions, at, count, false) : count;
        if (end > at) {
            end_run(encoder);
            encoder->list.gap += end - at;
            h5press_difference(&encoder->differencer, integers + at * lane, end - at);
            h5press_residuals_put(&encoder->residuals, encoder->lanes, at, end - at);
        }
        at = end;
        end = run_end(exceptions, at, count, true);
        if (end > at) {
            /* An exception is bridged by its own prediction: the decoder's sum for residual 0. */
            memset(integers + at * lane, 0, (end - at) * lane);
            h5press_accumulate(&encoder->differencer, integers + at * lane, end - at);
            if (lane == 4)
                list_exceptions(encoder, values + at * 4, end - at, 4);
            else
                list_exceptions(encoder, values + at * 8, end - at, 8);
        }
        at = end;
    }
}

static bool encode_segment(struct encoder *encoder, const struct h5press_call *call, size_t first,
                           size_t end, struct writer *out)
{
    uint8_t *start = encoder->list_start;
    encoder->list = (struct exception_list){
        .out = {start, start + max_segment_list_bytes(encoder->header), false}};
    h5press_residuals_begin(&encoder->residuals, out);
    size_t strip = encoder->residuals.shared.strip;
    for (; first < end && !out->failed; first += strip) {
        encode_strip(encoder, first, min_u64(strip, end - first));
        out->failed |= encoder->misfits > encoder->max_misfits || encoder->list.out.failed;
    }
    end_run(encoder);
    out->failed |= encoder->list.out.failed;
    if (!h5press_residuals_end(&encoder->residuals, call))
        return false;
    size_t list_bytes = (size_t)(encoder->list.out.at - start);
    put_varint(out, list_bytes);
    return h5press_stream_write(call, out, start, list_bytes, CODE_MATCHES);
}

static bool encode_once(struct encoder *encoder, const struct h5press_call *call,
                        struct header *header, struct writer *out)
{
    encoder->mapper = h5press_choose_mapping(&encoder->source->element, encoder->sample);
    header->mapping = encoder->mapper.mapping;
    h5press_choose_prediction(encoder->source, &encoder->mapper, encoder->sample, header);

    struct arena arena = {NULL, 0};
    lay_out(encoder, &arena);
    arena = (struct arena){
        h5press_scratch(call->workspace, H5PRESS_AREA_CODEC, arena.used, call->error), 0};
    if (!arena.base)
        return false;
    lay_out(encoder, &arena);

    h5press_header_write(out, header);
    size_t segment = segment_length(header);
    for (size_t first = 0; first < header->count && !out->failed; first += segment)
        if (!encode_segment(encoder, call, first, min_u64(first + segment, header->count), out))
            return false;
    h5press_tail_write(out, header, encoder->source->chunk);
    return true;
}

/* A segment's tokens stay in the second-level cache, and well below the chunk's size. */
static unsigned choose_segment_log(size_t element_size)
{
    static const uint8_t by_size[] = {[1] = 16, 17, 17, 18, 17, 17, 17, 17};
    return by_size[element_size];
}

bool h5press_residual_encode(const struct h5press_call *call, const struct source *source,
                             struct header *header, struct writer *out)
{
    header->method = METHOD_RESIDUAL;
    header->segment_log = choose_segment_log(source->element.size);
    struct sample sample;
    h5press_take_sample(source, header->count, &sample);
    struct encoder encoder = {.source = source,
                              .header = header,
                              .max_misfits = header->count / ELEMENTS_PER_MISFIT + 2,
                              .sample = &sample};
    struct writer start = *out;
    if (!encode_once(&encoder, call, header, out))
        return false;
    if (encoder.misfits <= encoder.max_misfits)
        return true;
    /* The sample misled. It now holds some of the values that it had missed. */
    *out = start;
    encoder.max_misfits = SIZE_MAX;
    return encode_once(&encoder, call, header, out);
}
