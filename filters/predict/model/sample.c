#include "filters/predict/model/choose.h"

#include "filters/predict/model/scatter.h"

enum { MIN_WINDOWS = 4, ELEMENTS_PER_WINDOW = 4096, TRIES_PER_WINDOW = 4 };

void h5press_take_sample(const struct source *source, size_t elements, struct sample *sample)
{
    size_t lane = lane_size(&source->element);
    size_t length = min_u64(elements, BLOCK);
    size_t wanted = min_u64(MAX_WINDOWS, MIN_WINDOWS + elements / ELEMENTS_PER_WINDOW);
    sample->grid = source_rounds(source) ? source->guarded.rounding : source->grid;
    sample->windows = sample->count = 0;
    /* A constant window, such as land, says nothing about prediction, so another is sought. */
    for (uint32_t i = 1; i <= TRIES_PER_WINDOW * wanted && sample->windows < wanted; i++) {
        uint8_t buffer[2][BLOCK * 8];
        size_t start = scattered(i, elements - length + 1);
        const uint8_t *lanes = source_load(source, start, length, buffer[0], buffer[1]);
        bool constant = memcmp(lanes, lanes + lane, (length - 1) * lane) == 0;
        for (size_t j = 0; j < (constant ? 1 : length); j++)
            sample->values[sample->count++] = load_lane(lanes, j, lane);
        if (!constant)
            sample->starts[sample->windows++] = start;
    }
}
