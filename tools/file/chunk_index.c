/*
 * H5Dchunk_iter lists a dataset's chunks in one pass. An HDF5 without it offers two slow ways. A
 * query for the nth chunk walks the index from its start, so listing by queries is quadratic. A
 * probe asks whether one place holds a chunk, so listing by probes costs the whole grid. The search
 * here probes onward from each chunk for as long as that is the cheaper, and then queries.
 *
 * Some releases report wrong places. So a place counts only once a probe has confirmed it, and a
 * list only if it has as many different places as the dataset has chunks.
 */
#include "tools/file/chunk_index.h"

#include "lib/io/stored_chunk.h"
#include "tools/file/grid.h"

/* Earlier forms of the call give places in chunks, not in elements. */
#define HAS_CHUNK_ITER                                                                             \
    (H5_VERSION_GE(1, 14, 0) || (H5_VERSION_GE(1, 12, 3) && !H5_VERSION_GE(1, 13, 0)) ||           \
     (H5_VERSION_GE(1, 10, 10) && !H5_VERSION_GE(1, 11, 0)))

/* Work is counted in steps: a query takes one for each index entry that it passes. */
enum {
    PROBE_STEPS = 100,
    MAX_SCATTERED_CHUNKS = 200000,
    QUERIES_BEFORE_ESTIMATE = 256,
    PROBES_PER_REPORT = 4096,
};

struct search {
    const struct h5press_dataset *dataset;
    struct h5press_chunk_list *list;
    struct h5press_error *error;
    uint64_t written;
    uint64_t places;
    bool is_array;    /* the index has an entry for every place, not only for stored chunks */
    int slowest_axis; /* in the index's order; the other axes follow in theirs */
    bool unswizzles;  /* the places that HDF5 reports are to be corrected */
    bool failed;      /* with the error set */
};

static struct search start_search(const struct h5press_dataset *dataset, uint64_t written,
                                  struct h5press_chunk_list *list, struct h5press_error *error)
{
    H5D_chunk_index_t index = H5D_CHUNK_IDX_BTREE;
    H5Dget_chunk_index_type(dataset->id, &index);
    struct search search = {
        .dataset = dataset,
        .list = list,
        .error = error,
        .written = written,
        .places = h5press_count_tiles(&dataset->whole, dataset->chunk),
        .is_array = index == H5D_CHUNK_IDX_EARRAY || index == H5D_CHUNK_IDX_FARRAY,
    };
    for (int axis = 0; axis < dataset->whole.rank; axis++)
        if (index == H5D_CHUNK_IDX_EARRAY && dataset->max_shape[axis] == H5S_UNLIMITED)
            search.slowest_axis = axis;
    return search;
}

/* The place at `position` in the index's order, on the grid of chunks over `extents`. */
static void place_at(const struct search *search, const hsize_t *extents, uint64_t position,
                     hsize_t *start)
{
    const hsize_t *chunk = search->dataset->chunk;
    for (int axis = search->dataset->whole.rank - 1; axis >= 0; axis--) {
        if (axis == search->slowest_axis)
            continue;
        uint64_t along = divide_up(extents[axis], chunk[axis]);
        start[axis] = position % along * chunk[axis];
        position /= along;
    }
    start[search->slowest_axis] = position * chunk[search->slowest_axis];
}

/* The inverse of place_at(), on the grid over the dataset's present shape. */
static uint64_t position_of(const struct search *search, const hsize_t *start)
{
    const struct h5press_dataset *dataset = search->dataset;
    uint64_t position = start[search->slowest_axis] / dataset->chunk[search->slowest_axis];
    for (int axis = 0; axis < dataset->whole.rank; axis++)
        if (axis != search->slowest_axis)
            position = position * divide_up(dataset->whole.count[axis], dataset->chunk[axis]) +
                       start[axis] / dataset->chunk[axis];
    return position;
}

/*
 * An extensible array is ordered with the unlimited axis first, which HDF5 calls swizzling. Many
 * releases forget that, and report an entry's position as if the axes were in the dataset's order.
 */
static void unswizzle(const struct search *search, hsize_t *start)
{
    const struct h5press_dataset *dataset = search->dataset;
    uint64_t position = start[search->slowest_axis] / dataset->chunk[search->slowest_axis];
    for (int axis = search->slowest_axis + 1; axis < dataset->whole.rank; axis++)
        position = position * divide_up(dataset->max_shape[axis], dataset->chunk[axis]) +
                   start[axis] / dataset->chunk[axis];
    place_at(search, dataset->max_shape, position, start);
}

static void empty_list(struct h5press_chunk_list *list)
{
    list->count = 0;
    list->stored_bytes = 0;
}

/* Lists the place if it holds a chunk, and returns whether it did so. */
static bool probe(struct search *search, const hsize_t *start)
{
    const struct h5press_dataset *dataset = search->dataset;
    uint64_t bytes = h5press_stored_chunk_bytes(dataset, start);
    if (bytes == 0)
        return false;
    struct h5press_chunk_list *list = search->list;
    list->stored_bytes += bytes;
    list->numbers[list->count++] = h5press_tile_number(&dataset->whole, dataset->chunk, start);
    return true;
}

static bool is_whole(const struct search *search)
{
    struct h5press_chunk_list *list = search->list;
    list->count = h5press_sort_unique(list->numbers, list->count);
    return list->count == search->written;
}

#if HAS_CHUNK_ITER
static int take_chunk(const hsize_t *reported, unsigned mask, haddr_t address, hsize_t size,
                      void *context)
{
    (void)mask, (void)address, (void)size;
    struct search *search = context;
    hsize_t start[H5PRESS_RANK_LIMIT];
    memcpy(start, reported, (size_t)search->dataset->whole.rank * sizeof *start);
    if (search->unswizzles)
        unswizzle(search, start);
    bool goes_on = probe(search, start) && search->list->count < search->written;
    return goes_on ? H5_ITER_CONT : H5_ITER_STOP;
}

static bool list_by_iteration(struct search *search)
{
    empty_list(search->list);
    return H5Dchunk_iter(search->dataset->id, H5P_DEFAULT, take_chunk, search) >= 0 &&
           is_whole(search);
}
#endif

static void report_progress(const struct search *search)
{
    const struct h5press_resources *resources = search->dataset->resources;
    if (resources && resources->progress)
        resources->progress("listing", (double)search->list->count / (double)search->written);
}

/* Probes at most `reach` places from *position, which ends up past the last one probed. */
static bool probe_onward(struct search *search, uint64_t *position, uint64_t reach)
{
    uint64_t end = *position + min_u64(reach, search->places - *position);
    while (*position < end) {
        hsize_t start[H5PRESS_RANK_LIMIT];
        place_at(search, search->dataset->whole.count, (*position)++, start);
        if (*position % PROBES_PER_REPORT == 0)
            report_progress(search);
        if (probe(search, start))
            return true;
    }
    return false;
}

/* Asks for the first chunk that is not yet listed, and moves *position past it. */
static bool query(struct search *search, uint64_t *position)
{
    const struct h5press_dataset *dataset = search->dataset;
    hsize_t start[H5PRESS_RANK_LIMIT];
    report_progress(search);
    if (H5Dget_chunk_info(dataset->id, dataset->space, search->list->count, start, NULL, NULL,
                          NULL) < 0)
        return false;
    if (search->unswizzles)
        unswizzle(search, start);
    if (position_of(search, start) < *position || !probe(search, start))
        return false;
    *position = position_of(search, start) + 1;
    return true;
}

/* The steps that the rest takes, if as large a share of the chunks as so far lies after a gap. */
static double estimate_steps(const struct search *search, uint64_t position, uint64_t gaps)
{
    double left = (double)(search->written - search->list->count);
    double queries = left * (double)gaps / (double)search->list->count;
    double by_queries = queries * (double)(search->is_array ? search->places : search->written) / 2;
    double by_probes = (double)(search->places - position) * PROBE_STEPS;
    return by_queries < by_probes ? by_queries : by_probes;
}

static bool refuse(struct search *search)
{
    search->failed = true;
    return h5press_fail(search->error,
                        "its %llu chunks are too scattered for HDF5 %d.%d.%d to list in a "
                        "reasonable time; use an h5press built with HDF5 1.14 or later",
                        (unsigned long long)search->written, H5_VERS_MAJOR, H5_VERS_MINOR,
                        H5_VERS_RELEASE);
}

static bool list_by_search(struct search *search, double max_steps)
{
    struct h5press_chunk_list *list = search->list;
    uint64_t position = 0;
    uint64_t gaps = 0;
    empty_list(list);
    while (list->count < search->written) {
        uint64_t probes_per_query = (search->is_array ? position : list->count) / PROBE_STEPS;
        uint64_t mean_gap = (search->places - position) / (search->written - list->count);
        /* Where gaps are long, a few probes still follow a run of neighbours at little cost. */
        uint64_t reach = mean_gap <= probes_per_query ? saturating_product(probes_per_query, 4)
                                                      : 1 + probes_per_query / 32;
        if (probe_onward(search, &position, reach))
            continue;
        if (++gaps > QUERIES_BEFORE_ESTIMATE && estimate_steps(search, position, gaps) > max_steps)
            return refuse(search);
        if (!query(search, &position))
            return false;
    }
    return is_whole(search);
}

static bool list_by_probes(struct search *search, double max_steps)
{
    uint64_t position = 0;
    uint64_t limit = (uint64_t)(max_steps / PROBE_STEPS);
    empty_list(search->list);
    while (search->list->count < search->written)
        if (!probe_onward(search, &position, limit - position))
            return position < search->places ? refuse(search) : false;
    return is_whole(search);
}

/* Takes no longer than queries for `most_scattered` chunks would. */
static bool list_chunks(struct search *search, double most_scattered)
{
    struct h5press_chunk_list *list = search->list;
    double max_steps = most_scattered * most_scattered / 2;
    list->all = search->written >= search->places;
    if (list->all || search->written == 0)
        return true;
    if (search->places == UINT64_MAX)
        return h5press_fail(search->error,
                            "it has room for 2^64 chunks or more, which is past the limit");
    list->numbers = h5press_calloc(search->written, sizeof *list->numbers, search->error);
    if (!list->numbers)
        return false;
    search->unswizzles = search->slowest_axis > 0;
#if HAS_CHUNK_ITER
    if (list_by_iteration(search))
        return true;
    search->unswizzles = false;
    if (list_by_iteration(search))
        return true;
#endif
    if (list_by_search(search, max_steps))
        return true;
    /* If chunks are unaccounted for even then, treating all as written loses nothing. */
    if (!search->failed)
        list->all = !list_by_probes(search, max_steps);
    return !search->failed;
}

bool h5press_list_chunks(const struct h5press_dataset *dataset, struct h5press_chunk_list *list,
                         struct h5press_error *error)
{
    hsize_t written = 0;
    if (!h5press_ok(H5Dget_num_chunks(dataset->id, dataset->space, &written),
                    "cannot count the chunks", error))
        return false;
    struct search search = start_search(dataset, written, list, error);
    list->is_known = list_chunks(&search, MAX_SCATTERED_CHUNKS);
    return list->is_known;
}

#if HAS_CHUNK_ITER
static int count_skip(const hsize_t *start, unsigned mask, haddr_t address, hsize_t size,
                      void *count)
{
    (void)start, (void)address, (void)size;
    *(uint64_t *)count += mask != 0;
    return H5_ITER_CONT;
}

struct h5press_skip_count h5press_count_skips(const struct h5press_dataset *dataset,
                                              uint64_t written, uint64_t stored_bytes)
{
    (void)written, (void)stored_bytes;
    struct h5press_skip_count skips = {0};
    skips.is_complete = H5Dchunk_iter(dataset->id, H5P_DEFAULT, count_skip, &skips.chunks) >= 0;
    return skips;
}
#else
/* A chunk's filter mask comes only from a query or with its bytes. These keep either quick. */
enum { MAX_QUERIED_CHUNKS = 4096, MAX_READ_BYTES = 256 << 20 };

static struct h5press_skip_count count_by_queries(const struct search *search)
{
    const struct h5press_dataset *dataset = search->dataset;
    struct h5press_skip_count skips = {.is_complete = true};
    for (uint64_t n = 0; n < search->written && skips.is_complete; n++) {
        unsigned mask = 0;
        skips.is_complete =
            H5Dget_chunk_info(dataset->id, dataset->space, n, NULL, &mask, NULL, NULL) >= 0;
        skips.chunks += mask != 0;
    }
    return skips;
}

/* Reads the listed chunks of `least_bytes` or more. */
static struct h5press_skip_count count_by_reading(const struct search *search, uint64_t least_bytes)
{
    const struct h5press_dataset *dataset = search->dataset;
    const struct h5press_chunk_list *list = search->list;
    struct h5press_skip_count skips = {.is_complete = true};
    struct h5press_buffer stored = {0};
    for (uint64_t i = 0; i < (list->all ? search->places : list->count); i++) {
        struct h5press_box chunk =
            h5press_tile_box(&dataset->whole, dataset->chunk, list->all ? i : list->numbers[i]);
        uint32_t mask = 0;
        if (h5press_stored_chunk_bytes(dataset, chunk.start) < least_bytes ||
            !h5press_read_stored_chunk(h5press_linked_host(), dataset->id, chunk.start, 0, &stored,
                                       &mask, search->error))
            skips.is_complete = false;
        skips.chunks += mask != 0;
    }
    free(stored.data);
    return skips;
}

struct h5press_skip_count h5press_count_skips(const struct h5press_dataset *dataset,
                                              uint64_t written, uint64_t stored_bytes)
{
    struct h5press_error ignored;
    struct h5press_chunk_list list = {0};
    struct search search = start_search(dataset, written, &list, &ignored);
    uint64_t entries = search.is_array ? search.places : written;
    if (saturating_product(written, entries) <= (uint64_t)MAX_QUERIED_CHUNKS * MAX_QUERIED_CHUNKS)
        return count_by_queries(&search);
    /* In a large dataset, look only at the chunks that did not shrink. */
    uint64_t least_bytes =
        stored_bytes > MAX_READ_BYTES ? h5press_shape_bytes(dataset, dataset->chunk) : 0;
    struct h5press_skip_count skips = {0};
    if (list_chunks(&search, MAX_QUERIED_CHUNKS))
        skips = count_by_reading(&search, least_bytes);
    free(list.numbers);
    return skips;
}
#endif
