#include "tools/file/tiles.h"

#include "tools/file/chunk_index.h"

enum { LEAST_ROOM = 4096 }; /* for more tiles, after each sort */

void h5press_tiles_free(struct h5press_tiles *tiles)
{
    free(tiles->numbers);
}

static bool add_tile(struct h5press_tiles *tiles, const hsize_t *start, struct h5press_error *error)
{
    if (tiles->count == tiles->capacity) {
        tiles->count = h5press_sort_unique(tiles->numbers, tiles->count);
        size_t capacity = max_u64(tiles->capacity, 2 * tiles->count + LEAST_ROOM);
        uint64_t *numbers = realloc(tiles->numbers, capacity * sizeof *numbers);
        if (!numbers)
            return h5press_fail(error, "out of memory for the list of chunks");
        tiles->numbers = numbers;
        tiles->capacity = capacity;
    }
    tiles->numbers[tiles->count++] = h5press_tile_number(tiles->whole, tiles->shape, start);
    return true;
}

static bool mark_chunks(const struct h5press_dataset *dataset,
                        const struct h5press_chunk_list *chunks, struct h5press_tiles *tiles,
                        struct h5press_error *error)
{
    tiles->all = chunks->all;
    if (!chunks->all && chunks->count == 0)
        return true;
    if (h5press_count_tiles(tiles->whole, tiles->shape) == UINT64_MAX)
        return h5press_fail(error, "it has room for 2^64 chunks or more, which is past the limit");
    for (size_t i = 0; !chunks->all && i < chunks->count; i++) {
        struct h5press_box chunk =
            h5press_tile_box(&dataset->whole, dataset->chunk, chunks->numbers[i]);
        struct h5press_box tile;
        for (bool more = h5press_first_tile(&chunk, tiles->shape, &tile); more;
             more = h5press_next_tile(&chunk, &tile))
            if (!add_tile(tiles, tile.start, error))
                return false;
    }
    tiles->count = h5press_sort_unique(tiles->numbers, tiles->count);
    return true;
}

bool h5press_mark_written(const struct h5press_dataset *dataset, struct h5press_tiles *tiles,
                          struct h5press_error *error)
{
    if (dataset->elements == 0 || dataset->is_elsewhere || tiles->all)
        return true;
    if (dataset->layout != H5D_CHUNKED || dataset->classic) {
        tiles->all = h5press_chunk_is_written(dataset, dataset->whole.start);
        return true;
    }
    if (dataset->kept_chunks && dataset->kept_chunks->is_known)
        return mark_chunks(dataset, dataset->kept_chunks, tiles, error);
    struct h5press_chunk_list chunks = {0};
    bool ok =
        h5press_list_chunks(dataset, &chunks, error) && mark_chunks(dataset, &chunks, tiles, error);
    if (ok && dataset->kept_chunks)
        *dataset->kept_chunks = chunks;
    else
        free(chunks.numbers);
    return ok;
}
