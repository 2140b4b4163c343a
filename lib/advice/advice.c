/*
 * Advice is worked out in four steps, each of which records its reason: the least and the most
 * bytes in a chunk, a chunk shape between those for the way the data is read, a cache that holds
 * the chunks of one such read, and the file's layout. A step is one index along the append axis,
 * or along axis 0 if there is none. A slice is one whole step, and a series runs through all steps.
 */
#include "lib/advice/advice.h"

#include "common/os/os.h"
#include "lib/api.h"
#include "lib/h5press.h"
#include "lib/io/box.h"
#include "lib/units.h"

#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>

/* What an appending writer is asked to hold in its cache for the sake of series readers. */
#define SERIES_CACHE (256 * MIB)
/* The largest element or block that a workload may state. */
#define MAX_STATED_SIZE (512 * MIB)
/* For object stores, where each chunk or page costs a request. */
#define MIN_CLOUD_CHUNK MIB
#define MIN_CLOUD_PAGE (64 * KIB)
#define USUAL_CLOUD_PAGE (8 * MIB)

enum {
    DEFAULT_CACHE_SLOTS = 521, /* HDF5's own */
    SLOTS_PER_CHUNK = 100,     /* as H5Pset_chunk_cache recommends for speed */
    MAX_HASHED_CHUNKS = 100000,
    MAX_RECORD_LENGTH = 4, /* a last axis this short holds components, such as x, y and z */
    CUT_SPEEDUP = 16,      /* an axis in many pieces gains a sixteenth more with each cut */
    CHUNKS_PER_PAGE = 4,
    PAGES_PER_DATASET = 32, /* so that the last page's padding is a small part of the file */
    BUFFERED_PAGES = 4,
    NO_AXIS = -1,
};

struct planner {
    const h5press_workload *workload;
    h5press_advice *advice;
    int step_axis;
    bool appends;
    uint64_t least; /* bytes in a chunk */
    uint64_t most;
};

size_t h5press_block_size(const char *path)
{
    size_t size = h5press_os_block_size(path);
    if (size > 0)
        return size;
    char copy[H5PRESS_MAX_PATH];
    snprintf(copy, sizeof copy, "%s", path);
    return h5press_os_block_size(dirname(copy));
}

static bool is_prime(size_t number)
{
    for (size_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

size_t h5press_cache_slots(uint64_t chunks)
{
    size_t slots =
        max_u64(DEFAULT_CACHE_SLOTS, min_u64(chunks, MAX_HASHED_CHUNKS) * SLOTS_PER_CHUNK);
    while (!is_prime(slots))
        slots++;
    return slots;
}

PRINTF_LIKE(3, 4)
static void explain(h5press_advice *advice, const char *setting, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int i = advice->reason_count++;
    snprintf(advice->reasons[i].setting, sizeof advice->reasons[i].setting, "%s", setting);
    vsnprintf(advice->reasons[i].text, sizeof advice->reasons[i].text, format, arguments);
    va_end(arguments);
}

static uint64_t chunk_bytes(const struct planner *planner)
{
    return saturating_product(h5press_volume(planner->workload->rank, planner->advice->chunks),
                              planner->workload->element_size);
}

static uint64_t pieces_along(const struct planner *planner, int axis)
{
    return divide_up(planner->workload->shape[axis], planner->advice->chunks[axis]);
}

/* The axis with the fewest pieces so far, or NO_AXIS. A record's components are parted last. */
static int axis_to_cut(const struct planner *planner, int kept_axis)
{
    const h5press_workload *workload = planner->workload;
    int best = NO_AXIS;
    for (int axis = 0; axis < workload->rank; axis++) {
        if (axis == kept_axis || planner->advice->chunks[axis] <= 1)
            continue;
        bool is_record = axis == workload->rank - 1 && workload->shape[axis] <= MAX_RECORD_LENGTH;
        if (is_record && best != NO_AXIS)
            continue;
        if (best == NO_AXIS || pieces_along(planner, axis) < pieces_along(planner, best))
            best = axis;
    }
    return best;
}

/*
 * Cuts the chunk down to planner->most bytes, but never along `kept_axis`. Pieces are even, so edge
 * chunks waste little. No cut more than halves the chunk.
 */
static void cut_evenly(const struct planner *planner, int kept_axis)
{
    hsize_t *chunks = planner->advice->chunks;
    while (chunk_bytes(planner) > planner->most) {
        int axis = axis_to_cut(planner, kept_axis);
        if (axis == NO_AXIS)
            return;
        uint64_t pieces = pieces_along(planner, axis);
        pieces += 1 + pieces / CUT_SPEEDUP;
        chunks[axis] = min_u64(chunks[axis] - 1, divide_up(planner->workload->shape[axis], pieces));
    }
}

/* The steps in a chunk of a growing dataset: a flush should find chunks either full or small. */
static uint64_t steps_between_syncs(const struct planner *planner, uint64_t fewest, uint64_t wanted)
{
    uint64_t sync = planner->workload->sync_every;
    if (sync < fewest) {
        uint64_t steps = divide_up(fewest, sync) * sync;
        explain(planner->advice, "sync_every",
                "each flush rewrites the unfinished chunk, so chunks are as small as is efficient; "
                "the data is written about %.1f times over. Flush every %llu steps to write "
                "it once",
                ((double)steps / (double)sync + 1) / 2, (unsigned long long)steps);
        return steps;
    }
    uint64_t steps = min_u64(sync, wanted);
    while (steps > fewest && sync % steps)
        steps--;
    if (sync % steps)
        explain(planner->advice, "sync_every",
                "a flush rewrites one unfinished chunk, so chunks are as small as is efficient");
    else
        explain(planner->advice, "sync_every",
                "each flush falls on the end of a chunk, so nothing is written twice");
    return steps;
}

static void choose_chunks(const struct planner *planner)
{
    const h5press_workload *workload = planner->workload;
    hsize_t *chunks = planner->advice->chunks;
    int axis = planner->step_axis;
    uint64_t length = workload->shape[axis];
    memcpy(chunks, workload->shape, (size_t)workload->rank * sizeof *chunks);
    if (!planner->appends && workload->access == H5PRESS_ACCESS_BALANCED) {
        cut_evenly(planner, NO_AXIS);
        return;
    }
    chunks[axis] = 1;
    uint64_t frame = chunk_bytes(planner);
    uint64_t fewest = divide_up(planner->least, frame);
    uint64_t steps = planner->most / frame;
    if (workload->access == H5PRESS_ACCESS_SLICES)
        steps = fewest;
    if (workload->access == H5PRESS_ACCESS_SERIES)
        steps = min_u64(planner->most / workload->element_size,
                        planner->appends ? SERIES_CACHE / frame : UINT64_MAX);
    if (length > 0 && steps > 0)
        steps = divide_up(length, divide_up(length, steps));
    steps = max_u64(steps, fewest);
    if (!planner->appends)
        steps = min_u64(steps, length);
    else if (workload->sync_every)
        steps = steps_between_syncs(planner, fewest, steps);
    chunks[axis] = steps;
    if (steps > fewest || frame > planner->most)
        cut_evenly(planner, axis);
}

static void choose_bounds(struct planner *planner)
{
    const h5press_workload *workload = planner->workload;
    h5press_advice *advice = planner->advice;
    bool cloud = workload->flags & H5PRESS_ADVISE_CLOUD;
    explain(advice, "block_size", "%s, %s; a smaller chunk would still cost a block of I/O%s",
            SIZE(advice->block_size), workload->block_size ? "as given" : "from statvfs",
            workload->block_size ? "" : ". On GPFS, give the subblock size instead");
    planner->least = max_u64(advice->block_size, workload->element_size);
    if (workload->flags & H5PRESS_ADVISE_COMPRESSED) {
        planner->least = max_u64(planner->least, H5PRESS_MIN_COMPRESSED_CHUNK);
        explain(advice, "compressed",
                "a compressed chunk is at least %s; below that, ratio and speed fall",
                SIZE(H5PRESS_MIN_COMPRESSED_CHUNK));
    }
    if (cloud && !workload->sync_every)
        planner->least = max_u64(planner->least, MIN_CLOUD_CHUNK);
    planner->most =
        max_u64(cloud ? H5PRESS_MAX_CLOUD_CHUNK : H5PRESS_DEFAULT_CACHE, 2 * planner->least);
}

static void explain_chunks(const struct planner *planner)
{
    static const char *const shapes[] = {"cut evenly along all axes", "long along the series axis",
                                         "whole slices, as few as reach the minimum size"};
    const h5press_workload *workload = planner->workload;
    h5press_advice *advice = planner->advice;
    if (advice->chunk_bytes < planner->least)
        explain(advice, "chunks", "the whole dataset, which is below the minimum size of %s",
                SIZE(planner->least));
    else if (planner->appends)
        explain(advice, "chunks",
                "%llu step(s) along the append axis make %s, within the target of %s to %s",
                (unsigned long long)advice->chunks[planner->step_axis], SIZE(advice->chunk_bytes),
                SIZE(planner->least), SIZE(max_u64(planner->most, advice->chunk_bytes)));
    else
        explain(advice, "chunks", "%s, within the target of %s to %s: %s",
                SIZE(advice->chunk_bytes), SIZE(planner->least), SIZE(planner->most),
                shapes[workload->access]);
}

static void choose_cache(const struct planner *planner)
{
    const h5press_workload *workload = planner->workload;
    h5press_advice *advice = planner->advice;
    if (workload->flags & H5PRESS_ADVISE_PARALLEL) {
        advice->collective = (workload->flags & H5PRESS_ADVISE_COMPRESSED) != 0;
        explain(advice, "cache", "none: parallel writes get no chunk cache, so write whole chunks");
        explain(advice, "collective",
                "parallel writes to filtered data must be collective: "
                "H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE) on every rank");
        return;
    }
    hsize_t pieces[H5S_MAX_RANK];
    for (int axis = 0; axis < workload->rank; axis++)
        pieces[axis] = max_u64(1, pieces_along(planner, axis));
    uint64_t series = pieces[planner->step_axis];
    pieces[planner->step_axis] = 1;
    uint64_t slice = h5press_volume(workload->rank, pieces);
    bool by_series =
        workload->access == H5PRESS_ACCESS_SERIES ||
        (workload->access == H5PRESS_ACCESS_BALANCED && !planner->appends && workload->rank > 1);
    bool by_slice = workload->access != H5PRESS_ACCESS_SERIES || planner->appends;
    uint64_t touched = max_u64(by_series ? series : 1, by_slice ? slice : 1);
    advice->cache_bytes =
        max_u64(saturating_product(touched, advice->chunk_bytes), H5PRESS_DEFAULT_CACHE);
    advice->cache_slots = h5press_cache_slots(advice->cache_bytes / advice->chunk_bytes);
    const char *access = "series";
    if (by_slice && touched == slice)
        access = planner->appends ? "step" : "slice";
    explain(advice, "cache", "one %s touches %llu chunk(s), and the cache must hold them all",
            access, (unsigned long long)touched);
}

static void choose_file_layout(const struct planner *planner)
{
    const h5press_workload *workload = planner->workload;
    h5press_advice *advice = planner->advice;
    if (planner->appends && (workload->flags & H5PRESS_ADVISE_COMPRESSED)) {
        advice->persist_free_space = 1;
        explain(advice, "persist_free_space",
                "a rewritten compressed chunk moves; without persistent "
                "free space, its old place is lost whenever the file is closed");
    }
    if (!(workload->flags & H5PRESS_ADVISE_CLOUD))
        return;
    uint64_t total =
        saturating_product(h5press_volume(workload->rank, workload->shape), workload->element_size);
    uint64_t wanted = max_u64(CHUNKS_PER_PAGE * advice->chunk_bytes, USUAL_CLOUD_PAGE);
    wanted = min_u64(wanted, H5PRESS_MAX_CLOUD_PAGE);
    if (total > 0)
        wanted = min_u64(wanted, total / PAGES_PER_DATASET);
    size_t page = MIN_CLOUD_PAGE;
    while (page < wanted)
        page *= 2;
    advice->page_size = page;
    advice->page_buffer_bytes = BUFFERED_PAGES * page;
    explain(advice, "page_size",
            "a page is fetched in one request; it holds several chunks, but "
            "stays small beside the data, as a file is whole pages");
    explain(advice, "page_buffer",
            "room for a metadata page and three data pages; without a page "
            "buffer, paging saves no reads");
}

static bool check(const h5press_workload *workload, struct h5press_error *error)
{
    bool appends = workload->flags & H5PRESS_ADVISE_APPEND;
    if (workload->rank < 1 || workload->rank > H5S_MAX_RANK)
        return h5press_fail(error, "the rank is %d; use 1 to %d", workload->rank, H5S_MAX_RANK);
    if (appends && (workload->append_axis < 0 || workload->append_axis >= workload->rank))
        return h5press_fail(error, "the append axis is %d; use 0 to %d", workload->append_axis,
                            workload->rank - 1);
    if (workload->sync_every && !appends)
        return h5press_fail(error, "a sync interval needs an append axis");
    if (workload->access < 0 || workload->access > H5PRESS_ACCESS_SLICES)
        return h5press_fail(error, "access pattern %d is unknown", workload->access);
    if (workload->element_size == 0 || workload->element_size > MAX_STATED_SIZE)
        return h5press_fail(error, "the element size must be from 1 byte to 512 MiB");
    if (workload->block_size > MAX_STATED_SIZE)
        return h5press_fail(error, "the block size must be at most 512 MiB");
    for (int axis = 0; axis < workload->rank; axis++)
        if (workload->shape[axis] == 0 && !(appends && axis == workload->append_axis))
            return h5press_fail(error, "axis %d has length 0, which only the append axis may",
                                axis);
    return true;
}

herr_t h5press_advise(const h5press_workload *workload, h5press_advice *advice)
{
    struct h5press_error error;
    if (!check(workload, &error))
        return h5press_api_result(false, &error);
    const char *path = workload->path ? workload->path : ".";
    *advice = (h5press_advice){.block_size = workload->block_size ? workload->block_size
                                                                  : h5press_block_size(path)};
    if (advice->block_size == 0)
        return h5press_api_result(
            h5press_fail(&error, "cannot ask the file system of %s; give the block size", path),
            &error);
    bool appends = workload->flags & H5PRESS_ADVISE_APPEND;
    struct planner planner = {.workload = workload,
                              .advice = advice,
                              .step_axis = appends ? workload->append_axis : 0,
                              .appends = appends};
    choose_bounds(&planner);
    choose_chunks(&planner);
    advice->chunk_bytes = chunk_bytes(&planner);
    explain_chunks(&planner);
    choose_cache(&planner);
    choose_file_layout(&planner);
    return 0;
}
