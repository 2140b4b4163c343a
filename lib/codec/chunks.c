/* Encoding and decoding into the caller's memory, by the steps that the plugins take. */
#include "lib/codec/context.h"

#include "common/codec/steps.h"
#include "common/kernels/shuffle.h"

static h5press_status refuse(h5press_codec_context *context, const char *why)
{
    return h5press_codec_end(context, h5press_fail(&context->error, "%s", why), H5PRESS_INVALID);
}

static h5press_status too_small(h5press_codec_context *context, size_t needed, size_t capacity)
{
    h5press_set_error(&context->error, "the result takes %zu bytes, and there is room for %zu",
                      needed, capacity);
    return h5press_codec_end(context, false, H5PRESS_TOO_SMALL);
}

size_t h5press_codec_bound(const h5press_codec_context *context)
{
    if (!context || context->configuration.chunk_bytes == 0)
        return 0;
    return context->configuration.compression.filter->bound(context->configuration.chunk_bytes);
}

/* The values as the filter is to see them: rounded and shuffled in scratch, if need be. */
static const uint8_t *prepare(const struct h5press_configuration *configuration,
                              const struct h5press_call *call, const uint8_t *values)
{
    const struct h5press_element *element = &configuration->element;
    size_t size = configuration->chunk_bytes;
    if (configuration->rounding.kind != H5PRESS_ROUND_NONE && configuration->floats.count > 0) {
        uint8_t *copy = h5press_scratch(call->workspace, H5PRESS_AREA_COLUMNS, size, call->error);
        if (!copy)
            return NULL;
        values = memcpy(copy, values, size);
        h5press_round_parts(configuration->rounding, &configuration->floats, copy, size);
    }
    if (!element->shuffled)
        return values;
    uint8_t *planes = h5press_scratch(call->workspace, H5PRESS_AREA_DECODED, size, call->error);
    if (planes)
        h5press_shuffle(planes, values, size, element->size);
    return planes;
}

h5press_status h5press_codec_encode(h5press_codec_context *context, const void *values, size_t size,
                                    void *chunk, size_t capacity, size_t *length)
{
    if (!context)
        return H5PRESS_INVALID;
    struct h5press_call call = h5press_codec_begin(context);
    const struct h5press_configuration *configuration = &context->configuration;
    if (!values || !length || (!chunk && capacity > 0))
        return refuse(context, "a pointer is NULL");
    *length = 0;
    if (configuration->chunk_bytes == 0)
        return refuse(context, "no array is described; call h5press_codec_configure() first");
    if (size != configuration->chunk_bytes) {
        h5press_set_error(call.error, "got %zu bytes, and the array has %zu", size,
                          configuration->chunk_bytes);
        return h5press_codec_end(context, false, H5PRESS_INVALID);
    }

    const uint8_t *in = prepare(configuration, &call, values);
    const uint8_t *result = in ? h5press_encode_chunk(configuration->compression.filter, &call, in,
                                                      size, chunk, capacity, length)
                               : NULL;
    if (result && *length > capacity)
        return too_small(context, *length, capacity);
    if (result && chunk && result != chunk)
        memcpy(chunk, result, *length);
    return h5press_codec_end(context, result, H5PRESS_INVALID);
}

/* What a chunk holds, as far as it tells. Its size is measured if it does not tell that. */
static bool examine(const struct h5press_filter *filter, const struct h5press_call *call,
                    const uint8_t *chunk, size_t length, size_t assumed_size,
                    struct h5press_chunk_form *held)
{
    struct h5press_estimate estimate = {0, false};
    if (!filter->estimate(call, chunk, length, &estimate))
        return false;
    size_t size = estimate.exact ? estimate.bytes : assumed_size;
    if (!estimate.exact && size == 0 && !h5press_measure_chunk(filter, call, chunk, length, &size))
        return false;
    *held = (struct h5press_chunk_form){
        .element.size = 1, .rank = 1, .chunk = {size}, .chunk_bytes = size};
    return h5press_check_chunk_size(size, call->error) &&
           (!filter->peek || filter->peek(call, chunk, length, held));
}

h5press_status h5press_codec_peek(h5press_codec_context *context, const void *chunk, size_t length,
                                  h5press_array *array, size_t *size)
{
    if (!context)
        return H5PRESS_INVALID;
    struct h5press_call call = h5press_codec_begin(context);
    if (!chunk)
        return refuse(context, "a pointer is NULL");
    /* Where it can, the answer is to come from the chunk and not from the configured array. */
    if (!context->configuration.compression.filter->needs_values)
        call.count = 0;
    struct h5press_chunk_form held;
    bool ok = examine(context->configuration.compression.filter, &call, chunk, length, 0, &held);
    if (ok && size)
        *size = held.chunk_bytes;
    if (ok && array) {
        *array = (h5press_array){.rank = held.rank};
        h5press_type_to_array(&held, array, context->peeked);
        memcpy(array->shape, held.chunk, sizeof array->shape);
    }
    return h5press_codec_end(context, ok, H5PRESS_DAMAGED);
}

static bool check_match(const struct h5press_configuration *configuration,
                        const struct h5press_chunk_form *held, struct h5press_error *error)
{
    const struct h5press_element *expected = &configuration->element;
    const struct h5press_element *found = &held->element;
    if (configuration->chunk_bytes == 0)
        return true;
    if (held->chunk_bytes != configuration->chunk_bytes)
        return h5press_fail(error, "the chunk holds %zu bytes, and the array has %zu",
                            held->chunk_bytes, configuration->chunk_bytes);
    if (found->kind == H5PRESS_OPAQUE || expected->kind == H5PRESS_OPAQUE)
        return true;
    bool same_order = found->size == 1 || found->big_endian == expected->big_endian;
    if (found->kind != expected->kind || found->size != expected->size || !same_order)
        return h5press_fail(error, "the chunk holds elements of another type than the array");
    return true;
}

h5press_status h5press_codec_decode(h5press_codec_context *context, const void *chunk,
                                    size_t length, void *values, size_t capacity, size_t *size)
{
    if (!context)
        return H5PRESS_INVALID;
    struct h5press_call call = h5press_codec_begin(context);
    const struct h5press_configuration *configuration = &context->configuration;
    const struct h5press_filter *filter = configuration->compression.filter;
    if (!chunk || !size || (!values && capacity > 0))
        return refuse(context, "a pointer is NULL");
    *size = 0;
    struct h5press_chunk_form held;
    if (!examine(filter, &call, chunk, length, configuration->chunk_bytes, &held) ||
        !check_match(configuration, &held, call.error))
        return h5press_codec_end(context, false, H5PRESS_DAMAGED);
    size_t bytes = held.chunk_bytes;
    if (bytes > capacity) {
        *size = bytes;
        return too_small(context, bytes, capacity);
    }

    /* A chunk that records its elements also knows whether they were shuffled. */
    const struct h5press_element *element = filter->peek ? &held.element : &configuration->element;
    uint8_t *out = values;
    if (element->shuffled)
        out = h5press_scratch(call.workspace, H5PRESS_AREA_DECODED, bytes, call.error);
    bool ok = out && h5press_decode_chunk(filter, &call, chunk, length, out, bytes);
    if (ok && element->shuffled)
        h5press_unshuffle(values, out, bytes, element->size);
    *size = ok ? bytes : 0;
    return h5press_codec_end(context, ok, H5PRESS_DAMAGED);
}
