/*
 * A number changes little from one record to the next. Read with the wrong ends, it takes in the
 * busy low bytes of a neighbour, and seems to change much. So the bytes are cut into members where
 * the changes in a sample of records take the fewest bits. A wrong guess costs only size.
 */
#include "filters/predict/members/guess.h"

#include "common/ieee.h"

enum {
    PAIRS = 32,         /* of neighbouring records in the sample */
    SPAN = MAX_GUESSES, /* bytes that are looked at together */
    WIDEST = 8,
    UNSURE_END = 4 * WIDEST, /* of a span that ends in the middle of a record */
    /* Three bits a value. With less, the noisy low bytes of a float are cut off from it. */
    MEMBER_COST = PAIRS * 3,
    USUAL_EXPONENTS = 64, /* a float is taken to lie within 2 to plus or minus this */
};

struct rows {
    bool big_endian;
    uint8_t at[2 * PAIRS][SPAN];
};

static void take_rows(const struct unlisted *unlisted, size_t span, struct rows *rows)
{
    const struct table *table = unlisted->table;
    const struct header *header = table->header;
    size_t element_step = header->element.shuffled ? 1 : header->element.size;
    size_t byte_step = header->element.shuffled ? header->bytes / header->element.size : 1;
    rows->big_endian = unlisted->big_endian;
    for (size_t row = 0; row < COUNT_OF(rows->at); row++) {
        size_t record = row / 2 * (table->records / PAIRS) + row % 2;
        size_t start = record % table->repeats * table->record_size + unlisted->offset;
        const uint8_t *element = unlisted->chunk + record / table->repeats * element_step;
        for (size_t i = 0; i < span; i++)
            rows->at[row][i] = element[(start + i) * byte_step];
    }
}

ALWAYS_INLINE uint64_t value_at(const struct rows *rows, size_t row, size_t offset, size_t width)
{
    const uint8_t *bytes = &rows->at[row][offset];
    return rows->big_endian ? load_be(bytes, width) : load_le(bytes, width);
}

/* The bits that a member's changes take, with their signs. They may wrap around. */
ALWAYS_INLINE unsigned cost_of(const struct rows *rows, size_t offset, size_t width)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * width);
    unsigned cost = MEMBER_COST;
    for (size_t row = 0; row < COUNT_OF(rows->at); row += 2) {
        uint64_t rise = value_at(rows, row + 1, offset, width) - value_at(rows, row, offset, width);
        uint64_t change = min_u64(rise & mask, -rise & mask);
        cost += bit_length(change) + (change != 0);
    }
    return cost;
}

static bool looks_like_float(uint64_t bits, size_t width)
{
    unsigned mantissa = ieee_mantissa_bits(width);
    uint64_t exponent = ieee_magnitude(bits, width) >> mantissa;
    uint64_t bias = ieee_infinity(width) >> mantissa >> 1;
    return exponent + USUAL_EXPONENTS > bias && exponent < bias + USUAL_EXPONENTS;
}

/* An integer is unsigned if more of its values lie near the middle of its range than near 0. */
static enum h5press_kind kind_of(const struct rows *rows, size_t offset, size_t width)
{
    size_t floats = 0;
    size_t zeros = 0;
    size_t in_middle = 0;
    for (size_t row = 0; row < COUNT_OF(rows->at); row++) {
        uint64_t bits = value_at(rows, row, offset, width);
        uint64_t quarter = bits >> (8 * width - 2);
        floats += width >= sizeof(float) && looks_like_float(bits, width);
        zeros += bits == 0;
        in_middle += quarter == 1 || quarter == 2;
    }
    if (2 * floats > COUNT_OF(rows->at) - zeros)
        return H5PRESS_FLOAT;
    return 2 * in_middle > COUNT_OF(rows->at) ? H5PRESS_UNSIGNED : H5PRESS_SIGNED;
}

/* For each offset: the width of the member that starts the cheapest way from there to the end. */
static void choose_widths(const struct rows *rows, size_t span, uint8_t widths[SPAN])
{
    unsigned to_end[SPAN + 1];
    to_end[span] = 0;
    for (size_t offset = span; offset-- > 0;) {
        to_end[offset] = UINT32_MAX;
#pragma GCC unroll 4
        for (size_t width = 1; width <= WIDEST; width *= 2) {
            if (offset + width > span)
                continue;
            unsigned cost = cost_of(rows, offset, width) + to_end[offset + width];
            if (cost <= to_end[offset]) {
                to_end[offset] = cost;
                widths[offset] = (uint8_t)width;
            }
        }
    }
}

size_t h5press_guess_members(const struct unlisted *unlisted, struct h5press_run runs[MAX_GUESSES])
{
    size_t left = unlisted->table->record_size - unlisted->offset;
    size_t span = min_u64(left, SPAN);
    struct rows rows;
    uint8_t widths[SPAN] = {0};
    take_rows(unlisted, span, &rows);
    choose_widths(&rows, span, widths);
    size_t sure = span < left ? span - UNSURE_END : span;
    size_t count = 0;
    for (size_t offset = 0; offset < sure; offset += widths[offset])
        runs[count++] = (struct h5press_run){.kind = kind_of(&rows, offset, widths[offset]),
                                             .big_endian = rows.big_endian && widths[offset] > 1,
                                             .size = widths[offset],
                                             .count = 1};
    return count;
}
