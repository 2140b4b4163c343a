/* Reads chosen tiles of what is written of a dataset, one at a time. */
#pragma once

#include "tools/file/tiles.h"

struct h5press_sampler {
    const struct h5press_dataset *dataset;
    hsize_t shape[H5PRESS_RANK_LIMIT];
    struct h5press_tiles tiles;
    uint64_t count; /* of written tiles */
    /* The tile that was read last, cut at the dataset's edge. */
    struct h5press_box box;
    uint8_t *values;
};

#define SCOPED_SAMPLER __attribute__((cleanup(h5press_sampler_close))) struct h5press_sampler

/* The sampler starts zeroed, and must be closed either way. */
bool h5press_sampler_open(struct h5press_sampler *sampler, const struct h5press_dataset *dataset,
                          const hsize_t *shape, struct h5press_error *error);
void h5press_sampler_close(struct h5press_sampler *sampler);

bool h5press_sampler_read(struct h5press_sampler *sampler, uint64_t tile,
                          struct h5press_error *error);

/* The tile at `place`, from 0 to `parts`. So 2.5 is the middle of the third of those equal parts.
 */
static inline uint64_t h5press_sampler_pick(const struct h5press_sampler *sampler, double place,
                                            uint64_t parts)
{
    return (uint64_t)(place / (double)parts * (double)sampler->count);
}
