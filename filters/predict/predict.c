/* predict: a lossless codec for numeric arrays, with optional rounding ahead of it. */
#include "filters/predict/methods.h"

#include "common/codec/fpenv.h"
#include "common/codec/heap_ids.h"
#include "filters/predict/members/members.h"
#include "filters/predict/stored_values.h"

#include <libdeflate.h>

enum { MAX_TAIL = 64 };

/* Describes the bytes as the stored array if they can be that, and otherwise as plain bytes. */
static void describe(const struct h5press_call *call, struct h5press_rounding rounding,
                     const uint8_t *in, size_t size, struct header *header, struct source *source)
{
    struct predict_array array;
    bool known = h5press_predict_read_array(call->values, call->count, &array);
    bool exact = known && array.size_is_exact;
    if (known && size >= array.bytes && size - array.bytes <= (exact ? 0 : MAX_TAIL)) {
        *header =
            (struct header){.element = array.element, .rank = array.rank, .count = array.count};
        memcpy(header->shape, array.shape, array.rank * sizeof *array.shape);
    } else {
        *header = (struct header){
            .element.size = 1, .foreign_size = exact, .rank = 1, .shape = {size}, .count = size};
    }
    header->bytes = size;
    if (header->element.kind != H5PRESS_FLOAT || tail_bytes(header) != 0)
        rounding.kind = H5PRESS_ROUND_NONE;
    *source = (struct source){.element = header->element,
                              .guarded = h5press_unguarded(rounding),
                              .chunk = in,
                              .bytes = size};
}

static bool encode_body(const struct h5press_call *call, struct predict_settings settings,
                        const uint8_t *in, size_t size, uint8_t *out, size_t *out_size)
{
    struct header header;
    struct source source;
    struct h5press_members members;
    describe(call, settings.rounding, in, size, &header, &source);
    source.grid = settings.grid;
    if (settings.rounding.kind != H5PRESS_ROUND_NONE &&
        h5press_holds_heap_ids(&header.element, in, size))
        source.guarded.rounding = settings.rounding = H5PRESS_NO_ROUNDING;
    if (!h5press_predict_read_members(call->values, call->count, &header.element, &members))
        return h5press_body_encode(call, &source, settings.level, &header, out, out_size);
    if (members.parts.count > 0 && tail_bytes(&header) == 0)
        source.guarded.rounding = h5press_rounding_of_parts(settings.rounding);
    return h5press_members_encode(call, &source, &members, settings.level, &header, out, out_size);
}

static bool encode(const struct h5press_call *call, const uint8_t *in, size_t size, uint8_t *out,
                   size_t *out_size)
{
    struct predict_settings settings;
    if (!h5press_predict_read_settings(call->values, call->count, &settings, call->error))
        return false;
    size_t body = *out_size - CHECKSUM_BYTES;
    h5press_fpenv saved = h5press_fpenv_enter();
    bool ok = encode_body(call, settings, in, size, out, &body);
    h5press_fpenv_leave(saved);
    if (ok) {
        store_le(out + body, libdeflate_crc32(0, out, body), CHECKSUM_BYTES);
        *out_size = body + CHECKSUM_BYTES;
    }
    return ok;
}

static bool open_chunk(struct reader *in, struct header *header, struct h5press_error *error)
{
    return h5press_body_open(in, header, error) &&
           (header->method != METHOD_MEMBERS || h5press_members_check(header, *in, error));
}

static bool estimate(const struct h5press_call *call, const uint8_t *in, size_t size,
                     struct h5press_estimate *result)
{
    if (size <= CHECKSUM_BYTES)
        return h5press_fail(call->error, "damaged chunk: only %zu bytes", size);
    if (in[0] != FORMAT_VERSION)
        return h5press_fail_because(H5PRESS_CAUSE_NEWER_FORMAT, call->error,
                                    "the chunk has unknown format version %u; upgrade h5press "
                                    "to read it, unless it is damaged",
                                    in[0]);
    size -= CHECKSUM_BYTES;
    if (libdeflate_crc32(0, in, size) != load_le(in + size, CHECKSUM_BYTES))
        return h5press_fail(call->error, "damaged chunk: the checksum does not match");

    struct reader reader = {in, in + size, false};
    struct header header;
    if (!open_chunk(&reader, &header, call->error))
        return false;
    struct predict_array stored;
    if (!header.foreign_size && h5press_predict_read_array(call->values, call->count, &stored) &&
        stored.size_is_exact && stored.bytes != header.bytes)
        return h5press_fail(call->error, "damaged chunk: it decodes to %zu bytes, not %zu",
                            header.bytes, stored.bytes);
    *result = (struct h5press_estimate){header.bytes, true};
    return true;
}

static enum h5press_outcome decode(const struct h5press_call *call, const uint8_t *in, size_t size,
                                   uint8_t *out, size_t *out_size)
{
    struct reader reader = {in, in + size - CHECKSUM_BYTES, false};
    struct header header;
    if (!open_chunk(&reader, &header, call->error))
        return H5PRESS_FAILED;
    *out_size = header.bytes; /* the estimate was exact, so that is the room */
    h5press_fpenv saved = h5press_fpenv_enter();
    bool ok = header.method == METHOD_MEMBERS ? h5press_members_decode(call, &header, &reader, out)
                                              : h5press_body_decode(call, &header, &reader, out);
    h5press_fpenv_leave(saved);
    return ok ? H5PRESS_DECODED : H5PRESS_FAILED;
}

static bool peek(const struct h5press_call *call, const uint8_t *in, size_t size,
                 struct h5press_chunk_form *form)
{
    struct reader reader = {in, in + size - CHECKSUM_BYTES, false};
    struct header header;
    if (!open_chunk(&reader, &header, call->error))
        return false;
    form->element = header.element;
    form->rank = (int)header.rank;
    for (unsigned axis = 0; axis < header.rank; axis++)
        form->chunk[axis] = header.shape[axis];
    return header.method != METHOD_MEMBERS ||
           h5press_members_peek(&header, reader, &form->members, call->error);
}

static const struct h5press_recipe recipes[] = {
    {"predict", LEVEL_FAST, LEVEL_SMALL, LEVEL_FAST, .can_round = true, .compares_levels = true,
     .values = h5press_predict_user_values, .tell_grid = h5press_predict_tell_grid},
};

const struct h5press_filter h5press_predict_filter = {
    .id = H5PRESS_ID_PREDICT,
    .name = "h5press predict",
    .recipes = recipes,
    .recipe_count = COUNT_OF(recipes),
    .rounding = h5press_predict_rounding,
    .configure = h5press_predict_configure,
    .bound = h5press_body_bound,
    .encode = encode,
    .estimate = estimate,
    .decode = decode,
    .peek = peek,
};
