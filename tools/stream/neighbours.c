/* Tiles are read from across the dataset, and each gives an equal share of the pairs. */
#include "tools/stream/neighbours.h"

#include "tools/file/dataset_io.h"
#include "tools/stream/sampler.h"

#include <math.h>

enum {
    FEWEST_TILES = 8, /* so that large tiles do not leave most of the dataset unseen */
    MOST_TILES = 4096,
    SHORTEST_AXIS = 8,
};

static void take_pairs(const struct h5press_sampler *sampler,
                       const struct h5press_variable *variable, int axis, size_t most_pairs,
                       struct h5press_neighbours *sample)
{
    const struct h5press_dataset *dataset = sampler->dataset;
    const struct h5press_box *tile = &sampler->box;
    size_t count = h5press_volume(tile->rank, tile->count);
    size_t stride = h5press_volume(tile->rank - axis - 1, tile->count + axis + 1);
    size_t length = tile->count[axis];
    size_t picks = min_u64(count, most_pairs);
    for (size_t pick = 0; pick < picks; pick++) {
        size_t index = (size_t)((uint64_t)pick * count / picks);
        if (index / stride % length == length - 1)
            continue;
        struct h5press_pair pair = {
            h5press_float_at(&dataset->element, sampler->values, index),
            h5press_float_at(&dataset->element, sampler->values, index + stride)};
        if (h5press_is_data(variable, 0, pair.first) && h5press_is_data(variable, 0, pair.second))
            sample->at[sample->count++] = pair;
    }
}

static void drop_markers(struct h5press_neighbours *sample)
{
    struct h5press_ends ends = {0};
    for (size_t i = 0; i < sample->count; i++) {
        h5press_ends_add(&ends, sample->at[i].first);
        h5press_ends_add(&ends, sample->at[i].second);
    }
    sample->range = h5press_range_of_data(&ends);
    size_t kept = 0;
    for (size_t i = 0; i < sample->count; i++) {
        struct h5press_pair pair = sample->at[i];
        if (fmin(pair.first, pair.second) >= sample->range.low &&
            fmax(pair.first, pair.second) <= sample->range.high)
            sample->at[kept++] = pair;
    }
    sample->count = kept;
}

bool h5press_sample_neighbours(const struct h5press_dataset *dataset,
                               const struct h5press_variable *variable, int axis, size_t most_pairs,
                               struct h5press_neighbours *sample, struct h5press_error *error)
{
    /* A tile is a chunk, or as many along the axis as it takes to hold neighbours. */
    hsize_t shape[H5PRESS_RANK_LIMIT];
    memcpy(shape, dataset->chunk, sizeof shape);
    shape[axis] *= divide_up(SHORTEST_AXIS, shape[axis]);
    SCOPED_SAMPLER sampler = {0};
    if (!h5press_sampler_open(&sampler, dataset, shape, error))
        return false;
    uint64_t wanted =
        max_u64(FEWEST_TILES, most_pairs / h5press_volume(dataset->whole.rank, shape));
    if (dataset->elements <= most_pairs)
        wanted = sampler.count;
    wanted = min_u64(sampler.count, min_u64(wanted, MOST_TILES));

    sample->at = h5press_allocate(min_u64(dataset->elements, most_pairs), sizeof *sample->at);
    for (uint64_t i = 0; i < wanted; i++) {
        size_t share = dataset->elements <= most_pairs ? most_pairs : most_pairs / wanted;
        if (!h5press_sampler_read(&sampler, h5press_sampler_pick(&sampler, (double)i + 0.5, wanted),
                                  error))
            return false;
        take_pairs(&sampler, variable, axis, share, sample);
    }
    drop_markers(sample);
    return true;
}

void h5press_neighbours_free(struct h5press_neighbours *sample)
{
    free(sample->at);
}
