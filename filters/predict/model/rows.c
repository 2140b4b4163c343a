/*
 * Each row length is tried on a few windows: as the only lag, and together with a lag of 1. A
 * residual is taken to cost the logarithm of its size. Most lengths drop out at the first window.
 */
#include "filters/predict/model/rows.h"

#include "filters/predict/model/scatter.h"

#include "common/ieee.h"

#include <stdlib.h>

enum {
    FEWEST_ELEMENTS = 1024,
    LONGEST_ROW = 1024,
    ELEMENTS_PER_TRIAL = 256, /* of a length, beyond the first BLOCK of them */
    WINDOWS = 4,
    PARTS_PER_SAVING = 4,
    BIT = 16,                           /* costs are in sixteenths of a bit */
    MIN_SAVING = BLOCK * BIT * 3 / 4,   /* in a window: more than chance gives */
    LONGER_ROW_SAVING = BLOCK * BIT / 3 /* the multiples of a length do about as well as it */
};

/* A block of values behind those that may predict it. */
struct window {
    float values[LONGEST_ROW + 2 * BLOCK];
    float steps[LONGEST_ROW + 2 * BLOCK]; /* each value less the one before */
    float least;                          /* what a residual of 0 is taken for */
    int flat_cost;                        /* without rows */
};

static int cost(const float *block, size_t lag, float least)
{
    const float *earlier = block - lag;
    int sum = 0;
    for (size_t i = 0; i < BLOCK; i++)
        sum += (int)((uint32_t)ieee_bits(__builtin_fabsf(block[i] - earlier[i]) + least, 4) /
                     ((1 << 23) / BIT));
    return sum;
}

static int cost_with_lag(const struct window *window, size_t reach, size_t lag)
{
    int alone = cost(window->values + reach, lag, window->least);
    int with_steps = cost(window->steps + reach, lag, window->least);
    return alone < with_steps ? alone : with_steps;
}

/* One element less another, or 0 if that is so large that sums of it might not be finite. */
static float distance(const struct h5press_element *element, uint64_t bits, uint64_t origin)
{
    const double huge = 1e30;
    if (element->kind != H5PRESS_FLOAT)
        return (float)sign_extend(bits - origin, lane_size(element));
    double value = ieee_value(bits, element->size) - ieee_value(origin, element->size);
    return __builtin_fabs(value) < huge ? (float)value : 0;
}

/* Loads `reach` elements from `first`, and the block after them. */
static void load_window(const struct source *source, size_t first, size_t reach,
                        struct window *window)
{
    uint8_t buffer[2][(LONGEST_ROW + 2 * BLOCK) * 8];
    size_t lane = lane_size(&source->element);
    const uint8_t *lanes = source_load(source, first, reach + BLOCK, buffer[0], buffer[1]);
    uint64_t origin = load_lane(lanes, reach, lane);
    float before = 0;
    for (size_t i = 0; i < reach + BLOCK; i++) {
        window->values[i] = distance(&source->element, load_lane(lanes, i, lane), origin);
        window->steps[i] = window->values[i] - before;
        before = window->values[i];
    }
    float smallest = 0;
    float bends[1 + BLOCK];
    for (size_t i = 0; i <= BLOCK; i++) {
        float step = window->steps[reach - 1 + i];
        bends[i] = step - window->steps[reach - 2 + i];
        if (step != 0 && (smallest == 0 || __builtin_fabsf(step) < smallest))
            smallest = __builtin_fabsf(step);
    }
    /* Floats have no unit. Theirs is taken to be well below the smallest step. */
    window->least = source->element.kind == H5PRESS_FLOAT ? smallest / 16 : 0.5F;
    int twice = cost_with_lag(window, reach, 1);
    int thrice = cost(bends + 1, 1, window->least);
    window->flat_cost = twice < thrice ? twice : thrice;
}

void h5press_guess_rows(const struct source *source, struct header *header)
{
    if (header->rank != 1 || header->count < FEWEST_ELEMENTS)
        return;
    size_t longest = min_u64(BLOCK + header->count / ELEMENTS_PER_TRIAL, LONGEST_ROW);
    size_t reach = (longest / BLOCK + 1) * BLOCK;
    int savings[LONGEST_ROW + 1] = {0}; /* negative once a length has dropped out */
    int flat_bits = 0;                  /* beyond the cost of residuals of 0 */
    bool any = true;
    for (uint32_t w = 1; w <= WINDOWS && any; w++) {
        struct window window;
        load_window(source, scattered(w, header->count - reach - BLOCK), reach, &window);
        flat_bits += window.flat_cost - cost(window.values, 0, window.least);
        any = false;
        for (size_t row = 2; row <= longest; row++) {
            if (savings[row] >= 0)
                savings[row] += window.flat_cost - cost_with_lag(&window, reach, row);
            any |= savings[row] >= 0;
        }
    }
    /* A lag of one period helps a wave a little, but not enough to pay for the slower coding. */
    int to_beat =
        (int)max_u64((uint64_t)WINDOWS * MIN_SAVING, (uint64_t)abs(flat_bits) / PARTS_PER_SAVING);
    for (size_t row = 2; row <= longest; row++) {
        if (savings[row] <= to_beat)
            continue;
        to_beat = savings[row] + WINDOWS * LONGER_ROW_SAVING;
        header->has_hidden_rows = true;
        header->rank = 2;
        header->shape[0] = divide_up(header->count, row);
        header->shape[1] = row;
    }
}

void h5press_forget_rows(struct header *header)
{
    if (!header->has_hidden_rows)
        return;
    header->has_hidden_rows = false;
    header->rank = 1;
    header->shape[0] = header->count;
}

void h5press_confirm_rows(struct header *header)
{
    for (unsigned i = 0; i < header->lags.count; i++)
        if (header->lags.at[i] == header->shape[1])
            return;
    h5press_forget_rows(header);
}
