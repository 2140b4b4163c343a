#include "tools/file/dataset_io.h"

#include "lib/h5press.h"

/*
 * A limit on the memory that one read gives to variable-length values. Their sizes are unknown
 * until they are read, so HDF5 gets an allocator that refuses once the allowance is spent.
 */
struct allowance {
    uint64_t bytes_left;
    bool is_spent; /* an allocation was refused for that reason */
    /* A read that fails leaves no trace of some of its allocations, so all are noted here. */
    void **allocations;
    size_t count;
};

/* What a value costs beyond its bytes: malloc's header and rounding, and its note. */
enum { OVERHEAD_BYTES = 48 };

static void *allocate(size_t size, void *context)
{
    struct allowance *allowance = context;
    uint64_t cost = (uint64_t)size + OVERHEAD_BYTES;
    if (cost > allowance->bytes_left) {
        allowance->is_spent = true;
        return NULL;
    }
    h5press_make_room(&allowance->allocations, allowance->count, sizeof(void *));
    allowance->bytes_left -= cost;
    void *memory = malloc(size);
    allowance->allocations[allowance->count++] = memory;
    return memory;
}

static void release(void *memory, void *context)
{
    struct allowance *allowance = context;
    for (size_t i = allowance->count; i-- > 0;)
        if (allowance->allocations[i] == memory) {
            allowance->allocations[i] = NULL;
            break;
        }
    free(memory);
}

static void clear_box(const struct h5press_dataset *dataset, const struct h5press_box *box,
                      uint8_t *values)
{
    memset(values, 0, h5press_shape_bytes(dataset, box->count));
}

/* Reads `part` into the array that holds `box`. */
static bool read_part(const struct h5press_dataset *dataset, const struct h5press_box *box,
                      const struct h5press_box *part, hid_t dxpl, uint8_t *values,
                      struct h5press_error *error)
{
    SCOPED_ID file = H5Scopy(dataset->space);
    SCOPED_ID memory = H5Screate_simple(box->rank, box->count, NULL);
    if (box->rank > 0) {
        hsize_t offset[H5PRESS_RANK_LIMIT];
        for (int axis = 0; axis < box->rank; axis++)
            offset[axis] = part->start[axis] - box->start[axis];
        if (H5Sselect_hyperslab(file, H5S_SELECT_SET, part->start, NULL, part->count, NULL) < 0 ||
            H5Sselect_hyperslab(memory, H5S_SELECT_SET, offset, NULL, part->count, NULL) < 0)
            return h5press_ok(-1, "cannot read", error);
    }
    return h5press_ok(H5Dread(dataset->id, dataset->type, memory, file, dxpl, values),
                      "cannot read", error);
}

static bool read_written_chunks(const struct h5press_dataset *dataset,
                                const struct h5press_box *box, hid_t dxpl, uint8_t *values,
                                struct h5press_error *error)
{
    struct h5press_box chunk;
    for (bool more = h5press_first_tile(box, dataset->chunk, &chunk); more;
         more = h5press_next_tile(box, &chunk)) {
        struct h5press_box part = h5press_box_intersect(&chunk, box);
        if (h5press_chunk_is_written(dataset, chunk.start) &&
            !read_part(dataset, box, &part, dxpl, values, error))
            return false;
    }
    return true;
}

/* Each element gets its own copy of the fill value. */
static bool fill_unwritten_chunks(const struct h5press_dataset *dataset,
                                  const struct h5press_box *box, uint8_t *values,
                                  struct h5press_error *error)
{
    size_t size = dataset->element_size;
    struct h5press_box chunk;
    for (bool more = h5press_first_tile(box, dataset->chunk, &chunk); more;
         more = h5press_next_tile(box, &chunk)) {
        if (h5press_chunk_is_written(dataset, chunk.start))
            continue;
        struct h5press_box part = h5press_box_intersect(&chunk, box);
        size_t count = h5press_volume(part.rank, part.count);
        SCOPED uint8_t *fills = h5press_calloc(count, size, error);
        if (!fills)
            return false;
        bool ok = true;
        for (size_t i = 0; ok && i < count; i++)
            ok = h5press_ok(H5Pget_fill_value(dataset->dcpl, dataset->type, fills + i * size),
                            "cannot read the fill value", error);
        h5press_box_copy(values, box, fills, &part, &part, size);
        if (!ok)
            return false;
    }
    return true;
}

enum h5press_read_result h5press_read_within(const struct h5press_dataset *dataset,
                                             const struct h5press_box *box, uint8_t *values,
                                             uint64_t most_bytes, struct h5press_error *error)
{
    /* To give out a variable-length fill value, HDF5 before 2.0 writes it to the file first, and so
     * cannot read an unwritten chunk of a read-only file. */
    bool has_fill = h5press_fill_status(dataset) == H5D_FILL_VALUE_USER_DEFINED;

    clear_box(dataset, box, values);
    struct allowance allowance = {.bytes_left = most_bytes};
    SCOPED_ID dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_vlen_mem_manager(dxpl, allocate, &allowance, release, &allowance);
    bool ok = has_fill ? read_written_chunks(dataset, box, dxpl, values, error)
                       : read_part(dataset, box, box, dxpl, values, error);
    for (size_t i = 0; !ok && i < allowance.count; i++)
        free(allowance.allocations[i]);
    free(allowance.allocations);
    if (!ok) {
        clear_box(dataset, box, values);
        return allowance.is_spent ? H5PRESS_READ_TOO_LARGE : H5PRESS_READ_FAILED;
    }
    if (has_fill && !fill_unwritten_chunks(dataset, box, values, error))
        return H5PRESS_READ_FAILED;
    return H5PRESS_READ_DONE;
}

/* Asking libh5press for the best way costs more than so few bytes take by the plain one. */
#define SMALL_BOX (16 * KIB)

/* For this there is no better way than the plain one. */
static bool is_plain_whole(const struct h5press_dataset *dataset, const struct h5press_box *box)
{
    return dataset->layout != H5D_CHUNKED &&
           h5press_volume(box->rank, box->count) == dataset->elements;
}

bool h5press_read_box(const struct h5press_dataset *dataset, const struct h5press_box *box,
                      uint8_t *values, unsigned threads, struct h5press_error *error)
{
    if (dataset->classic)
        return h5press_classic_read(dataset->classic, box, values, error);
    if (dataset->has_pointers)
        return h5press_read_within(dataset, box, values, UINT64_MAX, error) == H5PRESS_READ_DONE;
    if (!h5press_fills_gaps(dataset))
        clear_box(dataset, box, values);
    if (is_plain_whole(dataset, box))
        return h5press_ok(
            H5Dread(dataset->id, dataset->type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values),
            "cannot read", error);
    if (dataset->pipeline.count == 0 && h5press_shape_bytes(dataset, box->count) <= SMALL_BOX)
        return read_part(dataset, box, box, H5P_DEFAULT, values, error);
    return h5press_read(dataset->id, dataset->type, box->start, box->count, values, threads) >= 0 ||
           h5press_fail(error, "%s", h5press_last_error());
}

bool h5press_write_box(const struct h5press_dataset *dataset, const struct h5press_box *box,
                       const uint8_t *values, unsigned threads, struct h5press_error *error)
{
    if (is_plain_whole(dataset, box))
        return h5press_ok(
            H5Dwrite(dataset->id, dataset->type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values),
            "cannot write", error);
    return h5press_write(dataset->id, dataset->type, box->start, box->count, values, threads) >=
               0 ||
           h5press_fail(error, "%s", h5press_last_error());
}

/* An nbit on a full-precision type, or an integer scaleoffset that keeps every bit. */
static bool is_idle(const struct h5press_stage *stage, size_t element_size)
{
    const unsigned *values = stage->values.at;
    return (stage->id == H5PRESS_ID_NBIT && values[1] == 1) ||
           (stage->id == H5PRESS_ID_SCALEOFFSET && values[0] == H5Z_SO_INT &&
            values[1] == 8 * element_size);
}

/* It takes a wrong length from a built-in filter that runs just before it, in either direction.
 * On reading, that only matters if another filter runs after it. */
bool h5press_has_nbit_hazard(const struct h5press_dataset *dataset)
{
    const struct h5press_pipeline *pipeline = &dataset->pipeline;
    for (unsigned i = 1; i < pipeline->count; i++) {
        int before = pipeline->stages[i - 1].id;
        int after = i + 1 < pipeline->count ? pipeline->stages[i + 1].id : 0;
        if (is_idle(&pipeline->stages[i], dataset->element_size) &&
            (before == H5PRESS_ID_GZIP || before == H5PRESS_ID_SZIP || after == H5PRESS_ID_GZIP ||
             after == H5PRESS_ID_SZIP || after == H5PRESS_ID_FLETCHER32))
            return true;
    }
    return false;
}

bool h5press_guard_nbit(const struct h5press_dataset *dataset, struct h5press_error *error)
{
    bool hdf5_is_affected = !H5_VERSION_GE(2, 2, 0);
    if (!hdf5_is_affected || !h5press_has_nbit_hazard(dataset) || h5press_accelerate() >= 0)
        return true;
    return h5press_fail(error,
                        "this HDF5 would read wrong values through its nbit or scaleoffset filter, "
                        "and h5press cannot correct that here (%s); use an h5press that is built "
                        "with HDF5 2.2 or later",
                        h5press_last_error());
}
