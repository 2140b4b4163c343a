/* Which parts of a dataset have been written, as tiles of some shape. */
#pragma once

#include "tools/file/dataset.h"
#include "tools/file/grid.h"

struct h5press_tiles {
    const struct h5press_box *whole;
    const hsize_t *shape;
    bool all;
    uint64_t *numbers; /* unless all: row-major positions on the tile grid, ascending */
    size_t count;
    size_t capacity;
};

#define SCOPED_TILES __attribute__((cleanup(h5press_tiles_free))) struct h5press_tiles
void h5press_tiles_free(struct h5press_tiles *tiles);

/* Adds every tile that overlaps something written. The work follows the stored chunks. */
bool h5press_mark_written(const struct h5press_dataset *dataset, struct h5press_tiles *tiles,
                          struct h5press_error *error);

/* The tiles in a set, whether it lists them or has all. */
static inline uint64_t h5press_tiles_size(const struct h5press_tiles *tiles)
{
    return tiles->all ? h5press_count_tiles(tiles->whole, tiles->shape) : tiles->count;
}

static inline struct h5press_box h5press_tiles_at(const struct h5press_tiles *tiles, uint64_t index)
{
    return h5press_tile_box(tiles->whole, tiles->shape, tiles->all ? index : tiles->numbers[index]);
}
