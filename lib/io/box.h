/* Boxes in an n-dimensional array, and walks over them tile by tile. */
#pragma once

#include "common/codec/filter.h"

#include <hdf5.h>

struct h5press_box {
    int rank;
    hsize_t start[H5PRESS_RANK_LIMIT];
    hsize_t count[H5PRESS_RANK_LIMIT];
};

/* The product of `rank` extents, saturating at UINT64_MAX. */
uint64_t h5press_volume(int rank, const hsize_t *extents);

struct h5press_box h5press_box_intersect(const struct h5press_box *a, const struct h5press_box *b);

/* Copies `part` from one dense array to another. Each array is given by the box that it holds. */
void h5press_box_copy(uint8_t *to, const struct h5press_box *to_box, const uint8_t *from,
                      const struct h5press_box *from_box, const struct h5press_box *part,
                      size_t element_size);

/* Whether `part` is one unbroken run in the dense array that holds the box `array`. */
bool h5press_box_is_run(const struct h5press_box *array, const struct h5press_box *part);

/* The index, in that array, of the first element of `part`. */
uint64_t h5press_box_offset(const struct h5press_box *array, const struct h5press_box *part);

/* Tiles of `shape` lie on a grid from the origin. These give the tiles that `box` touches, whole
 * and in row-major order; each returns false when there is none. */
bool h5press_first_tile(const struct h5press_box *box, const hsize_t *shape,
                        struct h5press_box *tile);
bool h5press_next_tile(const struct h5press_box *box, struct h5press_box *tile);
uint64_t h5press_count_tiles(const struct h5press_box *box, const hsize_t *shape);

/* Room for any list of extents as text. */
struct h5press_extents_text {
    char text[H5PRESS_RANK_LIMIT * 23];
};
struct h5press_extents_text h5press_format_extents(int rank, const hsize_t *extents,
                                                   const char *separator);
