#include "filters/predict/scaled/find_scale.h"

#include <math.h>

enum {
    MAX_STEPS_IN_GAP = 64,  /* in the smallest gap between clues */
    MIN_SLACKS_IN_STEP = 3, /* a finer step cannot be told from rounding */
    CLEAR_SLACKS_IN_STEP = 32,
    CLUES_FOR_CLEAR_STEP = 10,
    CLUES_FOR_ANY_STEP = 32,
    CLUES_PER_STRAY = 16,
    CLUES_PER_MISS = 64, /* with fewer misses, the writer's own terms are not worth a search */
    MAX_DECIMALS = 9,
    SHORT_RANGE = 1 << 16, /* of the integers that a writer packs */
};

static const double most_steps = 0x1p30; /* between two clues */

static double power_of_two_below(double value)
{
    return ieee_value(ieee_bits(value, 8) & ieee_infinity(8), 8);
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

double h5press_last_place(double value, bool narrow)
{
    return narrow ? larger(power_of_two_below(value) * 0x1p-23, 0x1p-149)
                  : larger(power_of_two_below(value) * 0x1p-52, 0x1p-1000);
}

static double lowest_bit(double positive)
{
    uint64_t bits = ieee_bits(positive, 8);
    double power = power_of_two_below(positive);
    return power == positive ? power : positive - ieee_value(bits & (bits - 1), 8);
}

/* Shell's sort. It is several times as fast as qsort() on so few. */
static void sort(double *values, size_t count)
{
    static const uint8_t strides[] = {57, 23, 10, 4, 1};
    for (size_t pass = 0; pass < COUNT_OF(strides); pass++)
        for (size_t stride = strides[pass], i = stride; i < count; i++) {
            double value = values[i];
            size_t at = i;
            for (; at >= stride && values[at - stride] > value; at -= stride)
                values[at] = values[at - stride];
            values[at] = value;
        }
}

/* Leaves the distinct clues in order, without an end that lies far out, as a fill does. */
static void tidy(struct clues *clues)
{
    double *at = clues->at;
    sort(at, clues->count);
    size_t count = 0;
    for (size_t i = 0; i < clues->count; i++)
        if (count == 0 || at[i] != at[count - 1])
            at[count++] = at[i];
    if (count > CLUES_FOR_CLEAR_STEP && at[count - 1] - at[count - 2] > at[count - 2] - at[0])
        count--;
    if (count > CLUES_FOR_CLEAR_STEP && at[1] - at[0] > at[count - 1] - at[1])
        memmove(at, at + 1, --count * sizeof *at);
    clues->count = count;
}

static double nearest_zero(const struct clues *clues)
{
    double best = clues->at[0];
    for (size_t i = 1; i < clues->count; i++)
        best = fabs(clues->at[i]) < fabs(best) ? clues->at[i] : best;
    return best;
}

/* How far a value is from the line, and in *steps its nearest point. */
static double off_line(const struct line *line, double value, double *steps)
{
    *steps = nearest_integer((value - line->origin) / line->step);
    return value - line->origin - *steps * line->step;
}

/*
 * Moves the line by least squares to the clues within `reach`, unless too many are not. A float is
 * the more precise the smaller it is, down to the magnitude `floor`, and is weighted so.
 */
static bool refine(const struct clues *clues, double reach, double floor, struct line *line)
{
    double total = 0, by_steps = 0, by_squares = 0, by_off = 0, by_both = 0;
    size_t strays = 0;
    for (size_t i = 0; i < clues->count; i++) {
        double steps = 0;
        double off = off_line(line, clues->at[i], &steps);
        if (!(fabs(off) <= reach)) {
            strays++;
            continue;
        }
        double weight = floor / larger(fabs(clues->at[i]), floor);
        weight *= weight;
        total += weight;
        by_steps += weight * steps;
        by_squares += weight * steps * steps;
        by_off += weight * off;
        by_both += weight * steps * off;
    }
    double spread = total * by_squares - by_steps * by_steps;
    if (strays > clues->count / CLUES_PER_STRAY || !(spread > 0))
        return false;
    double slope = (total * by_both - by_steps * by_off) / spread;
    line->step += slope;
    line->origin += (by_off - slope * by_steps) / total;
    return true;
}

/*
 * The step, if the first of the sorted gaps has `steps` of them, or 0. Each gap is within `slack`
 * of a multiple, and makes the step precise enough for the next.
 */
static double step_of_gaps(const double *gaps, size_t count, double steps, double slack)
{
    enum { MOST_ADDED_SLACKS = 4 }; /* the errors of many gaps mostly cancel */
    double length = gaps[0];
    size_t strays = 0;
    for (size_t i = 1; i < count; i++) {
        double step = length / steps;
        double more = nearest_integer(gaps[i] / step);
        double doubt = slack * (1 + more / steps * (double)min_u64(i, MOST_ADDED_SLACKS));
        if (fabs(gaps[i] - more * step) <= doubt) {
            length += gaps[i];
            steps += more;
        } else if (++strays > (i + CLUES_PER_STRAY / 2) / (CLUES_PER_STRAY / 2) - 1) {
            return 0;
        }
    }
    return length / steps;
}

/* A line that the clues miss by no more than rounding explains. */
static bool find_rounded_line(const struct clues *clues, double *gaps, double slack,
                              struct line *line)
{
    size_t count = clues->count;
    double range = clues->at[count - 1] - clues->at[0];
    double largest = larger(-clues->at[0], clues->at[count - 1]);
    double finest =
        slack * (count < CLUES_FOR_ANY_STEP ? CLEAR_SLACKS_IN_STEP : MIN_SLACKS_IN_STEP);
    finest = larger(finest, range / most_steps);
    for (size_t i = 0; i + 1 < count; i++)
        if (gaps[i] < finest)
            return false;
    sort(gaps, count - 1);
    for (unsigned steps = 1; steps <= MAX_STEPS_IN_GAP && gaps[0] >= steps * finest; steps++) {
        double step = step_of_gaps(gaps, count - 1, steps, slack);
        *line = (struct line){clues->at[count / 2], step, 2 * slack * step / range};
        if (step > 0 && refine(clues, step / 3, largest, line) &&
            refine(clues, slack, largest, line))
            return true;
    }
    return false;
}

bool h5press_find_line(struct clues *clues, struct line *line)
{
    tidy(clues);
    size_t count = clues->count;
    if (count < FEWEST_CLUES)
        return false;
    double gaps[MAX_CLUES];
    double binary = (double)INFINITY; /* the largest power of two that divides all gaps */
    for (size_t i = 0; i + 1 < count; i++) {
        gaps[i] = clues->at[i + 1] - clues->at[i];
        double bit = lowest_bit(gaps[i]);
        binary = bit < binary ? bit : binary;
    }
    double largest = larger(-clues->at[0], clues->at[count - 1]);
    if (largest > largest_term)
        return false;
    /* A writer rounds twice. After a subtraction, its errors are as coarse as all the values. */
    double place = h5press_last_place(largest, clues->narrow);
    double slack = larger(place, binary) * (clues->narrow ? 1.25 : 4);
    if (count >= CLUES_FOR_CLEAR_STEP && find_rounded_line(clues, gaps, slack, line))
        return true;
    *line = (struct line){clues->at[0], binary, 0};
    return binary > place && clues->at[count - 1] - clues->at[0] < binary * most_steps;
}

static double integer_of(const struct scale *scale, double value)
{
    return nearest_integer((value / scale->factor - scale->offset) / scale->step);
}

static size_t count_misses(const struct clues *clues, struct scale scale)
{
    size_t misses = 0;
    for (size_t i = 0; i < clues->count; i++)
        misses += scale_value(scale, integer_of(&scale, clues->at[i])) != clues->at[i];
    return misses;
}

/* GRIB's steps: a power of two, times a factor that ecCodes gets by dividing by 10 repeatedly. */
static bool find_short_step(const struct line *line, struct scale *scale)
{
    double factor = 1;
    for (unsigned decimals = 0; decimals <= MAX_DECIMALS; decimals++) {
        double step = power_of_two_below(line->step / factor * 1.5);
        if (fabs(step * factor - line->step) <= line->error) {
            *scale = (struct scale){step, 0, factor, scale->narrowing};
            return true;
        }
        factor /= 10;
    }
    return false;
}

/* 0, 1, -1, 2, -2 and so on. */
static double outwards(size_t index)
{
    return -(double)(int32_t)unzigzag((uint32_t)index);
}

/* Clues with their steps from the first, which is the most precise. */
struct counted {
    size_t count;
    double values[MAX_CLUES];
    double steps[MAX_CLUES];
    size_t hardest; /* the one that refuted the last guess */
};

/* Sets the offset so that the first clue has the integer `first`. Do all clues then come out? */
static bool guess_holds(struct counted *clues, double first, struct scale *scale)
{
    bool narrow = scale->narrowing == NARROW_EACH;
    scale->offset =
        narrowed_if(narrow, clues->values[0] - narrowed_if(narrow, first * scale->step));
    for (size_t left = clues->count; left > 0; left--) {
        size_t i = clues->hardest;
        if (scale_value(*scale, first + clues->steps[i]) != clues->values[i])
            return false;
        clues->hardest = i + 1 < clues->count ? i + 1 : 0;
    }
    return true;
}

/*
 * Unpacking by `k * gain + offset` rounds twice, so only the writer's own gain and its own zero of
 * k give every value. With any others, values near zero need long corrections.
 *
 * The gain is a float next to `step`. Zero may be at the value 0. Or the lowest clue, such as no
 * rain, is the lowest that was packed. Or else zero is sought near the data.
 */
static bool find_writers_terms(const struct clues *clues, const struct line *line, double step,
                               size_t tries, struct scale *found)
{
    enum { GAINS = 5 };
    static const int16_t lowest_integers[] = {0, 1, -32765, -32766, -32767, -32768};
    double anchor = nearest_zero(clues);
    struct counted counted = {.count = clues->count, .values = {anchor}};
    for (size_t i = 0, next = 1; i < clues->count; i++)
        if (clues->at[i] != anchor) {
            counted.values[next] = clues->at[i];
            counted.steps[next++] = nearest_integer((clues->at[i] - anchor) / line->step);
        }
    double middle = (clues->at[0] + clues->at[clues->count - 1]) / 2;
    double from_middle = nearest_integer((anchor - middle) / step);
    double from_zero = nearest_integer(anchor / step);
    double from_lowest = nearest_integer((anchor - clues->at[0]) / step);
    struct scale guesses[GAINS];
    for (size_t i = 0; i < GAINS; i++) {
        double gain = narrowed_if(clues->narrow, step) +
                      outwards(i) * h5press_last_place(step, clues->narrow);
        guesses[i] = (struct scale){gain, 0, 1, clues->narrow ? NARROW_EACH : NARROW_NOTHING};
        *found = guesses[i];
        if (fabs(from_zero) < most_steps && guess_holds(&counted, from_zero, found))
            return true;
        for (size_t end = 0; end < COUNT_OF(lowest_integers); end++)
            if (guess_holds(&counted, from_lowest + lowest_integers[end], found))
                return true;
    }
    for (size_t i = 0; i < GAINS; i++) {
        *found = guesses[i];
        for (size_t shift = 0; shift < SHORT_RANGE && tries > 0; shift++, tries--)
            if (guess_holds(&counted, from_middle + outwards(shift), found))
                return true;
    }
    return false;
}

/*
 * Each clue stands for the numbers that round to it. This moves the line until it passes through
 * all of those, if it can, by bisecting its step. Least squares gets near, but seldom there.
 */
static void thread_line(const struct clues *clues, struct line *line)
{
    enum { HALVINGS = 16 };
    double steps[MAX_CLUES] = {0}, lows[MAX_CLUES] = {0}, highs[MAX_CLUES] = {0};
    size_t count = 0;
    for (size_t i = 0; i < clues->count; i++) {
        double off = off_line(line, clues->at[i], &steps[count]);
        double reach = h5press_last_place(clues->at[i], true) / 2;
        lows[count] = off - reach;
        highs[count] = off + reach;
        count += fabs(off) < line->step / 3;
    }
    double slope = 0;
    double change = line->error;
    for (unsigned round = 0; round < HALVINGS && count > 0; round++) {
        double low = -(double)INFINITY, high = (double)INFINITY, low_at = 0, high_at = 0;
        for (size_t i = 0; i < count; i++) {
            if (lows[i] - slope * steps[i] > low) {
                low_at = steps[i];
                low = lows[i] - slope * low_at;
            }
            if (highs[i] - slope * steps[i] < high) {
                high_at = steps[i];
                high = highs[i] - slope * high_at;
            }
        }
        if (round == HALVINGS - 1 && low <= high)
            *line = (struct line){line->origin + (low + high) / 2, line->step + slope, 0};
        change /= 2;
        slope += low_at > high_at ? change : -change;
    }
}

bool h5press_find_scale(const struct clues *clues, const struct line *line, size_t tries,
                        struct scale *scale)
{
    enum narrowing narrowing = clues->narrow ? NARROW_RESULT : NARROW_NOTHING;
    *scale = (struct scale){.narrowing = narrowing};
    bool is_short = find_short_step(line, scale);
    size_t misses = SIZE_MAX;
    if (is_short)
        misses = count_misses(clues, with_phase(*scale, h5press_find_phase(clues, scale)));
    if (misses == 0)
        return false;

    double anchor = nearest_zero(clues);
    struct line precise = {anchor, line->step, line->error};
    if (!refine(clues, line->step / 3, larger(fabs(anchor), line->step), &precise))
        precise = *line;
    if (clues->narrow)
        thread_line(clues, &precise);
    struct scale fitted = {precise.step, anchor == 0 ? 0 : precise.origin, 1, narrowing};
    size_t fitted_misses = count_misses(clues, fitted);
    struct scale writers;
    if (min_u64(misses, fitted_misses) > clues->count / CLUES_PER_MISS &&
        find_writers_terms(clues, line, is_short ? scale->step * scale->factor : line->step, tries,
                           &writers)) {
        *scale = writers;
        return true;
    }
    if (fitted_misses < misses)
        *scale = fitted;
    return fitted_misses < misses;
}

enum fit h5press_try_scale(const struct clues *clues, const struct scale *scale)
{
    double step = scale->step * scale->factor;
    double inverse = 1 / step;
    double origin = clues->count ? clues->at[0] : 0;
    size_t strays = 0;
    uint32_t divisor = 0; /* of all the steps from the first clue */
    for (size_t i = 1; i < clues->count; i++) {
        double exact = (clues->at[i] - origin) * inverse;
        double steps = nearest_integer(exact);
        double place = h5press_last_place(larger(fabs(clues->at[i]), fabs(origin)), clues->narrow);
        double reach = larger(1.0 / CLEAR_SLACKS_IN_STEP, place * inverse);
        if (!(fabs(steps) < most_steps && fabs(exact - steps) <= reach && reach < 0.5)) {
            strays++;
            continue;
        }
        for (uint32_t rest = (uint32_t)fabs(steps); divisor != 1 && rest != 0;) {
            uint32_t next = divisor % rest;
            divisor = rest;
            rest = next;
        }
    }
    if (strays > clues->count / CLUES_PER_STRAY)
        return FIT_NONE;
    return divisor > 1 && clues->count >= CLUES_FOR_CLEAR_STEP ? FIT_TOO_FINE : FIT_GOOD;
}

uint64_t h5press_find_phase(const struct clues *clues, const struct scale *scale)
{
    if (clues->count == 0)
        return 0;
    /* Each clue allows the phases that round to it. The most precise one has the first word. */
    double anchor = nearest_zero(clues);
    double inverse = 1 / (scale->step * scale->factor);
    double origin = scale->offset * scale->factor;
    double doubt = (clues->narrow ? 0.5 : 4) * inverse; /* in last places, as steps */
    double exact = (anchor - origin) * inverse;
    double phase = exact - nearest_integer(exact);
    double above = h5press_last_place(anchor, clues->narrow) * doubt;
    double below = -above;
    if (!(fabs(exact) < 2 * most_steps && above < 1))
        return 0;
    for (size_t i = 0; i < clues->count; i++) {
        double steps = (clues->at[i] - origin) * inverse - phase;
        double off = steps - nearest_integer(steps);
        double reach = h5press_last_place(clues->at[i], clues->narrow) * doubt;
        if (off - reach <= above && off + reach >= below) {
            below = larger(below, off - reach);
            above = -larger(-above, -off - reach);
        }
    }
    /* The number with the most trailing zeros between the ends, where a value would be a tie. */
    uint64_t low = (uint64_t)(int64_t)nearest_integer((phase + below + 2) / phase_unit);
    uint64_t high = (uint64_t)(int64_t)nearest_integer((phase + above + 2) / phase_unit);
    if (high > low + 1) {
        high--;
        high &= UINT64_MAX << (63 - __builtin_clzll(low ^ high));
    }
    return high & ((UINT64_C(1) << PHASE_BITS) - 1);
}
