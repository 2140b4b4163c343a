/*
 * Symbols, contexts and frequency tables.
 *
 * What a prediction misses becomes an unsigned code. Its top three bits and its length make a
 * symbol, which rANS codes with the table of the cell's context. The bits below them go as they
 * are. An exception is a symbol too, so that a land mask costs little beyond its coastline.
 *
 * The fraction of a prediction helps to choose the table. At a coarse bound most misses are 0 or 1,
 * and a prediction of 3.45 makes 4 almost as likely as 3.
 */
#pragma once

#include "filters/predict/fitted/model.h"

enum {
    SYMBOLS_PER_OCTAVE = 4,
    SYMBOL_EXCEPTION = 124, /* the symbols below it stand for the codes below 2^32 */
    SYMBOLS = 128,

    CLASSES = 31,  /* of activity, in half octaves */
    FRACTIONS = 4, /* how far a prediction is from a whole number */
    PATTERNS_OF_EXCEPTIONS = (1 << NEIGHBOURS) - 1, /* among the neighbours, other than none */
    MAX_SPLIT_CLASSES = 24,

    MIN_TABLE_BITS = 10,
    MAX_TABLE_BITS = 12,
    MAX_TABLE_SLOTS = 1 << 17, /* of all tables together */
};

static inline unsigned symbol_of(uint32_t code)
{
    unsigned raw_bits = bit_length(code | 7) - 3;
    return raw_bits * SYMBOLS_PER_OCTAVE + (code >> raw_bits);
}

static inline unsigned raw_bits_of(unsigned symbol)
{
    bool has_none = symbol < SYMBOLS_PER_OCTAVE || symbol == SYMBOL_EXCEPTION;
    return has_none ? 0 : symbol / SYMBOLS_PER_OCTAVE - 1;
}

/* Which contexts have a table. Those of the classes come first, then those of the patterns. */
struct table_plan {
    unsigned bits; /* each table's frequencies add up to 2^bits */
    unsigned lowest_class;
    unsigned highest_class;
    unsigned split_classes; /* this many of the lowest have a table for each fraction */
    bool has_exceptions;
};

static inline unsigned class_tables(const struct table_plan *plan)
{
    return plan->highest_class - plan->lowest_class + 1 + (FRACTIONS - 1) * plan->split_classes;
}

static inline unsigned table_count(const struct table_plan *plan)
{
    return class_tables(plan) + (plan->has_exceptions ? PATTERNS_OF_EXCEPTIONS : 0);
}

/* `pattern` has a bit for each neighbour that is an exception. */
static inline unsigned table_of(const struct table_plan *plan, unsigned activity_class,
                                unsigned fraction, unsigned pattern)
{
    if (pattern)
        return class_tables(plan) + pattern - 1;
    unsigned rank =
        (unsigned)min_u64(max_u64(activity_class, plan->lowest_class), plan->highest_class) -
        plan->lowest_class;
    return rank < plan->split_classes ? rank * FRACTIONS + fraction
                                      : rank + (FRACTIONS - 1) * plan->split_classes;
}

/*
 * The decoder's tables have a slot for each value of a state's low bits: the symbol, its frequency
 * less 1, and the slot's rank among those of the symbol.
 */
enum { SLOT_FREQUENCY_SHIFT = 8, SLOT_RANK_SHIFT = 20, SLOT_FIELD_MASK = (1 << 12) - 1 };

/* Reads a plan, and sets `frequencies` to the bytes of its tables. Returns whether it is valid. */
bool h5press_tables_open(struct reader *in, bool has_exceptions, struct table_plan *plan,
                         struct reader *frequencies);

/* Fills table_count(plan) << plan->bits slots. Returns whether the frequencies are valid. */
bool h5press_tables_build(const struct table_plan *plan, struct reader frequencies,
                          uint32_t *slots);

/*
 * The encoder notes a key for each cell: context * SYMBOLS + symbol. Its contexts are the finest
 * that a plan can tell apart: class * FRACTIONS + fraction, then the patterns.
 */
enum {
    FIRST_PATTERN_CONTEXT = CLASSES * FRACTIONS,
    CONTEXTS = FIRST_PATTERN_CONTEXT + PATTERNS_OF_EXCEPTIONS,
    KEY_EMPTY = CONTEXTS * SYMBOLS, /* a cell that is not coded */
    KEYS = KEY_EMPTY + 1,
    MAX_TABLES = CLASSES + (FRACTIONS - 1) * MAX_SPLIT_CLASSES + PATTERNS_OF_EXCEPTIONS,
    RANGE_START_SHIFT = 16,
};

static inline unsigned context_count(const struct table_plan *plan)
{
    return plan->has_exceptions ? CONTEXTS : FIRST_PATTERN_CONTEXT;
}

static inline unsigned table_of_context(const struct table_plan *plan, unsigned context)
{
    unsigned pattern = context < FIRST_PATTERN_CONTEXT ? 0 : context - FIRST_PATTERN_CONTEXT + 1;
    return table_of(plan, context / FRACTIONS, context % FRACTIONS, pattern);
}

/* The encoder's tables. */
struct tables {
    struct table_plan plan;
    double cost;              /* in bits: an estimate for the tables and all that they code */
    bool repeats[MAX_TABLES]; /* the table is the same as the one before it */
    uint32_t frequencies[MAX_TABLES][SYMBOLS]; /* of those that are not */
};

/* Chooses tables for the number of cells that have each key. */
void h5press_tables_choose(struct tables *tables, const uint32_t counts[KEYS], bool has_exceptions);

void h5press_tables_write(struct writer *out, const struct tables *tables);

/* Gives each key its range of slots: the first << RANGE_START_SHIFT, plus their number. */
void h5press_tables_ranges(const struct tables *tables, uint32_t ranges[KEYS]);
