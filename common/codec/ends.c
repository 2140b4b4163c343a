#include "common/codec/ends.h"

#include "common/ieee.h"

#include <float.h>
#include <math.h>

enum {
    INNERMOST = H5PRESS_END_LENGTH - 1,
    /* Among fewer values some stand apart by chance, so a marker must be this much further off. */
    FEWEST_VALUES = 16,
    TINY_FACTOR = 32,
};

/* Returns whether the side has gained a value. */
static bool insert(double *side, size_t length, double value)
{
    size_t place = length;
    while (place > 0 && value < side[place - 1])
        place--;
    if (place == H5PRESS_END_LENGTH || (place > 0 && value == side[place - 1]))
        return false;
    for (size_t i = min_u64(length, INNERMOST); i > place; i--)
        side[i] = side[i - 1];
    side[place] = value;
    return true;
}

void h5press_ends_add(struct h5press_ends *ends, double value)
{
    if (!isfinite(value))
        return;
    insert(ends->at[H5PRESS_HIGH], ends->length, -value);
    if (insert(ends->at[H5PRESS_LOW], ends->length, value) && ends->length < H5PRESS_END_LENGTH)
        ends->length++;
}

bool h5press_is_spelt_as_marker(double value)
{
    /* The least such numbers are -9.9 and 9.99. A single digit counts from a billion on. */
    enum { DIGITS = 6, FEWEST_NINES = 3, FEWEST_NEGATIVE_NINES = 2, FEWEST_OTHERS = 4 };
    static const double least = 9;
    static const double huge = 1e9;
    double magnitude = fabs(value);
    if (magnitude < least)
        return false;
    /* A marker may have passed through a float32, whatever its type is now. */
    double scaled = magnitude / pow(10, floor(log10(magnitude)) - (DIGITS - 1));
    if (fabs(scaled - rint(scaled)) > scaled * FLT_EPSILON)
        return false;
    long digits = lrint(scaled);
    while (digits % 10 == 0)
        digits /= 10;
    if (digits < 10)
        return magnitude >= huge;
    long last = digits % 10;
    int length = 0;
    for (; digits % 10 == last; digits /= 10)
        length++;
    int fewest_nines = value < 0 ? FEWEST_NEGATIVE_NINES : FEWEST_NINES;
    return digits == 0 && length >= (last == 9 ? fewest_nines : FEWEST_OTHERS);
}

/* Ends as they will be once they are rounded. */
struct view {
    double at[H5PRESS_SIDES][H5PRESS_END_LENGTH];
    const struct h5press_ends *ends;
    struct h5press_rounding rounding;
    size_t size;
    bool is_tiny;
};

static struct view view_of(const struct h5press_ends *ends, struct h5press_rounding rounding,
                           size_t size)
{
    struct view view = {.ends = ends, .rounding = rounding, .size = size};
    for (enum h5press_side side = 0; side < H5PRESS_SIDES; side++)
        for (size_t i = 0; i < ends->length; i++)
            view.at[side][i] = h5press_round_number(rounding, ends->at[side][i], size);
    return view;
}

/* Whether the outer `count` values of a side are markers, beside data of that width. */
static bool are_markers(const struct view *view, enum h5press_side side, size_t count, double width)
{
    for (const double *at = view->at[side]; count > 0; count--) {
        double step = h5press_step_near(view->rounding, at[count], view->size);
        double near = view->is_tiny ? TINY_FACTOR * (width > 0 ? width : fabs(at[count])) : width;
        if (at[count] - at[count - 1] > near + step)
            return true;
        if (!h5press_is_spelt_as_marker(h5press_on_side(side, view->ends->at[side][count - 1])))
            return false;
    }
    return true;
}

/* The width of what lies between that many markers; negative unless they are markers. */
static double width_between(const struct view *view, size_t below, size_t above)
{
    double width = -view->at[H5PRESS_HIGH][above] - view->at[H5PRESS_LOW][below];
    bool holds = width >= 0 && are_markers(view, H5PRESS_LOW, below, width) &&
                 are_markers(view, H5PRESS_HIGH, above, width);
    return holds ? width : -1;
}

struct h5press_marker_counts h5press_count_markers(const struct h5press_ends *ends, size_t count,
                                                   struct h5press_rounding rounding, size_t size)
{
    struct view view = view_of(ends, rounding, size);
    struct h5press_marker_counts counts = {{0, 0}};
    view.is_tiny = count < FEWEST_VALUES;
    for (size_t below = 0; below < ends->length; below++)
        for (size_t above = 0; above < ends->length; above++)
            if (width_between(&view, below, above) >= 0)
                counts = (struct h5press_marker_counts){{max_u64(counts.on[H5PRESS_LOW], below),
                                                         max_u64(counts.on[H5PRESS_HIGH], above)}};
    return counts;
}

struct h5press_interval h5press_range_of_data(const struct h5press_ends *ends)
{
    if (ends->length == 0)
        return (struct h5press_interval){INFINITY, -INFINITY};
    struct view view = view_of(ends, H5PRESS_NO_ROUNDING, sizeof(double));
    struct h5press_interval range = {ends->at[H5PRESS_LOW][0], -ends->at[H5PRESS_HIGH][0]};
    for (size_t below = 0; below < ends->length; below++)
        for (size_t above = 0; above < ends->length; above++) {
            double width = width_between(&view, below, above);
            if (width > 0 && width < range.high - range.low)
                range = (struct h5press_interval){ends->at[H5PRESS_LOW][below],
                                                  -ends->at[H5PRESS_HIGH][above]};
        }
    return range;
}

struct h5press_columns h5press_ends_scan(struct h5press_ends *ends,
                                         const struct h5press_element *element,
                                         const uint8_t *chunk, size_t count,
                                         struct h5press_interval inside)
{
    struct h5press_columns columns = h5press_scan_columns(element, chunk, count, inside);
    for (size_t i = 0; i < columns.count; i++) {
        h5press_ends_add(ends, columns.lowest[i]);
        h5press_ends_add(ends, columns.highest[i]);
    }
    return columns;
}

static bool is_in_several(const double *extremes, size_t count, double value)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += extremes[i] == value;
    return found > 1;
}

/* Whether no marker can lie at `depth` or further in, given that the ends are exact up to it. */
static bool is_settled(const struct h5press_ends *ends, size_t depth,
                       struct h5press_rounding rounding, size_t size)
{
    if (ends->length < H5PRESS_END_LENGTH)
        return false;
    struct view view = view_of(ends, rounding, size);
    double least_width = -view.at[H5PRESS_HIGH][INNERMOST] - view.at[H5PRESS_LOW][INNERMOST];
    for (enum h5press_side side = 0; side < H5PRESS_SIDES; side++)
        if (view.at[side][INNERMOST] - view.at[side][depth] > least_width ||
            h5press_is_spelt_as_marker(h5press_on_side(side, ends->at[side][depth])))
            return false;
    return true;
}

/*
 * Each pass takes the extremes of every column, among the values inside those of the pass before.
 * That makes one more value of each end exact. The columns' other extremes bound the rest, and for
 * ordinary data they show after a single pass that there is no marker.
 */
void h5press_find_ends(const struct h5press_element *element, const uint8_t *chunk, size_t count,
                       struct h5press_rounding rounding, struct h5press_ends *ends)
{
    struct h5press_interval inside = {-INFINITY, INFINITY};
    for (size_t depth = 0; depth < H5PRESS_END_LENGTH; depth++) {
        struct h5press_columns columns = h5press_ends_scan(ends, element, chunk, count, inside);
        inside =
            (struct h5press_interval){ends->at[H5PRESS_LOW][depth], -ends->at[H5PRESS_HIGH][depth]};
        if (ends->length <= depth || inside.low >= inside.high) {
            /* The sides have met, so there are only a few values, and any may be repeated. */
            memset(ends->is_repeated, true, sizeof ends->is_repeated);
            return;
        }
        ends->is_repeated[H5PRESS_LOW][depth] =
            is_in_several(columns.lowest, columns.count, inside.low);
        ends->is_repeated[H5PRESS_HIGH][depth] =
            is_in_several(columns.highest, columns.count, inside.high);
        if (is_settled(ends, depth, rounding, element->size))
            return;
    }
}
