#include "filters/predict/residual/residuals.h"

#include "common/kernels/simd.h"

void h5press_residuals_init(struct residuals *residuals, const struct header *header,
                            struct arena *arena)
{
    size_t lane = lane_size(&header->element);
    size_t sequences = header->mapping.corrected ? 2 : 1;
    *residuals = (struct residuals){
        .lane = lane,
        .sequences = sequences,
        .channels = sequences * lane / 4,
        .period = header->period,
        .strip = strip_length(header->period),
        .words = (uint32_t *)carve(arena, MAX_STRIP * sizeof(uint32_t)),
    };
    size_t blocks = divide_up(segment_length(header), BLOCK);
    for (size_t i = 0; i < sequences; i++)
        residuals->held[i] = carve(arena, MAX_STRIP * lane);
    for (size_t i = 0; i < residuals->channels; i++) {
        residuals->modes[i] = carve(arena, blocks);
        residuals->tokens[i] = carve(arena, blocks * BLOCK);
    }
}

/*
 * Moves every `step`th lane to or from consecutive words, and returns the end of the words. The
 * low word of a 64-bit lane counts as signed, so the high word is zero for all small residuals.
 */
ALWAYS_INLINE uint32_t *move_phase(uint32_t *restrict words, uint8_t *restrict lanes, size_t count,
                                   size_t step, size_t lane, size_t half, bool join)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i += step, words++) {
        uint8_t *at = lanes + i * lane;
        if (!join)
            *words =
                (uint32_t)(half ? (load_native(at, 8) + 0x80000000U) >> 32 : load_native(at, lane));
        else if (half)
            store_native(at, load_native(at, 8) + ((uint64_t)*words << 32), 8);
        else
            store_native(at, (uint64_t)(int64_t)(int32_t)*words, lane);
    }
    return words;
}

/* The constant cases are spelt out so that the compiler vectorises them. */
ALWAYS_INLINE void move_channel(const struct residuals *residuals, uint8_t *lanes, size_t count,
                                size_t half, bool join)
{
    uint32_t *words = residuals->words;
    size_t period = residuals->period;
    if (residuals->lane == 8 && period == 1) {
        half ? move_phase(words, lanes, count, 1, 8, 1, join)
             : move_phase(words, lanes, count, 1, 8, 0, join);
        return;
    }
    for (size_t phase = 0; phase < period && phase < count; phase++)
        words = residuals->lane == 4
                    ? move_phase(words, lanes + phase * 4, count - phase, period, 4, 0, join)
                    : move_phase(words, lanes + phase * 8, count - phase, period, 8, half, join);
}

static void move_scalar(const struct residuals *residuals, uint8_t *lanes, size_t count,
                        size_t half, bool join)
{
    join ? move_channel(residuals, lanes, count, half, true)
         : move_channel(residuals, lanes, count, half, false);
}

#if H5PRESS_HAVE_SIMD
SIMD static void move_simd(const struct residuals *residuals, uint8_t *lanes, size_t count,
                           size_t half, bool join)
{
    join ? move_channel(residuals, lanes, count, half, true)
         : move_channel(residuals, lanes, count, half, false);
}
#endif

void h5press_split_channel(const struct residuals *residuals, const uint8_t *lanes, size_t count,
                           size_t half)
{
    H5PRESS_KERNEL(move)(residuals, (uint8_t *)lanes, count, half, false);
    memset(residuals->words + count, 0, -count % BLOCK * sizeof(uint32_t));
}

void h5press_join_channel(const struct residuals *residuals, uint8_t *lanes, size_t count,
                          size_t half)
{
    H5PRESS_KERNEL(move)(residuals, lanes, count, half, true);
}
