/* Tiles are read from across the dataset, and each gives an equal share of the pairs. */
#include "lib/files/model/neighbours.h"

#include "lib/files/model/dataset_io.h"
#include "lib/files/model/survey.h"

#include <math.h>

enum {
    MOST_PAIRS = 2 * 1024 * 1024,
    FEWEST_TILES = 8, /* so that large tiles do not leave most of the dataset unseen */
    MOST_TILES = 4096,
    SHORTEST_AXIS = 8,
};

struct sampler {
    const struct h5press_open_dataset *dataset;
    struct h5press_data_test data;
    int axis;
    struct h5press_neighbours *sample;
};

static int choose_axis(const struct h5press_box *whole)
{
    int longest = whole->rank - 1;
    for (int axis = whole->rank - 1; axis >= 0; axis--) {
        if (whole->count[axis] >= SHORTEST_AXIS)
            return axis;
        if (whole->count[axis] > whole->count[longest])
            longest = axis;
    }
    return longest;
}

static bool sample_tile(struct sampler *sampler, struct h5press_box tile, size_t most_pairs,
                        struct h5press_error *error)
{
    const struct h5press_open_dataset *dataset = sampler->dataset;
    struct h5press_neighbours *sample = sampler->sample;
    size_t count = h5press_volume(tile.rank, tile.count);
    SCOPED uint8_t *values = h5press_read_new_box(dataset, &tile, error);
    if (!values)
        return false;
    size_t stride = h5press_volume(tile.rank - sampler->axis - 1, tile.count + sampler->axis + 1);
    size_t length = tile.count[sampler->axis];
    size_t picks = min_u64(count, most_pairs);
    for (size_t pick = 0; pick < picks; pick++) {
        size_t index = (size_t)((uint64_t)pick * count / picks);
        if (index / stride % length == length - 1)
            continue;
        struct h5press_pair pair = {h5press_float_at(&dataset->element, values, index),
                                    h5press_float_at(&dataset->element, values, index + stride)};
        if (!h5press_is_data(&sampler->data, pair.first) ||
            !h5press_is_data(&sampler->data, pair.second))
            continue;
        sample->at[sample->count++] = pair;
        sample->least = fmin(sample->least, fmin(pair.first, pair.second));
        sample->greatest = fmax(sample->greatest, fmax(pair.first, pair.second));
    }
    return true;
}

bool h5press_sample_neighbours(const struct h5press_open_dataset *dataset,
                               struct h5press_neighbours *sample, struct h5press_error *error)
{
    *sample = (struct h5press_neighbours){.least = INFINITY, .greatest = -INFINITY};
    struct h5press_markers markers = h5press_find_markers(dataset, H5PRESS_NO_ROUNDING);
    struct sampler sampler = {dataset, h5press_data_test_for(dataset, &markers, 0),
                              choose_axis(&dataset->whole), sample};

    /* A tile is a chunk, or as many along the axis as it takes to hold neighbours. */
    hsize_t shape[H5PRESS_RANK_LIMIT];
    memcpy(shape, dataset->chunk, sizeof shape);
    shape[sampler.axis] *= divide_up(SHORTEST_AXIS, shape[sampler.axis]);
    SCOPED_TILES tiles = {.whole = &dataset->whole, .shape = shape};
    if (!h5press_mark_written(dataset, &tiles, error))
        return false;
    uint64_t written = h5press_tiles_size(&tiles);
    uint64_t wanted =
        max_u64(FEWEST_TILES, MOST_PAIRS / h5press_volume(dataset->whole.rank, shape));
    if (dataset->elements <= MOST_PAIRS)
        wanted = written;
    wanted = min_u64(written, min_u64(wanted, MOST_TILES));

    sample->at = h5press_calloc(min_u64(dataset->elements, MOST_PAIRS), sizeof *sample->at, error);
    for (uint64_t i = 0; sample->at && i < wanted; i++) {
        size_t share = dataset->elements <= MOST_PAIRS ? MOST_PAIRS : MOST_PAIRS / wanted;
        if (!sample_tile(&sampler, h5press_tiles_sample(&tiles, i, wanted), share, error))
            return false;
    }
    return sample->at != NULL;
}

void h5press_neighbours_free(struct h5press_neighbours *sample)
{
    free(sample->at);
}
