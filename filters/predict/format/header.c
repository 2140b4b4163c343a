#include "filters/predict/format/header.h"

#include "common/ieee.h"

enum { FLAG_BIG_ENDIAN = 4, FLAG_SHUFFLED = 8, FLAG_FOREIGN_SIZE = 16, KNOWN_FLAGS = 31 };

void h5press_header_write(struct writer *out, const struct header *header)
{
    const struct h5press_element *element = &header->element;
    put_le(out, FORMAT_VERSION, 1);
    put_le(out, header->method, 1);
    put_le(out,
           element->kind | (element->big_endian ? FLAG_BIG_ENDIAN : 0) |
               (element->shuffled ? FLAG_SHUFFLED : 0) |
               (header->foreign_size ? FLAG_FOREIGN_SIZE : 0),
           1);
    put_varint(out, element->size);
    unsigned rank = header->has_hidden_rows ? 1 : header->rank;
    put_le(out, rank, 1);
    for (unsigned axis = 0; axis < rank; axis++)
        put_varint(out, header->has_hidden_rows ? header->count : header->shape[axis]);
    put_varint(out, tail_bytes(header));
    if (header->method != METHOD_RESIDUAL && header->method != METHOD_FITTED)
        return;

    const struct mapping *mapping = &header->mapping;
    put_le(out, mapping->kind, 1);
    if (mapping->kind >= MAP_MULTIPLY) {
        put_le(out, mapping->corrected, 1);
        put_le(out, mapping->factor, element->size);
    } else {
        put_le(out, mapping->shift, 1);
    }
    if (header->method == METHOD_FITTED) {
        put_varint(out, header->part_length);
        return;
    }
    put_le(out, header->lags.count, 1);
    for (unsigned i = 0; i < header->lags.count; i++)
        put_varint(out, header->lags.at[i]);
    put_le(out, header->period, 1);
    put_le(out, header->segment_log, 1);
}

/* A length or a count. One past a chunk's limit fails the reader. */
static size_t get_size(struct reader *in)
{
    uint64_t value = get_varint(in);
    in->failed |= value > H5PRESS_MAX_CHUNK;
    return in->failed ? 0 : (size_t)value;
}

static bool read_array(struct reader *in, struct header *header, uint64_t flags)
{
    header->element = (struct h5press_element){
        .kind = (enum h5press_kind)(flags & 3),
        .big_endian = flags & FLAG_BIG_ENDIAN,
        .shuffled = flags & FLAG_SHUFFLED,
        .size = get_size(in),
    };
    header->foreign_size = flags & FLAG_FOREIGN_SIZE;
    header->rank = (unsigned)get_le(in, 1);
    if (!h5press_element_is_valid(&header->element) || header->rank < 1 || header->rank > MAX_AXES)
        return false;
    /* The sizes are checked in 64 bits, where they cannot wrap, since a size_t may have 32. */
    uint64_t count = 1;
    for (unsigned axis = 0; axis < header->rank; axis++) {
        header->shape[axis] = get_size(in);
        count = saturating_product(count, header->shape[axis]);
    }
    uint64_t tail = get_size(in);
    if (count > H5PRESS_MAX_CHUNK || count * header->element.size + tail > H5PRESS_MAX_CHUNK)
        return false;
    header->count = (size_t)count;
    header->bytes = (size_t)(count * header->element.size + tail);
    return true;
}

static bool read_mapping(struct reader *in, const struct h5press_element *element,
                         struct mapping *mapping)
{
    if (element->kind == H5PRESS_OPAQUE ||
        (element->kind == H5PRESS_FLOAT) != (mapping->kind != MAP_INTEGER))
        return false;
    uint64_t option = get_le(in, 1);
    if (mapping->kind < MAP_MULTIPLY) {
        mapping->shift = (unsigned)option;
        return option < 8 * element->size;
    }
    mapping->corrected = option;
    mapping->factor = get_le(in, element->size);
    return option <= 1 && mapping->factor > 0 && mapping->factor < ieee_infinity(element->size);
}

static bool read_prediction(struct reader *in, struct header *header)
{
    header->lags.count = (unsigned)get_le(in, 1);
    if (header->lags.count > MAX_LAGS)
        return false;
    size_t room = max_history(header);
    for (unsigned i = 0; i < header->lags.count; i++) {
        header->lags.at[i] = get_size(in);
        if (header->lags.at[i] == 0 || header->lags.at[i] > room)
            return false;
        room -= header->lags.at[i];
    }
    header->period = (unsigned)get_le(in, 1);
    header->segment_log = (unsigned)get_le(in, 1);
    return header->count > 0 && header->period >= 1 && header->period <= MAX_PERIOD &&
           header->segment_log >= MIN_SEGMENT_LOG && header->segment_log <= MAX_SEGMENT_LOG;
}

static bool read_part_length(struct reader *in, struct header *header)
{
    header->part_length = get_size(in);
    return header->part_length > 0 && header->part_length <= max_part_length(header);
}

static bool unknown(struct h5press_error *error, const char *what, uint64_t value)
{
    return h5press_fail_because(H5PRESS_CAUSE_NEWER_FORMAT, error,
                                "the chunk uses unknown %s %u; upgrade h5press to read it", what,
                                (unsigned)value);
}

bool h5press_header_read(struct reader *in, struct header *header, struct h5press_error *error)
{
    get_le(in, 1); /* the version, which the caller checks before the checksum */
    uint64_t method = get_le(in, 1);
    uint64_t flags = get_le(in, 1);
    if (method >= METHODS)
        return unknown(error, "method", method);
    if (flags > KNOWN_FLAGS)
        return unknown(error, "flags", flags);
    *header = (struct header){.method = (enum method)method};
    bool valid = read_array(in, header, flags);
    if (valid && (method == METHOD_RESIDUAL || method == METHOD_FITTED)) {
        uint64_t kind = get_le(in, 1);
        if (kind > MAP_DIVIDE)
            return unknown(error, "mapping", kind);
        header->mapping.kind = (enum mapping_kind)kind;
        valid =
            read_mapping(in, &header->element, &header->mapping) &&
            (method == METHOD_FITTED ? read_part_length(in, header) : read_prediction(in, header));
    }
    return (valid && !in->failed) || h5press_fail(error, "damaged chunk: invalid header");
}

void h5press_tail_write(struct writer *out, const struct header *header, const uint8_t *chunk)
{
    for (size_t at = header->count * header->element.size; at < header->bytes; at++)
        put_le(out, chunk[tail_position(header, at)], 1);
}

bool h5press_tail_read(struct reader *in, const struct header *header, uint8_t *chunk,
                       struct h5press_error *error)
{
    if (bytes_left(in) != tail_bytes(header))
        return h5press_fail(error, "damaged chunk: wrong length");
    for (size_t at = header->count * header->element.size; at < header->bytes; at++)
        chunk[tail_position(header, at)] = (uint8_t)get_le(in, 1);
    return true;
}
