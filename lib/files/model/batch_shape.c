#include "lib/files/model/batch_shape.h"

#include "lib/io/pool.h"

/* HDF5 spends kilobytes on each chunk of a selection. */
enum { MAX_CHUNKS_IN_BLOCK = 8192 };

/* The memory of a block of that shape, which never reaches past the dataset. */
static uint64_t bytes_of(const struct h5press_open_dataset *source, const hsize_t *shape)
{
    hsize_t cut[H5PRESS_RANK_LIMIT];
    for (int axis = 0; axis < source->whole.rank; axis++)
        cut[axis] = max_u64(1, min_u64(shape[axis], source->whole.count[axis]));
    return h5press_shape_bytes(source, cut);
}

/* A thread's codec takes up to three chunks of scratch, and each slot holds one. */
static uint64_t thread_bytes(uint64_t chunk, unsigned threads)
{
    return saturating_product(chunk, 3 * (uint64_t)threads + h5press_pool_slots(threads));
}

struct h5press_budget h5press_budget(const struct h5press_open_dataset *source, const hsize_t *tile,
                                     unsigned buffers, uint64_t memory, unsigned threads)
{
    uint64_t chunk = min_u64(
        max_u64(h5press_shape_bytes(source, tile), h5press_shape_bytes(source, source->chunk)),
        UINT64_C(1) << 48);
    struct h5press_budget budget = {
        0, thread_bytes(chunk, 1) + 2 * min_u64(bytes_of(source, tile), chunk), threads};
    while (budget.threads > 1 && thread_bytes(chunk, budget.threads) > memory / 2)
        budget.threads--;
    if (memory >= budget.least_memory)
        budget.block_bytes = max_u64((memory - thread_bytes(chunk, budget.threads)) / buffers,
                                     bytes_of(source, tile));
    /* Variable-length values are far larger than the pointers that are counted here. */
    if (source->has_pointers)
        budget.block_bytes =
            min_u64(budget.block_bytes, max_u64(memory / 4096, bytes_of(source, tile)));
    return budget;
}

/* Multiplies the block along each axis, the fastest first, towards `goal` and within `bytes`. */
static void grow(const struct h5press_open_dataset *source, hsize_t *block, const hsize_t *goal,
                 uint64_t bytes)
{
    for (int axis = source->whole.rank - 1; axis >= 0; axis--) {
        uint64_t wanted = divide_up(min_u64(goal[axis], source->whole.count[axis]), block[axis]);
        block[axis] *= max_u64(1, min_u64(wanted, bytes / bytes_of(source, block)));
    }
}

static uint64_t least_common_multiple(uint64_t a, uint64_t b)
{
    return saturating_product(a / greatest_common_divisor(a, b), b);
}

double h5press_block_shape(const struct h5press_open_dataset *source, const hsize_t *tile,
                           struct h5press_budget budget, hsize_t *block)
{
    int rank = source->whole.rank;
    hsize_t aligned[H5PRESS_RANK_LIMIT];
    memcpy(block, tile, (size_t)rank * sizeof *block);
    grow(source, block, source->chunk, budget.block_bytes);
    /* Ending on the source's chunk boundaries is best; four chunks across comes close. */
    for (int axis = 0; axis < rank; axis++)
        aligned[axis] = min_u64(least_common_multiple(block[axis], source->chunk[axis]),
                                saturating_product(4, source->chunk[axis]));
    if (source->pipeline.count > 0)
        grow(source, block, aligned, budget.block_bytes);

    /* Beyond that, enough chunks that threads seldom wait for each other at a block's end. */
    uint64_t tile_bytes = bytes_of(source, tile);
    uint64_t chunk_bytes = bytes_of(source, source->chunk);
    uint64_t ample = max_u64(32 * MIB, saturating_product(max_u64(tile_bytes, chunk_bytes),
                                                          8 * (uint64_t)budget.threads));
    ample =
        min_u64(ample, saturating_product(min_u64(tile_bytes, chunk_bytes), MAX_CHUNKS_IN_BLOCK));
    grow(source, block, source->whole.count, min_u64(ample, budget.block_bytes));

    double decodes = 1;
    for (int axis = 0; axis < rank; axis++) {
        uint64_t chunk = min_u64(source->chunk[axis], source->whole.count[axis]);
        if (chunk > 1 && block[axis] < source->whole.count[axis] && block[axis] % chunk)
            decodes *= (double)(chunk - 1) / (double)block[axis] + (chunk % block[axis] != 0);
    }
    return decodes;
}

void h5press_crossing_shape(const struct h5press_open_dataset *source, const hsize_t *tile,
                            struct h5press_budget budget, hsize_t *crossing)
{
    int rank = source->whole.rank;
    hsize_t writing[H5PRESS_RANK_LIMIT];
    memcpy(crossing, source->chunk, (size_t)rank * sizeof *crossing);
    memcpy(writing, tile, (size_t)rank * sizeof *writing);
    grow(source, crossing, tile, budget.block_bytes / 2);
    grow(source, writing, source->chunk, budget.block_bytes / 2);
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
