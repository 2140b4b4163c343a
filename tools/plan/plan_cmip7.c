/* Lengthens the planned chunks to CMIP7's rules, or refuses those that were asked for. */
#include "lib/units.h"
#include "tools/plan/plan_steps.h"

#define LEAST_CHUNK (4 * MIB)

static bool meets_rule(const struct h5press_dataset *dataset, const hsize_t *chunk,
                       enum h5press_cmip7_role role)
{
    uint64_t bytes = h5press_shape_bytes(dataset, chunk);
    return h5press_count_tiles(&dataset->whole, chunk) <= 1 ||
           (role == CMIP7_DATA && bytes >= LEAST_CHUNK - min_u64(LEAST_CHUNK, bytes / chunk[0]));
}

/* A length that divides the axis leaves no partial chunk, and is worth up to a half more. */
static uint64_t length_from(uint64_t least, uint64_t axis_length)
{
    for (uint64_t length = least; length <= least + least / 2; length++)
        if (axis_length % length == 0)
            return length;
    return min_u64(least, axis_length);
}

/* Along the first axis, as cmip7repack does, and along the next ones if that is not enough. */
static void lengthen(const struct h5press_dataset *dataset, hsize_t *chunk)
{
    for (int axis = 0; axis < dataset->whole.rank && !meets_rule(dataset, chunk, CMIP7_DATA);
         axis++) {
        uint64_t step = h5press_shape_bytes(dataset, chunk) / chunk[axis];
        uint64_t least = axis == 0 ? LEAST_CHUNK / step : divide_up(LEAST_CHUNK, step);
        chunk[axis] = length_from(least, dataset->whole.count[axis]);
    }
}

/* Lengths without a PATH are meant for the data, though they may name time's axis. */
static bool sets_chunks(const struct h5press_subject *subject, enum h5press_cmip7_role role)
{
    const struct h5press_rule *rule = subject->chunks_rule;
    if (h5press_rule_gives_lengths(rule))
        return h5press_rule_has_path(rule)
                   ? subject->plan->note != REASON_OTHER_DIMENSIONS
                   : role == CMIP7_DATA && subject->plan->took_general_lengths;
    return rule && rule->chunks.kind == CHUNKS_KEEP && subject->dataset->layout == H5D_CHUNKED;
}

bool h5press_plan_cmip7_chunks(const struct h5press_subject *subject, struct h5press_error *error)
{
    enum h5press_cmip7_role role = subject->cmip7_role;
    const struct h5press_dataset *dataset = subject->dataset;
    hsize_t *chunk = subject->plan->chunk;
    if (role == CMIP7_OTHER || !subject->plan->chunked)
        return true;
    if (!sets_chunks(subject, role)) {
        if (role == CMIP7_DATA)
            lengthen(dataset, chunk);
        for (int axis = 0; role == CMIP7_TIME && axis < dataset->whole.rank; axis++)
            chunk[axis] = max_u64(1, dataset->whole.count[axis]);
        return true;
    }
    if (meets_rule(dataset, chunk, role))
        return true;
    if (role == CMIP7_TIME)
        return h5press_refuse(subject->chunks_rule,
                              "--cmip7 needs time and its bounds in one chunk each", error);
    SCOPED char *reason =
        h5press_format("--cmip7 needs one chunk or chunks of %s, and these have %s",
                       SIZE(LEAST_CHUNK), SIZE(h5press_shape_bytes(dataset, chunk)));
    return h5press_refuse(subject->chunks_rule, reason, error);
}
