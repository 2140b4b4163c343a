#include "filters/predict/members/columns.h"

#include "common/kernels/shuffle.h"

enum {
    TILE_BYTES = 16 * KIB, /* of records, to stay in the first-level cache */
    MIN_TILE = 16,
};

ALWAYS_INLINE void copy_each(uint8_t *to, size_t to_step, const uint8_t *from, size_t from_step,
                             size_t count, size_t width)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, width);
}

/* With a constant width, each copy is one move. */
static void copy_spaced(uint8_t *to, size_t to_step, const uint8_t *from, size_t from_step,
                        size_t count, size_t width)
{
    if (to_step == width && from_step == width)
        memcpy(to, from, count * width);
    else if (width == 1)
        copy_each(to, to_step, from, from_step, count, 1);
    else if (width == 2)
        copy_each(to, to_step, from, from_step, count, 2);
    else if (width == 4)
        copy_each(to, to_step, from, from_step, count, 4);
    else if (width == 8)
        copy_each(to, to_step, from, from_step, count, 8);
    else
        copy_each(to, to_step, from, from_step, count, width);
}

/* Evenly spaced values, in the chunk or in the columns. */
struct places {
    size_t start;
    size_t step;
};

/* A copy in one direction or the other. */
struct move {
    const struct table *table;
    bool to_columns;
    const uint8_t *from;
    uint8_t *to;
};

static void move_values(const struct move *move, struct places chunk, struct places column,
                        size_t count, size_t width)
{
    struct places from = move->to_columns ? chunk : column;
    struct places to = move->to_columns ? column : chunk;
    copy_spaced(move->to + to.start, to.step, move->from + from.start, from.step, count, width);
}

static void move_from_records(const struct move *move, const struct batch *batch)
{
    const struct table *table = move->table;
    size_t tile = max_u64(MIN_TILE, TILE_BYTES / table->record_size);
    for (size_t first = 0; first < table->records; first += tile) {
        size_t offset = batch->offset;
        for (size_t i = 0; i < batch->count; i++) {
            size_t width = batch->widths[i];
            move_values(move,
                        (struct places){first * table->record_size + offset, table->record_size},
                        (struct places){offset * table->records + first * width, width},
                        min_u64(tile, table->records - first), width);
            offset += width;
        }
    }
}

/* In a shuffled chunk, each byte of an element has a plane of its own. */
static void move_from_planes(const struct move *move, size_t offset, size_t width)
{
    const struct table *table = move->table;
    size_t count = table->header->count;
    size_t plane = table->header->bytes / table->header->element.size;
    size_t column = offset * table->records;
    if (table->repeats > 1) {
        for (size_t byte = 0; byte < table->repeats * width; byte++) {
            size_t in_element = byte / width * table->record_size + offset + byte % width;
            move_values(move, (struct places){in_element * plane, 1},
                        (struct places){column + byte, table->repeats * width}, count, 1);
        }
    } else if (move->to_columns) {
        h5press_unshuffle_elements(move->to + column, move->from + offset * plane, plane, count,
                                   width);
    } else {
        h5press_shuffle_elements(move->to + offset * plane, plane, move->from + column, count,
                                 width);
    }
}

static void move_batch(const struct move *move, const struct batch *batch)
{
    if (!move->table->header->element.shuffled) {
        move_from_records(move, batch);
        return;
    }
    size_t offset = batch->offset;
    for (size_t i = 0; i < batch->count; i++) {
        move_from_planes(move, offset, batch->widths[i]);
        offset += batch->widths[i];
    }
}

void h5press_split_columns(const struct table *table, const struct batch *batch,
                           const uint8_t *chunk, uint8_t *columns)
{
    move_batch(&(struct move){table, true, chunk, columns}, batch);
}

void h5press_join_columns(const struct table *table, const struct batch *batch,
                          const uint8_t *columns, uint8_t *chunk)
{
    move_batch(&(struct move){table, false, columns, chunk}, batch);
}

/* A negative value has all bits but its sign inverted. The loop is one that compilers vectorise. */
ALWAYS_INLINE void fold(uint8_t *column, size_t count, uint16_t sign)
{
    for (size_t i = 0; i < count; i++) {
        uint16_t bits = 0;
        memcpy(&bits, column + i * sizeof bits, sizeof bits);
        bits ^= bits & sign ? (uint16_t)~sign : 0;
        memcpy(column + i * sizeof bits, &bits, sizeof bits);
    }
}

void h5press_fold_halves(uint8_t *column, size_t bytes, bool big_endian)
{
    enum { SIGN = 0x8000, SWAPPED_SIGN = 0x0080 };
    fold(column, bytes / sizeof(uint16_t), big_endian == HOST_IS_BIG_ENDIAN ? SIGN : SWAPPED_SIGN);
}
