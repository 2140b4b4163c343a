/* Counting, pricing and writing tokens: plain loops, which gain from each set's shifts. */
#include "filters/deflate/tokens.h"

#include "common/kernels/vector.h"

void THIS_SET(h5press_deflate_count)(const deflate_token *tokens, size_t count,
                                     struct histogram *histogram)
{
    /* With one table, a repeated symbol would wait for its own last increment. */
    enum { TABLES = 4 };
    uint32_t counts[TABLES][SYMBOLS] = {{0}};
    size_t i = 0;
    for (; i + TABLES <= count; i += TABLES)
        for (size_t table = 0; table < TABLES; table++)
            counts[table][(uint16_t)tokens[i + table]]++;
    for (; i < count; i++)
        counts[0][(uint16_t)tokens[i]]++;
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
        histogram->of[symbol] =
            counts[0][symbol] + counts[1][symbol] + counts[2][symbol] + counts[3][symbol];
}

/*
 * log2(count) as a cost, plus a constant, within 0.01 bit. The bits of a float are its logarithm,
 * drawn straight between powers of two; a parabola adds the curve. The conversion is exact, so
 * every CPU agrees.
 */
ALWAYS_INLINE int32_t logarithm(uint32_t count)
{
    enum { MANTISSA_BITS = 23, KEPT_BITS = 8, CURVE = 89 /* 0.347 in the kept bits */ };
    _Static_assert(1 << KEPT_BITS == COST_OF_BIT, "the result is a cost");
    float value = (float)(int32_t)count;
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    int32_t straight = bits >> (MANTISSA_BITS - KEPT_BITS);
    int32_t fraction = straight & (COST_OF_BIT - 1);
    return straight + (fraction * (COST_OF_BIT - fraction) * CURVE >> 2 * KEPT_BITS);
}

uint32_t THIS_SET(h5press_deflate_entropy)(const uint32_t *counts, size_t symbols)
{
    uint32_t total = 0;
    for (size_t i = 0; i < symbols; i++)
        total += counts[i];
    int32_t log_total = logarithm(total);
    uint32_t cost = 0;
    for (size_t i = 0; i < symbols; i++) {
        int32_t each = log_total - logarithm(counts[i]);
        cost += counts[i] * (uint32_t)(each > COST_OF_BIT ? each : COST_OF_BIT);
    }
    return cost;
}

uint32_t THIS_SET(h5press_deflate_cost)(const struct histogram *histogram)
{
    uint32_t extra_bits = 0;
    for (size_t symbol = LITERALS; symbol < SYMBOLS; symbol++)
        extra_bits += histogram->of[symbol] * h5press_deflate_extra_bits[symbol];
    return THIS_SET(h5press_deflate_entropy)(histogram->of, FIRST_DISTANCE) +
           THIS_SET(h5press_deflate_entropy)(histogram->of + FIRST_DISTANCE,
                                             SYMBOLS - FIRST_DISTANCE) +
           extra_bits * COST_OF_BIT;
}

struct bit_string {
    uint64_t bits;
    unsigned count;
};

/* At most 15 + 13 bits, so two always fit one put_bits(). */
ALWAYS_INLINE struct bit_string spell(deflate_token token, const struct code *codes)
{
    const struct code *code = &codes[(uint16_t)token];
    return (struct bit_string){code->bits | (token >> EXTRA_SHIFT) << code->length,
                               code->length_with_extra};
}

ALWAYS_INLINE struct bit_string join(struct bit_string first, struct bit_string second)
{
    return (struct bit_string){first.bits | second.bits << first.count, first.count + second.count};
}

void THIS_SET(h5press_deflate_put_tokens)(struct bit_writer *writer, const deflate_token *tokens,
                                          size_t count, const struct code codes[SYMBOLS])
{
    struct bit_writer out = *writer; /* a copy can stay in registers */
    const deflate_token *end = tokens + count;
    for (; end - tokens >= 4; tokens += 4) {
        struct bit_string first = join(spell(tokens[0], codes), spell(tokens[1], codes));
        struct bit_string second = join(spell(tokens[2], codes), spell(tokens[3], codes));
        if (first.count + second.count <= MAX_PUT_BITS) {
            struct bit_string both = join(first, second);
            put_bits(&out, both.bits, both.count);
        } else {
            put_bits(&out, first.bits, first.count);
            put_bits(&out, second.bits, second.count);
        }
    }
    for (; tokens < end; tokens++) {
        struct bit_string last = spell(*tokens, codes);
        put_bits(&out, last.bits, last.count);
    }
    *writer = out;
}
