/*
 * Both jobs are Gaussian elimination on the sums of products. Once a feature is eliminated, the
 * sums that remain are those of what it does not explain.
 */
#include "filters/predict/fitted/least_squares.h"

#include "filters/predict/fitted/arithmetic.h"

#include <math.h>

enum { RESIDUAL = 0 }; /* its index among the products */

/* The sums are made in floats. This share of each diagonal one outweighs their rounding. */
static const double damping = 1e-6;
static const double tiny = 1e-12;

/* Adds the prior to the sums, as if it were further samples. `variance` is a residual's. */
static void add_prior(struct regression *regression, size_t features, double variance)
{
    struct products *sums = regression->products;
    double strength = regression->pull * variance;
    for (size_t i = 1; i <= features; i++) {
        double distance = regression->prior[i - 1] - regression->weights[i - 1];
        sums->of[i][i] += strength + damping * sums->of[i][i] + tiny;
        sums->of[i][RESIDUAL] += strength * distance;
        sums->of[RESIDUAL][i] += strength * distance;
        sums->of[RESIDUAL][RESIDUAL] += strength * distance * distance;
    }
}

static double residual_variance(const struct regression *regression)
{
    return regression->products->of[RESIDUAL][RESIDUAL] /
           (double)max_u64(regression->samples.count, 1);
}

/* Takes a feature out of the first `rows` rows and columns, other than its own row. */
static void eliminate(struct products *sums, size_t feature, size_t rows)
{
    const double *restrict pivot = sums->of[feature];
    for (size_t a = 0; a < rows && pivot[feature] > 0; a++) {
        if (a == feature)
            continue;
        double *restrict row = sums->of[a];
        double factor = row[feature] / pivot[feature];
        for (size_t b = 0; b < rows; b++)
            row[b] -= factor * pivot[b];
    }
}

/* A weight, or 0 if rounding has left nothing to work it out from. */
static double sound_ratio(double dividend, double divisor)
{
    const double absurd = 1e4; /* far more than the format can hold */
    return fabs(dividend) < absurd * divisor ? dividend / divisor : 0;
}

void h5press_regress(struct regression *regression, size_t features, bool robust)
{
    /* Solving for a correction to the weights keeps the rounding of the sums from adding up. */
    struct products *sums = regression->products;
    KERNEL(h5press_weigh_samples)(&regression->samples, regression->weights, robust);
    KERNEL(h5press_sum_products)(&regression->samples, features, sums);
    /* Before the first fit, the residuals are far larger than they will be. */
    add_prior(regression, features, residual_variance(regression) * (robust ? 1 : 0.01));
    for (size_t feature = features; feature > 0; feature--)
        eliminate(sums, feature, feature);
    double corrections[1 + MAX_FEATURES];
    for (size_t feature = 1; feature <= features; feature++) {
        const double *row = sums->of[feature];
        double rest = row[RESIDUAL];
        for (size_t known = 1; known < feature; known++)
            rest -= row[known] * corrections[known];
        corrections[feature] = sound_ratio(rest, row[feature]);
        regression->weights[feature - 1] += corrections[feature];
    }
}

/* By how much a tap's two features would lower the sum of the residuals' squares. */
static double tap_gain(const struct products *sums, size_t tap)
{
    size_t a = 1 + 2 * tap;
    size_t b = a + 1;
    if (sums->of[a][a] <= 0)
        return 0;
    double factor = sums->of[a][b] / sums->of[a][a];
    double b_square = sums->of[b][b] - factor * sums->of[a][b];
    double b_residual = sums->of[b][RESIDUAL] - factor * sums->of[a][RESIDUAL];
    return sums->of[a][RESIDUAL] * sums->of[a][RESIDUAL] / sums->of[a][a] +
           (b_square > 0 ? b_residual * b_residual / b_square : 0);
}

static size_t most_useful_tap(const struct products *sums, size_t taps, const bool *taken)
{
    size_t best = 0;
    double best_gain = -1;
    for (size_t tap = 0; tap < taps; tap++) {
        double gain = tap_gain(sums, tap);
        if (!taken[tap] && gain > best_gain) {
            best_gain = gain;
            best = tap;
        }
    }
    return best;
}

/* What a residual costs, less a constant. */
static double bits_left(const struct products *sums)
{
    return binary_log(sums->of[RESIDUAL][RESIDUAL] > tiny ? sums->of[RESIDUAL][RESIDUAL] : tiny) /
           2;
}

/* Turns the sums of the residuals into those of the targets, and the weights to zero. */
static void forget_weights(struct regression *regression)
{
    struct products *sums = regression->products;
    size_t features = regression->samples.features;
    for (size_t a = 1; a <= features; a++) {
        double explained = 0;
        for (size_t b = 1; b <= features; b++)
            explained += sums->of[a][b] * regression->weights[b - 1];
        sums->of[RESIDUAL][RESIDUAL] +=
            regression->weights[a - 1] * (2 * sums->of[a][RESIDUAL] + explained);
        sums->of[RESIDUAL][a] = sums->of[a][RESIDUAL] += explained;
    }
    memset(regression->weights, 0, sizeof regression->weights);
}

size_t h5press_pick_taps(struct regression *regression, double price, size_t *picked)
{
    struct products *sums = regression->products;
    size_t features = regression->samples.features;
    KERNEL(h5press_weigh_samples)(&regression->samples, regression->weights, true);
    KERNEL(h5press_sum_products)(&regression->samples, features, sums);
    double variance = residual_variance(regression);
    forget_weights(regression);
    add_prior(regression, features, variance);

    /* A tap may pay only together with a later one, so the list is made in full and then cut. */
    bool taken[MAX_CANDIDATES] = {false};
    size_t best_count = 0;
    double best_bits = bits_left(sums);
    for (size_t count = 1; count <= min_u64(MAX_TAPS, features / 2); count++) {
        size_t tap = most_useful_tap(sums, features / 2, taken);
        eliminate(sums, 1 + 2 * tap, 1 + features);
        eliminate(sums, 2 + 2 * tap, 1 + features);
        taken[tap] = true;
        picked[count - 1] = tap;
        double bits = bits_left(sums) + price * (double)count;
        if (bits < best_bits) {
            best_bits = bits;
            best_count = count;
            for (size_t i = 0; i < 2 * count; i++) {
                size_t feature = 1 + 2 * picked[i / 2] + i % 2;
                regression->weights[i] =
                    sound_ratio(sums->of[feature][RESIDUAL], sums->of[feature][feature]);
            }
        }
    }
    return best_count;
}
