#include "lib/accelerate/threads/selection.h"

struct selection {
    struct h5press_box space; /* from the origin */
    struct h5press_box box;
};

uint64_t h5press_count_selected(const struct h5press_dataset_call *call)
{
    const struct h5press_binding *hdf5 = call->hdf5;
    hid_t given = call->mem_space != H5S_ALL ? call->mem_space : call->file_space;
    hssize_t count = 0;
    if (given != H5S_ALL) {
        if (hdf5->H5Iget_type(given) == H5I_DATASPACE)
            count = hdf5->H5Sget_select_npoints(given);
    } else if (hdf5->H5Iget_type(call->dataset) == H5I_DATASET) {
        hid_t space = hdf5->host->H5Dget_space(call->dataset);
        if (space >= 0) {
            count = hdf5->H5Sget_select_npoints(space);
            hdf5->host->H5Sclose(space);
        }
    }
    return count > 0 ? (uint64_t)count : 0;
}

/*
 * Whether H5Soffset_simple has moved the hyperslab: its bounds include the offset, and its blocks
 * do not. HDF5 1.10 ignores part of an offset where memory and file differ in rank.
 */
static bool has_offset(const struct h5press_binding *hdf5, hid_t space,
                       const struct h5press_box *box)
{
    hsize_t corners[2 * H5PRESS_RANK_LIMIT];
    return hdf5->H5Sget_select_hyper_blocklist(space, 0, 1, corners) < 0 ||
           memcmp(corners, box->start, (size_t)box->rank * sizeof *corners) != 0;
}

/* A hyperslab is a box if it fills its bounds. Points may do that too, but in any order. */
static bool load_box(const struct h5press_binding *hdf5, hid_t space, struct selection *selection)
{
    H5S_sel_type kind = hdf5->H5Sget_select_type(space);
    if (kind != H5S_SEL_ALL && kind != H5S_SEL_HYPERSLABS)
        return false;
    struct h5press_box *box = &selection->box;
    hsize_t last[H5PRESS_RANK_LIMIT];
    hssize_t count = hdf5->H5Sget_select_npoints(space);
    selection->space.rank = box->rank =
        hdf5->host->H5Sget_simple_extent_dims(space, selection->space.count, NULL);
    if (count <= 0 || box->rank <= 0 || hdf5->H5Sget_select_bounds(space, box->start, last) < 0)
        return false;
    for (int axis = 0; axis < box->rank; axis++) {
        if (last[axis] >= selection->space.count[axis] || last[axis] < box->start[axis])
            return false;
        box->count[axis] = last[axis] - box->start[axis] + 1;
    }
    return h5press_volume(box->rank, box->count) == (uint64_t)count &&
           (kind == H5S_SEL_ALL || !has_offset(hdf5, space, box));
}

static bool has_shape(const struct h5press_box *box, int rank, const hsize_t *shape)
{
    return box->rank == rank && memcmp(box->count, shape, (size_t)rank * sizeof *shape) == 0;
}

bool h5press_load_selections(const struct h5press_dataset_call *call,
                             struct h5press_transfer *transfer)
{
    struct selection file = {transfer->whole, transfer->whole};
    if (call->file_space != H5S_ALL && !load_box(call->hdf5, call->file_space, &file))
        return false;
    if (!has_shape(&transfer->whole, file.box.rank, file.space.count))
        return false; /* a dataspace from before a resize, or of another dataset */

    struct selection memory = file; /* what H5S_ALL means there */
    if (call->mem_space != H5S_ALL && !load_box(call->hdf5, call->mem_space, &memory))
        return false;
    transfer->array = transfer->box = file.box;
    transfer->memory = (uint8_t *)call->buffer +
                       h5press_box_offset(&memory.space, &memory.box) * transfer->element_size;
    if (h5press_box_is_run(&memory.space, &memory.box))
        return h5press_volume(memory.box.rank, memory.box.count) ==
               h5press_volume(file.box.rank, file.box.count);
    memcpy(transfer->array.count, memory.space.count, sizeof memory.space.count);
    return has_shape(&file.box, memory.box.rank, memory.box.count);
}
