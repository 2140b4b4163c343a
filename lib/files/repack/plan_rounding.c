/*
 * A rounding with a PATH is applied, or the command fails. One without is for measurements, so it
 * leaves out what a convention protects and what is too small to gain. Since no convention names
 * everything, it also looks at the values, and leaves out a variable that it would flatten.
 */
#include "common/ieee.h"
#include "lib/files/conventions/netcdf.h"
#include "lib/files/model/attributes.h"
#include "lib/files/model/information.h"
#include "lib/files/model/survey.h"
#include "lib/files/repack/plan_steps.h"

#include <math.h>

/* Steps of the rounding from a variable's least value to its greatest. */
enum { FEWEST_STEPS = 16, SUGGESTED_STEPS = 256 };

struct grid {
    struct h5press_rounding rounding;
    size_t element_size;
};

static bool changes_nothing(struct grid grid)
{
    return grid.rounding.kind == H5PRESS_ROUND_BITS &&
           grid.rounding.precision >= (int)ieee_mantissa_bits(grid.element_size);
}

/* Floats of one sign are in the order of their bits, so this counts the floats from 0. */
static double floats_from_zero(double value, size_t size)
{
    return copysign((double)ieee_magnitude(ieee_bits(value, size), size), value);
}

static double count_steps(const struct h5press_range *range, struct grid grid)
{
    size_t size = grid.element_size;
    int precision = grid.rounding.precision;
    if (grid.rounding.kind == H5PRESS_ROUND_DIGITS)
        return ldexp(range->greatest - range->least, h5press_log2_scale(precision));
    if (grid.rounding.kind == H5PRESS_ROUND_ERROR)
        return (range->greatest - range->least) / h5press_error_step(grid.rounding, size);
    double floats = floats_from_zero(range->greatest, size) - floats_from_zero(range->least, size);
    return ldexp(floats, precision - (int)ieee_mantissa_bits(size));
}

static bool has_enough_steps(const struct h5press_range *range, const void *grid)
{
    return count_steps(range, *(const struct grid *)grid) >= FEWEST_STEPS;
}

/* The coarsest rounding of the same kind that gives SUGGESTED_STEPS, if there is one. */
static struct h5press_rounding suggest(const struct h5press_range *range, struct grid grid)
{
    struct h5press_error ignored;
    if (grid.rounding.kind == H5PRESS_ROUND_ERROR) {
        double bound = (range->greatest - range->least) / SUGGESTED_STEPS / 2;
        struct h5press_rounding decimal = h5press_rounding_within(pow(10, floor(log10(bound))));
        return h5press_rounding_check(decimal, &ignored) ? decimal : H5PRESS_NO_ROUNDING;
    }
    for (; h5press_rounding_check(grid.rounding, &ignored) && !changes_nothing(grid);
         grid.rounding.precision++)
        if (count_steps(range, grid) >= SUGGESTED_STEPS)
            return grid.rounding;
    return H5PRESS_NO_ROUNDING;
}

static const char *why_no_range(const struct h5press_range *range)
{
    if (range->least > range->greatest)
        return "it holds no values yet, or only missing ones";
    return range->least == range->greatest ? "its values are all the same" : NULL;
}

/* Sets the plan's `kept_exact` if the values give a reason. */
static bool look_at_values(const struct h5press_subject *subject, struct grid grid,
                           struct h5press_error *error)
{
    struct h5press_dataset_plan *plan = subject->plan;
    struct h5press_markers markers = h5press_find_markers(subject->dataset, grid.rounding);
    struct h5press_survey survey = {subject->dataset, &markers, has_enough_steps, &grid};
    struct h5press_range range;
    if (!h5press_survey(&survey, subject->resources, &range, error))
        return false;
    plan->kept_exact = why_no_range(&range);
    if (!plan->kept_exact && !has_enough_steps(&range, &grid)) {
        plan->kept_exact = "its range would span fewer than 16 rounding steps";
        plan->suggestion = suggest(&range, grid);
    }
    return true;
}

/* Sets the error bound from the dataset's range, or else the plan's `kept_exact`. */
static bool take_share_of_range(const struct h5press_subject *subject, struct grid *grid,
                                struct h5press_error *error)
{
    struct h5press_markers markers = h5press_find_markers(subject->dataset, H5PRESS_NO_ROUNDING);
    struct h5press_survey survey = {.dataset = subject->dataset, .markers = &markers};
    struct h5press_range range;
    if (!h5press_survey(&survey, subject->resources, &range, error))
        return false;
    double share = subject->rounding_rule->share_of_range;
    /* Halved first, as the whole range may be past the largest double. */
    grid->rounding = h5press_rounding_within((range.greatest / 2 - range.least / 2) * share * 2);
    struct h5press_error ignored;
    subject->plan->kept_exact = why_no_range(&range);
    if (!subject->plan->kept_exact && !h5press_rounding_check(grid->rounding, &ignored))
        subject->plan->kept_exact = "that percentage of its range is not a positive float32";
    return true;
}

/* Sets the mantissa bits from the dataset's real information, or else the plan's `kept_exact`. */
static bool take_share_of_information(const struct h5press_subject *subject, struct grid *grid,
                                      struct h5press_error *error)
{
    struct h5press_information information;
    if (!h5press_measure_information(subject->dataset, &information, error))
        return false;
    subject->plan->largest_sampled = information.largest_magnitude;
    grid->rounding.precision =
        h5press_bits_to_keep(&information, subject->rounding_rule->share_of_information);
    if (grid->rounding.precision < 0)
        subject->plan->kept_exact = "its neighbouring values are unrelated, so its real "
                                    "information cannot be measured";
    else if (changes_nothing(*grid))
        subject->plan->kept_exact = "all of its mantissa bits hold information";
    return true;
}

/* Why not even a PATH can round the dataset; NULL if it can. */
static const char *why_impossible(const struct h5press_subject *subject)
{
    const struct h5press_open_dataset *dataset = subject->dataset;
    if (dataset->is_elsewhere)
        return h5press_why_no_chunks(dataset);
    if (dataset->floats.count == 0)
        return dataset->floats.has_unlike_fills
                   ? "the values of its fill array differ from each other"
                   : "it is not float32 or float64";
    if (subject->protection.level == PROTECTION_REQUIRED)
        return subject->protection.reason;
    if (h5press_is_bare_dimension(dataset->id))
        return "it is a netCDF dimension with no variable";
    double scale = 1;
    h5press_attribute_numbers(dataset->id, "scale_factor", &scale, 1);
    bool is_absolute = subject->rounding_rule->rounding.kind != H5PRESS_ROUND_BITS &&
                       subject->rounding_rule->share_of_range == 0;
    if (scale != 1 && is_absolute)
        return "it has a scale_factor, and its stored digits are not the ones that readers see";
    return NULL;
}

/* Why only a PATH rounds the dataset, as far as can be told without its values. */
static const char *why_unwise(const struct h5press_subject *subject)
{
    if (subject->protection.level != PROTECTION_NONE)
        return subject->protection.reason;
    if (subject->dataset->element.kind != H5PRESS_FLOAT)
        return "its elements are complex numbers or arrays, which are rounded only by an option "
               "with a PATH";
    if (subject->dataset->whole.rank == 0)
        return "it is a scalar";
    if (subject->plan->bytes < H5PRESS_TINY && !h5press_rule_has_path(subject->rounding_rule))
        return H5PRESS_TOO_SMALL;
    return NULL;
}

bool h5press_plan_rounding(const struct h5press_subject *subject, struct h5press_error *error)
{
    const struct h5press_rule *rule = subject->rounding_rule;
    struct h5press_dataset_plan *plan = subject->plan;
    if (!rule)
        return true;
    bool is_binding = h5press_rule_is_binding(rule);
    const char *obstacle = why_impossible(subject);
    if (obstacle && is_binding)
        return h5press_refuse(rule, obstacle, error);
    if (!is_binding)
        plan->kept_exact = obstacle ? obstacle : why_unwise(subject);
    if (plan->kept_exact)
        return true;

    struct grid grid = {rule->rounding, subject->dataset->floats.at[0].size};
    /* netCDF would obey a record of more bits than the type has, and ruin what is appended. */
    if (changes_nothing(grid)) {
        plan->kept_exact = "its type has no more mantissa bits than were asked for";
        return true;
    }
    if (rule->share_of_range > 0 && !take_share_of_range(subject, &grid, error))
        return false;
    if (rule->share_of_information > 0 && !take_share_of_information(subject, &grid, error))
        return false;
    if (!is_binding && !plan->kept_exact && !look_at_values(subject, grid, error))
        return false;
    /* One file of many may well have no range, as rain has none in a dry month. */
    bool may_stay_exact = rule->share_of_range > 0 && subject->choices->paths_may_be_absent;
    if (plan->kept_exact)
        return !is_binding || may_stay_exact || h5press_refuse(rule, plan->kept_exact, error);

    plan->rounding = grid.rounding;
    plan->took_general_rounding = !h5press_rule_has_path(rule);
    return true;
}
