#include "tools/file/dataset_io.h"

#include "lib/h5press.h"
#include "tools/file/allowance.h"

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
    struct h5press_allowance allowance = {.bytes_left = most_bytes};
    SCOPED_ID dxpl = h5press_allowance_properties(&allowance);
    bool ok = has_fill ? read_written_chunks(dataset, box, dxpl, values, error)
                       : read_part(dataset, box, box, dxpl, values, error);
    h5press_allowance_close(&allowance, ok);
    if (!ok) {
        clear_box(dataset, box, values);
        return allowance.is_spent ? H5PRESS_READ_TOO_LARGE : H5PRESS_READ_FAILED;
    }
    if (has_fill && !fill_unwritten_chunks(dataset, box, values, error))
        return H5PRESS_READ_FAILED;
    return H5PRESS_READ_DONE;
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
    return h5press_read(dataset->id, dataset->type, box->start, box->count, values, threads) >= 0 ||
           h5press_fail(error, "%s", h5press_last_error());
}

uint8_t *h5press_read_new_box(const struct h5press_dataset *dataset, const struct h5press_box *box,
                              struct h5press_error *error)
{
    uint8_t *values = h5press_calloc(1, h5press_shape_bytes(dataset, box->count), error);
    if (values && h5press_read_box(dataset, box, values, 1, error))
        return values;
    free(values);
    return NULL;
}

bool h5press_write_box(const struct h5press_dataset *dataset, const struct h5press_box *box,
                       const uint8_t *values, unsigned threads, struct h5press_error *error)
{
    return h5press_write(dataset->id, dataset->type, box->start, box->count, values, threads) >=
               0 ||
           h5press_fail(error, "%s", h5press_last_error());
}
