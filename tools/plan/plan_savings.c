/*
 * Compression has fixed costs: an index for a dataset that had no chunks, and a few bytes for each
 * chunk. They only matter for small datasets and tiny chunks, and for those it is cheap to compress
 * a sample and see whether it pays.
 */
#include "tools/file/file_format.h"
#include "tools/plan/plan_steps.h"
#include "tools/plan/trial.h"

/* From here on, a saving of 4% pays for the index. */
#define SMALL_DATASET (64 * KIB)

enum { SAMPLED_CHUNKS = 32 };

/* At rank 1 in the 1.8 format, whose nodes are about half full. */
enum { INDEX_BYTES_PER_CHUNK = 64 };

/* The 1.10 format needs no index for a single chunk. */
static uint64_t index_bytes(const struct h5press_subject *subject)
{
    return h5press_has_v110_format(subject->inventory->file)
               ? 0
               : h5press_btree1_node_bytes(subject->plan->whole.rank);
}

/* Whether the dataset had no chunks, and nothing but a general option would give it any. */
static bool chunks_are_optional(const struct h5press_subject *subject)
{
    if (subject->dataset->layout == H5D_CHUNKED || subject->plan->took_general_lengths)
        return false;
    const struct h5press_rule *rule = subject->chunks_rule;
    return !h5press_rule_has_path(rule) || rule->chunks.kind == CHUNKS_KEEP;
}

static void keep_exact(struct h5press_dataset_plan *plan)
{
    if (!plan->took_general_rounding)
        return;
    plan->rounding = H5PRESS_NO_ROUNDING;
    plan->took_general_rounding = false;
    plan->kept_exact = REASON_NO_SMALLER;
}

static void leave_uncompressed(const struct h5press_subject *subject, enum h5press_reason reason)
{
    struct h5press_dataset_plan *plan = subject->plan;
    if (h5press_plan_compresses(plan))
        keep_exact(plan);
    plan->codec = (struct h5press_compression){0};
    plan->skips_shuffle = false;
    plan->note = reason;
    if (chunks_are_optional(subject)) {
        plan->chunked = false;
        plan->chunk_bytes = 0;
        memcpy(plan->chunk, subject->dataset->chunk, sizeof plan->chunk);
    }
}

/*
 * Most datasets gain by far, and a trial of the whole would compress them twice. So this tries the
 * first eighth, and sets *is_clear if at that rate the dataset saves twice what its index costs.
 */
static bool try_first_part(const struct h5press_subject *subject, bool *is_clear,
                           struct h5press_error *error)
{
    enum { PARTS = 8 };
    struct h5press_dataset_plan part = *subject->plan;
    if (part.chunk[0] < PARTS || part.bytes < PARTS * H5PRESS_TINY)
        return true;
    part.chunk[0] /= PARTS;
    part.chunk_bytes = h5press_shape_bytes(subject->dataset, part.chunk);
    struct h5press_trial_sizes sizes;
    if (!h5press_try_plan(subject->trial_file, subject->dataset, subject->variable, &part, 1,
                          &sizes, error))
        return false;
    uint64_t cost = index_bytes(subject) + H5PRESS_DESCRIPTION_BYTES;
    *is_clear = PARTS * sizes.stored + 2 * cost < PARTS * sizes.raw;
    return true;
}

static bool decide_by_trial(const struct h5press_subject *subject, bool is_small,
                            struct h5press_error *error)
{
    struct h5press_dataset_plan *plan = subject->plan;
    bool is_clear = false;
    if (is_small && !try_first_part(subject, &is_clear, error))
        return false;
    if (is_clear)
        return true;
    struct h5press_trial_sizes sizes;
    if (!h5press_try_plan(subject->trial_file, subject->dataset, subject->variable, plan,
                          SAMPLED_CHUNKS, &sizes, error))
        return false;
    if (sizes.raw == 0)
        return true;
    if (is_small && sizes.stored + index_bytes(subject) + H5PRESS_DESCRIPTION_BYTES >= sizes.raw)
        leave_uncompressed(subject, REASON_INDEX_COSTS_MORE);
    else if (sizes.stored >= sizes.raw)
        leave_uncompressed(subject, REASON_TINY_CHUNKS);
    return true;
}

/* Whether values that were not compressed would gain less than their chunks and filters cost. */
static bool is_noise(const struct h5press_subject *subject, double share)
{
    const struct h5press_dataset_plan *plan = subject->plan;
    const struct h5press_choices *choices = subject->choices;
    bool layout_is_asked = subject->chunks_rule || choices->cloud || choices->access_given;
    if (layout_is_asked || h5press_had_codec(plan) || h5press_plan_rounds(plan))
        return false;
    uint64_t present = h5press_stored_bytes(subject->dataset);
    uint64_t values = min_u64(present, plan->bytes);
    uint64_t cost = H5PRESS_DESCRIPTION_BYTES;
    if (chunks_are_optional(subject))
        cost += index_bytes(subject) + values / plan->chunk_bytes * INDEX_BYTES_PER_CHUNK;
    return share * (double)values + (double)cost >= (double)present;
}

static bool decide_for_default(const struct h5press_subject *subject, bool is_small,
                               struct h5press_error *error)
{
    const struct h5press_dataset_plan *plan = subject->plan;
    double share = -1;
    if (!h5press_plan_default_filters(subject, &share, error))
        return false;
    if (plan->kept.any || share < 0)
        return true;
    double cost = (double)(index_bytes(subject) + H5PRESS_DESCRIPTION_BYTES);
    double saved = (1 - share) * (double)plan->bytes;
    bool is_in_doubt = is_small ? saved < 2 * cost : plan->chunk_bytes < H5PRESS_TINY;
    if (is_in_doubt && !decide_by_trial(subject, is_small, error))
        return false;
    if (!is_small && h5press_plan_compresses(plan) && is_noise(subject, share))
        leave_uncompressed(subject, REASON_NO_GAIN);
    return true;
}

bool h5press_plan_savings(const struct h5press_subject *subject, struct h5press_error *error)
{
    const struct h5press_dataset_plan *plan = subject->plan;
    bool compresses = h5press_plan_compresses(plan);
    if (!plan->chunked || subject->dataset->has_pointers)
        return true;
    if (compresses && h5press_rule_has_path(subject->codec_rule))
        return true;
    bool is_small = chunks_are_optional(subject) && plan->bytes <= SMALL_DATASET;
    if (is_small && (plan->bytes < H5PRESS_TINY || !compresses)) {
        leave_uncompressed(subject, compresses ? REASON_TOO_SMALL : REASON_TOO_SMALL_FOR_CHUNKS);
        return true;
    }
    if (!subject->codec_rule)
        return decide_for_default(subject, is_small, error);
    if (is_small || (compresses && plan->chunk_bytes < H5PRESS_TINY))
        return decide_by_trial(subject, is_small, error);
    return true;
}
