/*
 * A table of its own fits a context best, but must be stored. So contexts start apart, and
 * neighbouring ones share a table wherever that is the cheaper. Costs are in bits.
 */
#include "filters/predict/fitted/arithmetic.h"
#include "filters/predict/fitted/tables.h"

enum {
    BITS_PER_FREQUENCY = 6,
    BITS_PER_TABLE = 16,
    /* The lowest and the highest class take in others until they have this many cells. */
    MIN_CLASS_CELLS = 32,
};

static void add_counts(uint32_t *restrict sum, const uint32_t *restrict counts)
{
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
        sum[symbol] += counts[symbol];
}

static uint32_t total_of(const uint32_t *counts, size_t length)
{
    uint32_t total = 0;
    for (size_t i = 0; i < length; i++)
        total += counts[i];
    return total;
}

/* Of a table for these counts, and of the symbols when coded with it. */
static double table_cost(const uint32_t *counts)
{
    uint32_t total = total_of(counts, SYMBOLS);
    if (total == 0)
        return 0;
    double cost = BITS_PER_TABLE + total * binary_log(total);
    for (uint32_t left = total; left > 0; left -= *counts++)
        if (*counts)
            cost += BITS_PER_FREQUENCY - (*counts > 1 ? *counts * binary_log(*counts) : 0);
    return cost;
}

static uint32_t class_total(const uint32_t *counts, size_t activity_class)
{
    return total_of(counts + activity_class * FRACTIONS * SYMBOLS, (size_t)FRACTIONS * SYMBOLS);
}

static void choose_classes(struct table_plan *plan, const uint32_t *counts)
{
    plan->highest_class = CLASSES - 1;
    for (uint32_t cells = 0; plan->highest_class > 0; plan->highest_class--)
        if ((cells += class_total(counts, plan->highest_class)) >= MIN_CLASS_CELLS)
            break;
    for (uint32_t cells = 0; plan->lowest_class < plan->highest_class; plan->lowest_class++)
        if ((cells += class_total(counts, plan->lowest_class)) >= MIN_CLASS_CELLS)
            break;
}

/* The fraction tells most where errors are small, so the classes that use it are the lowest. */
static void choose_split(struct table_plan *plan, const uint32_t *counts)
{
    size_t classes = min_u64(plan->highest_class - plan->lowest_class + 1, MAX_SPLIT_CLASSES);
    double gain = 0;
    double best = 0;
    for (size_t rank = 0; rank < classes; rank++) {
        uint32_t together[SYMBOLS] = {0};
        for (size_t fraction = 0; fraction < FRACTIONS; fraction++) {
            const uint32_t *apart =
                counts + ((plan->lowest_class + rank) * FRACTIONS + fraction) * SYMBOLS;
            add_counts(together, apart);
            gain -= table_cost(apart);
        }
        gain += table_cost(together);
        if (gain > best) {
            best = gain;
            plan->split_classes = (unsigned)rank + 1;
        }
    }
}

/* Adds each table's counts to those of the one before it, if sharing is the cheaper. */
static void share_tables(struct tables *tables)
{
    uint32_t *shared = tables->frequencies[0];
    double shared_cost = table_cost(shared);
    for (size_t table = 1; table < table_count(&tables->plan); table++) {
        uint32_t *own = tables->frequencies[table];
        uint32_t together[SYMBOLS];
        memcpy(together, shared, sizeof together);
        add_counts(together, own);
        double own_cost = table_cost(own);
        double together_cost = table_cost(together);
        tables->repeats[table] = together_cost <= shared_cost + own_cost;
        if (tables->repeats[table]) {
            memcpy(shared, together, sizeof together);
            shared_cost = together_cost;
        } else {
            tables->cost += shared_cost;
            shared = own;
            shared_cost = own_cost;
        }
    }
    tables->cost += shared_cost;
}

/* Scales counts to add up to `wanted`. A symbol that occurs keeps at least 1. */
static void normalise(uint32_t *counts, uint32_t wanted)
{
    uint32_t total = total_of(counts, SYMBOLS);
    if (total == 0) {
        counts[0] = wanted;
        return;
    }
    /* Rare symbols get more than their share. The others divide what is left, and each takes over
     * the rounding error of those before it. */
    uint32_t rare_below = (uint32_t)divide_up(total, wanted);
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++) {
        if (counts[symbol] > 0 && counts[symbol] < rare_below) {
            total -= counts[symbol];
            wanted--;
        }
    }
    size_t commonest = 0;
    uint32_t given = 0;
    double scale = (double)wanted / total;
    double due = 0.5;
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++) {
        if (counts[symbol] < rare_below) {
            counts[symbol] = counts[symbol] > 0;
            continue;
        }
        due += counts[symbol] * scale;
        counts[symbol] = (uint32_t)due > given ? (uint32_t)due - given : 1;
        given += counts[symbol];
        if (counts[symbol] > counts[commonest])
            commonest = symbol;
    }
    counts[commonest] += wanted - given;
}

/*
 * Each symbol that occurs takes at least one slot. Where a cell costs little, that waste shows, and
 * larger tables pay for the time and the cache that they take.
 */
static void choose_bits(struct tables *tables, size_t cells)
{
    enum { CELLS_PER_SLOT = 2 };
    struct table_plan *plan = &tables->plan;
    double bits_per_cell = tables->cost / (double)cells;
    size_t affordable = min_u64(cells / CELLS_PER_SLOT, MAX_TABLE_SLOTS);
    plan->bits = bits_per_cell < 1   ? MAX_TABLE_BITS
                 : bits_per_cell < 2 ? MAX_TABLE_BITS - 1
                                     : MIN_TABLE_BITS;
    while (plan->bits > MIN_TABLE_BITS && table_count(plan) << plan->bits > affordable)
        plan->bits--;
}

void h5press_tables_choose(struct tables *tables, const uint32_t counts[KEYS], bool has_exceptions)
{
    struct table_plan *plan = &tables->plan;
    *plan = (struct table_plan){.has_exceptions = has_exceptions};
    choose_classes(plan, counts);
    choose_split(plan, counts);

    uint32_t all[SYMBOLS] = {0};
    memset(tables->frequencies, 0, table_count(plan) * sizeof *tables->frequencies);
    for (unsigned context = 0; context < context_count(plan); context++) {
        add_counts(tables->frequencies[table_of_context(plan, context)],
                   counts + (size_t)context * SYMBOLS);
        add_counts(all, counts + (size_t)context * SYMBOLS);
    }
    tables->cost = 0;
    tables->repeats[0] = false;
    share_tables(tables);
    for (unsigned symbol = 0; symbol < SYMBOL_EXCEPTION; symbol++)
        tables->cost += (double)all[symbol] * raw_bits_of(symbol);

    choose_bits(tables, total_of(all, SYMBOLS));
    for (size_t table = 0; table < table_count(plan); table++)
        if (!tables->repeats[table])
            normalise(tables->frequencies[table], 1U << plan->bits);
}
