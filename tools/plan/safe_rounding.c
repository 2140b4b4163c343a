/*
 * Real information measures smoothness and not importance: a rough field such as wind has little,
 * and a running total has all of it in its leading bits. So the RMS error has two more limits. One
 * is on the variable's spread, and one on its differences, from which gradients and rates come.
 */
#include "tools/plan/safe_rounding.h"

#include "common/ieee.h"
#include "tools/plan/information.h"

#include <math.h>

static const double share_of_deviation = 0.01;
static const double share_of_difference = 0.1;
/* The limits come from samples, so this much of them is used. */
static const double margin = 0.8;
/* Magnitudes span decades if the largest tenth is this far above the smallest. It is 13 for a
 * normal distribution, and 22 for an exponential one. */
static const double wide_ratio = 40;

enum { SHORTEST_AXIS = 8, MAIN_PAIRS = 2 * 1024 * 1024, OTHER_PAIRS = MAIN_PAIRS / 2 };

/* Information is measured along the last axis, unless that is only a list of components. */
static int main_axis(const struct h5press_box *whole)
{
    int longest = whole->rank - 1;
    for (int axis = whole->rank - 1; axis >= 0; axis--) {
        if (whole->count[axis] >= SHORTEST_AXIS)
            return axis;
        if (whole->count[axis] > whole->count[longest])
            longest = axis;
    }
    return longest;
}

/* Sums are taken in this unit, so that squares neither overflow nor vanish. */
static double unit_of(const struct h5press_neighbours *sample)
{
    return fmax(fabs(sample->range.low), fabs(sample->range.high));
}

static double deviation(const struct h5press_neighbours *sample)
{
    double unit = unit_of(sample);
    double mean = 0;
    for (size_t i = 0; i < sample->count; i++)
        mean += sample->at[i].first / unit / (double)sample->count;
    double squares = 0;
    for (size_t i = 0; i < sample->count; i++)
        squares += pow(sample->at[i].first / unit - mean, 2);
    return unit * sqrt(squares / (double)sample->count);
}

static double rms_difference(const struct h5press_neighbours *sample)
{
    double unit = unit_of(sample);
    double squares = 0;
    for (size_t i = 0; i < sample->count; i++)
        squares += pow(sample->at[i].first / unit - sample->at[i].second / unit, 2);
    return unit > 0 ? unit * sqrt(squares / (double)sample->count) : 0;
}

/* What errors that are spread evenly over each step come to, or the real ones if those are larger.
 */
static double rms_error(const struct h5press_neighbours *sample, struct h5press_rounding rounding,
                        size_t size)
{
    enum { MOST_VALUES = 1 << 16, SQUARED_STEPS_PER_VARIANCE = 12 };
    double unit = unit_of(sample);
    size_t stride = divide_up(sample->count, MOST_VALUES) | 1;
    double real = 0;
    double even = 0;
    for (size_t i = 0; i < sample->count; i += stride) {
        double value = sample->at[i].first;
        real += pow((h5press_round_number(rounding, value, size) - value) / unit, 2);
        even +=
            pow(h5press_step_near(rounding, value, size) / unit, 2) / SQUARED_STEPS_PER_VARIANCE;
    }
    return unit * sqrt(fmax(real, even) / (double)divide_up(sample->count, stride));
}

/* The magnitude below which that share of the non-zero values lie, to within an eighth of an
 * octave. */
struct magnitudes {
    double tenth;
    double median;
    double nine_tenths;
};

static struct magnitudes find_magnitudes(const struct h5press_neighbours *sample)
{
    enum { PER_OCTAVE = 8, OCTAVES = 128, CLASSES = PER_OCTAVE * OCTAVES };
    double unit = unit_of(sample);
    size_t counts[CLASSES] = {0};
    size_t total = 0;
    for (size_t i = 0; i < sample->count; i++)
        if (sample->at[i].first != 0) {
            double below = -PER_OCTAVE * log2(fabs(sample->at[i].first) / unit);
            counts[(size_t)fmin(below, CLASSES - 1)]++;
            total++;
        }
    struct magnitudes found = {0};
    for (size_t i = 0, larger = 0; i < CLASSES && larger < total; larger += counts[i++]) {
        double magnitude = unit * exp2(-(double)i / PER_OCTAVE);
        double share = (double)larger / (double)total;
        found.nine_tenths = share <= 0.1 ? magnitude : found.nine_tenths;
        found.median = share <= 0.5 ? magnitude : found.median;
        found.tenth = share <= 0.9 ? magnitude : found.tenth;
    }
    return found;
}

/* The largest of 1, 2 or 5 times a power of ten that is within both limits. */
static struct h5press_rounding safe_error(const struct h5press_neighbours *sample, double largest,
                                          double rms_limit, size_t size)
{
    static const double leading_digits[] = {5, 2, 1};
    struct h5press_error ignored;
    for (int exponent = (int)floor(log10(fmin(largest, 2 * rms_limit)));; exponent--)
        for (size_t i = 0; i < COUNT_OF(leading_digits); i++) {
            double bound = leading_digits[i] * pow(10, exponent);
            struct h5press_rounding rounding = h5press_rounding_within(bound);
            if (!h5press_rounding_check(rounding, &ignored))
                return H5PRESS_NO_ROUNDING;
            if (bound <= largest && rms_error(sample, rounding, size) <= rms_limit)
                return rounding;
        }
}

bool h5press_find_safe_roundings(const struct h5press_dataset *dataset,
                                 const struct h5press_variable *variable, double share,
                                 struct h5press_safe_roundings *safe, struct h5press_error *error)
{
    size_t size = dataset->element_size;
    int along = main_axis(&dataset->whole);
    SCOPED_NEIGHBOURS sample = {0};
    if (!h5press_sample_neighbours(dataset, variable, along, MAIN_PAIRS, &sample, error))
        return false;
    *safe = (struct h5press_safe_roundings){
        .bits = {H5PRESS_ROUND_BITS, h5press_informative_bits(&sample, size, share)},
        .largest_magnitude = unit_of(&sample)};
    safe->informative_bits = safe->bits.precision;
    if (safe->bits.precision < 0) {
        safe->reason = REASON_UNRELATED_NEIGHBOURS;
        return true;
    }

    double limit = fmin(share_of_deviation * deviation(&sample),
                        share_of_difference * rms_difference(&sample));
    for (int axis = 0; axis < dataset->whole.rank; axis++) {
        SCOPED_NEIGHBOURS other = {0};
        if (axis != along && dataset->whole.count[axis] > 1 &&
            !h5press_sample_neighbours(dataset, variable, axis, OTHER_PAIRS, &other, error))
            return false;
        if (other.count > 0)
            limit = fmin(limit, share_of_difference * rms_difference(&other));
    }
    limit *= margin;

    struct magnitudes magnitudes = find_magnitudes(&sample);
    double informative = h5press_step_near(safe->bits, magnitudes.median, size) / 2;
    while (!h5press_changes_nothing(safe->bits, size) &&
           rms_error(&sample, safe->bits, size) > limit)
        safe->bits.precision++;
    if (h5press_changes_nothing(safe->bits, size))
        safe->reason = REASON_ALL_BITS_NEEDED;
    else if (magnitudes.nine_tenths < wide_ratio * magnitudes.tenth && variable->scale == 1)
        safe->error = safe_error(&sample, informative, limit, size);
    return true;
}
