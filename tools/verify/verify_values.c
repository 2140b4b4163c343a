/*
 * Values are compared batch by batch. Where rounding is claimed, a strip of the original is rounded
 * as repack would round it. That settles nearly every value at once, and only the rest, such as
 * another program's ties, are searched for one by one.
 */
#include "tools/verify/verify_steps.h"

#include "common/ieee.h"
#include "tools/file/dataset_io.h"

#include <float.h>
#include <math.h>

enum { STRIP = 1024 };

struct comparison {
    const struct h5press_verifier *verifier;
    const struct h5press_dataset *a;
    const struct h5press_dataset *b;
    const struct h5press_type_tree *tree;
    const struct h5press_claims *claims;
    const struct h5press_variable *variable;
    struct h5press_value_findings *findings;
};

/* Floats in this machine's byte order. */
struct strip {
    uint8_t original[STRIP * sizeof(double)];
    uint8_t rounded[STRIP * sizeof(double)];
    uint8_t expected[STRIP * sizeof(double)];
};

static bool is_marker(const struct comparison *comparison, double value)
{
    const struct h5press_parts *floats = &comparison->a->floats;
    for (size_t i = 0; i < COUNT_OF(floats->at); i++)
        if (floats->at[i].has_fill && value == ieee_value(floats->at[i].fill, floats->at[i].size))
            return true;
    return h5press_is_marker(comparison->variable, value);
}

/* Rounding neither makes nor removes a marker, and takes no value across the valid range's ends. */
static bool keeps_missing(const struct comparison *comparison, double original, double rounded)
{
    return !is_marker(comparison, original) && !is_marker(comparison, rounded) &&
           h5press_is_missing(comparison->variable, original) ==
               h5press_is_missing(comparison->variable, rounded);
}

/* Under a bound, any data may become other data. How far it has moved is judged at the end. */
ALWAYS_INLINE bool bound_covers(const struct comparison *comparison, size_t index, bool was_data,
                                double original, double rounded)
{
    const struct h5press_variable *variable = comparison->variable;
    if (was_data && h5press_is_data(variable, index, rounded))
        return true;
    if (original == rounded || (isnan(original) && isnan(rounded)))
        return true;
    /* Rounding makes zeros even where zero is the fill, and may move what is out of range. */
    bool may_move = was_data ? rounded == 0
                             : h5press_is_missing(variable, original) && isfinite(original) &&
                                   isfinite(rounded);
    return may_move && keeps_missing(comparison, original, rounded);
}

static bool steps_explain(const struct comparison *comparison, double original, double rounded,
                          size_t size)
{
    return h5press_claims_explain(comparison->claims, original, rounded, size) &&
           keeps_missing(comparison, original, rounded);
}

/* Returns the index of the first value that the claims do not explain, or `length`. */
ALWAYS_INLINE size_t check_strip(const struct comparison *comparison, const struct strip *strip,
                                 size_t length, size_t size, bool is_bounded)
{
    double values[STRIP];
    double changes[STRIP];
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        uint64_t original_bits = load_native(strip->original + i * size, size);
        uint64_t rounded_bits = load_native(strip->rounded + i * size, size);
        bool is_changed = rounded_bits != original_bits;
        bool is_expected = rounded_bits == load_native(strip->expected + i * size, size);
        double original = ieee_value(original_bits, size);
        double rounded = ieee_value(rounded_bits, size);
        /* A bound is on the data alone, but every change shows that a step was taken. */
        bool is_measured =
            (is_changed && !is_bounded) || h5press_is_data(comparison->variable, i, original);
        if (is_changed && !is_expected &&
            !(is_bounded ? bound_covers(comparison, i, is_measured, original, rounded)
                         : steps_explain(comparison, original, rounded, size)))
            return i;
        if (!is_measured)
            continue;
        values[count] = original;
        changes[count++] = rounded - original;
    }
    h5press_add_errors(&comparison->findings->errors, values, changes, count);
    return length;
}

/* Each of the four cases is compiled by itself. */
static size_t check_any_strip(const struct comparison *comparison, const struct strip *strip,
                              size_t length, size_t size)
{
    if (comparison->claims->is_bounded)
        return size == sizeof(float) ? check_strip(comparison, strip, length, sizeof(float), true)
                                     : check_strip(comparison, strip, length, sizeof(double), true);
    return size == sizeof(float) ? check_strip(comparison, strip, length, sizeof(float), false)
                                 : check_strip(comparison, strip, length, sizeof(double), false);
}

/* Of `count` floats, which may be the parts of elements. */
static size_t first_unexplained(const struct comparison *comparison, const uint8_t *a,
                                const uint8_t *b, size_t count)
{
    const struct h5press_claims *claims = comparison->claims;
    const struct h5press_element *element = &comparison->a->floats.at[0];
    const uint8_t *original = claims->first_is_rounded ? b : a;
    const uint8_t *rounded = claims->first_is_rounded ? a : b;
    size_t size = element->size;
    struct strip strip;
    uint8_t stored[STRIP * sizeof(double)];
    for (size_t first = 0; first < count; first += STRIP) {
        size_t length = min_u64(STRIP, count - first);
        memcpy(stored, original + first * size, length * size);
        for (size_t step = 0; step < claims->added.count; step++) {
            struct h5press_guarded rounding = h5press_unguarded(claims->added.at[step]);
            h5press_round_declared(comparison->variable, &rounding, stored, length * size);
        }
        h5press_elements_load(element, stored, length * size, 0, length, strip.expected);
        h5press_elements_load(element, original, count * size, first, length, strip.original);
        h5press_elements_load(element, rounded, count * size, first, length, strip.rounded);
        size_t index = check_any_strip(comparison, &strip, length, size);
        if (index < length)
            return first + index;
    }
    return count;
}

/* The index counts floats if the dataset has any, and otherwise elements. */
static void report(const struct comparison *comparison, const struct h5press_batch *batch,
                   size_t index)
{
    const struct h5press_element *element = &comparison->a->floats.at[0];
    hsize_t position[H5PRESS_RANK_LIMIT];
    size_t rest = index / max_u64(comparison->a->floats.count, 1);
    for (int axis = batch->box.rank - 1; axis >= 0; axis--) {
        position[axis] = batch->box.start[axis] + rest % batch->box.count[axis];
        rest /= batch->box.count[axis];
    }
    struct h5press_extents_text where = h5press_format_extents(batch->box.rank, position, ", ");
    int digits = element->size == sizeof(float) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    const struct h5press_steps *steps = &comparison->claims->steps;
    comparison->findings->differ = true;
    if (comparison->a->floats.count == 0)
        h5press_differs(comparison->verifier, "the values differ at [%s]", where.text);
    else
        h5press_differs(comparison->verifier, "the values differ at [%s]: %.*g and %.*g%s%s",
                        where.text, digits, h5press_float_at(element, batch->values, index), digits,
                        h5press_float_at(element, batch->spare, index),
                        comparison->claims->is_bounded
                            ? ", and no bound covers what is missing or infinite"
                        : steps->count > 0 ? ", which is not explained by "
                                           : "",
                        h5press_format_steps(steps).text);
}

/* An index for report(), or the one after the last. */
static size_t first_difference(const struct comparison *comparison,
                               const struct h5press_batch *batch, size_t count)
{
    const struct h5press_parts *floats = &comparison->a->floats;
    if (comparison->claims->steps.count > 0 || comparison->claims->is_bounded)
        return first_unexplained(comparison, batch->values, batch->spare, count * floats->count);
    size_t index = h5press_first_difference(comparison->tree, batch->values, batch->spare, count,
                                            &comparison->verifier->pairing);
    if (floats->count == 0)
        return index;
    size_t size = floats->at[0].size;
    size_t part = index * floats->count;
    while (part < count * floats->count &&
           memcmp(batch->values + part * size, batch->spare + part * size, size) == 0)
        part++;
    return part;
}

/* For a batch in which no value differs. It uses up the first dataset's values. */
static bool check_is_rounded(const struct comparison *comparison, const struct h5press_batch *batch,
                             struct h5press_error *error)
{
    const struct h5press_steps *added = &comparison->claims->added;
    for (size_t step = 0; step < added->count; step++)
        if (!h5press_round_batch(comparison->variable, added->at[step], comparison->b->chunk,
                                 &batch->box, batch->values, error))
            return false;
    size_t bytes = h5press_shape_bytes(comparison->b, batch->box.count);
    comparison->findings->some_unrounded |= memcmp(batch->values, batch->spare, bytes) != 0;
    return true;
}

/* Stops the walk at the first difference. */
static bool compare_batch(void *context, const struct h5press_batch *batch,
                          struct h5press_error *error)
{
    const struct comparison *comparison = context;
    const struct h5press_dataset *b = comparison->b;
    size_t count = h5press_volume(batch->box.rank, batch->box.count);
    bool ok = h5press_read_box(b, &batch->box, batch->spare, batch->threads, error);
    size_t end = count * max_u64(comparison->a->floats.count, 1);
    size_t index = ok ? first_difference(comparison, batch, count) : end;
    if (index < end)
        report(comparison, batch, index);
    else if (ok && comparison->claims->added.count > 0 && comparison->findings->errors.largest == 0)
        ok = check_is_rounded(comparison, batch, error);
    h5press_reclaim(b->type, count, batch->spare);
    return ok && index == end;
}

static bool prepare(const struct h5press_dataset *dataset, struct h5press_tiles *tiles,
                    struct h5press_error *error)
{
    return h5press_check_decodable(dataset, error) && h5press_guard_nbit(dataset, error) &&
           h5press_mark_written(dataset, tiles, error);
}

bool h5press_verify_values(const struct h5press_verifier *verifier, const struct h5press_dataset *a,
                           const struct h5press_dataset *b, const struct h5press_variable *variable,
                           const struct h5press_claims *claims,
                           struct h5press_value_findings *findings)
{
    struct h5press_error *error = verifier->error;
    SCOPED_TREE tree = h5press_type_tree(a->type, error);
    SCOPED_TILES tiles = {.whole = &a->whole, .shape = b->chunk};
    if (!tree || !prepare(a, &tiles, error) || !prepare(b, &tiles, error))
        return false;
    struct comparison comparison = {verifier, a, b, tree, claims, variable, findings};
    struct h5press_walk walk = {a, &tiles, true, compare_batch, &comparison};
    return h5press_walk(&walk, verifier->resources, error) || findings->differ;
}
