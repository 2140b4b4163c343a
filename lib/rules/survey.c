#include "lib/rules/survey.h"

#include "common/ieee.h"

#include <math.h>
#include <stdlib.h>

void h5press_survey_start(struct h5press_survey *survey, const struct h5press_variable *variable)
{
    /* The arrays are large, and are written before they are read. */
    survey->variable = variable;
    survey->ends = survey->fractions = (struct h5press_ends){0};
    survey->rises = survey->falls = survey->repeats = false;
    survey->last = NAN;
    survey->pick_count = survey->piece_changes = 0;
    survey->spacing = survey->to_next_pick = survey->random = 1;
}

/* Gaps are random, so that the picks do not all fall in the same columns. */
static void pick(struct h5press_survey *survey, double value)
{
    if (survey->pick_count == H5PRESS_MOST_PICKS) {
        survey->pick_count /= 2;
        survey->spacing *= 2;
        for (size_t i = 0; i < survey->pick_count; i++)
            survey->picks[i] = survey->picks[2 * i + (size_t)__builtin_parityll(i)];
    }
    survey->picks[survey->pick_count++] = value;
    /* Knuth's linear congruential generator, whose high bits are the good ones. */
    survey->random = survey->random * UINT64_C(6364136223846793005) + 1;
    survey->to_next_pick = 1 + (survey->random >> 32) % (2 * survey->spacing - 1);
}

/* A marker for a gap does not break the order of a series. */
static void note_order(struct h5press_survey *survey, double value)
{
    bool is_ordered = !survey->rises || !survey->falls;
    if (is_ordered && value != survey->last && h5press_is_spelt_as_marker(value))
        return;
    survey->rises |= value > survey->last;
    survey->falls |= value < survey->last;
    survey->repeats |= value == survey->last;
    survey->last = value;
}

/* Returns how many of the values differ from the one before. */
static size_t take_in(struct h5press_survey *survey, const uint8_t *values, size_t count)
{
    const struct h5press_element *element = &survey->variable->floats.at[0];
    size_t changes = 0;
    EACH_STRIP(strip, element, values, count)
    {
        for (size_t i = 0; i < strip.count; i++) {
            double value = ieee_load(strip.values + i * element->size, element->size);
            if (!h5press_is_data(survey->variable, 0, value))
                continue;
            if (!h5press_is_between_ends(&survey->ends, value))
                h5press_ends_add(&survey->ends, value);
            if (survey->fractions.length < H5PRESS_END_LENGTH && value != rint(value))
                h5press_ends_add(&survey->fractions, value);
            changes += value != survey->last;
            note_order(survey, value);
            if (value != 0 && --survey->to_next_pick == 0)
                pick(survey, value);
        }
    }
    return changes;
}

/* A piece is as many whole rows, planes and so on as fit. */
void h5press_survey_add(struct h5press_survey *survey, const struct h5press_block *block)
{
    size_t size = survey->variable->floats.at[0].size;
    int first_inner = block->rank;
    uint64_t inner = 1;
    while (first_inner > 1 && inner * block->shape[first_inner - 1] * size <= H5PRESS_PIECE_BYTES)
        inner *= block->shape[--first_inner];
    uint64_t outer = 1;
    for (int axis = 0; axis < first_inner; axis++)
        outer *= block->shape[axis];

    for (uint64_t done = 0, length = 0; inner > 0 && done < outer; done += length) {
        length = min_u64(outer - done, H5PRESS_PIECE_BYTES / size / inner);
        const uint8_t *values = block->values + done * inner * size;
        size_t changes = take_in(survey, values, (size_t)(length * inner));
        if (changes <= survey->piece_changes)
            continue;
        survey->piece_changes = changes;
        memcpy(survey->piece_values, values, (size_t)(length * inner * size));
        survey->piece = (struct h5press_block){survey->piece_values, 1, {length}};
        for (int axis = first_inner; axis < block->rank; axis++)
            survey->piece.shape[survey->piece.rank++] = block->shape[axis];
    }
}

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

struct h5press_interval h5press_survey_middle(const struct h5press_survey *survey)
{
    enum { FEW = 64 };
    double few[FEW];
    size_t count = min_u64(survey->pick_count, FEW);
    for (size_t i = 0; i < count; i++)
        few[i] = survey->picks[i * survey->pick_count / count];
    qsort(few, count, sizeof *few, compare_numbers);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || few[i] != few[i - 1])
            few[distinct++] = few[i];
    if (distinct < FEW / 2)
        return (struct h5press_interval){0, 0};
    return (struct h5press_interval){few[distinct / 4], few[distinct - 1 - distinct / 4]};
}

/*
 * The core is all but a twentieth of the distinct values at each end, so a value that is piled up,
 * as a marker or a limit is, counts once. An outlier is further from the core than that is wide.
 */
struct h5press_interval h5press_survey_bulk(struct h5press_survey *survey)
{
    enum { VALUES_PER_TRIMMED = 20 };
    struct h5press_interval range = h5press_range_of_data(&survey->ends);
    double *picks = survey->picks;
    qsort(picks, survey->pick_count, sizeof *picks, compare_numbers);
    size_t distinct = 0;
    for (size_t i = 0; i < survey->pick_count; i++)
        distinct += i == 0 || picks[i] != picks[i - 1];
    size_t trimmed = distinct / VALUES_PER_TRIMMED;
    if (trimmed == 0)
        return range;

    struct h5press_interval core = range;
    for (size_t i = 0, place = 0; i < survey->pick_count; i++) {
        place += i > 0 && picks[i] != picks[i - 1];
        if (place == trimmed)
            core.low = picks[i];
        if (place == distinct - 1 - trimmed)
            core.high = picks[i];
    }
    double width = core.high - core.low;
    struct h5press_interval bulk = core;
    for (size_t i = 0; i < survey->pick_count; i++)
        if (picks[i] >= fmax(core.low - width, range.low) &&
            picks[i] <= fmin(core.high + width, range.high))
            bulk = (struct h5press_interval){fmin(bulk.low, picks[i]), fmax(bulk.high, picks[i])};
    return bulk;
}
