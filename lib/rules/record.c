#include "lib/rules/record.h"

#include "lib/rules/numbers.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* Beyond every kind's range, and well within an int's. */
enum { PRECISION_LIMIT = 1000 };

static const struct kind {
    enum h5press_rounding_kind kind;
    const char *word;
    const char *netcdf_attribute; /* or NULL */
    const char *cf_attribute;     /* or NULL */
} kinds[] = {
    {H5PRESS_ROUND_DIGITS, "digits", "least_significant_digit", NULL},
    {H5PRESS_ROUND_BITS, "bits", "_QuantizeBitRoundNumberOfSignificantBits", "quantization_nsb"},
    {H5PRESS_ROUND_ERROR, "error", NULL, NULL},
};

static const struct kind *kind_of(struct h5press_rounding step)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(kinds) && kinds[i].kind != step.kind)
        i++;
    return &kinds[i];
}

static bool same_step(struct h5press_rounding a, struct h5press_rounding b)
{
    return a.kind == b.kind && a.precision == b.precision;
}

/* The first place of the step, or the count. */
static size_t find_step(const struct h5press_steps *steps, struct h5press_rounding step)
{
    size_t i = 0;
    while (i < steps->count && !same_step(steps->at[i], step))
        i++;
    return i;
}

bool h5press_steps_contain(const struct h5press_steps *steps, struct h5press_rounding step)
{
    return find_step(steps, step) < steps->count;
}

struct h5press_steps h5press_steps_without(const struct h5press_steps *steps,
                                           const struct h5press_steps *others)
{
    struct h5press_steps unmatched = *others;
    struct h5press_steps rest = {0};
    for (size_t i = 0; i < steps->count; i++) {
        size_t match = find_step(&unmatched, steps->at[i]);
        if (match < unmatched.count)
            unmatched.at[match] = unmatched.at[--unmatched.count];
        else
            rest.at[rest.count++] = steps->at[i];
    }
    return rest;
}

/* Whether every value on the grid of `earlier` is on that of `later`. */
static bool covers(struct h5press_rounding earlier, struct h5press_rounding later)
{
    if (earlier.kind != later.kind)
        return false;
    if (later.kind != H5PRESS_ROUND_ERROR)
        return earlier.precision <= later.precision;
    return fmod(h5press_error_step(earlier, sizeof(double)),
                h5press_error_step(later, sizeof(double))) == 0;
}

bool h5press_steps_cover(const struct h5press_steps *steps, struct h5press_rounding step)
{
    for (size_t i = steps->count; i-- > 0;) {
        if (covers(steps->at[i], step))
            return true;
        /* Digits and bits leave values on each other's grids. An error bound's may be any. */
        if (steps->at[i].kind == H5PRESS_ROUND_ERROR || step.kind == H5PRESS_ROUND_ERROR)
            return false;
    }
    return false;
}

struct h5press_rounding h5press_coarsest_step(const struct h5press_steps *steps)
{
    struct h5press_rounding coarsest = steps->count > 0 ? steps->at[0] : H5PRESS_NO_ROUNDING;
    for (size_t i = 1; i < steps->count; i++) {
        if (steps->at[i].kind != coarsest.kind)
            return H5PRESS_NO_ROUNDING;
        if (covers(steps->at[i], coarsest))
            coarsest = steps->at[i];
    }
    return coarsest;
}

static bool append_step(struct h5press_steps *steps, struct h5press_rounding step)
{
    if (steps->count == H5PRESS_MAX_STEPS)
        return false;
    steps->at[steps->count++] = step;
    return true;
}

void h5press_steps_add(struct h5press_steps *steps, struct h5press_rounding step)
{
    if (!h5press_steps_contain(steps, step))
        append_step(steps, step);
}

struct h5press_precision_text h5press_format_precision(struct h5press_rounding step)
{
    struct h5press_precision_text result;
    snprintf(result.text, sizeof result.text, "%d", step.precision);
    if (step.kind != H5PRESS_ROUND_ERROR)
        return result;
    /* A short text that gives this bound again. It is cut down to a float32 when it is read, so it
     * is sought between the bound and the next float32. */
    double bound = h5press_error_bound(step);
    double middle = bound * (1 + FLT_EPSILON / 4);
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        const char *end = NULL;
        h5press_write_number(result.text, sizeof result.text, digits, middle);
        if (same_step(h5press_rounding_within(h5press_read_number(result.text, &end)), step))
            break;
    }
    return result;
}

struct h5press_steps_text h5press_format_steps(const struct h5press_steps *steps)
{
    struct h5press_steps_text result = {""};
    for (size_t i = 0; i < steps->count; i++) {
        size_t used = strlen(result.text);
        snprintf(result.text + used, sizeof result.text - used, "%s%s=%s", i > 0 ? " " : "",
                 kind_of(steps->at[i])->word, h5press_format_precision(steps->at[i]).text);
    }
    return result;
}

/* Returns false if the number is no precision of that kind. */
static bool make_step(const struct kind *kind, double precision, struct h5press_rounding *step)
{
    if (kind->kind == H5PRESS_ROUND_ERROR)
        *step = h5press_rounding_within(precision);
    else if (fabs(precision) < PRECISION_LIMIT && precision == trunc(precision))
        *step = (struct h5press_rounding){kind->kind, (int)precision};
    else
        return false;
    struct h5press_error ignored;
    return h5press_rounding_check(*step, &ignored);
}

/* Reads one "word=number", and returns what follows it, or NULL. */
static const char *parse_step(const char *text, struct h5press_steps *steps)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t length = strlen(kinds[i].word);
        if (strncmp(text, kinds[i].word, length) != 0 || text[length] != '=')
            continue;
        const char *number = text + length + 1;
        const char *end = NULL;
        double precision = h5press_read_number(number, &end);
        struct h5press_rounding step;
        bool is_step = end > number && make_step(&kinds[i], precision, &step);
        return is_step && append_step(steps, step) ? end : NULL;
    }
    return NULL;
}

void h5press_record_note_text(struct h5press_record *record, const char *name, const char *text)
{
    if (strcmp(name, H5PRESS_RECORD_ATTRIBUTE) != 0)
        return;
    struct h5press_steps steps = {0};
    while (text && *(text += strspn(text, " ")))
        text = parse_step(text, &steps);
    record->is_unreadable |= !text || record->is_own;
    record->is_own = true;
    /* Its steps come first, as they are in order. */
    for (size_t i = 0; i < record->steps.count; i++)
        h5press_steps_add(&steps, record->steps.at[i]);
    record->steps = steps;
}

static bool is_named(const char *name, const char *attribute)
{
    return attribute && strcmp(name, attribute) == 0;
}

void h5press_record_note_number(struct h5press_record *record, const char *name, double number)
{
    if (strcmp(name, H5PRESS_RECORD_ATTRIBUTE) == 0)
        record->is_own = record->is_unreadable = true;
    struct h5press_rounding step;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if ((is_named(name, kinds[i].netcdf_attribute) || is_named(name, kinds[i].cf_attribute)) &&
            make_step(&kinds[i], number, &step))
            h5press_steps_add(&record->steps, step);
}

bool h5press_record_replaces(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (is_named(name, kinds[i].netcdf_attribute))
            return true;
    return strcmp(name, H5PRESS_RECORD_ATTRIBUTE) == 0;
}

bool h5press_record_extend(struct h5press_record *record, struct h5press_rounding step,
                           struct h5press_error *error)
{
    if (record->is_unreadable)
        return h5press_fail(error, "cannot round it again: this version of h5press does not "
                                   "understand its attribute " H5PRESS_RECORD_ATTRIBUTE);
    if (h5press_steps_contain(&record->steps, step) && h5press_steps_cover(&record->steps, step))
        return true;
    return append_step(&record->steps, step) ||
           h5press_fail(error, "it has been rounded %d times, which is all that can be recorded",
                        H5PRESS_MAX_STEPS);
}

bool h5press_record_continues(const struct h5press_record *later,
                              const struct h5press_record *earlier)
{
    if (earlier->is_own && !later->is_own)
        return false;
    for (size_t i = 0; i < earlier->steps.count; i++) {
        struct h5press_rounding step = earlier->steps.at[i];
        /* netCDF's attributes hold only the coarsest step of each kind. */
        bool is_kept = later->is_own ? i < later->steps.count && same_step(later->steps.at[i], step)
                                     : h5press_steps_cover(&later->steps, step);
        if (!is_kept)
            return false;
    }
    return true;
}
