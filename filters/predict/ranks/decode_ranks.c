/* METHOD_RANKS, decoding. Neither body can hold others, so nothing here goes deeper than one. */
#include "filters/predict/ranks/dictionary.h"
#include "filters/predict/ranks/ranks.h"

enum { PIECE = 1024 /* elements stored at a time */ };

static bool open_body(const struct body_coder *others, struct reader *in, struct body *body,
                      struct h5press_error *error)
{
    body->payload = get_section(in, get_varint(in));
    const uint8_t *start = body->payload.at;
    if (in->failed || bytes_left(&body->payload) <= METHOD_AT)
        return h5press_fail(error, "damaged chunk: its table or its ranks are cut short");
    if (start[VERSION_AT] != FORMAT_VERSION || holds_bodies(start[METHOD_AT]))
        return h5press_fail(error, "damaged chunk: its table or its ranks have an invalid header");
    return others->open(&body->payload, &body->header, error);
}

/* Leaves `in` at the tail. */
static bool open_bodies(const struct body_coder *others, const struct header *header,
                        struct reader *in, struct body *table, struct body *ranks,
                        struct h5press_error *error)
{
    if (!open_body(others, in, table, error) || !open_body(others, in, ranks, error))
        return false;
    const struct h5press_element *value = &table->header.element;
    const struct h5press_element *rank = &ranks->header.element;
    bool table_fits = is_bare(&table->header) && value->kind != H5PRESS_OPAQUE &&
                      value->kind == header->element.kind && value->size == header->element.size &&
                      table->header.count > 0 &&
                      table->header.count <= min_u64(header->count, MAX_DISTINCT);
    bool ranks_fit = is_bare(&ranks->header) && rank->kind == H5PRESS_UNSIGNED &&
                     rank->size <= min_u64(value->size, 2) && ranks->header.count == header->count;
    return (table_fits && ranks_fit && bytes_left(in) == tail_bytes(header)) ||
           h5press_fail(error, "damaged chunk: its table and its ranks do not make up the array");
}

bool h5press_ranks_check(const struct body_coder *others, const struct header *header,
                         struct reader payload, struct h5press_error *error)
{
    struct body table;
    struct body ranks;
    return open_bodies(others, header, &payload, &table, &ranks, error);
}

/* Returns false if a rank is beyond the table. */
ALWAYS_INLINE bool look_up(const uint8_t *table, size_t distinct, size_t size, const uint8_t *ranks,
                           size_t rank_size, size_t count, uint8_t *native)
{
    for (size_t i = 0; i < count; i++) {
        size_t rank = rank_size == 1 ? ranks[i] : (size_t)load_le(ranks + 2 * i, 2);
        if (rank >= distinct)
            return false;
        store_native(native + i * size, load_le(table + rank * size, size), size);
    }
    return true;
}

bool h5press_ranks_decode(const struct body_coder *others, const struct h5press_call *call,
                          const struct header *header, struct reader *in, uint8_t *out)
{
    struct body table;
    struct body ranks;
    if (!open_bodies(others, header, in, &table, &ranks, call->error))
        return false;
    uint8_t *values = h5press_scratch(call->workspace, H5PRESS_AREA_RANKS,
                                      table.header.bytes + ranks.header.bytes, call->error);
    if (!values || !others->decode(call, &table.header, &table.payload, values) ||
        !others->decode(call, &ranks.header, &ranks.payload, values + table.header.bytes))
        return false;

    const struct h5press_element *element = &header->element;
    bool is_native = h5press_element_is_native(element);
    size_t size = element->size;
    size_t distinct = table.header.count;
    size_t rank_size = ranks.header.element.size;
    for (size_t first = 0; first < header->count; first += PIECE) {
        _Alignas(64) uint8_t buffer[PIECE * 8];
        size_t count = min_u64(PIECE, header->count - first);
        const uint8_t *piece = values + table.header.bytes + first * rank_size;
        uint8_t *native = is_native ? out + first * size : buffer;
        bool found = size == 4   ? look_up(values, distinct, 4, piece, rank_size, count, native)
                     : size == 8 ? look_up(values, distinct, 8, piece, rank_size, count, native)
                                 : look_up(values, distinct, size, piece, rank_size, count, native);
        if (!found)
            return h5press_fail(call->error, "damaged chunk: a rank is beyond its table");
        if (!is_native)
            h5press_elements_store(element, out, header->bytes, first, count, native);
    }
    return h5press_tail_read(in, header, out, call->error);
}
