#include "filters/predict/model/choose.h"

enum { MIN_WINDOWS = 4, ELEMENTS_PER_WINDOW = 4096, TRIES_PER_WINDOW = 4 };

#define GOLDEN_RATIO UINT32_C(0x9E3779B9) /* its fraction, in 2^32nds */

void h5press_take_sample(const struct source *source, size_t elements, struct sample *sample)
{
    size_t lane = lane_size(&source->element);
    size_t length = min_u64(elements, BLOCK);
    size_t wanted = min_u64(MAX_WINDOWS, MIN_WINDOWS + elements / ELEMENTS_PER_WINDOW);
    bool has_bound = source->rounding.kind == H5PRESS_ROUND_ERROR;
    sample->step = has_bound ? h5press_error_step(source->rounding, lane) : 0;
    sample->windows = sample->count = 0;
    /* Golden-ratio steps cover the chunk evenly and fall in with no row length. Constant windows,
     * such as land, say nothing about prediction, so others are sought in their place. */
    for (uint32_t i = 1; i <= TRIES_PER_WINDOW * wanted && sample->windows < wanted; i++) {
        uint8_t buffer[2][BLOCK * 8];
        uint32_t fraction = i * GOLDEN_RATIO;
        size_t start = (size_t)((uint64_t)fraction * (elements - length + 1) >> 32);
        const uint8_t *lanes = source_load(source, start, length, buffer[0], buffer[1]);
        bool constant = memcmp(lanes, lanes + lane, (length - 1) * lane) == 0;
        for (size_t j = 0; j < (constant ? 1 : length); j++)
            sample->values[sample->count++] = load_lane(lanes, j, lane);
        if (!constant)
            sample->starts[sample->windows++] = start;
    }
}
