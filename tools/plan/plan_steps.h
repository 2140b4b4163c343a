/* The steps by which plan.c plans one dataset, in their order. For the plan_*.c files only. */
#pragma once

#include "tools/plan/cmip7.h"
#include "tools/plan/dataset_plan.h"
#include "tools/stream/rounding.h"

/* The dataset being planned. A rule is its own or else the general one, and NULL if none. */
struct h5press_subject {
    const struct h5press_inventory *inventory;
    const struct h5press_choices *choices;
    const struct h5press_resources *resources;
    size_t index;
    const struct h5press_dataset *dataset;
    const struct h5press_variable *variable;
    enum h5press_reason protection;
    enum h5press_cmip7_role cmip7_role;
    const struct h5press_rule *codec_rule;
    const struct h5press_rule *chunks_rule;
    const struct h5press_rule *rounding_rule;
    struct h5press_dataset_plan *plan;
    hid_t *trial_file; /* for h5press_try_plan() */
};

bool h5press_plan_codec(const struct h5press_subject *subject, struct h5press_error *error);
bool h5press_plan_chunks(const struct h5press_subject *subject, struct h5press_error *error);
bool h5press_plan_cmip7_chunks(const struct h5press_subject *subject, struct h5press_error *error);
bool h5press_plan_rounding(const struct h5press_subject *subject, struct h5press_error *error);

/* Takes back the chunks, codec or rounding that no PATH asked for, where they would not pay. */
bool h5press_plan_savings(const struct h5press_subject *subject, struct h5press_error *error);

/* The messages in a dataset's header that describe its chunks and filters. */
enum { H5PRESS_DESCRIPTION_BYTES = 96 };

/*
 * The part of that step for a dataset that no codec is named for: drops shuffle, or keeps the
 * present filters. If it can take a sample, it sets *share to what gzip leaves of each byte.
 */
bool h5press_plan_default_filters(const struct h5press_subject *subject, double *share,
                                  struct h5press_error *error);

/* With the codec and rounding settled: what the record and the filters are to say of it. */
void h5press_plan_record(const struct h5press_subject *subject);

static inline bool h5press_changes_chunks(const struct h5press_subject *subject)
{
    const struct h5press_dataset *dataset = subject->dataset;
    const struct h5press_dataset_plan *plan = subject->plan;
    bool had_chunks = dataset->layout == H5D_CHUNKED && !dataset->classic;
    size_t shape_bytes = (size_t)dataset->whole.rank * sizeof *plan->chunk;
    return plan->chunked && (!had_chunks || memcmp(plan->chunk, dataset->chunk, shape_bytes) != 0);
}

/* Why the dataset cannot have chunks. */
static inline enum h5press_reason h5press_why_no_chunks(const struct h5press_dataset *dataset)
{
    if (dataset->layout == H5D_VIRTUAL)
        return REASON_VIRTUAL;
    if (dataset->is_elsewhere)
        return REASON_EXTERNAL;
    if (dataset->whole.rank == 0)
        return REASON_SCALAR;
    if (dataset->layout != H5D_CHUNKED && dataset->elements == 0)
        return REASON_EMPTY;
    return REASON_NONE;
}

/* Fails, saying why the rule cannot be applied. */
static inline bool h5press_refuse(const struct h5press_rule *rule, const char *reason,
                                  struct h5press_error *error)
{
    return h5press_fail(error, "%scannot apply %s %s: %s", rule->origin,
                        h5press_option_name(rule->option), rule->text, reason);
}

/* For a codec or chunks that cannot be applied: an error if the rule binds, or else a note. */
static inline bool h5press_leave_out(const struct h5press_subject *subject,
                                     const struct h5press_rule *rule, enum h5press_reason reason,
                                     struct h5press_error *error)
{
    if (h5press_rule_is_binding(rule))
        return h5press_refuse(rule, h5press_reason_text(reason), error);
    if (!subject->plan->note)
        subject->plan->note = reason;
    return true;
}
