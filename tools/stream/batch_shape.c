#include "tools/stream/batch_shape.h"

#include "lib/io/pool.h"

/* HDF5 spends kilobytes on each chunk of a selection. */
enum { MAX_CHUNKS_IN_BATCH = 8192 };

enum {
    SCRATCH_CHUNKS = 3,             /* that a thread's codec may take */
    CHUNKS_PER_THREAD = 8,          /* in a batch, so that threads seldom wait at its end */
    NEARLY_ALIGNED = 4,             /* source chunks across, where a batch cannot end with one */
    MEMORY_PER_POINTER_BYTE = 4096, /* a first guess at the size of variable-length values */
};

#define AMPLE_BATCH_BYTES (32 * MIB)
#define UNREACHABLE_BYTES (UINT64_C(1) << 48) /* past any memory, yet safe to multiply */

/* The memory of a batch of that shape, which never reaches past the dataset. */
static uint64_t bytes_of(const struct h5press_dataset *source, const hsize_t *shape)
{
    hsize_t cut[H5PRESS_RANK_LIMIT];
    for (int axis = 0; axis < source->whole.rank; axis++)
        cut[axis] = max_u64(1, min_u64(shape[axis], source->whole.count[axis]));
    return h5press_shape_bytes(source, cut);
}

/* The codecs' scratch, and a chunk in each of the pool's slots. */
static uint64_t thread_bytes(uint64_t chunk, unsigned threads)
{
    return saturating_product(chunk,
                              SCRATCH_CHUNKS * (uint64_t)threads + h5press_pool_slots(threads));
}

struct h5press_budget h5press_budget(const struct h5press_dataset *source, const hsize_t *tile,
                                     unsigned buffers, uint64_t memory, unsigned threads)
{
    uint64_t chunk = min_u64(
        max_u64(h5press_shape_bytes(source, tile), h5press_shape_bytes(source, source->chunk)),
        UNREACHABLE_BYTES);
    uint64_t useful = max_u64(1, h5press_dataset_bytes(source) / H5PRESS_LEAST_BYTES_PER_THREAD);
    threads = (unsigned)min_u64(threads, useful);
    struct h5press_budget budget = {
        0, thread_bytes(chunk, 1) + 2 * min_u64(bytes_of(source, tile), chunk), threads};
    while (budget.threads > 1 && thread_bytes(chunk, budget.threads) > memory / 2)
        budget.threads--;
    if (memory >= budget.least_memory)
        budget.batch_bytes = max_u64((memory - thread_bytes(chunk, budget.threads)) / buffers,
                                     bytes_of(source, tile));
    /* Variable-length values are far larger than the pointers that are counted here. */
    if (source->has_pointers)
        budget.batch_bytes = min_u64(
            budget.batch_bytes, max_u64(memory / MEMORY_PER_POINTER_BYTE, bytes_of(source, tile)));
    return budget;
}

/* Multiplies the batch along each axis, the fastest first, towards `goal` and within `bytes`. */
static void grow(const struct h5press_dataset *source, hsize_t *batch, const hsize_t *goal,
                 uint64_t bytes)
{
    for (int axis = source->whole.rank - 1; axis >= 0; axis--) {
        uint64_t wanted = divide_up(min_u64(goal[axis], source->whole.count[axis]), batch[axis]);
        batch[axis] *= max_u64(1, min_u64(wanted, bytes / bytes_of(source, batch)));
    }
}

static uint64_t least_common_multiple(uint64_t a, uint64_t b)
{
    return saturating_product(a / greatest_common_divisor(a, b), b);
}

double h5press_batch_shape(const struct h5press_dataset *source, const hsize_t *tile,
                           struct h5press_budget budget, hsize_t *batch)
{
    int rank = source->whole.rank;
    hsize_t aligned[H5PRESS_RANK_LIMIT];
    memcpy(batch, tile, (size_t)rank * sizeof *batch);
    grow(source, batch, source->chunk, budget.batch_bytes);
    /* Ending on the source's chunk boundaries is best. */
    for (int axis = 0; axis < rank; axis++)
        aligned[axis] = min_u64(least_common_multiple(batch[axis], source->chunk[axis]),
                                saturating_product(NEARLY_ALIGNED, source->chunk[axis]));
    if (source->pipeline.count > 0)
        grow(source, batch, aligned, budget.batch_bytes);

    /* Beyond that, enough chunks to keep the threads busy. */
    uint64_t tile_bytes = bytes_of(source, tile);
    uint64_t chunk_bytes = bytes_of(source, source->chunk);
    uint64_t ample = max_u64(AMPLE_BATCH_BYTES,
                             saturating_product(max_u64(tile_bytes, chunk_bytes),
                                                CHUNKS_PER_THREAD * (uint64_t)budget.threads));
    ample =
        min_u64(ample, saturating_product(min_u64(tile_bytes, chunk_bytes), MAX_CHUNKS_IN_BATCH));
    grow(source, batch, source->whole.count, min_u64(ample, budget.batch_bytes));

    double decodes = 1;
    for (int axis = 0; axis < rank; axis++) {
        uint64_t chunk = min_u64(source->chunk[axis], source->whole.count[axis]);
        if (chunk > 1 && batch[axis] < source->whole.count[axis] && batch[axis] % chunk)
            decodes *= (double)(chunk - 1) / (double)batch[axis] + (chunk % batch[axis] != 0);
    }
    return decodes;
}

void h5press_crossing_shape(const struct h5press_dataset *source, const hsize_t *tile,
                            struct h5press_budget budget, hsize_t *crossing)
{
    int rank = source->whole.rank;
    hsize_t writing[H5PRESS_RANK_LIMIT];
    memcpy(crossing, source->chunk, (size_t)rank * sizeof *crossing);
    memcpy(writing, tile, (size_t)rank * sizeof *writing);
    grow(source, crossing, tile, budget.batch_bytes / 2);
    grow(source, writing, source->chunk, budget.batch_bytes / 2);
    for (int axis = 0; axis < rank; axis++)
        crossing[axis] = min_u64(min_u64(crossing[axis], writing[axis]), source->whole.count[axis]);
    /* No larger than the chunks that the budget has counted on. */
    uint64_t most = max_u64(bytes_of(source, tile), bytes_of(source, source->chunk));
    while (bytes_of(source, crossing) > most) {
        int longest = 0;
        for (int axis = 1; axis < rank; axis++)
            longest = crossing[axis] > crossing[longest] ? axis : longest;
        crossing[longest] = divide_up(crossing[longest], 2);
    }
}
