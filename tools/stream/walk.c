#include "tools/stream/walk.h"

#include "common/os/os.h"
#include "lib/h5press.h"
#include "lib/units.h"
#include "tools/base/temporaries.h"
#include "tools/file/dataset_io.h"
#include "tools/stream/batch_shape.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

/* A scratch copy costs about as much as decoding everything this many times. */
#define MAX_DECODES 4.0

/* Variable-length values get this part of the memory, and as much again in the spare. */
enum { MEMORY_PER_ALLOWANCE = 8 };

/* With fewer than one in so many of its tiles wanted, a batch is not worth reading whole. */
enum { MAX_TILES_PER_WANTED = 4 };

struct walker {
    const struct h5press_walk *walk;
    struct h5press_resources *resources;
    hsize_t shape[H5PRESS_RANK_LIMIT];
    struct h5press_batch batch;
    unsigned passes;      /* over the data, of which this is one; they share the progress */
    uint64_t most_values; /* of variable length, that are worth trying to read at once */
};

/* Hands the batch, which has been read, to the visitor. */
static bool deliver(const struct walker *walker, const struct h5press_batch *batch,
                    struct h5press_error *error)
{
    const struct h5press_walk *walk = walker->walk;
    bool ok = walk->visit(walk->context, batch, error);
    h5press_advance(walker->resources,
                    h5press_shape_bytes(walk->source, batch->box.count) / walker->passes);
    return ok;
}

/* Halves the box, along its slowest axis, until the values of each part fit the allowance. */
static bool visit_in_parts(struct walker *walker, struct h5press_batch batch,
                           struct h5press_error *error)
{
    const struct h5press_dataset *source = walker->walk->source;
    size_t count = h5press_volume(batch.box.rank, batch.box.count);
    if (count <= walker->most_values) {
        uint64_t allowance =
            count > 1 ? walker->resources->memory / MEMORY_PER_ALLOWANCE : UINT64_MAX;
        enum h5press_read_result result =
            h5press_read_within(source, &batch.box, batch.values, allowance, error);
        bool ok = result == H5PRESS_READ_DONE && deliver(walker, &batch, error);
        h5press_reclaim(source->type, count, batch.values);
        /* Try more again by and by, so that one stretch of large values does not slow the rest. */
        walker->most_values = min_u64(walker->most_values + count / 8 + 1, SIZE_MAX / 2);
        if (result != H5PRESS_READ_TOO_LARGE)
            return ok;
        walker->most_values = divide_up(count, 2);
    }
    int axis = 0;
    while (batch.box.count[axis] == 1)
        axis++;
    struct h5press_batch rest = batch;
    batch.box.count[axis] /= 2;
    rest.box.start[axis] += batch.box.count[axis];
    rest.box.count[axis] -= batch.box.count[axis];
    return visit_in_parts(walker, batch, error) && visit_in_parts(walker, rest, error);
}

static bool visit(struct walker *walker, struct h5press_error *error)
{
    const struct h5press_dataset *source = walker->walk->source;
    const struct h5press_batch *batch = &walker->batch;
    if (source->has_pointers)
        return visit_in_parts(walker, *batch, error);
    return h5press_read_box(source, &batch->box, batch->values, batch->threads, error) &&
           deliver(walker, batch, error);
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

static int compare_wanted(const void *a, const void *b)
{
    const struct h5press_wanted_tile *first = a;
    const struct h5press_wanted_tile *second = b;
    if (first->batch != second->batch)
        return first->batch < second->batch ? -1 : 1;
    return (first->tile > second->tile) - (first->tile < second->tile);
}

/* Whether reading tile by tile would decode a source chunk for many tiles. */
static bool chunks_span_tiles(const struct h5press_walk *walk)
{
    for (int axis = 0; axis < walk->source->whole.rank; axis++)
        if (walk->source->chunk[axis] > walk->tiles->shape[axis])
            return true;
    return false;
}

/* Visits the batch whole, or if it is mostly gaps, only its wanted tiles. */
static bool visit_wanted(struct walker *walker, const struct h5press_wanted_tile *wanted,
                         size_t count, struct h5press_error *error)
{
    const struct h5press_tiles *tiles = walker->walk->tiles;
    struct h5press_batch *batch = &walker->batch;
    uint64_t held = h5press_count_tiles(&batch->box, tiles->shape);
    if (held / MAX_TILES_PER_WANTED <= count || chunks_span_tiles(walker->walk)) {
        batch->wanted = count < held ? wanted : NULL;
        batch->wanted_count = count;
        return visit(walker, error);
    }
    batch->wanted = NULL;
    for (size_t i = 0; i < count; i++) {
        batch->box = h5press_tile_box(tiles->whole, tiles->shape, wanted[i].tile);
        if (!visit(walker, error))
            return false;
    }
    return true;
}

/* Groups the wanted tiles by batch, and shrinks each batch to those. */
static bool visit_some(struct walker *walker, struct h5press_error *error)
{
    const struct h5press_tiles *tiles = walker->walk->tiles;
    struct h5press_batch *batch = &walker->batch;
    SCOPED struct h5press_wanted_tile *wanted = h5press_allocate(tiles->count, sizeof *wanted);
    for (size_t i = 0; i < tiles->count; i++) {
        struct h5press_box tile = h5press_tiles_at(tiles, i);
        wanted[i].batch = h5press_tile_number(tiles->whole, walker->shape, tile.start);
        wanted[i].tile = tiles->numbers[i];
    }
    qsort(wanted, tiles->count, sizeof *wanted, compare_wanted);
    for (size_t first = 0, end = 0; first < tiles->count; first = end) {
        batch->box = h5press_tile_box(tiles->whole, tiles->shape, wanted[first].tile);
        for (; end < tiles->count && wanted[end].batch == wanted[first].batch; end++) {
            struct h5press_box tile =
                h5press_tile_box(tiles->whole, tiles->shape, wanted[end].tile);
            extend_box(&batch->box, &tile);
        }
        if (!visit_wanted(walker, &wanted[first], end - first, error))
            return false;
    }
    return true;
}

static bool walk_batches(const struct h5press_walk *walk, struct h5press_resources *resources,
                         struct h5press_budget budget, unsigned passes, struct h5press_error *error)
{
    const struct h5press_box *whole = &walk->source->whole;
    struct walker walker = {
        .walk = walk, .resources = resources, .passes = passes, .most_values = SIZE_MAX / 2};
    h5press_batch_shape(walk->source, walk->tiles->shape, budget, walker.shape);
    size_t bytes =
        h5press_shape_bytes(walk->source, h5press_tile_box(whole, walker.shape, 0).count);
    SCOPED uint8_t *memory = h5press_calloc(1 + walk->needs_spare, bytes, error);
    if (!memory)
        return false;
    if (walk->tiles->all)
        h5press_os_will_fill(memory, (1 + walk->needs_spare) * bytes);
    unsigned threads = bytes > H5PRESS_LEAST_BYTES_PER_THREAD ? budget.threads : 1;
    walker.batch =
        (struct h5press_batch){.values = memory, .spare = memory + bytes, .threads = threads};
    if (!walk->tiles->all)
        return visit_some(&walker, error);
    for (uint64_t i = 0, batches = h5press_count_tiles(whole, walker.shape); i < batches; i++) {
        walker.batch.box = h5press_tile_box(whole, walker.shape, i);
        if (!visit(&walker, error))
            return false;
    }
    return true;
}

bool h5press_write_batch(const struct h5press_dataset *target, const hsize_t *tile,
                         const struct h5press_batch *batch, struct h5press_error *error)
{
    if (!batch->wanted)
        return h5press_write_box(target, &batch->box, batch->values, batch->threads, error);
    struct h5press_box first = h5press_tile_box(&target->whole, tile, 0);
    SCOPED uint8_t *values = h5press_calloc(1, h5press_shape_bytes(target, first.count), error);
    for (size_t i = 0; values && i < batch->wanted_count; i++) {
        struct h5press_box box = h5press_tile_box(&target->whole, tile, batch->wanted[i].tile);
        box = h5press_box_intersect(&box, &batch->box);
        if (h5press_volume(box.rank, box.count) == 0)
            continue;
        h5press_box_copy(values, &box, batch->values, &batch->box, &box, target->element_size);
        if (!h5press_write_box(target, &box, values, 1, error))
            return false;
    }
    return values;
}

/* Signals must wait until the file has lost its name. No other thread runs between two batches. */
static hid_t create_and_unlink(const char *folder, struct h5press_error *error)
{
    SCOPED char *path = h5press_format("%s/" H5PRESS_SCRATCH_PREFIX "XXXXXX", folder);
    int descriptor = mkstemp(path);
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

/*
 * Makes an empty dataset of the source's type and shape, whose gaps read as the source's do. The
 * copy starts zeroed, and must be closed either way. Its file goes with it.
 */
static bool create_scratch(const char *folder, const struct h5press_dataset *source,
                           const hsize_t *chunk, struct h5press_dataset *copy,
                           struct h5press_error *error)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    SCOPED_ID file = create_and_unlink(folder, error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    SCOPED uint8_t *fill = file >= 0 ? h5press_read_fill(source, error) : NULL;
    if (!fill)
        return false;
    SCOPED_ID type = H5Tcopy(source->type);
    SCOPED_ID dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, source->whole.rank, chunk);
    if (h5press_fills_gaps(source))
        H5Pset_fill_value(dcpl, type, fill);
    h5press_set_predict(dcpl, H5PRESS_LOSSLESS, 0);
    copy->id = H5Dcreate2(file, "copy", type, source->space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    return h5press_ok(copy->id, "cannot make a scratch dataset", error) &&
           h5press_dataset_describe(copy, error);
}

static bool write_scratch(void *context, const struct h5press_batch *batch,
                          struct h5press_error *error)
{
    const struct h5press_dataset *copy = context;
    return h5press_write_batch(copy, copy->chunk, batch, error) ||
           h5press_fail(error, "in the scratch file: %s", error->text);
}

static bool walk_through_scratch(const struct h5press_walk *walk,
                                 struct h5press_resources *resources, struct h5press_budget budget,
                                 struct h5press_error *error)
{
    hsize_t crossing[H5PRESS_RANK_LIMIT];
    h5press_crossing_shape(walk->source, walk->tiles->shape, budget, crossing);
    SCOPED_DATASET scratch = {0};
    SCOPED_TILES written = {.whole = &walk->source->whole, .shape = crossing};
    struct h5press_walk there = {walk->source, &written, false, write_scratch, &scratch};
    struct h5press_walk back = *walk;
    back.source = &scratch;
    return create_scratch(resources->scratch_folder, walk->source, crossing, &scratch, error) &&
           h5press_mark_written(walk->source, &written, error) &&
           walk_batches(&there, resources, budget, 2, error) &&
           walk_batches(&back, resources, budget, 2, error);
}

bool h5press_check_memory(const struct h5press_dataset *source, const hsize_t *tile,
                          const struct h5press_resources *resources, struct h5press_error *error)
{
    struct h5press_budget budget = h5press_budget(source, tile, 1, resources->memory, 1);
    return budget.batch_bytes > 0 ||
           h5press_fail(error, "its chunks need more memory than %s; give --memory %lluMiB or more",
                        SIZE(resources->memory),
                        (unsigned long long)divide_up(budget.least_memory, MIB));
}

bool h5press_walk(const struct h5press_walk *walk, struct h5press_resources *resources,
                  struct h5press_error *error)
{
    const struct h5press_dataset *source = walk->source;
    const hsize_t *tile = walk->tiles->shape;
    if (!walk->tiles->all && walk->tiles->count == 0)
        return true;
    if (!h5press_check_memory(source, tile, resources, error))
        return false;
    struct h5press_budget budget =
        h5press_budget(source, tile, 1 + walk->needs_spare, resources->memory, resources->threads);
    hsize_t shape[H5PRESS_RANK_LIMIT];
    bool crosses = h5press_batch_shape(source, tile, budget, shape) > MAX_DECODES;
    /* Any part of a netCDF-3 variable can be read without the rest. */
    if (!crosses || source->has_pointers || source->classic)
        return walk_batches(walk, resources, budget, 1, error);
    return walk_through_scratch(walk, resources, budget, error);
}
