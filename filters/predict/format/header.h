/* The header of a predict chunk. docs/predict-format.md defines every byte. */
#pragma once

#include "common/codec/filter.h"
#include "filters/predict/format/arena.h"
#include "filters/predict/format/cursor.h"

enum {
    FORMAT_VERSION = 1,
    CHECKSUM_BYTES = 4,
    MAX_AXES = 8,
    MAX_LAGS = 8,
    MAX_PERIOD = 64,
    MIN_SEGMENT_LOG = 10,
    MAX_SEGMENT_LOG = 20,
    BLOCK = 32,             /* residuals that share a mode */
    MAX_STRIP = 64 * BLOCK, /* residuals that are reordered together; fits the first-level cache */
};

enum { VERSION_AT, METHOD_AT }; /* the first bytes of a body */

enum method {
    METHOD_PLAIN,
    METHOD_RESIDUAL,
    METHOD_FITTED,
    METHOD_MEMBERS,
    METHOD_SCALED,
    METHOD_RANKS,
    METHOD_UNSHUFFLED,
    METHOD_LABELS,
    METHODS
};

/* A method that older releases cannot read must save one part in this many. */
enum { MIN_NEW_GAIN = 32 };

/* Whether a method's payload is made of other bodies. */
static inline bool holds_bodies(unsigned method)
{
    return method >= METHOD_MEMBERS && method <= METHOD_RANKS;
}

enum mapping_kind { MAP_INTEGER, MAP_BITS, MAP_MULTIPLY, MAP_DIVIDE };

/* How elements become integers. */
struct mapping {
    enum mapping_kind kind;
    unsigned shift;  /* MAP_INTEGER and MAP_BITS: low bits that are always zero */
    uint64_t factor; /* MAP_MULTIPLY and MAP_DIVIDE: the bits of a float of the element's size */
    bool corrected;  /* those two: a second sequence mends values that are only near the grid */
};

struct lags {
    unsigned count;
    size_t at[MAX_LAGS];
};

struct header {
    enum method method;
    struct h5press_element element; /* its fill is not stored */
    bool foreign_size;              /* the size is not the one that set_local recorded */
    unsigned rank;
    size_t shape[MAX_AXES];
    bool has_hidden_rows;   /* the encoder's own shape for a flat array; the last row may be cut */
    size_t count;           /* the product of the stored shape */
    size_t bytes;           /* of the whole chunk: the elements, then a tail */
    struct mapping mapping; /* for METHOD_RESIDUAL and METHOD_FITTED */
    size_t part_length;     /* for METHOD_FITTED, in elements */
    /* For METHOD_RESIDUAL: */
    struct lags lags;
    unsigned period;
    unsigned segment_log;
};

/* Makes the two slowest axes of a shape one. */
static inline void merge_slowest_axes(size_t shape[MAX_AXES], unsigned *rank)
{
    shape[1] *= shape[0];
    --*rank;
    memmove(shape, shape + 1, *rank * sizeof *shape);
}

/* Adds a fastest axis, unless its length is 1. The slowest are merged if there are too many. */
static inline void append_axis(size_t shape[MAX_AXES], unsigned *rank, size_t length)
{
    if (length < 2)
        return;
    if (*rank == MAX_AXES)
        merge_slowest_axes(shape, rank);
    shape[(*rank)++] = length;
}

/* Integers are held in lanes of 4 or 8 bytes, as in a vector. A variable `lane` is that size. */
static inline size_t lane_size(const struct h5press_element *element)
{
    return element->size <= 4 ? 4 : 8;
}

static inline size_t strip_length(unsigned period)
{
    return MAX_STRIP / (BLOCK * (size_t)period) * BLOCK * period;
}

static inline size_t tail_bytes(const struct header *header)
{
    return header->bytes - header->count * header->element.size;
}

/* Where byte `at` of the unshuffled chunk lies in the chunk itself. */
static inline size_t tail_position(const struct header *header, size_t at)
{
    size_t size = header->element.size;
    size_t whole = header->bytes / size;
    return header->element.shuffled && at < whole * size ? at % size * whole + at / size : at;
}

/* The elements in a full segment. */
static inline size_t segment_length(const struct header *header)
{
    return min_u64(header->count, (size_t)1 << header->segment_log);
}

/* The longest exception list, in bytes, that a segment or a part of `count` elements may have. */
static inline size_t max_list_bytes(const struct header *header, size_t count)
{
    return count * header->element.size / 4 + 64;
}

static inline size_t max_segment_list_bytes(const struct header *header)
{
    return max_list_bytes(header, segment_length(header));
}

/* The most that the lags may add up to: their history then takes no more room than the chunk. */
static inline size_t max_history(const struct header *header)
{
    return header->count * header->element.size / lane_size(&header->element) + 64;
}

/* The most elements that a part may have: a word for each then takes no more room than the chunk,
 * unless both are small. */
static inline size_t max_part_length(const struct header *header)
{
    enum { ALWAYS_ALLOWED = 1 << 19, LONGEST = 1 << 22 };
    return min_u64(min_u64(max_u64(header->bytes / 4, ALWAYS_ALLOWED), LONGEST), header->count);
}

void h5press_header_write(struct writer *out, const struct header *header);

/* Reads and checks a header. `in` holds the chunk without its checksum. */
bool h5press_header_read(struct reader *in, struct header *header, struct h5press_error *error);

/* Writes the bytes that follow the elements of `chunk`. */
void h5press_tail_write(struct writer *out, const struct header *header, const uint8_t *chunk);

/* Puts them back into `chunk`. They must be all that is left in `in`. */
bool h5press_tail_read(struct reader *in, const struct header *header, uint8_t *chunk,
                       struct h5press_error *error);
