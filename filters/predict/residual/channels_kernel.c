/*
 * A strip's lanes to one channel of words and back. The words are in period order: those of lanes
 * 0, period, 2 * period and so on come first, so that a block holds residuals of like size. The low
 * word of a 64-bit lane counts as signed, so the high word is zero for all small residuals.
 *
 * These are plain loops, called with constants for the common cases so that compilers vectorise
 * them.
 */
#include "filters/predict/residual/residuals.h"

#include "common/kernels/vector.h"
#include "filters/predict/model/mapping.h"

/* Takes a word from every `step`th lane, and returns the end of the words. */
ALWAYS_INLINE uint32_t *split_phase(uint32_t *restrict words, const uint8_t *restrict lanes,
                                    size_t count, size_t step, size_t lane, size_t half)
{
    const uint64_t low_sign = UINT64_C(1) << 31; /* carries into the high word what the low lacks */
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i += step) {
        uint64_t value = load_native(lanes + i * lane, lane);
        *words++ = (uint32_t)(half == HIGH_HALF ? (value + low_sign) >> 32 : value);
    }
    return words;
}

ALWAYS_INLINE const uint32_t *join_phase(const uint32_t *restrict words, uint8_t *restrict lanes,
                                         size_t count, size_t step, size_t lane, size_t half)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i += step, words++) {
        uint8_t *at = lanes + i * lane;
        if (half == HIGH_HALF)
            store_native(at, load_native(at, lane) + ((uint64_t)*words << 32), lane);
        else
            store_native(at, (uint64_t)(int64_t)(int32_t)*words, lane);
    }
    return words;
}

void THIS_SET(h5press_split_channel)(const struct residuals *residuals, const uint8_t *lanes,
                                     size_t count, size_t half)
{
    uint32_t *words = residuals->words;
    size_t period = residuals->period;
    if (residuals->lane == 4)
        for (size_t phase = 0; phase < period && phase < count; phase++)
            words = split_phase(words, lanes + phase * 4, count - phase, period, 4, LOW_HALF);
    else if (period > 1)
        for (size_t phase = 0; phase < period && phase < count; phase++)
            words = split_phase(words, lanes + phase * 8, count - phase, period, 8, half);
    else if (half == HIGH_HALF)
        split_phase(words, lanes, count, 1, 8, HIGH_HALF);
    else
        split_phase(words, lanes, count, 1, 8, LOW_HALF);
    memset(residuals->words + count, 0, block_padding(count) * sizeof *words);
}

void THIS_SET(h5press_join_channel)(const struct residuals *residuals, uint8_t *lanes, size_t count,
                                    size_t half)
{
    const uint32_t *words = residuals->words;
    size_t period = residuals->period;
    if (residuals->lane == 4)
        for (size_t phase = 0; phase < period && phase < count; phase++)
            words = join_phase(words, lanes + phase * 4, count - phase, period, 4, LOW_HALF);
    else if (period > 1)
        for (size_t phase = 0; phase < period && phase < count; phase++)
            words = join_phase(words, lanes + phase * 8, count - phase, period, 8, half);
    else if (half == HIGH_HALF)
        join_phase(words, lanes, count, 1, 8, HIGH_HALF);
    else
        join_phase(words, lanes, count, 1, 8, LOW_HALF);
}
