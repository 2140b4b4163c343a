/* Tiles of one shape cover a dataset from its origin, and are numbered in row-major order. */
#pragma once

#include "lib/io/box.h"

/* Between a tile's number and its place. The box is cut at the edge of `whole`. */
uint64_t h5press_tile_number(const struct h5press_box *whole, const hsize_t *shape,
                             const hsize_t *start);
struct h5press_box h5press_tile_box(const struct h5press_box *whole, const hsize_t *shape,
                                    uint64_t number);

/* Sorts the numbers and drops repeats. Returns how many are left. */
size_t h5press_sort_unique(uint64_t *numbers, size_t count);
