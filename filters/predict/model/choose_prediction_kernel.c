/*
 * Chooses the lags by trial on a few windows of the chunk. A residual is taken to cost the
 * logarithm of its size. Starting from no prediction, the axis whose stride lowers that cost most
 * is added, again and again, until none helps.
 */
#include "filters/predict/model/choose.h"

#include "common/ieee.h"
#include "common/kernels/vector.h"

enum {
    MAX_CHOSEN_LAGS = 5,
    BIT = 16, /* costs are in sixteenths of a bit */
};

/* One block of residuals. */
struct window {
    int64_t at[BLOCK];
    uint32_t spoilt; /* by an exception at the place itself or at one that predicts it */
};

struct trial {
    const struct source *source;
    const struct mapper *mapper;
    struct lags lags;
};

/* Adds or subtracts the integers from `start`, which may lie before the chunk. */
static void add_integers(const struct trial *trial, int64_t start, bool negate,
                         struct window *window)
{
    if (start <= -BLOCK)
        return;
    uint8_t buffer[4][BLOCK * 8];
    size_t skip = start < 0 ? (size_t)-start : 0;
    uint32_t exceptions = 0;
    const uint8_t *lanes =
        source_load(trial->source, (size_t)start + skip, BLOCK - skip, buffer[0], buffer[1]);
    THIS_SET(h5press_map)(trial->mapper, lanes, 1, buffer[2], buffer[3], &exceptions);
    window->spoilt |= exceptions << skip;
    uint64_t *sums = (uint64_t *)window->at + skip;
    uint64_t flip = negate ? UINT64_MAX : 0;
    if (trial->mapper->lane == 4)
        for (size_t i = 0; i < BLOCK - skip; i++)
            sums[i] += (load_native(buffer[2] + 4 * i, 4) ^ flip) - flip;
    else
        for (size_t i = 0; i < BLOCK - skip; i++)
            sums[i] += (load_native(buffer[2] + 8 * i, 8) ^ flip) - flip;
}

/* Adds the residuals under the trial's lags: one term for each subset of them. */
static void add_residuals(const struct trial *trial, int64_t start, bool negate,
                          struct window *window)
{
    for (unsigned subset = 0; subset < 1U << trial->lags.count; subset++) {
        int64_t from = start;
        for (unsigned i = 0; i < trial->lags.count; i++)
            from -= subset >> i & 1 ? (int64_t)trial->lags.at[i] : 0;
        add_integers(trial, from, negate ^ __builtin_parity(subset), window);
    }
}

/* log2(|residual| + 1/2), plus a constant. */
static void residual_costs(const struct window *window, size_t lane, int costs[BLOCK])
{
    for (size_t i = 0; i < BLOCK; i++) {
        float residual = lane == 4 ? (float)(int32_t)window->at[i] : (float)window->at[i];
        costs[i] = (int)(ieee_bits(__builtin_fabsf(residual) + 0.5F, 4) / ((1 << 23) / BIT));
    }
}

/* What one more lag changes in a window's cost. Beside an exception it is taken to do harm. */
static int cost_change(const int before[BLOCK], uint32_t was_spoilt, const struct window *after,
                       size_t lane)
{
    int costs[BLOCK];
    residual_costs(after, lane, costs);
    int change = 2 * BIT * __builtin_popcount(after->spoilt & ~was_spoilt);
    for (size_t i = 0; i < BLOCK; i++)
        change += costs[i] - before[i];
    for (uint32_t left = after->spoilt; left; left &= left - 1)
        change -= costs[__builtin_ctz(left)] - before[__builtin_ctz(left)];
    return change;
}

/* Adds the stride that helps most, again and again. An axis may be taken more than once. */
static void choose_lags(struct trial *trial, const struct sample *sample,
                        const struct header *header)
{
    size_t lane = trial->mapper->lane;
    struct window windows[MAX_WINDOWS];
    struct window candidates[2][MAX_WINDOWS];
    int costs[MAX_WINDOWS][BLOCK];
    memset(windows, 0, sample->windows * sizeof *windows);
    for (size_t w = 0; w < sample->windows; w++)
        add_residuals(trial, (int64_t)sample->starts[w], false, &windows[w]);

    size_t room = max_history(header);
    bool hopeless[MAX_AXES] = {false};
    while (trial->lags.count < MAX_CHOSEN_LAGS) {
        for (size_t w = 0; w < sample->windows; w++)
            residual_costs(&windows[w], lane, costs[w]);
        /* A stage must save 1/32 bit a value to be worth its time. */
        int best_change = -(int)sample->windows * BIT;
        size_t best_lag = 0;
        size_t spare = 0;
        size_t lag = 1;
        for (unsigned axis = header->rank; axis-- > 0; lag *= header->shape[axis]) {
            if (lag > room || hopeless[axis])
                continue;
            int change = 0;
            for (size_t w = 0; w < sample->windows; w++) {
                struct window *after = &candidates[spare][w];
                *after = windows[w];
                add_residuals(trial, (int64_t)sample->starts[w] - (int64_t)lag, true, after);
                change += cost_change(costs[w], windows[w].spoilt, after, lane);
            }
            /* Differencing noise costs half a bit, and further stages only make more noise. */
            hopeless[axis] = change > (int)sample->windows * BLOCK * BIT / 4;
            if (change < best_change) {
                best_change = change;
                best_lag = lag;
                spare ^= 1;
            }
        }
        if (best_lag == 0)
            return;
        memcpy(windows, candidates[spare ^ 1], sample->windows * sizeof *windows);
        trial->lags.at[trial->lags.count++] = best_lag;
        room -= best_lag;
    }
}

/*
 * Under a short last axis the residuals' sizes can repeat: with the axis (a record's fields), or
 * with a few of them (the atoms of a solvent molecule). Finds the period at which they differ
 * least.
 */
static unsigned choose_period(const struct trial *trial, const struct sample *sample,
                              const struct header *header)
{
    enum { SPAN = 3 * BLOCK, MULTIPLES = 6 };
    size_t record = header->shape[header->rank - 1];
    if (header->rank < 2 || record > BLOCK || header->count < MAX_STRIP)
        return 1;
    /* Slot 0 is period 1; slot m is m records. */
    int64_t unlikeness[MULTIPLES + 1] = {0};
    size_t multiples = min_u64(MULTIPLES, BLOCK / record);
    for (size_t w = 0; w < sample->windows; w += 2) {
        int costs[SPAN];
        uint32_t spoilt = 0;
        size_t start = min_u64(sample->starts[w], header->count - SPAN);
        for (size_t i = 0; i < SPAN; i += BLOCK) {
            struct window window = {{0}, 0};
            add_residuals(trial, (int64_t)(start + i), false, &window);
            residual_costs(&window, trial->mapper->lane, costs + i);
            spoilt |= window.spoilt;
        }
        for (size_t m = 0; m <= multiples && !spoilt; m++) {
            for (size_t i = BLOCK; i < SPAN; i++) {
                int64_t step = costs[i] - costs[i - (m ? m * record : 1)];
                unlikeness[m] += step * step;
            }
        }
    }
    size_t best = 0;
    for (size_t m = 1; m <= multiples; m++)
        if (unlikeness[m] < unlikeness[best] * 3 / 4)
            best = m;
    return best ? (unsigned)(best * record) : 1;
}

void THIS_SET(h5press_choose_prediction)(const struct source *source, const struct mapper *mapper,
                                         const struct sample *sample, struct header *header)
{
    struct trial trial = {source, mapper, {0, {0}}};
    if (header->count >= BLOCK)
        choose_lags(&trial, sample, header);
    header->lags = trial.lags;
    header->period = choose_period(&trial, sample, header);
}
