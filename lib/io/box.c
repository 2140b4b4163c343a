#include "lib/io/box.h"

#include <stdio.h>

uint64_t h5press_volume(int rank, const hsize_t *extents)
{
    uint64_t volume = 1;
    for (int axis = 0; axis < rank; axis++)
        volume = saturating_product(volume, extents[axis]);
    return volume;
}

struct h5press_box h5press_box_intersect(const struct h5press_box *a, const struct h5press_box *b)
{
    struct h5press_box both = {.rank = a->rank};
    for (int axis = 0; axis < a->rank; axis++) {
        uint64_t end = min_u64(a->start[axis] + a->count[axis], b->start[axis] + b->count[axis]);
        both.start[axis] = max_u64(a->start[axis], b->start[axis]);
        both.count[axis] = end > both.start[axis] ? end - both.start[axis] : 0;
    }
    return both;
}

struct copy_plan {
    int rank; /* of the axes that are left once contiguous ones are merged into `run` */
    size_t run;
    const hsize_t *count;
    size_t to_stride[H5PRESS_RANK_LIMIT];
    size_t from_stride[H5PRESS_RANK_LIMIT];
};

ALWAYS_INLINE void copy_runs(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                             size_t count, size_t run)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, run);
}

static void copy_axis(const struct copy_plan *plan, int axis, uint8_t *to, const uint8_t *from)
{
    size_t count = plan->count[axis];
    size_t to_stride = plan->to_stride[axis];
    size_t from_stride = plan->from_stride[axis];
    if (axis + 1 < plan->rank)
        for (size_t i = 0; i < count; i++)
            copy_axis(plan, axis + 1, to + i * to_stride, from + i * from_stride);
    else if (plan->run == 4) /* columns, where a call for each element would dominate */
        copy_runs(to, to_stride, from, from_stride, count, 4);
    else if (plan->run == 8)
        copy_runs(to, to_stride, from, from_stride, count, 8);
    else
        copy_runs(to, to_stride, from, from_stride, count, plan->run);
}

void h5press_box_copy(uint8_t *to, const struct h5press_box *to_box, const uint8_t *from,
                      const struct h5press_box *from_box, const struct h5press_box *part,
                      size_t element_size)
{
    struct copy_plan plan = {.rank = part->rank, .run = element_size, .count = part->count};
    size_t to_stride = element_size;
    size_t from_stride = element_size;
    for (int axis = part->rank - 1; axis >= 0; axis--) {
        to += (part->start[axis] - to_box->start[axis]) * to_stride;
        from += (part->start[axis] - from_box->start[axis]) * from_stride;
        plan.to_stride[axis] = to_stride;
        plan.from_stride[axis] = from_stride;
        if (plan.rank == axis + 1 && to_stride == plan.run && from_stride == plan.run) {
            plan.run *= part->count[axis];
            plan.rank = axis;
        }
        to_stride *= to_box->count[axis];
        from_stride *= from_box->count[axis];
    }
    if (plan.rank == 0)
        memcpy(to, from, plan.run);
    else
        copy_axis(&plan, 0, to, from);
}

/* It is if it spans every axis after the first on which it is longer than 1. */
bool h5press_box_is_run(const struct h5press_box *array, const struct h5press_box *part)
{
    bool must_span = false;
    for (int axis = 0; axis < part->rank; axis++) {
        if (must_span && part->count[axis] != array->count[axis])
            return false;
        must_span |= part->count[axis] > 1;
    }
    return true;
}

uint64_t h5press_box_offset(const struct h5press_box *array, const struct h5press_box *part)
{
    uint64_t index = 0;
    for (int axis = 0; axis < part->rank; axis++)
        index = index * array->count[axis] + (part->start[axis] - array->start[axis]);
    return index;
}

bool h5press_first_tile(const struct h5press_box *box, const hsize_t *shape,
                        struct h5press_box *tile)
{
    tile->rank = box->rank;
    for (int axis = 0; axis < box->rank; axis++) {
        if (box->count[axis] == 0)
            return false;
        tile->start[axis] = box->start[axis] - box->start[axis] % shape[axis];
        tile->count[axis] = shape[axis];
    }
    return true;
}

bool h5press_next_tile(const struct h5press_box *box, struct h5press_box *tile)
{
    for (int axis = box->rank - 1; axis >= 0; axis--) {
        tile->start[axis] += tile->count[axis];
        if (tile->start[axis] < box->start[axis] + box->count[axis])
            return true;
        tile->start[axis] = box->start[axis] - box->start[axis] % tile->count[axis];
    }
    return false;
}

uint64_t h5press_count_tiles(const struct h5press_box *box, const hsize_t *shape)
{
    hsize_t tiles[H5PRESS_RANK_LIMIT];
    for (int axis = 0; axis < box->rank; axis++)
        tiles[axis] =
            box->count[axis] == 0
                ? 0
                : divide_up(box->start[axis] % shape[axis] + box->count[axis], shape[axis]);
    return h5press_volume(box->rank, tiles);
}

struct h5press_extents_text h5press_format_extents(int rank, const hsize_t *extents,
                                                   const char *separator)
{
    struct h5press_extents_text result = {""};
    size_t used = 0;
    for (int axis = 0; axis < rank; axis++) {
        char extent[sizeof "18446744073709551615"] = "unlimited";
        if (extents[axis] != H5S_UNLIMITED)
            snprintf(extent, sizeof extent, "%llu", (unsigned long long)extents[axis]);
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%.2s%s",
                                 axis ? separator : "", extent);
    }
    return result;
}
