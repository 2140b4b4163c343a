/*
 * predict: a lossless codec for numeric arrays, with optional rounding ahead of it.
 * Stored values: [mode, precision, version, element (3), size is exact, rank, shape...].
 */
#include "filters/predict/methods.h"

#include "common/codec/fpenv.h"
#include "common/codec/zstd_context.h"

#include <libdeflate.h>

enum {
    MODE,
    PRECISION,
    VERSION,
    ELEMENT,
    IS_EXACT = ELEMENT + H5PRESS_ELEMENT_VALUES,
    RANK,
    SHAPE
};
enum { LAYOUT_VERSION = 1, MAX_TAIL = 64, MIN_SEGMENT_BYTES = 6 };
_Static_assert(SHAPE + MAX_AXES <= H5PRESS_MAX_VALUES, "the shape must fit the stored values");

static bool read_rounding(const unsigned *values, size_t count, struct h5press_rounding *rounding,
                          struct h5press_error *error)
{
    unsigned mode = count > MODE ? values[MODE] : 0;
    if (mode > H5PRESS_ROUND_BITS)
        return h5press_fail(error,
                            "mode %d is unknown; use 0 (lossless), 1 (decimal places) or 2 "
                            "(mantissa bits)",
                            (int)mode);
    if (mode != 0 && count <= PRECISION)
        return h5press_fail(error,
                            "the precision is missing; mode %u needs the number of %s as "
                            "the second value",
                            mode, mode == 1 ? "digits" : "mantissa bits");
    *rounding = (struct h5press_rounding){(enum h5press_rounding_kind)mode,
                                          mode ? (int)values[PRECISION] : 0};
    return h5press_rounding_check(*rounding, error);
}

static bool configure(const struct h5press_dataset *dataset, struct h5press_values *values,
                      struct h5press_error *error)
{
    struct h5press_rounding rounding;
    if (!read_rounding(values->at, values->count, &rounding, error) ||
        (rounding.kind != H5PRESS_ROUND_NONE && !h5press_check_rounding_order(dataset, error)))
        return false;
    *values =
        (struct h5press_values){0, {rounding.kind, (unsigned)rounding.precision, LAYOUT_VERSION}};
    values->at[IS_EXACT] = dataset->size_is_exact;

    /* Axes of length 1 are dropped, and the slowest are merged if there are too many. */
    struct h5press_element element = {.size = 1};
    unsigned *shape = &values->at[SHAPE];
    size_t rank = 0;
    size_t elements = 1;
    for (int axis = 0; axis < dataset->rank; axis++) {
        if (dataset->chunk[axis] < 2)
            continue;
        if (rank == MAX_AXES) {
            shape[1] *= shape[0];
            memmove(shape, shape + 1, --rank * sizeof *shape);
        }
        shape[rank++] = (unsigned)dataset->chunk[axis];
        elements *= dataset->chunk[axis];
    }
    if (dataset->is_array && elements * dataset->element.size == dataset->chunk_bytes) {
        element = dataset->element;
    } else {
        rank = 0;
        elements = dataset->chunk_bytes;
    }
    if (rank == 0)
        shape[rank++] = (unsigned)elements;
    h5press_element_pack(&element, &values->at[ELEMENT]);
    values->at[RANK] = (unsigned)rank;
    values->count = SHAPE + rank;
    return true;
}

/* Sets the header's element, shape and sizes from the stored values, if set_local made them. */
static bool read_layout(const struct h5press_call *call, struct header *header)
{
    const unsigned *values = call->values;
    if (call->count <= SHAPE || values[VERSION] != LAYOUT_VERSION || values[RANK] > MAX_AXES ||
        call->count != SHAPE + values[RANK] ||
        !h5press_element_unpack(&header->element, &values[ELEMENT]))
        return false;
    header->rank = values[RANK];
    header->bytes = header->element.size;
    for (unsigned axis = 0; axis < header->rank; axis++) {
        header->shape[axis] = values[SHAPE + axis];
        header->bytes *= header->shape[axis];
        if (header->bytes == 0 || header->bytes > H5PRESS_MAX_CHUNK)
            return false;
    }
    header->count = header->bytes / header->element.size;
    return true;
}

static size_t bound(size_t size)
{
    return ZSTD_compressBound(size) + 512;
}

/* Describes the bytes as the stored array if they can be that, and otherwise as plain bytes. */
static bool describe(const struct h5press_call *call, const uint8_t *in, size_t size,
                     struct header *header, struct source *source)
{
    struct h5press_rounding rounding;
    if (!read_rounding(call->values, call->count, &rounding, call->error))
        return false;
    *header = (struct header){.method = METHOD_PLAIN};
    bool known = read_layout(call, header);
    bool exact = known && call->values[IS_EXACT];
    if (!known || size < header->bytes || size - header->bytes > (exact ? 0 : MAX_TAIL))
        *header = (struct header){
            .element.size = 1, .foreign_size = exact, .rank = 1, .shape = {size}, .count = size};
    header->bytes = size;
    if (header->element.kind != H5PRESS_FLOAT || tail_bytes(header) != 0)
        rounding.kind = H5PRESS_ROUND_NONE;
    *source = (struct source){header->element, rounding, in, size};
    return true;
}

static bool encode_body(const struct h5press_call *call, const struct source *source,
                        struct header *header, uint8_t *out, size_t *size)
{
    if (source->element.kind != H5PRESS_OPAQUE) {
        struct writer writer = {out, out + *size, false};
        if (!h5press_residual_encode(call, source, header, &writer))
            return false;
        size_t written = (size_t)(writer.at - out);
        /* A result so near the raw size is not worth the scratch to weigh it against the other. */
        if (!writer.failed && written < source->bytes - source->bytes / 64) {
            bool worth = false;
            *size = written;
            return h5press_plain_might_win(call, source, written, &worth) &&
                   (!worth || h5press_plain_encode(call, source, header, out, size, false));
        }
    }
    return h5press_plain_encode(call, source, header, out, size, true);
}

static bool encode(const struct h5press_call *call, const uint8_t *in, size_t size, uint8_t *out,
                   size_t *out_size)
{
    struct header header;
    struct source source;
    if (!describe(call, in, size, &header, &source))
        return false;
    size_t body = *out_size - CHECKSUM_BYTES;
    h5press_fpenv saved = h5press_fpenv_enter();
    bool ok = encode_body(call, &source, &header, out, &body);
    h5press_fpenv_leave(saved);
    if (ok) {
        store_le(out + body, libdeflate_crc32(0, out, body), CHECKSUM_BYTES);
        *out_size = body + CHECKSUM_BYTES;
    }
    return ok;
}

static bool estimate(const struct h5press_call *call, const uint8_t *in, size_t size,
                     struct h5press_estimate *result)
{
    if (size <= CHECKSUM_BYTES)
        return h5press_fail(call->error, "damaged chunk: only %zu bytes", size);
    if (in[0] != FORMAT_VERSION)
        return h5press_fail(call->error,
                            "the chunk has unknown format version %u; upgrade h5press "
                            "to read it, unless it is damaged",
                            in[0]);
    size -= CHECKSUM_BYTES;
    if (libdeflate_crc32(0, in, size) != load_le(in + size, CHECKSUM_BYTES))
        return h5press_fail(call->error, "damaged chunk: the checksum does not match");

    struct reader reader = {in, in + size, false};
    struct header header;
    if (!h5press_header_read(&reader, &header, call->error))
        return false;
    size_t payload = bytes_left(&reader);
    if (header.method == METHOD_PLAIN
            ? header.bytes > h5press_zstd_max_decoded(payload)
            : divide_up(header.count, segment_length(&header)) * MIN_SEGMENT_BYTES +
                      tail_bytes(&header) >
                  payload)
        return h5press_fail(call->error, "damaged chunk: %zu stored bytes cannot hold %zu", payload,
                            header.bytes);
    struct header stored;
    if (!header.foreign_size && read_layout(call, &stored) && call->values[IS_EXACT] &&
        stored.bytes != header.bytes)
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
    if (!h5press_header_read(&reader, &header, call->error))
        return H5PRESS_FAILED;
    *out_size = header.bytes; /* the estimate was exact, so that is the room */
    h5press_fpenv saved = h5press_fpenv_enter();
    bool ok = header.method == METHOD_PLAIN ? h5press_plain_decode(call, &header, &reader, out)
                                            : h5press_residual_decode(call, &header, &reader, out);
    h5press_fpenv_leave(saved);
    return ok ? H5PRESS_DECODED : H5PRESS_FAILED;
}

const struct h5press_filter h5press_predict_filter = {
    .id = H5PRESS_ID_PREDICT,
    .name = "h5press predict",
    .may_round = true,
    .configure = configure,
    .bound = bound,
    .encode = encode,
    .estimate = estimate,
    .decode = decode,
};
