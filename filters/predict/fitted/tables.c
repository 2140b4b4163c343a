/* Tables as the chunk holds them: each frequency in a code whose length follows the one before. */
#include "filters/predict/fitted/tables.h"

/* Bits, from the lowest of each byte. A writer without bytes only counts them. */
struct bit_writer {
    struct writer *bytes;
    size_t count;
    unsigned held;
};

struct bit_reader {
    struct reader bytes;
    unsigned left;
    unsigned held;
};

static void put_bit(struct bit_writer *out, unsigned bit)
{
    out->held |= bit << out->count % 8;
    if (++out->count % 8 == 0) {
        if (out->bytes)
            put_le(out->bytes, out->held, 1);
        out->held = 0;
    }
}

static unsigned get_bit(struct bit_reader *in)
{
    if (in->left == 0) {
        in->held = (unsigned)get_le(&in->bytes, 1);
        in->left = 8;
    }
    return in->held >> (8 - in->left--) & 1;
}

/* The order of the exponential Golomb code for a frequency that follows `previous`. */
static unsigned order_after(uint32_t previous)
{
    return bit_length(previous / 2);
}

static void put_frequency(struct bit_writer *out, uint32_t frequency, unsigned order)
{
    uint32_t number = frequency + (1U << order);
    for (unsigned length = order + 1; length < bit_length(number); length++)
        put_bit(out, 0);
    for (unsigned bit = bit_length(number); bit-- > 0;)
        put_bit(out, number >> bit & 1);
}

static uint32_t get_frequency(struct bit_reader *in, unsigned order)
{
    unsigned length = order;
    while (length <= MAX_TABLE_BITS + 1 && get_bit(in) == 0)
        length++;
    uint32_t number = 1;
    while (length-- > 0)
        number = number << 1 | get_bit(in);
    return number - (1U << order);
}

/* In a table the exception comes first, if the grid has any. */
static unsigned first_symbol(const struct table_plan *plan)
{
    return plan->has_exceptions ? SYMBOL_EXCEPTION : 0;
}

static unsigned next_symbol(unsigned symbol)
{
    return symbol == SYMBOL_EXCEPTION ? 0 : symbol + 1;
}

static void put_tables(struct bit_writer *out, const struct tables *tables)
{
    for (size_t table = 0; table < table_count(&tables->plan); table++) {
        if (table > 0)
            put_bit(out, tables->repeats[table]);
        uint32_t left = tables->repeats[table] ? 0 : 1U << tables->plan.bits;
        uint32_t previous = 0;
        for (unsigned symbol = first_symbol(&tables->plan); left; symbol = next_symbol(symbol)) {
            put_frequency(out, tables->frequencies[table][symbol], order_after(previous));
            previous = tables->frequencies[table][symbol];
            left -= previous;
        }
    }
    while (out->count % 8)
        put_bit(out, 0);
}

void h5press_tables_write(struct writer *out, const struct tables *tables)
{
    const struct table_plan *plan = &tables->plan;
    put_varint(out, plan->bits);
    put_varint(out, plan->lowest_class);
    put_varint(out, plan->highest_class);
    put_varint(out, plan->split_classes);
    struct bit_writer counter = {NULL, 0, 0};
    put_tables(&counter, tables);
    put_varint(out, counter.count / 8);
    put_tables(&(struct bit_writer){out, 0, 0}, tables);
}

bool h5press_tables_open(struct reader *in, bool has_exceptions, struct table_plan *plan,
                         struct reader *frequencies)
{
    plan->has_exceptions = has_exceptions;
    plan->bits = get_varint_up_to(in, MAX_TABLE_BITS);
    plan->lowest_class = get_varint_up_to(in, CLASSES - 1);
    plan->highest_class = get_varint_up_to(in, CLASSES - 1);
    plan->split_classes = get_varint_up_to(in, MAX_SPLIT_CLASSES);
    *frequencies = get_section(in, get_varint(in));
    if (in->failed || plan->bits < MIN_TABLE_BITS || plan->lowest_class > plan->highest_class)
        return false;
    return plan->lowest_class + plan->split_classes <= plan->highest_class + 1 &&
           table_count(plan) << plan->bits <= MAX_TABLE_SLOTS;
}

static bool build_table(struct bit_reader *in, const struct table_plan *plan, uint32_t *slots)
{
    uint32_t left = 1U << plan->bits;
    uint32_t frequency = 0;
    for (unsigned symbol = first_symbol(plan);; symbol = next_symbol(symbol)) {
        frequency = get_frequency(in, order_after(frequency));
        if (frequency > left)
            return false;
        uint32_t slot = symbol | (frequency - 1) << SLOT_FREQUENCY_SHIFT;
        for (uint32_t rank = 0; rank < frequency; rank++)
            slots[rank] = slot | rank << SLOT_RANK_SHIFT;
        slots += frequency;
        left -= frequency;
        if (left == 0 || symbol == SYMBOL_EXCEPTION - 1)
            return left == 0;
    }
}

bool h5press_tables_build(const struct table_plan *plan, struct reader frequencies, uint32_t *slots)
{
    struct bit_reader in = {frequencies, 0, 0};
    size_t size = (size_t)1 << plan->bits;
    for (size_t table = 0; table < table_count(plan); table++, slots += size) {
        if (table > 0 && get_bit(&in))
            memcpy(slots, slots - size, size * sizeof *slots);
        else if (!build_table(&in, plan, slots))
            return false;
    }
    return !in.bytes.failed && bytes_left(&in.bytes) == 0;
}

void h5press_tables_ranges(const struct tables *tables, uint32_t ranges[KEYS])
{
    const struct table_plan *plan = &tables->plan;
    for (unsigned context = 0; context < context_count(plan); context++) {
        unsigned table = table_of_context(plan, context);
        while (tables->repeats[table])
            table--;
        uint32_t start = 0;
        for (unsigned symbol = first_symbol(plan); start >> plan->bits == 0;
             symbol = next_symbol(symbol)) {
            uint32_t frequency = tables->frequencies[table][symbol];
            ranges[context * SYMBOLS + symbol] = start << RANGE_START_SHIFT | frequency;
            start += frequency;
        }
    }
    ranges[KEY_EMPTY] = 1U << plan->bits; /* certain, so it leaves a state as it is */
}
