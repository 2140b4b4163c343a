/*
 * A column is one member of every record in a chunk, side by side. The columns of a chunk lie one
 * after another in one buffer, so that of the member at `offset` starts at offset * records.
 */
#pragma once

#include "filters/predict/format/header.h"

/* The chunk's elements, as records. */
struct table {
    const struct header *header;
    size_t repeats; /* records in an element */
    size_t records;
    size_t record_size;
};

static inline struct table table_of(const struct header *header, size_t repeats)
{
    return (struct table){header, repeats, header->count * repeats, header->element.size / repeats};
}

/* Neighbouring members, which are moved together so that the chunk is not read once for each. */
enum { MAX_BATCH = 64 };
struct batch {
    size_t offset; /* of the first in its record */
    size_t count;
    size_t widths[MAX_BATCH];
};

/* Copy the batch's members from the chunk, which may be shuffled, to their columns, and back. */
void h5press_split_columns(const struct table *table, const struct batch *batch,
                           const uint8_t *chunk, uint8_t *columns);
void h5press_join_columns(const struct table *table, const struct batch *batch,
                          const uint8_t *columns, uint8_t *chunk);

/* Turns float16s into signed integers in the order of their values, or those back, in place. */
void h5press_fold_halves(uint8_t *column, size_t bytes, bool big_endian);
