#include "tools/stream/sampler.h"

#include "tools/file/dataset_io.h"

bool h5press_sampler_open(struct h5press_sampler *sampler, const struct h5press_dataset *dataset,
                          const hsize_t *shape, struct h5press_error *error)
{
    sampler->dataset = dataset;
    memcpy(sampler->shape, shape, sizeof sampler->shape);
    sampler->tiles = (struct h5press_tiles){.whole = &dataset->whole, .shape = sampler->shape};
    bool ok = h5press_mark_written(dataset, &sampler->tiles, error);
    sampler->count = h5press_tiles_size(&sampler->tiles);
    return ok;
}

void h5press_sampler_close(struct h5press_sampler *sampler)
{
    h5press_tiles_free(&sampler->tiles);
    free(sampler->values);
}

bool h5press_sampler_read(struct h5press_sampler *sampler, uint64_t tile,
                          struct h5press_error *error)
{
    free(sampler->values);
    sampler->box = h5press_tiles_at(&sampler->tiles, tile);
    sampler->values =
        h5press_calloc(1, h5press_shape_bytes(sampler->dataset, sampler->box.count), error);
    return sampler->values &&
           h5press_read_box(sampler->dataset, &sampler->box, sampler->values, 1, error);
}
