#include "tools/verify/claims.h"

#include <math.h>

static struct h5press_steps claimed_steps(const struct h5press_dataset *dataset,
                                          const struct h5press_record *record)
{
    struct h5press_steps steps = record->steps;
    struct h5press_steps filtered = h5press_filter_steps(dataset);
    for (size_t i = 0; i < filtered.count; i++)
        h5press_steps_add(&steps, filtered.at[i]);
    return steps;
}

/* A copy that repack has just made may differ by what it planned, and by nothing else. */
static struct h5press_claims planned_claims(struct h5press_rounding step,
                                            const struct h5press_record *a,
                                            const struct h5press_record *b)
{
    bool is_recorded = h5press_record_continues(b, a) && h5press_steps_contain(&b->steps, step);
    return (struct h5press_claims){
        .records = is_recorded ? H5PRESS_RECORDS_CONTINUE : H5PRESS_RECORDS_CONFLICT,
        .steps = {1, {step}},
        .added = {1, {step}},
        .is_ordered = true,
    };
}

struct h5press_claims h5press_find_claims(const struct h5press_rounding *planned, bool exact,
                                          const struct h5press_dataset *a,
                                          const struct h5press_dataset *b,
                                          const struct h5press_record records[2])
{
    struct h5press_claims claims = {0};
    if (a->floats.count == 0 || a->is_elsewhere)
        return claims;
    struct h5press_steps steps_a = claimed_steps(a, &records[0]);
    struct h5press_steps steps_b = claimed_steps(b, &records[1]);
    struct h5press_steps only_a = h5press_steps_without(&steps_a, &steps_b);
    struct h5press_steps only_b = h5press_steps_without(&steps_b, &steps_a);
    if (planned && planned->kind != H5PRESS_ROUND_NONE)
        return planned_claims(*planned, &records[0], &records[1]);
    if (records[0].is_unreadable || records[1].is_unreadable)
        return claims;
    if (only_a.count + only_b.count == 0 && records[0].steps.count != records[1].steps.count)
        return (struct h5press_claims){.records = H5PRESS_RECORDS_SPELT_OUT, .shared = steps_b};
    if (exact || planned)
        return claims;

    bool b_continues = h5press_record_continues(&records[1], &records[0]);
    bool a_continues = h5press_record_continues(&records[0], &records[1]);
    if (a_continues && b_continues) {
        claims.first_is_rounded = only_a.count > 0 && only_b.count == 0;
    } else {
        claims.records =
            a_continues || b_continues ? H5PRESS_RECORDS_CONTINUE : H5PRESS_RECORDS_CONFLICT;
        claims.first_is_rounded = a_continues;
    }
    claims.steps = claims.first_is_rounded ? steps_a : steps_b;
    claims.added = claims.first_is_rounded ? only_a : only_b;
    claims.is_ordered = claims.first_is_rounded ? records[0].is_own : records[1].is_own;
    return claims;
}

struct search {
    const struct h5press_claims *claims;
    double goal;
    size_t size;
};

static bool leads_to_goal(const struct search *search, double value, size_t first_step,
                          unsigned steps_left);

static bool step_leads_to_goal(const struct search *search, double value, size_t index,
                               unsigned steps_left)
{
    struct h5press_rounding step = search->claims->steps.at[index];
    double nearest = h5press_round_number(step, value, search->size);
    if (nearest == value)
        return false;
    size_t next = search->claims->is_ordered ? index + 1 : 0;
    if (leads_to_goal(search, nearest, next, steps_left - 1))
        return true;
    /* It is a tie if the point as far away on the other side is on the grid too. */
    double opposite = value + (value - nearest);
    bool is_tie = opposite - value == value - nearest &&
                  h5press_round_number(step, opposite, search->size) == opposite;
    return is_tie && leads_to_goal(search, opposite, next, steps_left - 1);
}

/* Any step may have been left out: it may lie before the original, or have kept this value. */
static bool leads_to_goal(const struct search *search, double value, size_t first_step,
                          unsigned steps_left)
{
    if (value == search->goal)
        return true;
    for (size_t i = first_step; steps_left > 0 && i < search->claims->steps.count; i++)
        if (step_leads_to_goal(search, value, i, steps_left))
            return true;
    return false;
}

bool h5press_claims_explain(const struct h5press_claims *claims, double original, double rounded,
                            size_t size)
{
    struct search search = {claims, rounded, size};
    return isfinite(original) && isfinite(rounded) && original != rounded &&
           leads_to_goal(&search, original, 0, (unsigned)claims->steps.count);
}
