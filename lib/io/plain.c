#include "lib/io/plain.h"

#include "lib/api.h"

static bool select_box(const struct h5press_host *host, hid_t space, const hsize_t *start,
                       const hsize_t *count)
{
    return host->H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL) >= 0;
}

bool h5press_transfer_plainly(const struct h5press_transfer *transfer,
                              const struct h5press_box *part, struct h5press_error *error)
{
    const struct h5press_host *host = transfer->host;
    hsize_t offset[H5PRESS_RANK_LIMIT];
    for (int axis = 0; axis < part->rank; axis++)
        offset[axis] = part->start[axis] - transfer->box.start[axis];
    hid_t file = host->H5Dget_space(transfer->dataset);
    hid_t memory = part->rank ? host->H5Screate_simple(part->rank, transfer->array.count, NULL)
                              : host->H5Dget_space(transfer->dataset);
    bool ok = file >= 0 && memory >= 0;
    if (ok && part->rank > 0)
        ok = select_box(host, file, part->start, part->count) &&
             select_box(host, memory, offset, part->count);
    if (ok && transfer->writing)
        ok = host->H5Dwrite(transfer->dataset, transfer->mem_type, memory, file,
                            transfer->properties, transfer->memory) >= 0;
    else if (ok)
        ok = host->H5Dread(transfer->dataset, transfer->mem_type, memory, file,
                           transfer->properties, transfer->memory) >= 0;
    if (!ok)
        h5press_fail_hdf5(host, error, transfer->writing ? "cannot write" : "cannot read");
    if (file >= 0)
        host->H5Sclose(file);
    if (memory >= 0)
        host->H5Sclose(memory);
    return ok;
}
