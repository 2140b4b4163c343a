#include "lib/files/model/tiles.h"

void h5press_tiles_free(struct h5press_tiles *tiles)
{
    free(tiles->numbers);
}

uint64_t h5press_tile_number(const struct h5press_box *whole, const hsize_t *shape,
                             const hsize_t *start)
{
    uint64_t number = 0;
    for (int axis = 0; axis < whole->rank; axis++)
        number = number * divide_up(whole->count[axis], shape[axis]) + start[axis] / shape[axis];
    return number;
}

struct h5press_box h5press_tile_box(const struct h5press_box *whole, const hsize_t *shape,
                                    uint64_t number)
{
    struct h5press_box tile = {.rank = whole->rank};
    for (int axis = whole->rank - 1; axis >= 0; axis--) {
        uint64_t along = divide_up(whole->count[axis], shape[axis]);
        tile.start[axis] = number % along * shape[axis];
        tile.count[axis] = min_u64(shape[axis], whole->count[axis] - tile.start[axis]);
        number /= along;
    }
    return tile;
}

int h5press_compare_numbers(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void sort_unique(struct h5press_tiles *tiles)
{
    if (tiles->count == 0)
        return;
    qsort(tiles->numbers, tiles->count, sizeof *tiles->numbers, h5press_compare_numbers);
    size_t kept = 1;
    for (size_t i = 1; i < tiles->count; i++)
        if (tiles->numbers[i] != tiles->numbers[kept - 1])
            tiles->numbers[kept++] = tiles->numbers[i];
    tiles->count = kept;
}

static bool add_tile(struct h5press_tiles *tiles, const hsize_t *start, struct h5press_error *error)
{
    if (tiles->count == tiles->capacity) {
        sort_unique(tiles);
        size_t capacity = max_u64(tiles->capacity, 2 * tiles->count + 4096);
        uint64_t *numbers = reallocarray(tiles->numbers, capacity, sizeof *numbers);
        if (!numbers)
            return h5press_fail(error, "out of memory for the list of chunks");
        tiles->numbers = numbers;
        tiles->capacity = capacity;
    }
    tiles->numbers[tiles->count++] = h5press_tile_number(tiles->whole, tiles->shape, start);
    return true;
}

/*
 * Asking for the nth chunk walks the index from its start, and asking at each place visits the
 * whole grid; this takes the cheaper. Some releases give wrong places for the nth chunk of some
 * indexes, so the answers are checked, and the count must come out right either way.
 */
static bool list_chunks(const struct h5press_open_dataset *dataset, uint64_t written,
                        uint64_t places, struct h5press_tiles *chunks, struct h5press_error *error)
{
    struct h5press_box chunk;
    for (uint64_t n = 0; written < places / written * 100 && n < written; n++) {
        if (H5Dget_chunk_info(dataset->id, dataset->space, n, chunk.start, NULL, NULL, NULL) < 0 ||
            !h5press_chunk_is_written(dataset, chunk.start))
            break;
        if (!add_tile(chunks, chunk.start, error))
            return false;
    }
    sort_unique(chunks);
    if (chunks->count == written)
        return true;
    chunks->count = 0;
    for (bool more = h5press_first_tile(&dataset->whole, dataset->chunk, &chunk);
         more && chunks->count < written; more = h5press_next_tile(&dataset->whole, &chunk))
        if (h5press_chunk_is_written(dataset, chunk.start) && !add_tile(chunks, chunk.start, error))
            return false;
    /* Chunks are unaccounted for. Treating all as written loses nothing. */
    chunks->all = chunks->count != written;
    return true;
}

bool h5press_mark_written(const struct h5press_open_dataset *dataset, struct h5press_tiles *tiles,
                          struct h5press_error *error)
{
    if (dataset->elements == 0 || dataset->is_elsewhere || tiles->all)
        return true;
    if (dataset->layout != H5D_CHUNKED) {
        tiles->all = h5press_chunk_is_written(dataset, dataset->whole.start);
        return true;
    }
    hsize_t written = 0;
    if (!h5press_ok(H5Dget_num_chunks(dataset->id, dataset->space, &written),
                    "cannot count the chunks", error))
        return false;
    uint64_t places = h5press_count_tiles(&dataset->whole, dataset->chunk);
    if (written > 0 &&
        max_u64(places, h5press_count_tiles(tiles->whole, tiles->shape)) == UINT64_MAX)
        return h5press_fail(error, "it has room for 2^64 chunks or more, which is past the limit");
    SCOPED_TILES chunks = {
        .whole = &dataset->whole, .shape = dataset->chunk, .all = written >= places};
    if (written > 0 && !chunks.all && !list_chunks(dataset, written, places, &chunks, error))
        return false;
    tiles->all = chunks.all;
    for (size_t i = 0; !tiles->all && i < chunks.count; i++) {
        struct h5press_box chunk = h5press_tiles_at(&chunks, i);
        struct h5press_box tile;
        for (bool more = h5press_first_tile(&chunk, tiles->shape, &tile); more;
             more = h5press_next_tile(&chunk, &tile))
            if (!add_tile(tiles, tile.start, error))
                return false;
    }
    sort_unique(tiles);
    return true;
}
