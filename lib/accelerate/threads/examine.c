/*
 * The threaded path goes round HDF5's chunk cache, and nothing tells what the cache holds. That
 * cannot change a result: HDF5 stores a changed chunk before it hands out the stored bytes, and
 * forgets a chunk whose stored bytes are replaced. Filters that round are the exception, since the
 * cache holds values that are not rounded yet.
 *
 * But it could cost time, where the cache would have served the next call. So the threads get only
 * a box that is larger than the cache, which would have pushed out its own chunks. The chunks that
 * such a box cuts are those that a neighbouring box needs next, and they stay with HDF5.
 */
#include "lib/accelerate/threads/examine.h"

#include "filters/catalogue.h"
#include "lib/accelerate/running.h"
#include "lib/accelerate/threads/selection.h"
#include "lib/io/layout.h"

/* Handing a chunk to another thread costs as much as coding one that is smaller than this. */
#define LEAST_CHUNK_BYTES (16 * KIB)

/* H5F_ACC_SWMR_WRITE and H5F_ACC_SWMR_READ, whose macros call into libhdf5. */
enum { OPEN_FOR_SWMR = 0x0020 | 0x0040 };

bool h5press_runs_mpi(const struct h5press_binding *hdf5)
{
    int started = 0;
    return hdf5->mpi_initialized && (hdf5->mpi_initialized(&started) != 0 || started);
}

bool h5press_is_native(const struct h5press_dataset_call *call)
{
    if (!call->hdf5->get_connector_name)
        return true; /* before HDF5 1.12 */
    char name[16] = "";
    return call->hdf5->get_connector_name(call->dataset, name, sizeof name) > 0 &&
           strcmp(name, "native") == 0;
}

static bool load_shape(struct h5press_transfer *transfer)
{
    const struct h5press_host *host = transfer->host;
    hid_t space = host->H5Dget_space(transfer->dataset);
    if (space < 0)
        return false;
    transfer->whole.rank =
        host->H5Sget_simple_extent_dims(space, transfer->whole.count, transfer->max_shape);
    host->H5Sclose(space);
    return transfer->whole.rank > 0;
}

/* The bytes of the cache that all handles on the dataset share; 0 if it cannot hold a chunk. */
static size_t usable_cache(const struct h5press_dataset_call *call, size_t chunk_bytes)
{
    size_t slots = 0;
    size_t bytes = 0;
    hid_t dapl = call->hdf5->H5Dget_access_plist(call->dataset);
    if (dapl < 0)
        return SIZE_MAX;
    bool known = call->hdf5->H5Pget_chunk_cache(dapl, &slots, &bytes, NULL) >= 0;
    call->hdf5->host->H5Pclose(dapl);
    if (!known)
        return SIZE_MAX;
    return slots > 0 && bytes >= chunk_bytes ? bytes : 0;
}

/* The callbacks need no check: they are for conversions and for filters that fail. */
static bool has_plain_properties(const struct h5press_dataset_call *call)
{
    return call->properties == H5P_DEFAULT ||
           (call->hdf5->H5Pget_edc_check(call->properties) == H5Z_ENABLE_EDC &&
            call->hdf5->H5Pget_data_transform(call->properties, NULL, 0) < 0);
}

static bool runs_own_filters(const struct h5press_binding *hdf5,
                             const struct h5press_pipeline *pipeline)
{
    for (unsigned i = 0; i < pipeline->count; i++) {
        int id = pipeline->stages[i].id;
        unsigned abilities = 0;
        /* This fails once the program has unregistered the filter, and loads no plugin. It comes
         * first, as HDF5 1.10 registers its filters only when one is first asked for. */
        if (hdf5->host->H5Zget_filter_info(id, &abilities) < 0 ||
            !h5press_runs_own_filter(hdf5->host, id))
            return false;
    }
    return true;
}

static bool rounds(const struct h5press_pipeline *pipeline)
{
    for (unsigned i = 0; i < pipeline->count; i++) {
        const struct h5press_stage *stage = &pipeline->stages[i];
        const struct h5press_filter *filter = h5press_find_filter(stage->id);
        if (filter->rounding &&
            filter->rounding(stage->values.at, stage->values.count).kind != H5PRESS_ROUND_NONE)
            return true;
    }
    return false;
}

static hid_t id_of(const struct h5press_driver *driver)
{
    if (!driver->id)
        return driver->get_id ? driver->get_id() : H5I_INVALID_HID;
    return *driver->id < 0 && driver->program_id ? *driver->program_id : *driver->id;
}

static bool has_plain_driver(const struct h5press_binding *hdf5, hid_t file)
{
    hid_t fapl = hdf5->H5Fget_access_plist(file);
    if (fapl < 0)
        return false;
    hid_t driver = hdf5->H5Pget_driver(fapl);
    hdf5->host->H5Pclose(fapl);
    for (size_t i = 0; driver >= 0 && i < COUNT_OF(hdf5->drivers); i++)
        if (driver == id_of(&hdf5->drivers[i]))
            return true;
    return false;
}

static const char *examine_file(const struct h5press_dataset_call *call, bool caches_unrounded)
{
    const struct h5press_binding *hdf5 = call->hdf5;
    unsigned intent = 0;
    hid_t file = hdf5->H5Iget_file_id(call->dataset);
    if (file < 0)
        return "the file cannot be examined";
    bool is_plain = hdf5->host->H5Fget_intent(file, &intent) >= 0 && has_plain_driver(hdf5, file);
    hdf5->host->H5Fclose(file);
    if (!is_plain)
        return "the file driver is not sec2 or core";
    if (intent & OPEN_FOR_SWMR)
        return "the file is open for SWMR";
    if (!(intent & H5PRESS_OPEN_FOR_WRITING))
        return call->writing ? "the file is open read-only" : NULL;
    return caches_unrounded ? "the chunk cache may hold values that are not rounded yet" : NULL;
}

/* The chunks of which the box holds all that lies inside the dataset. */
static uint64_t count_whole_chunks(const struct h5press_transfer *transfer)
{
    const struct h5press_box *box = &transfer->box;
    hsize_t counts[H5PRESS_RANK_LIMIT];
    for (int axis = 0; axis < box->rank; axis++) {
        hsize_t length = transfer->chunk[axis];
        hsize_t end = box->start[axis] + box->count[axis];
        uint64_t first = divide_up(box->start[axis], length);
        uint64_t past = end == transfer->whole.count[axis] ? divide_up(end, length) : end / length;
        counts[axis] = past > first ? past - first : 0;
    }
    return h5press_volume(box->rank, counts);
}

/* Decides who gets the cut chunks, and returns how many chunks the threads get. */
static uint64_t share_chunks(struct h5press_transfer *transfer, size_t cache)
{
    uint64_t touched = h5press_count_tiles(&transfer->box, transfer->chunk);
    uint64_t whole = count_whole_chunks(transfer);
    /* The next box needs only those on one side, so the cache is of use if it holds half. */
    uint64_t needed_next = divide_up(touched - whole, 2);
    transfer->caches_cut_chunks = needed_next <= cache / transfer->chunk_bytes;
    return transfer->caches_cut_chunks ? whole : touched;
}

/* Under H5D_ALLOC_TIME_LATE, it is for H5Dwrite to allocate and fill all chunks. */
static bool allocates_late(const struct h5press_binding *hdf5, hid_t dcpl)
{
    H5D_alloc_time_t time = H5D_ALLOC_TIME_LATE;
    return hdf5->H5Pget_alloc_time(dcpl, &time) < 0 || time == H5D_ALLOC_TIME_LATE;
}

const char *h5press_examine(const struct h5press_dataset_call *call, hid_t dcpl, hid_t type,
                            struct h5press_transfer *transfer, uint64_t *least_elements)
{
    *least_elements = UINT64_MAX;
    if (!load_shape(transfer) || !h5press_load_layout(transfer, dcpl, type))
        return "the dataset is not chunked, or its filters are not ones that h5press runs";
    if (transfer->chunk_bytes < LEAST_CHUNK_BYTES)
        return "the chunks are too small";
    size_t cache = usable_cache(call, transfer->chunk_bytes);
    size_t size = transfer->element_size;
    *least_elements = max_u64(cache, H5PRESS_LEAST_THREADED_BYTES - 1) / size;
    *least_elements += *least_elements < UINT64_MAX;

    if (!h5press_load_selections(call, transfer))
        return "the selection is not a simple hyperslab";
    if (h5press_volume(transfer->box.rank, transfer->box.count) < *least_elements)
        return "the selection is small, or fits in the chunk cache";
    if (share_chunks(transfer, cache) < 2)
        return "the selection holds too few whole chunks";
    if (!h5press_layout_serves(transfer, type))
        return "the values need converting";
    if (!has_plain_properties(call))
        return "the transfer properties set a transform or turn checksums off";
    if (!runs_own_filters(call->hdf5, &transfer->pipeline))
        return "the program has replaced or removed one of the filters";
    if (call->writing && allocates_late(call->hdf5, dcpl))
        return "the dataset's allocation time is late";
    return examine_file(call, cache > 0 && rounds(&transfer->pipeline));
}
