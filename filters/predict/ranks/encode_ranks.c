/*
 * METHOD_RANKS, encoding. The table may have any order, and a sample picks one of three. By value,
 * ranks are as smooth as the elements. By frequency, unrelated ranks are small. By first use, they
 * stay close together where each stretch of the chunk has values of its own.
 */
#include "filters/predict/model/scatter.h"
#include "filters/predict/ranks/dictionary.h"
#include "filters/predict/ranks/ranks.h"

enum {
    PIECE = 1024,   /* elements loaded at a time */
    COLLISIONS = 4, /* allowed for an element, on average */
    SAMPLED_PAIRS = 512,
    DIGITS = 256,
};

enum order { BY_FIRST_USE, BY_VALUE, BY_FREQUENCY, ORDERS };

struct encoder {
    const struct source *source;
    size_t count;
    struct dictionary dictionary;
    uint16_t *numbers;        /* of each element; later its rank */
    uint16_t *orders[ORDERS]; /* the numbers, by rank */
    uint16_t *rank_of;        /* by number */
    uint64_t *keys;           /* by number; later the table */
    uint8_t *aside;
    size_t room;
};

static void lay_out(struct encoder *encoder, struct arena *arena)
{
    struct dictionary *dictionary = &encoder->dictionary;
    size_t capacity = dictionary->capacity;
    dictionary->slots = (uint16_t *)carve(arena, sizeof(uint16_t) << dictionary->slot_bits);
    dictionary->values = (uint64_t *)carve(arena, capacity * sizeof(uint64_t));
    dictionary->uses = (uint32_t *)carve(arena, capacity * sizeof(uint32_t));
    encoder->numbers = (uint16_t *)carve(arena, encoder->count * sizeof(uint16_t));
    for (size_t i = 0; i < ORDERS; i++)
        encoder->orders[i] = (uint16_t *)carve(arena, capacity * sizeof(uint16_t));
    encoder->rank_of = (uint16_t *)carve(arena, capacity * sizeof(uint16_t));
    encoder->keys = (uint64_t *)carve(arena, capacity * sizeof(uint64_t));
    encoder->aside = carve(arena, encoder->room);
}

/* Returns false if the values are too many. */
ALWAYS_INLINE bool number_elements(struct encoder *encoder, size_t lane)
{
    struct dictionary dictionary = encoder->dictionary;
    memset(dictionary.slots, 0, sizeof(uint16_t) << dictionary.slot_bits);
    for (size_t first = 0; first < encoder->count; first += PIECE) {
        _Alignas(64) uint8_t buffer[2][PIECE * 8];
        size_t length = min_u64(PIECE, encoder->count - first);
        const uint8_t *lanes = source_load(encoder->source, first, length, buffer[0], buffer[1]);
        uint16_t *numbers = encoder->numbers + first;
        dictionary.patience += COLLISIONS * length;
        for (size_t i = 0; i < length; i++) {
            uint16_t number = 0;
            if (!dictionary_add(&dictionary, load_native(lanes + i * lane, lane), &number))
                return false;
            numbers[i] = number;
        }
    }
    encoder->dictionary = dictionary;
    return true;
}

/* Sorts the numbers of one order by their keys, byte by byte, to make the next. Ties stay. */
static void sort_by_keys(struct encoder *encoder, enum order order)
{
    size_t count = encoder->dictionary.count;
    const uint64_t *keys = encoder->keys;
    uint16_t *from = encoder->orders[order];
    uint16_t *to = encoder->rank_of;
    memcpy(from, encoder->orders[order - 1], count * sizeof *from);
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= keys[i] ^ keys[0];
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if ((varying >> shift) % DIGITS == 0)
            continue;
        uint32_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(keys[i] >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[(keys[from[i]] >> shift) % DIGITS]++] = from[i];
        memcpy(from, to, count * sizeof *from);
    }
}

/* An unsigned number that sorts as the element in a lane does. */
static uint64_t sort_key(const struct h5press_element *element, uint64_t bits)
{
    uint64_t sign = UINT64_C(1) << (8 * lane_size(element) - 1);
    if (element->kind == H5PRESS_UNSIGNED)
        return bits;
    return bits ^ (element->kind == H5PRESS_FLOAT && bits & sign ? sign | (sign - 1) : sign);
}

static void make_orders(struct encoder *encoder)
{
    const struct dictionary *dictionary = &encoder->dictionary;
    for (size_t i = 0; i < dictionary->count; i++) {
        encoder->orders[BY_FIRST_USE][i] = (uint16_t)i;
        encoder->keys[i] = sort_key(&encoder->source->element, dictionary->values[i]);
    }
    sort_by_keys(encoder, BY_VALUE);
    for (size_t i = 0; i < dictionary->count; i++)
        encoder->keys[i] = UINT32_MAX - dictionary->uses[i];
    sort_by_keys(encoder, BY_FREQUENCY);
}

static void take_order(struct encoder *encoder, enum order order)
{
    for (size_t rank = 0; rank < encoder->dictionary.count; rank++)
        encoder->rank_of[encoder->orders[order][rank]] = (uint16_t)rank;
}

/* Roughly the bits that the ranks take in that order, and that the table loses by it. */
static uint64_t price(struct encoder *encoder, enum order order)
{
    take_order(encoder, order);
    uint64_t bits = 0;
    for (uint32_t i = 1; i <= SAMPLED_PAIRS; i++) {
        const uint16_t *pair = encoder->numbers + scattered(i, encoder->count - 1);
        uint32_t rank = encoder->rank_of[pair[1]];
        bits += bit_length(order == BY_FREQUENCY ? rank : zigzag(rank - encoder->rank_of[pair[0]]));
    }
    /* Prediction can do better than the one step tried here, and a plain code cannot. */
    bits += order == BY_FREQUENCY ? SAMPLED_PAIRS / 2 : 0;
    size_t distinct = encoder->dictionary.count;
    return bits * encoder->count / SAMPLED_PAIRS +
           (order == BY_FIRST_USE ? distinct * bit_length(distinct) : 0);
}

static enum order choose_order(struct encoder *encoder)
{
    enum order best = BY_VALUE;
    uint64_t least = UINT64_MAX;
    for (enum order order = BY_FIRST_USE; order < ORDERS; order++) {
        uint64_t bits = price(encoder, order);
        if (bits < least) {
            least = bits;
            best = order;
        }
    }
    return best;
}

/* Turns the numbers into ranks and the keys into the table. Returns the size of a rank. */
static size_t apply_order(struct encoder *encoder, enum order order)
{
    size_t size = encoder->source->element.size;
    size_t distinct = encoder->dictionary.count;
    for (size_t rank = 0; rank < distinct; rank++)
        store_le((uint8_t *)encoder->keys + rank * size,
                 encoder->dictionary.values[encoder->orders[order][rank]], size);
    take_order(encoder, order);
    const uint16_t *rank_of = encoder->rank_of;
    uint16_t *numbers = encoder->numbers;
    uint8_t *ranks = (uint8_t *)numbers;
    size_t count = encoder->count;
    if (distinct <= UINT8_MAX + 1) {
        for (size_t i = 0; i < count; i++)
            ranks[i] = (uint8_t)rank_of[numbers[i]];
        return 1;
    }
    for (size_t i = 0; i < count; i++)
        store_le(ranks + 2 * i, rank_of[numbers[i]], 2);
    return 2;
}

/* Appends the length and the body of the array that `header` describes. */
static bool put_body(const struct body_coder *others, const struct h5press_call *call,
                     enum predict_level level, struct header header, const void *data,
                     struct writer *out)
{
    header.bytes = header.count * header.element.size;
    struct source source = {.element = header.element,
                            .guarded = h5press_unguarded(H5PRESS_NO_ROUNDING),
                            .chunk = data,
                            .bytes = header.bytes};
    uint8_t *body = out->at + MAX_VARINT;
    size_t size = others->bound(header.bytes);
    if (!others->encode(call, &source, level, &header, body, &size))
        return false;
    put_varint(out, size);
    memmove(out->at, body, size);
    out->at += size;
    return true;
}

bool h5press_ranks_encode(const struct body_coder *others, const struct h5press_call *call,
                          const struct source *source, const struct header *array,
                          enum predict_level level, uint8_t *out, size_t *size)
{
    const struct h5press_element *element = &source->element;
    size_t capacity = min_u64(array->count / 3 * 2, MAX_DISTINCT);
    struct encoder encoder = {
        .source = source,
        .count = array->count,
        .dictionary = {.slot_bits = bit_length(capacity) + 1, .capacity = capacity},
        .room = others->bound(tail_bytes(array)) + others->bound(capacity * element->size) +
                others->bound(array->count * sizeof(uint16_t))};
    struct arena arena = {NULL, 0};
    lay_out(&encoder, &arena);
    arena = (struct arena){
        h5press_scratch(call->workspace, H5PRESS_AREA_RANKS, arena.used, call->error), 0};
    if (!arena.base)
        return false;
    lay_out(&encoder, &arena);
    if (!(lane_size(element) == 4 ? number_elements(&encoder, 4) : number_elements(&encoder, 8)))
        return true;
    make_orders(&encoder);
    size_t rank_size = apply_order(&encoder, choose_order(&encoder));

    struct header header = *array;
    header.method = METHOD_RANKS;
    struct header table = {.element = {.kind = element->kind, .size = element->size},
                           .rank = 1,
                           .shape = {encoder.dictionary.count},
                           .count = encoder.dictionary.count};
    struct header ranks = *array;
    ranks.element = (struct h5press_element){.kind = H5PRESS_UNSIGNED, .size = rank_size};
    ranks.foreign_size = false;
    for (size_t i = 0; element->has_fill && i < table.count; i++) {
        if (load_le((uint8_t *)encoder.keys + i * element->size, element->size) == element->fill) {
            ranks.element.has_fill = i > 0;
            ranks.element.fill = i;
        }
    }

    /* Level 2 takes a table only where level 1 would, and so needs a newer reader no more often. */
    size_t limit = *size - *size / MIN_NEW_GAIN;
    for (enum predict_level tried = LEVEL_FAST; tried <= level; tried++) {
        struct writer writer = {encoder.aside, encoder.aside + encoder.room, false};
        h5press_header_write(&writer, &header);
        if (!put_body(others, call, tried, table, encoder.keys, &writer) ||
            !put_body(others, call, tried, ranks, encoder.numbers, &writer))
            return false;
        h5press_tail_write(&writer, &header, source->chunk);
        size_t written = (size_t)(writer.at - encoder.aside);
        if (writer.failed || written >= limit)
            break;
        memcpy(out, encoder.aside, written);
        limit = *size = written;
    }
    return true;
}
