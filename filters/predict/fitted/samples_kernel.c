/* Plain loops that the compiler vectorises. Each sum has a fixed order, so all sets agree. */
#include "common/kernels/vector.h"
#include "filters/predict/fitted/samples.h"

#include <math.h>

enum {
    GROUP = 8,    /* consecutive elements that are sampled together */
    TRIES = 4,    /* for each group, to find one that is not all exceptions */
    MAX_DOTS = 4, /* made together, which saves loads and keeps the adders busy */
};

/* These have one length in all sets, so that sums have one order. */
typedef float floats __attribute__((vector_size(32), aligned(4), may_alias));
typedef float four_floats __attribute__((vector_size(16)));

/* Consecutive elements, and where each lies in its plane. */
struct group {
    int32_t first;
    uint32_t row[GROUP];
    uint32_t column[GROUP];
};

static struct group group_at(const struct layout *layout, uint32_t first)
{
    uint32_t column = first % layout->width;
    uint32_t row = first / layout->width % layout->height;
    struct group group = {.first = (int32_t)first};
    for (size_t i = 0; i < GROUP; i++) {
        group.row[i] = row;
        group.column[i] = column;
        if (++column == layout->width) {
            column = 0;
            row = row + 1 < layout->height ? row + 1 : 0;
        }
    }
    return group;
}

static inline int64_t lag_of(const struct layout *layout, struct offset offset)
{
    return ((int64_t)offset.planes * layout->height + offset.rows) * layout->width - offset.columns;
}

/* The words at an offset from a group, with CELL_EMPTY for those that lie outside the part. */
ALWAYS_INLINE void load_group(const struct sampled_grid *grid, const struct group *restrict group,
                              struct offset offset, uint32_t *restrict cells)
{
    uint32_t width = grid->layout->width;
    uint32_t height = grid->layout->height;
    int64_t count = grid->layout->count;
    int64_t first = group->first - lag_of(grid->layout, offset);
    uint32_t spare[GROUP];
    const uint32_t *words = spare;
    if (first >= 0 && first + GROUP <= count)
        words = grid->words + first;
    else
        for (int64_t i = 0; i < GROUP; i++)
            spare[i] = first + i >= 0 && first + i < count ? grid->words[first + i] : CELL_EMPTY;
#pragma GCC unroll 1
    for (size_t i = 0; i < GROUP; i++) {
        uint32_t inside = -(uint32_t)((group->row[i] - (uint32_t)offset.rows < height) &
                                      (group->column[i] + (uint32_t)offset.columns < width));
        cells[i] = (words[i] & inside) | (CELL_EMPTY & ~inside);
    }
}

ALWAYS_INLINE void put_differences(const uint32_t *restrict cells, const uint32_t *restrict others,
                                   float *restrict out)
{
#pragma GCC unroll 1
    for (size_t i = 0; i < GROUP; i++) {
        uint32_t both_present =
            ((uint32_t)is_mark(cells[i]) - 1) & ((uint32_t)is_mark(others[i]) - 1);
        out[i] = (float)(int32_t)((cells[i] - others[i]) & both_present);
    }
}

/* Sets the targets, and a spread of 1 for each real sample. Returns their number. */
static size_t put_targets(const struct sampled_grid *grid, const struct group *group,
                          float *targets, float *spreads)
{
    uint32_t cells[GROUP];
    uint32_t bases[GROUP];
    load_group(grid, group, grid->neighbours[0], bases);
    for (size_t neighbour = 1; neighbour < NEIGHBOURS; neighbour++) {
        load_group(grid, group, grid->neighbours[neighbour], cells);
        for (size_t i = 0; i < GROUP; i++)
            bases[i] = is_mark(bases[i]) ? cells[i] : bases[i];
    }
    load_group(grid, group, (struct offset){0, 0, 0}, cells);
    put_differences(cells, bases, targets);
    size_t count = 0;
    for (size_t i = 0; i < GROUP; i++) {
        bool is_real = !is_mark(cells[i]) && !is_mark(bases[i]);
        spreads[i] = is_real;
        count += is_real;
    }
    return count;
}

/* Where each tap's cell, and then its neighbours 0 and 1, lie; and the box around them all. */
struct stencil {
    struct offset offsets[MAX_CANDIDATES][3];
    int64_t lags[MAX_CANDIDATES][3];
    int64_t longest_lag;
    int64_t above, below, left, right;
};

static int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void make_stencil(struct stencil *stencil, const struct sampled_grid *grid,
                         const struct offset *offsets, size_t taps)
{
    *stencil = (struct stencil){0};
    for (size_t tap = 0; tap < taps; tap++) {
        for (size_t i = 0; i < 3; i++) {
            struct offset step = i ? grid->neighbours[i - 1] : (struct offset){0, 0, 0};
            struct offset offset = {offsets[tap].planes + step.planes,
                                    offsets[tap].rows + step.rows,
                                    offsets[tap].columns + step.columns};
            stencil->offsets[tap][i] = offset;
            stencil->lags[tap][i] = lag_of(grid->layout, offset);
            stencil->longest_lag = greater(stencil->longest_lag, stencil->lags[tap][i]);
            stencil->above = greater(stencil->above, offset.rows);
            stencil->below = greater(stencil->below, -offset.rows);
            stencil->left = greater(stencil->left, -offset.columns);
            stencil->right = greater(stencil->right, offset.columns);
        }
    }
}

static bool is_inside(const struct stencil *stencil, const struct layout *layout,
                      const struct group *group)
{
    return group->first >= stencil->longest_lag && group->row[0] >= stencil->above &&
           group->row[0] + stencil->below < layout->height && group->column[0] >= stencil->left &&
           group->column[0] + GROUP + stencil->right <= layout->width;
}

static void put_features(const struct samples *samples, const struct sampled_grid *grid,
                         const struct stencil *stencil, const struct group *group, size_t at)
{
    float *out = sample_row(samples, at / SAMPLE_BLOCK, ROW_FEATURES) + at % SAMPLE_BLOCK;
    bool inside = is_inside(stencil, grid->layout, group);
    for (size_t tap = 0; tap < samples->features / 2; tap++, out += 2 * (size_t)SAMPLE_ROW_LENGTH) {
        uint32_t clipped[3][GROUP];
        const uint32_t *cells[3] = {clipped[0], clipped[1], clipped[2]};
#pragma GCC unroll 3
        for (size_t i = 0; i < 3; i++) {
            if (inside)
                cells[i] = grid->words + (group->first - stencil->lags[tap][i]);
            else
                load_group(grid, group, stencil->offsets[tap][i], clipped[i]);
        }
        put_differences(cells[0], cells[1], out);
        put_differences(cells[0], cells[2], out + SAMPLE_ROW_LENGTH);
    }
}

/* Adds to `totals` the dot products of `a` with `count` consecutive rows. */
ALWAYS_INLINE void add_dots(const float *a, const float *rows, size_t count, double *totals)
{
    floats sums[MAX_DOTS] = {0};
#pragma GCC unroll 2
    for (size_t at = 0; at < SAMPLE_BLOCK; at += sizeof(floats) / sizeof(float))
#pragma GCC unroll 4
        for (size_t row = 0; row < count; row++)
            sums[row] +=
                *(const floats *)(a + at) * *(const floats *)(rows + row * SAMPLE_ROW_LENGTH + at);
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++) {
        four_floats halves[2];
        memcpy(halves, &sums[row], sizeof halves);
        four_floats sum = halves[0] + halves[1];
        totals[row] += (sum[0] + sum[2]) + (sum[1] + sum[3]);
    }
}

static inline float dot(const float *a, const float *b)
{
    double total = 0;
    add_dots(a, b, 1, &total);
    return (float)total;
}

/* Clamps the features and sets the spreads. A floor keeps flat regions from ruling the fit. */
static void measure_spreads(const struct samples *samples, float limit)
{
    const float least_spread = 1;
    const float share_of_mean = 0.5F;
    float total = 0;
    for (size_t block = 0; block < samples->blocks; block++) {
        float sizes[SAMPLE_BLOCK] = {0};
        for (size_t feature = 0; feature < samples->features; feature++) {
            float *row = sample_row(samples, block, ROW_FEATURES + feature);
            for (size_t i = 0; i < SAMPLE_BLOCK; i++) {
                float value = row[i] < limit ? row[i] : limit;
                row[i] = value > -limit ? value : -limit;
                sizes[i] += fabsf(row[i]);
            }
        }
        total += dot(sizes, sample_row(samples, block, ROW_SPREAD));
        memcpy(sample_row(samples, block, ROW_RESIDUAL), sizes, sizeof sizes);
    }
    float scale = 1 / (float)max_u64(samples->features, 1);
    float floor = least_spread + share_of_mean * scale * total / (float)max_u64(samples->count, 1);
    for (size_t block = 0; block < samples->blocks; block++) {
        const float *sizes = sample_row(samples, block, ROW_RESIDUAL);
        float *spreads = sample_row(samples, block, ROW_SPREAD);
        for (size_t i = 0; i < SAMPLE_BLOCK; i++)
            spreads[i] *= sizes[i] * scale + floor;
    }
}

void THIS_SET(h5press_take_samples)(struct samples *samples, const struct sampled_grid *grid,
                                    const struct offset *offsets, size_t first, size_t end)
{
    size_t wanted = samples->blocks * SAMPLE_BLOCK;
    size_t groups = (end - first) / GROUP;
    bool takes_all = groups * GROUP <= wanted;
    size_t tries = takes_all ? groups : min_u64(TRIES * wanted / GROUP, groups);
    struct stencil stencil;
    make_stencil(&stencil, grid, offsets, samples->features / 2);
    samples->count = 0;
    size_t at = 0;
    for (uint32_t i = 0; i < tries && at < wanted; i++) {
        size_t start = first + GROUP * (takes_all ? i : scattered(i + 1, groups));
        struct group group = group_at(grid->layout, (uint32_t)start);
        size_t block = at / SAMPLE_BLOCK;
        size_t real =
            put_targets(grid, &group, sample_row(samples, block, ROW_TARGET) + at % SAMPLE_BLOCK,
                        sample_row(samples, block, ROW_SPREAD) + at % SAMPLE_BLOCK);
        if (real > 0) {
            put_features(samples, grid, &stencil, &group, at);
            samples->count += real;
            at += GROUP;
        }
    }
    samples->blocks = divide_up(at, SAMPLE_BLOCK);
    for (size_t row = 0; at % SAMPLE_BLOCK && row < ROW_FEATURES + samples->features; row++)
        memset(sample_row(samples, at / SAMPLE_BLOCK, row) + at % SAMPLE_BLOCK, 0,
               (SAMPLE_BLOCK - at % SAMPLE_BLOCK) * sizeof(float));
    measure_spreads(samples, grid->largest_feature);
}

void THIS_SET(h5press_weigh_samples)(struct samples *samples, const double *weights, bool robust)
{
    float total = 0; /* of the residuals' sizes over their spreads */
    for (size_t block = 0; block < samples->blocks; block++) {
        float residuals[SAMPLE_BLOCK];
        memcpy(residuals, sample_row(samples, block, ROW_TARGET), sizeof residuals);
        for (size_t feature = 0; feature < samples->features; feature++) {
            const float *row = sample_row(samples, block, ROW_FEATURES + feature);
            float weight = (float)weights[feature];
            for (size_t i = 0; i < SAMPLE_BLOCK; i++)
                residuals[i] -= weight * row[i];
        }
        memcpy(sample_row(samples, block, ROW_RESIDUAL), residuals, sizeof residuals);
        const float *spreads = sample_row(samples, block, ROW_SPREAD);
        float *inverses = sample_row(samples, block, ROW_IMPORTANCE);
        for (size_t i = 0; i < SAMPLE_BLOCK; i++) {
            /* A real spread is at least 1, so this is its inverse, or 0 for no sample. */
            inverses[i] = spreads[i] / (spreads[i] * spreads[i] + 0x1p-30F);
            residuals[i] = fabsf(residuals[i]);
        }
        total += dot(residuals, inverses);
    }

    /* Dividing by a residual's size makes least squares minimise the sum of sizes. Residuals that
     * are small for their region, or below the rounding, count as equal. Outliers count for
     * still less, since a code grows only with the logarithm of a size. */
    const float outlier = 16;
    const float rounding = 0.5F;
    float small = 0.25F * total / (float)max_u64(samples->count, 1);
    float size_share = robust ? 1 : 0;
    for (size_t block = 0; block < samples->blocks; block++) {
        const float *spreads = sample_row(samples, block, ROW_SPREAD);
        const float *residuals = sample_row(samples, block, ROW_RESIDUAL);
        float *importances = sample_row(samples, block, ROW_IMPORTANCE);
        for (size_t i = 0; i < SAMPLE_BLOCK; i++) {
            float size = size_share * fabsf(residuals[i]);
            float least = small * spreads[i] + rounding;
            importances[i] /= (size + least) * (1 + size / (outlier * least));
        }
    }
}

void THIS_SET(h5press_sum_products)(const struct samples *samples, size_t features,
                                    struct products *products)
{
    size_t rows = 1 + features;
    for (size_t a = 0; a < rows; a++)
        memset(products->of[a], 0, rows * sizeof(double));
    for (size_t block = 0; block < samples->blocks; block++) {
        const float *importances = sample_row(samples, block, ROW_IMPORTANCE);
        for (size_t a = 0; a < rows; a++) {
            const float *row = sample_row(samples, block, ROW_RESIDUAL + a);
            _Alignas(64) float weighted[SAMPLE_BLOCK];
            for (size_t i = 0; i < SAMPLE_BLOCK; i++)
                weighted[i] = row[i] * importances[i];
            size_t b = 0;
            for (; b <= a && b + MAX_DOTS <= rows; b += MAX_DOTS)
                add_dots(weighted, sample_row(samples, block, ROW_RESIDUAL + b), MAX_DOTS,
                         &products->of[a][b]);
            for (; b <= a; b++)
                add_dots(weighted, sample_row(samples, block, ROW_RESIDUAL + b), 1,
                         &products->of[a][b]);
        }
    }
    for (size_t a = 0; a < rows; a++)
        for (size_t b = 0; b < a; b++)
            products->of[b][a] = products->of[a][b];
}
