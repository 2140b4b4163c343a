/* The choices that planning starts from, and the plan that it makes for one dataset. */
#pragma once

#include "lib/rules/reasons.h"
#include "tools/plan/kept_filters.h"
#include "tools/plan/rules.h"
#include "tools/rounding/conventions.h"
#include "tools/stream/walk.h"

struct h5press_choices {
    struct h5press_rule *rules;
    size_t rule_count;
    bool access_given;
    int access;
    bool cloud;
    bool cmip7;
    bool round_appends;
    struct h5press_linkage linkage;
    const char *destination; /* for its file system's block size */
    /* For one file of many: a rule that names or fits nothing in it is no error. */
    bool rules_may_misfit;
    bool only_names_matter; /* as for verify's bounds: a glob fits whatever it matches */
    bool *rule_fitted; /* if not NULL, one for each rule; planning sets those that fit the file */
};

struct h5press_dataset_plan {
    bool chunked;
    hsize_t chunk[H5PRESS_RANK_LIMIT]; /* if not chunked, the tile to copy by */
    struct h5press_compression codec;
    bool skips_shuffle; /* though the codec comes with it */
    bool fletcher32;
    struct h5press_kept_filters kept; /* in place of those three */
    struct h5press_rounding rounding;
    struct h5press_rounding grid; /* the last rounding that the values have had, now or before */
    bool filter_rounds;           /* so what is appended will be rounded too */
    bool rounds_again;            /* the input had a rounding whose error adds to this one */
    bool records_filters; /* the record gains the rounding of filters that the output lacks */
    bool is_measurement;  /* no convention protects it */
    /* For reports. */
    enum h5press_reason note; /* why the codec or chunks given without a PATH are not applied */
    enum h5press_reason appends_exact;  /* why --round-appends is not */
    enum h5press_reason kept_exact;     /* why the rounding given without a PATH is not */
    struct h5press_rounding asked;      /* before it was fitted to the codec */
    struct h5press_rounding suggestion; /* one that would suit, if that rounding is too coarse */
    double largest_sampled;             /* magnitude, if the real information set the rounding */
    int informative_bits;               /* likewise; negative if it cannot be measured */
    bool took_general_rounding;
    bool took_general_lengths;
    bool changes_chunks;
    struct h5press_box whole;
    uint64_t bytes;
    uint64_t chunk_bytes;
    uint64_t input_chunk_bytes;
    unsigned input_filters;
};

static inline bool h5press_plan_compresses(const struct h5press_dataset_plan *plan)
{
    return plan->codec.filter != NULL;
}

/* Whether the input has any filter but a checksum. */
static inline bool h5press_had_codec(const struct h5press_dataset_plan *plan)
{
    return plan->input_filters > (plan->fletcher32 ? 1U : 0U);
}

/* Whether the values pass through a codec, or through the input's filters. */
static inline bool h5press_plan_encodes(const struct h5press_dataset_plan *plan)
{
    return h5press_plan_compresses(plan) || plan->kept.any;
}

static inline bool h5press_plan_needs_plugin(const struct h5press_dataset_plan *plan)
{
    return h5press_plan_compresses(plan)
               ? plan->filter_rounds || !plan->codec.recipe->needs_no_plugin
               : plan->kept.need_plugin;
}

static inline const char *h5press_plan_codec_name(const struct h5press_dataset_plan *plan)
{
    return plan->kept.is_chosen ? "keep" : h5press_compression_name(plan->codec);
}

static inline bool h5press_plan_rounds(const struct h5press_dataset_plan *plan)
{
    return plan->rounding.kind != H5PRESS_ROUND_NONE;
}

/* Sets the planned chunks and filters, except those that are kept. */
bool h5press_apply_plan(const struct h5press_dataset_plan *plan, hid_t dcpl,
                        struct h5press_error *error);
