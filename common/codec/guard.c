/*
 * Rounding a chunk again must change nothing, so whatever is spared once must be spared again. Each
 * test below is therefore one that rounding the other values cannot turn from true to false.
 */
#include "common/codec/guard.h"

#include "common/codec/ends.h"
#include "common/codec/fpenv.h"
#include "common/ieee.h"

#include <math.h>

enum {
    SMALLEST_PILE = 8, /* values at a limit */
    PILE_FACTOR = 4,   /* a limit or a marker is this many times as frequent as its neighbour */
};

/* Below this error bound, nobody who rounds expects a whole number to change. */
static const double half = 0.5;

/* Markers that are also sought among the data, each with the next number of as many digits. */
static const struct {
    double marker;
    double neighbour;
} common_markers[] = {
    {-9.99, -9.98},     {-99, -98},           {-99.9, -99.8},     {-99.99, -99.98},
    {-999, -998},       {-999.9, -999.8},     {-999.99, -999.98}, {-9999, -9998},
    {-9999.9, -9999.8}, {-9999.99, -9999.98}, {1e20, 9e19},
};

struct chunk {
    const struct h5press_element *element;
    const uint8_t *bytes;
    size_t count;
    struct h5press_rounding rounding;
    struct h5press_ends ends;
};

static double as_element(const struct chunk *chunk, double value)
{
    return ieee_value(ieee_bits(value, chunk->element->size), chunk->element->size);
}

static double rounded(const struct chunk *chunk, double value)
{
    return h5press_round_number(chunk->rounding, value, chunk->element->size);
}

static bool is_on_grid(const struct chunk *chunk, double value)
{
    return rounded(chunk, value) == value;
}

static bool spares_whole_numbers(struct h5press_rounding rounding)
{
    return rounding.kind == H5PRESS_ROUND_ERROR && h5press_error_bound(rounding) < half;
}

static size_t occurrences(const struct chunk *chunk, double value)
{
    size_t count = 0;
    h5press_tally(chunk->element, chunk->bytes, chunk->count, &value, 1, &count);
    return count;
}

/* Whether a value that occurs `count` times is far more frequent than the one beside it. Rounding
 * piles values up on the grid, so a neighbour that is there says nothing. Nor does a marker. */
static bool is_pile(const struct chunk *chunk, size_t count, double neighbour)
{
    return is_on_grid(chunk, neighbour) || h5press_is_spelt_as_marker(neighbour) ||
           count > PILE_FACTOR * occurrences(chunk, neighbour);
}

/* Whether the field saturates at the value that one side of the ends has at `depth`. */
static bool is_limit(const struct chunk *chunk, enum h5press_side side, size_t depth)
{
    double end = h5press_on_side(side, chunk->ends.at[side][depth]);
    /* A fraction or a percentage may reach its limit just once in a chunk. */
    if (spares_whole_numbers(chunk->rounding) && (fabs(end) == 1 || fabs(end) == 100))
        return true;
    if (!chunk->ends.is_repeated[side][depth])
        return false;
    size_t count = occurrences(chunk, end);
    if (count < SMALLEST_PILE)
        return false;
    struct h5press_interval further_in = {side == H5PRESS_LOW ? end : -INFINITY,
                                          side == H5PRESS_LOW ? INFINITY : end};
    struct h5press_ends rest = {0};
    h5press_ends_scan(&rest, chunk->element, chunk->bytes, chunk->count, further_in);
    return rest.length == 0 || is_pile(chunk, count, h5press_on_side(side, rest.at[side][0]));
}

/* The bound of what may be rounded, as the side holds its values; -infinity if none is needed. */
static double find_bound(const struct chunk *chunk, enum h5press_side side, size_t markers)
{
    const double *at = chunk->ends.at[side];
    if (!is_on_grid(chunk, at[markers]) && is_limit(chunk, side, markers))
        return at[markers];
    bool is_at_risk = markers > 0 && rounded(chunk, at[markers]) <= at[markers - 1];
    for (size_t i = 0; i < markers; i++)
        is_at_risk |= !is_on_grid(chunk, at[i]);
    if (!is_at_risk)
        return -INFINITY;
    /* Nothing may become a marker, so the bound is the next float. */
    return chunk->element->size == sizeof(float) ? nextafterf((float)at[markers - 1], INFINITY)
                                                 : nextafter(at[markers - 1], INFINITY);
}

/* The most frequent of the common markers that lie among the data, or infinity. */
static double find_marker_within(const struct chunk *chunk, struct h5press_interval data)
{
    enum { MOST = COUNT_OF(common_markers) };
    double markers[MOST];
    double neighbours[MOST];
    size_t wanted = 0;
    for (size_t i = 0; i < MOST; i++) {
        double marker = as_element(chunk, common_markers[i].marker);
        if (marker >= data.low && marker <= data.high && !is_on_grid(chunk, marker)) {
            neighbours[wanted] = as_element(chunk, common_markers[i].neighbour);
            markers[wanted++] = marker;
        }
    }
    size_t counts[MOST];
    h5press_tally(chunk->element, chunk->bytes, chunk->count, markers, wanted, counts);
    double found = INFINITY;
    size_t most = 0;
    for (size_t i = 0; i < wanted; i++)
        if (counts[i] > most && is_pile(chunk, counts[i], neighbours[i])) {
            found = markers[i];
            most = counts[i];
        }
    return found;
}

/* Whether all that the guard would round is whole. */
static bool is_whole(const struct chunk *chunk, struct h5press_guarded guarded)
{
    guarded.rounding = (struct h5press_rounding){H5PRESS_ROUND_DIGITS, 0};
    EACH_STRIP(strip, chunk->element, chunk->bytes, chunk->count)
    {
        uint8_t whole[H5PRESS_STRIP_BYTES];
        h5press_round_guarded(&guarded, chunk->element, whole, strip.values, strip.count);
        if (memcmp(whole, strip.values, strip.count * chunk->element->size) != 0)
            return false;
    }
    return true;
}

struct h5press_guarded h5press_guard(struct h5press_rounding rounding,
                                     const struct h5press_element *element, const uint8_t *data,
                                     size_t bytes)
{
    const struct h5press_guarded exact = h5press_unguarded(H5PRESS_NO_ROUNDING);
    if (element->kind != H5PRESS_FLOAT || h5press_changes_nothing(rounding, element->size))
        return exact;
    struct chunk chunk = {element, data, bytes / element->size, rounding, {0}};
    h5press_find_ends(element, data, chunk.count, rounding, &chunk.ends);
    if (chunk.ends.length < 2)
        return exact;

    struct h5press_marker_counts markers =
        h5press_count_markers(&chunk.ends, chunk.count, rounding, element->size);
    size_t below = markers.on[H5PRESS_LOW];
    size_t above = markers.on[H5PRESS_HIGH];
    struct h5press_interval range = {chunk.ends.at[H5PRESS_LOW][below],
                                     -chunk.ends.at[H5PRESS_HIGH][above]};
    if (range.low > range.high)
        return exact;
    struct h5press_guarded guarded = {.rounding = rounding,
                                      .inside = {find_bound(&chunk, H5PRESS_LOW, below),
                                                 -find_bound(&chunk, H5PRESS_HIGH, above)},
                                      .marker = find_marker_within(&chunk, range)};
    guarded.spares =
        isfinite(guarded.inside.low) || isfinite(guarded.inside.high) || isfinite(guarded.marker);
    return spares_whole_numbers(rounding) && is_whole(&chunk, guarded) ? exact : guarded;
}

void h5press_round_guarded(const struct h5press_guarded *guarded,
                           const struct h5press_element *element, uint8_t *out, const uint8_t *in,
                           size_t count)
{
    if (!guarded->spares) {
        h5press_round_native(guarded->rounding, element, out, in, count);
        return;
    }
    size_t size = element->size;
    for (size_t at = 0; at < count * size; at += H5PRESS_STRIP_BYTES) {
        _Alignas(64) uint8_t on_grid[H5PRESS_STRIP_BYTES];
        size_t length = min_u64(count * size - at, H5PRESS_STRIP_BYTES) / size;
        h5press_round_native(guarded->rounding, element, on_grid, in + at, length);
        KERNEL(h5press_choose_rounded)
        (guarded->inside, guarded->marker, in + at, on_grid, out + at, length, size);
    }
}

void h5press_round_in_place(const struct h5press_guarded *guarded,
                            const struct h5press_element *element, uint8_t *chunk, size_t bytes)
{
    if (guarded->rounding.kind == H5PRESS_ROUND_NONE)
        return;
    if (h5press_element_is_native(element)) {
        h5press_round_guarded(guarded, element, chunk, chunk, bytes / element->size);
        return;
    }
    EACH_STRIP(strip, element, chunk, bytes / element->size)
    {
        h5press_round_guarded(guarded, element, strip.room, strip.values, strip.count);
        h5press_elements_store(element, chunk, bytes, strip.first, strip.count, strip.room);
    }
}

void h5press_round_chunk(struct h5press_rounding rounding, const struct h5press_element *element,
                         uint8_t *chunk, size_t bytes)
{
    h5press_fpenv saved = h5press_fpenv_enter();
    struct h5press_guarded guarded = h5press_guard(rounding, element, chunk, bytes);
    h5press_round_in_place(&guarded, element, chunk, bytes);
    h5press_fpenv_leave(saved);
}
