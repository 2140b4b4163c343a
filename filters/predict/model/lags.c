#include "filters/predict/model/lags.h"

#include "common/kernels/simd.h"

void h5press_differencer_init(struct differencer *differencer, const struct header *header,
                              struct arena *arena)
{
    differencer->lane = lane_size(&header->element);
    differencer->count = header->lags.count;
    for (unsigned i = 0; i < header->lags.count; i++) {
        size_t bytes = header->lags.at[i] * differencer->lane;
        differencer->stages[i] = (struct stage){carve(arena, bytes), header->lags.at[i], 0};
        if (arena->base)
            memset(differencer->stages[i].ring, 0, bytes);
    }
}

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

/* Runs `kernel` for every stage, with the lane and the direction as constants. */
#define EACH_STAGE(kernel, differencer, lanes, count, inverse)                                     \
    for (unsigned i = 0; i < (differencer)->count; i++) {                                          \
        struct stage *stage =                                                                      \
            &(differencer)->stages[(inverse) ? (differencer)->count - 1 - i : i];                  \
        if ((differencer)->lane == 4)                                                              \
            (inverse) ? kernel(stage, lanes, count, 4, true)                                       \
                      : kernel(stage, lanes, count, 4, false);                                     \
        else                                                                                       \
            (inverse) ? kernel(stage, lanes, count, 8, true)                                       \
                      : kernel(stage, lanes, count, 8, false);                                     \
    }

static void run_scalar(struct differencer *differencer, uint8_t *lanes, size_t count, bool inverse)
{
    EACH_STAGE(stage_each, differencer, lanes, count, inverse)
}

#if H5PRESS_HAVE_SIMD

/* A lag of at least one vector: stretches of the ring and of the data are simply added. */
SIMD_INLINE void long_lag(struct stage *stage, uint8_t *lanes, size_t count, size_t lane,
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

SIMD_INLINE vu32 word_numbers(void)
{
    static const uint32_t numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    return vload(numbers);
}

/* Moves the words up by `distance`, with zeros coming in. */
SIMD_INLINE vu32 move_up(vu32 v, uint32_t distance)
{
    vu32 from = word_numbers() - distance;
    return vpermute(v, from % VEC_WORDS) & (vu32)((vi32)from >= 0);
}

/* A lag within one vector, of `words` words. `carry` holds the ring, repeated to fill a vector. */
SIMD_INLINE void short_lag(struct stage *stage, uint8_t *lanes, size_t vectors, size_t lane,
                           bool inverse, uint32_t words)
{
    vu32 phase = word_numbers();
    for (uint32_t wrap = 4 * words; wrap >= words; wrap /= 2)
        phase -= (vu32)(phase >= wrap) & wrap;
    vu32 rotated = phase + (uint32_t)(stage->position * lane / 4);
    vu32 carry = vpermute(vload(stage->ring), rotated - ((vu32)(rotated >= words) & words));
    vu32 last = phase + ((uint32_t)VEC_WORDS - words);
    if (!inverse) {
        /* From the end backwards, what is subtracted can be loaded before it is overwritten. */
        vu32 next_carry = vpermute(vload(lanes + (vectors - 1) * VEC_BYTES), last);
#pragma GCC unroll 4
        for (size_t at = (vectors - 1) * VEC_BYTES; at > 0; at -= VEC_BYTES)
            vstore(lanes + at,
                   vsub(vload(lanes + at), vload(lanes + at - 4 * (size_t)words), lane));
        vu32 first = vload(lanes);
        vstore(lanes,
               vsub(first, move_up(first, words) | (carry & (vu32)(word_numbers() < words)), lane));
        carry = next_carry;
    }
    for (size_t at = 0; inverse && at < vectors * VEC_BYTES; at += VEC_BYTES) {
        vu32 v = vload(lanes + at);
        if (words == lane / 4) {
            v = vprefix(v, lane);
            vstore(lanes + at, vadd(v, carry, lane));
            carry = vadd(carry, vlast(v, lane), lane);
        } else {
            v = vadd(v, move_up(v, words), lane);
            v = vadd(vadd(v, move_up(v, 2 * words), lane), carry, lane);
            vstore(lanes + at, v);
            carry = vpermute(v, last);
        }
    }
    vstore(stage->ring, carry);
    stage->position = 0;
}

SIMD_INLINE void stage_vectors(struct stage *stage, uint8_t *lanes, size_t count, size_t lane,
                               bool inverse)
{
    if (stage->lag * lane >= VEC_BYTES) {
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

SIMD static void run_simd(struct differencer *differencer, uint8_t *lanes, size_t count,
                          bool inverse)
{
    EACH_STAGE(stage_vectors, differencer, lanes, count, inverse)
}

#endif

void h5press_difference(struct differencer *differencer, uint8_t *lanes, size_t count)
{
    H5PRESS_KERNEL(run)(differencer, lanes, count, false);
}

void h5press_accumulate(struct differencer *differencer, uint8_t *lanes, size_t count)
{
    H5PRESS_KERNEL(run)(differencer, lanes, count, true);
}
