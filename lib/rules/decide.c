/* No convention names everything that must stay exact, so the values have the last word. */
#include "lib/rules/decide.h"

#include "common/ieee.h"
#include "lib/h5press_codec.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Steps of the rounding across the bulk of the values. */
    FEWEST_STEPS = 16,
    SUGGESTED_STEPS = 256,
    SUGGESTED_BITS = 8, /* an error of 0.2% */
    VALUES_PER_ZERO = 10,
    /* A sample has at least this many blocks, and goes on until it has this many values. */
    FEWEST_BLOCKS = 8,
    FEWEST_PICKS = 256,
};
#define SAMPLE_BYTES (16 * MIB)

static size_t size_of(const struct h5press_case *subject)
{
    return subject->variable->floats.at[0].size;
}

static uint64_t count_elements(const struct h5press_case *subject)
{
    uint64_t count = 1;
    for (int axis = 0; axis < subject->rank; axis++)
        count = saturating_product(count, subject->shape[axis]);
    return count;
}

static bool is_list_of_points(const struct h5press_case *subject)
{
    enum { MOST_COMPONENTS = 3 };
    return subject->rank == 1 || (subject->rank == 2 && (subject->shape[0] <= MOST_COMPONENTS ||
                                                         subject->shape[1] <= MOST_COMPONENTS));
}

static enum h5press_reason why_impossible(const struct h5press_case *subject,
                                          const struct h5press_wish *wish)
{
    const struct h5press_variable *variable = subject->variable;
    if (variable->floats.count == 0)
        return variable->floats.has_unlike_fills ? REASON_UNLIKE_FILLS : REASON_NOT_FLOAT;
    if (h5press_fixes_chunks(subject->convention))
        return subject->convention;
    bool is_absolute = wish->rounding.kind != H5PRESS_ROUND_BITS && wish->share_of_range == 0;
    return variable->scale != 1 && is_absolute ? REASON_SCALED : REASON_NONE;
}

static enum h5press_reason why_unwise(const struct h5press_case *subject, enum h5press_aim aim)
{
    enum h5press_reason convention = subject->convention;
    if (convention == REASON_MESH_IF_LIST)
        convention = is_list_of_points(subject) ? REASON_MESH : REASON_NONE;
    if (convention != REASON_NONE)
        return convention;
    if (subject->has_parts)
        return REASON_PARTS;
    if (subject->rank == 0)
        return REASON_SCALAR;
    bool is_tiny = saturating_product(count_elements(subject), size_of(subject)) < H5PRESS_TINY;
    return is_tiny && aim == H5PRESS_FOR_ALL ? REASON_TOO_SMALL : REASON_NONE;
}

enum h5press_reason h5press_find_obstacle(const struct h5press_case *subject,
                                          const struct h5press_wish *wish)
{
    enum h5press_reason reason = why_impossible(subject, wish);
    if (reason == REASON_NONE && wish->aim != H5PRESS_FOR_THIS)
        reason = why_unwise(subject, wish->aim);
    if (reason == REASON_NONE && h5press_changes_nothing(wish->rounding, size_of(subject)))
        reason = REASON_NO_SPARE_BITS;
    return reason;
}

static enum h5press_reason why_no_range(const struct h5press_ends *ends)
{
    if (ends->length == 0)
        return REASON_NO_VALUES;
    return ends->length == 1 ? REASON_CONSTANT : REASON_NONE;
}

static bool take_share_of_range(const struct h5press_case *subject, double share,
                                struct h5press_decision *decision)
{
    struct h5press_ends ends = {0};
    if (!subject->blocks.find_ends(subject->blocks.context, &ends))
        return false;
    struct h5press_interval range = h5press_range_of_data(&ends);
    /* Halved first, as the whole range may be past the largest double. */
    decision->rounding = h5press_rounding_within((range.high / 2 - range.low / 2) * share * 2);
    decision->reason = why_no_range(&ends);
    struct h5press_error ignored;
    if (decision->reason == REASON_NONE && !h5press_rounding_check(decision->rounding, &ignored))
        decision->reason = REASON_NO_SHARE;
    return true;
}

double h5press_place_in_part(uint64_t part, double first_place)
{
    static const double golden_ratio = 0.6180339887498949;
    return fmod(first_place + (double)part * golden_ratio, 1);
}

/* One block from each of `parts` equal parts. */
static uint64_t sampled_block(uint64_t part, uint64_t parts, uint64_t blocks)
{
    uint64_t first = blocks / parts * part + min_u64(part, blocks % parts);
    uint64_t length = blocks / parts + (part < blocks % parts);
    return first + (uint64_t)(h5press_place_in_part(part, 0) * (double)length);
}

static bool take_sample(const struct h5press_blocks *blocks, struct h5press_survey *survey)
{
    uint64_t count = 0;
    uint64_t bytes = 0;
    if (!blocks->count(blocks->context, &count, &bytes))
        return false;
    uint64_t parts = min_u64(count, max_u64(FEWEST_BLOCKS, SAMPLE_BYTES / max_u64(bytes, 1)));
    for (uint64_t part = 0; part < parts; part++)
        if (!blocks->survey(blocks->context, sampled_block(part, parts, count), survey))
            return false;
    /* If the sample was nearly all fill or all one value, the data is elsewhere. */
    for (uint64_t index = 0, part = 0; index < count; index++) {
        if (survey->pick_count >= FEWEST_PICKS && survey->ends.length > 1)
            break;
        if (part < parts && index == sampled_block(part, parts, count))
            part++;
        else if (!blocks->survey(blocks->context, index, survey))
            return false;
    }
    return true;
}

/* A series has one long axis. Intervals, each a start and an end, may also touch. */
static bool is_monotonic_series(const struct h5press_case *subject,
                                const struct h5press_survey *survey)
{
    uint64_t count = count_elements(subject);
    bool is_series = false;
    for (int axis = 0; axis < subject->rank; axis++)
        is_series |= subject->shape[axis] == count;
    bool is_intervals = subject->rank == 2 && subject->shape[1] == 2;
    return survey->rises != survey->falls && (is_intervals || (is_series && !survey->repeats));
}

/* Floats of one sign are in the order of their bits, so this counts the floats from 0. */
static double floats_from_zero(double value, size_t size)
{
    return copysign((double)ieee_magnitude(ieee_bits(value, size), size), value);
}

static double count_steps(struct h5press_interval bulk, struct h5press_rounding rounding,
                          size_t size)
{
    if (rounding.kind != H5PRESS_ROUND_BITS)
        return (bulk.high - bulk.low) / h5press_step_near(rounding, 0, size);
    double floats = floats_from_zero(bulk.high, size) - floats_from_zero(bulk.low, size);
    return ldexp(floats, rounding.precision - (int)ieee_mantissa_bits(size));
}

static bool makes_many_zeros(const struct h5press_survey *survey, struct h5press_rounding rounding,
                             size_t size)
{
    struct h5press_interval range = h5press_range_of_data(&survey->ends);
    double half_step = h5press_step_near(rounding, 0, size) / 2;
    size_t values = 0;
    size_t zeros = 0;
    for (size_t i = 0; i < survey->pick_count; i++) {
        values += survey->picks[i] >= range.low && survey->picks[i] <= range.high;
        zeros += fabs(survey->picks[i]) <= half_step;
    }
    return zeros * VALUES_PER_ZERO > values;
}

/* The coarsest rounding of the kind, from this one on, that gives SUGGESTED_STEPS; or none. */
static struct h5press_rounding refine(struct h5press_interval bulk,
                                      struct h5press_rounding rounding, size_t size)
{
    struct h5press_error ignored;
    if (rounding.kind == H5PRESS_ROUND_ERROR) {
        double bound = (bulk.high - bulk.low) / SUGGESTED_STEPS / 2;
        struct h5press_rounding decimal = h5press_rounding_within(pow(10, floor(log10(bound))));
        return h5press_rounding_check(decimal, &ignored) ? decimal : H5PRESS_NO_ROUNDING;
    }
    for (; h5press_rounding_check(rounding, &ignored) && !h5press_changes_nothing(rounding, size);
         rounding.precision++)
        if (count_steps(bulk, rounding, size) >= SUGGESTED_STEPS)
            return rounding;
    return H5PRESS_NO_ROUNDING;
}

/* Sets the reason and the suggestion if the rounding would flatten the values. */
static void check_precision(struct h5press_survey *survey, size_t size,
                            struct h5press_decision *decision)
{
    if (count_steps(h5press_survey_middle(survey), decision->rounding, size) >= FEWEST_STEPS &&
        !makes_many_zeros(survey, decision->rounding, size))
        return;
    struct h5press_interval bulk = h5press_survey_bulk(survey);
    if (count_steps(bulk, decision->rounding, size) < FEWEST_STEPS) {
        decision->reason = REASON_FEW_STEPS;
        decision->suggestion = refine(bulk, decision->rounding, size);
        if (!makes_many_zeros(survey, decision->suggestion, size))
            return;
    } else if (makes_many_zeros(survey, decision->rounding, size)) {
        decision->reason = REASON_MANY_ZEROS;
    } else {
        return;
    }
    decision->suggestion =
        refine(bulk, (struct h5press_rounding){H5PRESS_ROUND_BITS, SUGGESTED_BITS}, size);
}

static bool measure_piece(h5press_codec_context *context, const struct h5press_survey *survey,
                          struct h5press_compression codec, struct h5press_rounding rounding,
                          size_t *length)
{
    const struct h5press_element *element = &survey->variable->floats.at[0];
    uint8_t fill[sizeof(double)];
    (element->big_endian ? store_be : store_le)(fill, element->fill, element->size);
    h5press_array array = {.type = H5PRESS_TYPE_FLOAT,
                           .big_endian = element->big_endian,
                           .element_size = element->size,
                           .rank = survey->piece.rank,
                           .fill = fill};
    size_t bytes = element->size;
    for (int axis = 0; axis < array.rank; axis++)
        bytes *= (size_t)(array.shape[axis] = survey->piece.shape[axis]);
    bool has_bound = rounding.kind == H5PRESS_ROUND_ERROR;
    h5press_settings settings = {.codec = codec.recipe->name,
                                 .level = codec.level,
                                 .shuffle = codec.recipe->wants_shuffle,
                                 .mode = (int)rounding.kind,
                                 .precision = rounding.precision,
                                 .error = has_bound ? h5press_error_bound(rounding) : 0};
    /* With no room, the codec tells the length and no more. */
    return h5press_codec_configure(context, &array, &settings) == H5PRESS_OK &&
           h5press_codec_encode(context, survey->piece.values, bytes, NULL, 0, length) ==
               H5PRESS_TOO_SMALL;
}

static bool check_gain(const struct h5press_survey *survey, struct h5press_compression codec,
                       struct h5press_decision *decision, struct h5press_error *error)
{
    if (!codec.filter || (codec.level == 0 && h5press_recipe_has_levels(codec.recipe)))
        codec = h5press_default_compression();
    h5press_codec_context *context = h5press_codec_create();
    size_t exact = 0;
    size_t rounded = 0;
    bool ok = (measure_piece(context, survey, codec, H5PRESS_NO_ROUNDING, &exact) &&
               measure_piece(context, survey, codec, decision->rounding, &rounded)) ||
              h5press_fail(error, "cannot compress a sample: %s",
                           context ? h5press_codec_message(context) : "out of memory");
    h5press_codec_destroy(context);
    if (rounded >= exact)
        decision->reason = REASON_NO_SMALLER;
    return ok;
}

/* Markers may have a fraction. Floats past any integer type, such as densities, are no counts. */
static bool holds_whole_numbers(const struct h5press_survey *survey)
{
    static const double largest_count = 0x1p64;
    struct h5press_interval range = h5press_range_of_data(&survey->ends);
    const struct h5press_ends *fractions = &survey->fractions;
    bool is_whole = fractions->length < H5PRESS_END_LENGTH;
    for (size_t i = 0; i < fractions->length; i++) {
        double value = fractions->at[H5PRESS_LOW][i];
        is_whole &= value < range.low || value > range.high || h5press_is_spelt_as_marker(value);
    }
    return is_whole && fmax(-range.low, range.high) <= largest_count;
}

/* Whether a column of the sample's piece varies, and is whole though its type has room for more. */
static bool is_whole_column(const struct h5press_survey *survey, size_t column)
{
    const struct h5press_element *element = &survey->variable->floats.at[0];
    size_t size = element->size;
    size_t columns = (size_t)survey->piece.shape[1];
    size_t count = (size_t)survey->piece.shape[0] * columns;
    double least_without_fraction = ldexp(1, (int)ieee_mantissa_bits(size));
    struct h5press_ends whole = {0};
    for (size_t i = column; i < count; i += columns) {
        uint8_t native[sizeof(double)];
        h5press_elements_load(element, survey->piece.values, count * size, i, 1, native);
        double value = ieee_load(native, size);
        if (!h5press_is_data(survey->variable, 0, value))
            continue;
        if (value != rint(value) && !h5press_is_spelt_as_marker(value))
            return false;
        if (fabs(value) < least_without_fraction)
            h5press_ends_add(&whole, value);
    }
    return whole.length == H5PRESS_END_LENGTH;
}

/* A program that writes one array for each table has ids or steps beside its measurements. */
static bool has_whole_column(const struct h5press_case *subject,
                             const struct h5press_survey *survey)
{
    enum { MOST_COLUMNS = 32, FEWEST_ROWS = 64 };
    if (subject->rank != 2 || subject->shape[1] > MOST_COLUMNS || survey->piece.rank != 2 ||
        survey->piece.shape[0] < FEWEST_ROWS)
        return false;
    for (size_t column = 0; column < survey->piece.shape[1]; column++)
        if (is_whole_column(survey, column))
            return true;
    return false;
}

static bool judge_values(const struct h5press_case *subject, const struct h5press_wish *wish,
                         struct h5press_survey *survey, struct h5press_decision *decision,
                         struct h5press_error *error)
{
    h5press_survey_start(survey, subject->variable);
    if (!take_sample(&subject->blocks, survey))
        return false;
    decision->reason = why_no_range(&survey->ends);
    if (decision->reason == REASON_NONE && holds_whole_numbers(survey))
        decision->reason = REASON_WHOLE_NUMBERS;
    if (decision->reason == REASON_NONE && has_whole_column(subject, survey))
        decision->reason = REASON_WHOLE_COLUMN;
    if (decision->reason == REASON_NONE && is_monotonic_series(subject, survey))
        decision->reason = REASON_MONOTONIC;
    if (decision->reason == REASON_NONE)
        check_precision(survey, size_of(subject), decision);
    return decision->reason != REASON_NONE || check_gain(survey, wish->codec, decision, error);
}

static struct h5press_rounding latest_rounding(const struct h5press_case *subject)
{
    const struct h5press_steps *steps =
        subject->filtered.count > 0 ? &subject->filtered : &subject->variable->record.steps;
    return steps->count > 0 ? steps->at[steps->count - 1] : H5PRESS_NO_ROUNDING;
}

/*
 * Whether asking for a bound may have led to the earlier one, which must then stay: on another grid
 * the errors would add up. A codec cuts a bound by less than half, and rounding moves each end of
 * the range by up to the bound.
 */
static bool is_same_bound(struct h5press_rounding earlier, struct h5press_rounding asked,
                          double share_of_range)
{
    if (earlier.kind != H5PRESS_ROUND_ERROR || asked.kind != H5PRESS_ROUND_ERROR)
        return false;
    double ratio = h5press_error_bound(asked) / h5press_error_bound(earlier);
    return ratio >= 1 - 2 * share_of_range && ratio < 2 + 2 * share_of_range;
}

bool h5press_decide(const struct h5press_case *subject, const struct h5press_wish *wish,
                    struct h5press_decision *decision, struct h5press_error *error)
{
    *decision = (struct h5press_decision){wish->rounding, h5press_find_obstacle(subject, wish),
                                          H5PRESS_NO_ROUNDING};
    if (decision->reason == REASON_NONE && wish->share_of_range > 0 &&
        !take_share_of_range(subject, wish->share_of_range, decision))
        return false;
    struct h5press_rounding latest = latest_rounding(subject);
    if (is_same_bound(latest, decision->rounding, wish->share_of_range))
        decision->rounding = latest;
    else if (!wish->codec.filter || !wish->codec.recipe->can_round)
        decision->rounding = h5press_with_binary_step(decision->rounding);
    if (decision->reason == REASON_NONE && wish->aim != H5PRESS_FOR_THIS) {
        struct h5press_survey *survey = malloc(sizeof *survey);
        bool ok = survey ? judge_values(subject, wish, survey, decision, error)
                         : h5press_fail(error, "out of memory for a sample");
        free(survey);
        if (!ok)
            return false;
    }
    if (decision->reason != REASON_NONE)
        decision->rounding = H5PRESS_NO_ROUNDING;
    return true;
}
