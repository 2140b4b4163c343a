#include "lib/files/model/walk.h"

#include "lib/files/model/batch_shape.h"
#include "lib/h5press.h"
#include "lib/units.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* A scratch copy costs about as much as decoding everything this many times. */
#define MAX_DECODES 4.0

struct walker {
    const struct h5press_walk *walk;
    struct h5press_resources *resources;
    hsize_t shape[H5PRESS_RANK_LIMIT];
    struct h5press_block block;
    uint64_t weight; /* halves of its bytes that a block counts for in the progress */
};

void h5press_begin_phase(struct h5press_resources *resources, const char *phase)
{
    resources->phase = phase;
    resources->done_bytes = 0;
}

void h5press_advance(struct h5press_resources *resources, uint64_t bytes)
{
    resources->done_bytes += bytes;
    if (resources->progress && resources->total_bytes)
        resources->progress(resources->phase,
                            (double)resources->done_bytes / (double)resources->total_bytes);
}

static bool visit(struct walker *walker, struct h5press_error *error)
{
    const struct h5press_open_dataset *source = walker->walk->source;
    struct h5press_block *block = &walker->block;
    size_t count = h5press_volume(block->box.rank, block->box.count);
    /* With no fill, HDF5 leaves the memory of unwritten chunks as it is. */
    H5D_fill_time_t fill_time = H5D_FILL_TIME_NEVER;
    H5Pget_fill_time(source->dcpl, &fill_time);
    if (source->has_pointers || fill_time == H5D_FILL_TIME_NEVER || !walker->walk->tiles->all)
        memset(block->values, 0, count * source->element_size);
    bool ok = h5press_move_box(source, &block->box, block->values, false, block->threads, error) &&
              walker->walk->visit(walker->walk->context, block, error);
    h5press_reclaim(source->type, count, block->values);
    h5press_advance(walker->resources, count * source->element_size * walker->weight / 2);
    return ok;
}

static void extend_box(struct h5press_box *box, const struct h5press_box *more)
{
    for (int axis = 0; axis < box->rank; axis++) {
        uint64_t end =
            max_u64(box->start[axis] + box->count[axis], more->start[axis] + more->count[axis]);
        box->start[axis] = min_u64(box->start[axis], more->start[axis]);
        box->count[axis] = end - box->start[axis];
    }
}

/* Groups the wanted tiles by block, and shrinks each block to those. */
static bool visit_some(struct walker *walker, struct h5press_error *error)
{
    const struct h5press_tiles *tiles = walker->walk->tiles;
    struct h5press_block *block = &walker->block;
    SCOPED uint64_t *pairs = h5press_calloc(tiles->count, 2 * sizeof *pairs, error);
    if (!pairs)
        return false;
    for (size_t i = 0; i < tiles->count; i++) {
        struct h5press_box tile = h5press_tiles_at(tiles, i);
        pairs[2 * i] = h5press_tile_number(tiles->whole, walker->shape, tile.start);
        pairs[2 * i + 1] = tiles->numbers[i];
    }
    qsort(pairs, tiles->count, 2 * sizeof *pairs, h5press_compare_numbers);
    for (size_t first = 0, end = 0; first < tiles->count; first = end) {
        block->box = h5press_tile_box(tiles->whole, tiles->shape, pairs[2 * first + 1]);
        for (; end < tiles->count && pairs[2 * end] == pairs[2 * first]; end++) {
            struct h5press_box tile =
                h5press_tile_box(tiles->whole, tiles->shape, pairs[2 * end + 1]);
            extend_box(&block->box, &tile);
        }
        block->wanted_count = end - first;
        block->wanted = end - first < h5press_count_tiles(&block->box, tiles->shape)
                            ? &pairs[2 * first + 1]
                            : NULL;
        if (!visit(walker, error))
            return false;
    }
    return true;
}

static bool walk_blocks(const struct h5press_walk *walk, struct h5press_resources *resources,
                        struct h5press_budget budget, uint64_t weight, struct h5press_error *error)
{
    const struct h5press_box *whole = &walk->source->whole;
    struct walker walker = {.walk = walk, .resources = resources, .weight = weight};
    h5press_block_shape(walk->source, walk->tiles->shape, budget, walker.shape);
    size_t bytes =
        h5press_shape_bytes(walk->source, h5press_tile_box(whole, walker.shape, 0).count);
    SCOPED uint8_t *memory = h5press_calloc(1 + walk->needs_spare, bytes, error);
    if (!memory)
        return false;
    walker.block = (struct h5press_block){
        .values = memory, .spare = memory + bytes, .threads = budget.threads};
    if (!walk->tiles->all)
        return visit_some(&walker, error);
    for (uint64_t i = 0, blocks = h5press_count_tiles(whole, walker.shape); i < blocks; i++) {
        walker.block.box = h5press_tile_box(whole, walker.shape, i);
        if (!visit(&walker, error))
            return false;
    }
    return true;
}

bool h5press_write_block(const struct h5press_open_dataset *target, const hsize_t *tile,
                         const struct h5press_block *block, struct h5press_error *error)
{
    if (!block->wanted)
        return h5press_move_box(target, &block->box, block->values, true, block->threads, error);
    struct h5press_box first = h5press_tile_box(&target->whole, tile, 0);
    SCOPED uint8_t *values = h5press_calloc(1, h5press_shape_bytes(target, first.count), error);
    for (size_t i = 0; values && i < block->wanted_count; i++) {
        struct h5press_box box = h5press_tile_box(&target->whole, tile, block->wanted[2 * i]);
        h5press_box_copy(values, &box, block->values, &block->box, &box, target->element_size);
        if (!h5press_move_box(target, &box, values, true, 1, error))
            return false;
    }
    return values;
}

/* The file loses its name at once, so nothing is left behind however the process ends. */
static hid_t create_scratch_file(const char *folder, struct h5press_error *error)
{
    SCOPED char *path = NULL;
    int descriptor = asprintf(&path, "%s/.h5press-scratch-XXXXXX", folder) < 0 ? -1 : mkstemp(path);
    if (descriptor < 0) {
        h5press_set_error(error, "cannot make a scratch file in %s: %s", folder, strerror(errno));
        return H5I_INVALID_HID;
    }
    close(descriptor);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    h5press_ok(file, "cannot make a scratch file", error);
    unlink(path);
    return file;
}

static bool create_scratch_dataset(hid_t file, const struct h5press_open_dataset *source,
                                   const hsize_t *chunk, struct h5press_open_dataset *copy,
                                   struct h5press_error *error)
{
    bool has_fill = false;
    SCOPED uint8_t *fill = h5press_read_fill(source, &has_fill, error);
    SCOPED_ID type = H5Tcopy(source->type);
    SCOPED_ID dcpl = H5Pcreate(H5P_DATASET_CREATE);
    if (!fill)
        return false;
    H5Pset_chunk(dcpl, source->whole.rank, chunk);
    H5Pset_fill_value(dcpl, type, fill);
    h5press_set_predict(dcpl, H5PRESS_LOSSLESS, 0);
    SCOPED_ID created =
        H5Dcreate2(file, "copy", type, source->space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    return h5press_ok(created, "cannot make a scratch dataset", error) &&
           h5press_dataset_open(file, "copy", copy, error);
}

static bool write_scratch(void *context, const struct h5press_block *block,
                          struct h5press_error *error)
{
    const struct h5press_open_dataset *copy = context;
    return h5press_write_block(copy, copy->chunk, block, error) ||
           h5press_fail(error, "in the scratch file: %s", error->text);
}

static bool walk_through_scratch(const struct h5press_walk *walk,
                                 struct h5press_resources *resources, struct h5press_budget budget,
                                 struct h5press_error *error)
{
    hsize_t crossing[H5PRESS_RANK_LIMIT];
    h5press_crossing_shape(walk->source, walk->tiles->shape, budget, crossing);
    SCOPED_ID file = create_scratch_file(resources->scratch_folder, error);
    SCOPED_DATASET copy = {0};
    SCOPED_TILES written = {.whole = &walk->source->whole, .shape = crossing};
    struct h5press_walk there = {walk->source, &written, false, write_scratch, &copy};
    struct h5press_walk back = *walk;
    back.source = &copy;
    return file >= 0 && create_scratch_dataset(file, walk->source, crossing, &copy, error) &&
           h5press_mark_written(walk->source, &written, error) &&
           walk_blocks(&there, resources, budget, 1, error) &&
           walk_blocks(&back, resources, budget, 1, error);
}

bool h5press_check_memory(const struct h5press_open_dataset *source, const hsize_t *tile,
                          const struct h5press_resources *resources, struct h5press_error *error)
{
    struct h5press_budget budget = h5press_budget(source, tile, 1, resources->memory, 1);
    return budget.block_bytes > 0 ||
           h5press_fail(error, "its chunks need more memory than %s; give --memory %lluMiB or more",
                        SIZE(resources->memory),
                        (unsigned long long)divide_up(budget.least_memory, MIB));
}

bool h5press_walk(const struct h5press_walk *walk, struct h5press_resources *resources,
                  struct h5press_error *error)
{
    const struct h5press_open_dataset *source = walk->source;
    const hsize_t *tile = walk->tiles->shape;
    if (!walk->tiles->all && walk->tiles->count == 0)
        return true;
    if (!h5press_check_memory(source, tile, resources, error))
        return false;
    struct h5press_budget budget =
        h5press_budget(source, tile, 1 + walk->needs_spare, resources->memory, resources->threads);
    hsize_t shape[H5PRESS_RANK_LIMIT];
    bool crosses = h5press_block_shape(source, tile, budget, shape) > MAX_DECODES;
    return crosses && !source->has_pointers ? walk_through_scratch(walk, resources, budget, error)
                                            : walk_blocks(walk, resources, budget, 2, error);
}
