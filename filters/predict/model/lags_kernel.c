/*
 * One stage of differencing or summing. With a lag of a vector or more, the lanes of a vector do
 * not depend on each other. With a shorter lag they do, and a sum is built up within the vector.
 */
#include "filters/predict/model/lags.h"

#include "common/kernels/vector.h"

ALWAYS_INLINE void stage_each(struct stage *stage, uint8_t *lanes, size_t count, size_t lane,
                              bool inverse)
{
    struct stage local = *stage;
    for (size_t i = 0; i < count; i++) {
        uint8_t *slot = local.ring + local.position * lane;
        uint64_t earlier = load_native(slot, lane);
        uint64_t in = load_native(lanes + i * lane, lane);
        uint64_t out = inverse ? in + earlier : in - earlier;
        store_native(lanes + i * lane, out, lane);
        store_native(slot, inverse ? out : in, lane);
        local.position = local.position + 1 == local.lag ? 0 : local.position + 1;
    }
    stage->position = local.position;
}

#if HAVE_VECTORS

/* A lag of at least one vector: stretches of the ring and of the data are simply added. */
ALWAYS_INLINE void long_lag(struct stage *stage, uint8_t *lanes, size_t count, size_t lane,
                            bool inverse)
{
    while (count > 0) {
        size_t length = min_u64(count, stage->lag - stage->position);
        uint8_t *slot = stage->ring + stage->position * lane;
        size_t at = 0;
#pragma GCC unroll 4
        for (; at < (length * lane & ~(VEC_BYTES - 1)); at += VEC_BYTES) {
            vu32 in = vload(lanes + at);
            vu32 out =
                inverse ? vadd(in, vload(slot + at), lane) : vsub(in, vload(slot + at), lane);
            vstore(lanes + at, out);
            vstore(slot + at, inverse ? out : in);
        }
        stage->position += at / lane;
        if (stage->position == stage->lag)
            stage->position = 0;
        stage_each(stage, lanes + at, length - at / lane, lane, inverse);
        lanes += length * lane;
        count -= length;
    }
}

/* Where the lanes span several lags, most find their earlier sum among them, and skip the ring. */
ALWAYS_INLINE void add_rows(struct stage *stage, uint8_t *lanes, size_t count, size_t lane)
{
    size_t row = stage->lag * lane;
    size_t end = count * lane - (count * lane - row) % VEC_BYTES;
    long_lag(stage, lanes, stage->lag, lane, true);
#pragma GCC unroll 4
    for (size_t at = row; at < end; at += VEC_BYTES)
        vstore(lanes + at, vadd(vload(lanes + at), vload(lanes + at - row), lane));
    memcpy(stage->ring, lanes + end - row, row);
    stage->position = 0;
    stage_each(stage, lanes + end, count - end / lane, lane, true);
}

/* Points in space, or colours: the three sums stay in a register. */
ALWAYS_INLINE void add_triples(struct stage *stage, uint8_t *lanes, size_t count)
{
    typedef uint32_t four_words __attribute__((vector_size(16)));
    enum { TRIPLE = 12 };
    four_words sums = {0};
    for (size_t i = 0; i < 3; i++)
        sums[i] = (uint32_t)load_native(stage->ring + (stage->position + i) % 3 * 4, 4);
    size_t end = (count - 4) / 3 * TRIPLE;
    four_words next;
    memcpy(&next, lanes, sizeof next);
#pragma GCC unroll 4
    for (size_t at = 0; at < end; at += TRIPLE) {
        sums += next;
        memcpy(&next, lanes + at + TRIPLE, sizeof next); /* before its first word is overwritten */
        memcpy(lanes + at, &sums, sizeof sums);
    }
    memcpy(lanes + end, &next, sizeof next);
    memcpy(stage->ring, &sums, TRIPLE);
    stage->position = 0;
    stage_each(stage, lanes + end, count - end / 4, 4, true);
}

/* Moves the words up by `distance`, with zeros coming in. */
ALWAYS_INLINE vu32 move_up(vu32 v, uint32_t distance)
{
    vu32 from = vword_numbers() - distance;
    return vpermute(v, from % VEC_WORDS) & (vu32)((vi32)from >= 0);
}

/* For each word of a vector, its number modulo `words`. */
ALWAYS_INLINE vu32 word_phases(uint32_t words)
{
    vu32 phase = vword_numbers();
    for (uint32_t wrap = 4 * words; wrap >= words; wrap /= 2)
        phase -= (vu32)(phase >= wrap) & wrap;
    return phase;
}

/* The permutation that repeats a vector's last `words` words all along it. */
ALWAYS_INLINE vu32 last_words(uint32_t words)
{
    return word_phases(words) + ((uint32_t)VEC_WORDS - words);
}

/*
 * The next three take a lag of `words` words, less than a vector. `carry` holds the values before
 * the lanes, repeated to fill a vector; they return the same for what follows the lanes.
 */
ALWAYS_INLINE vu32 subtract_short(uint8_t *lanes, size_t vectors, size_t lane, uint32_t words,
                                  vu32 carry)
{
    vu32 next_carry = vpermute(vload(lanes + (vectors - 1) * VEC_BYTES), last_words(words));
    /* From the end backwards, what is subtracted can be loaded before it is overwritten. */
#pragma GCC unroll 4
    for (size_t at = (vectors - 1) * VEC_BYTES; at > 0; at -= VEC_BYTES)
        vstore(lanes + at, vsub(vload(lanes + at), vload(lanes + at - 4 * (size_t)words), lane));
    vu32 first = vload(lanes);
    vu32 earlier = move_up(first, words) | (carry & (vu32)(vword_numbers() < words));
    vstore(lanes, vsub(first, earlier, lane));
    return next_carry;
}

ALWAYS_INLINE vu32 add_short(uint8_t *lanes, size_t vectors, size_t lane, uint32_t words,
                             vu32 carry)
{
    vu32 last = last_words(words);
    for (size_t at = 0; at < vectors * VEC_BYTES; at += VEC_BYTES) {
        /* A vector holds at most four lags of two lanes or more, which two doublings sum. */
        vu32 v = vload(lanes + at);
        v = vadd(v, move_up(v, words), lane);
        v = vadd(vadd(v, move_up(v, 2 * words), lane), carry, lane);
        vstore(lanes + at, v);
        carry = vpermute(v, last);
    }
    return carry;
}

/* For each lane of the vector at `lanes`, the sum of the 16 bytes of lanes that end with it. */
ALWAYS_INLINE vu32 window_sums(const uint8_t *lanes, size_t lane)
{
    vu32 sums = vadd(vload(lanes), vload(lanes - lane), lane);
    return lane == 8 ? sums : sums + (vload(lanes - 8) + vload(lanes - 12));
}

/*
 * The running sum, for lag 1. A result is the result one vector earlier plus the lanes between.
 * Those sums come from overlapping loads, of which a CPU does more in a cycle than of shuffles.
 */
ALWAYS_INLINE vu32 add_neighbours(uint8_t *lanes, size_t vectors, size_t lane, vu32 carry)
{
    vu32 first = vload(lanes);
    vu32 windows = vadd(first, move_up(first, (uint32_t)lane / 4), lane);
    if (lane == 4)
        windows += move_up(windows, 2);
    vu32 result = vadd(carry, vprefix(first, lane), lane);
    size_t at = VEC_BYTES;
#pragma GCC unroll 4
    for (; at < vectors * VEC_BYTES; at += VEC_BYTES) {
        vu32 earlier_windows = windows;
        windows = window_sums(lanes + at, lane);
        vstore(lanes + at - VEC_BYTES, result); /* only now, as the loads overlap it */
        vu32 between =
            VEC_BYTES == 16 ? windows : vadd(windows, vback(earlier_windows, windows), lane);
        result = vadd(result, between, lane);
    }
    vstore(lanes + at - VEC_BYTES, result);
    return vlast(result, lane);
}

ALWAYS_INLINE void short_lag(struct stage *stage, uint8_t *lanes, size_t vectors, size_t lane,
                             bool inverse, uint32_t words)
{
    vu32 slots = word_phases(words) + (uint32_t)(stage->position * lane / 4);
    slots -= (vu32)(slots >= words) & words;
    vu32 carry = vpermute(vload(stage->ring), slots);
    if (!inverse)
        carry = subtract_short(lanes, vectors, lane, words, carry);
    else if (words == lane / 4)
        carry = add_neighbours(lanes, vectors, lane, carry);
    else
        carry = add_short(lanes, vectors, lane, words, carry);
    vstore(stage->ring, carry);
    stage->position = 0;
}

ALWAYS_INLINE void run_stage(struct stage *stage, uint8_t *lanes, size_t count, size_t lane,
                             bool inverse)
{
    /* A load that straddles two stores waits for both, unless they were long ago. */
    enum { LONG_AGO = 512, FEWEST_ROWS = 3 };
    size_t row = stage->lag * lane;
    if (inverse && row >= LONG_AGO && count >= FEWEST_ROWS * stage->lag) {
        add_rows(stage, lanes, count, lane);
        return;
    }
    if (inverse && lane == 4 && stage->lag == 3 && count >= BLOCK) {
        add_triples(stage, lanes, count);
        return;
    }
    if (row >= VEC_BYTES) {
        long_lag(stage, lanes, count, lane, inverse);
        return;
    }
    size_t vectors = count * lane / VEC_BYTES;
    if (vectors > 0 && stage->lag == 1)
        short_lag(stage, lanes, vectors, lane, inverse, (uint32_t)lane / 4);
    else if (vectors > 0)
        short_lag(stage, lanes, vectors, lane, inverse, (uint32_t)(stage->lag * lane / 4));
    stage_each(stage, lanes + vectors * VEC_BYTES, count % (VEC_BYTES / lane), lane, inverse);
}

#else

ALWAYS_INLINE void run_stage(struct stage *stage, uint8_t *lanes, size_t count, size_t lane,
                             bool inverse)
{
    stage_each(stage, lanes, count, lane, inverse);
}

#endif

void THIS_SET(h5press_difference)(struct differencer *differencer, uint8_t *lanes, size_t count)
{
    for (unsigned i = 0; i < differencer->count; i++) {
        if (differencer->lane == 4)
            run_stage(&differencer->stages[i], lanes, count, 4, false);
        else
            run_stage(&differencer->stages[i], lanes, count, 8, false);
    }
}

void THIS_SET(h5press_accumulate)(struct differencer *differencer, uint8_t *lanes, size_t count)
{
    for (unsigned i = differencer->count; i-- > 0;) {
        if (differencer->lane == 4)
            run_stage(&differencer->stages[i], lanes, count, 4, true);
        else
            run_stage(&differencer->stages[i], lanes, count, 8, true);
    }
}
