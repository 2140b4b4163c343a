#include "lib/io/layout.h"

#include "filters/catalogue.h"
#include "lib/api.h"

#include <stdlib.h>

bool h5press_load_layout(struct h5press_transfer *transfer, hid_t dcpl, hid_t type)
{
    const struct h5press_host *host = transfer->host;
    struct h5press_pipeline *pipeline = &transfer->pipeline;
    if (host->H5Pget_layout(dcpl) != H5D_CHUNKED || !h5press_pipeline_read(host, dcpl, pipeline))
        return false;
    if (pipeline->count == 0 || !h5press_pipeline_is_known(pipeline))
        return false;
    unsigned options = 0; /* the only one leaves edge chunks unfiltered */
    if (host->H5Pget_chunk_opts(dcpl, &options) < 0 || options != 0)
        return false;
    int rank = host->H5Pget_chunk(dcpl, H5PRESS_RANK_LIMIT, transfer->chunk);
    if (rank != transfer->whole.rank || h5press_type_has_pointers(host, type))
        return false;
    transfer->element_size = host->H5Tget_size(type);
    uint64_t bytes =
        saturating_product(h5press_volume(rank, transfer->chunk), transfer->element_size);
    transfer->chunk_bytes = (size_t)bytes;
    return bytes <= H5PRESS_MAX_CHUNK;
}

/*
 * HDF5 keeps no index for a dataset whose maximum shape is one chunk, whatever its shape is now.
 * After a direct write to it, HDF5 1.10 can go on with an uninitialised filter mask.
 */
static bool may_have_single_chunk_index(const struct h5press_transfer *transfer)
{
    size_t bytes = (size_t)transfer->whole.rank * sizeof *transfer->chunk;
    return memcmp(transfer->chunk, transfer->max_shape, bytes) == 0;
}

bool h5press_layout_serves(const struct h5press_transfer *transfer, hid_t type)
{
    if (transfer->writing && may_have_single_chunk_index(transfer))
        return false;
    return transfer->host->H5Tequal(type, transfer->mem_type) > 0;
}

bool h5press_load_fill(struct h5press_transfer *transfer, hid_t dcpl, struct h5press_error *error)
{
    const struct h5press_host *host = transfer->host;
    transfer->fill = calloc(1, transfer->element_size);
    if (!transfer->fill)
        return h5press_fail(error, "out of memory for the fill value");
    H5D_fill_value_t defined;
    H5D_fill_time_t time;
    bool ok = host->H5Pfill_value_defined(dcpl, &defined) >= 0 &&
              host->H5Pget_fill_time(dcpl, &time) >= 0;
    if (ok && defined == H5D_FILL_VALUE_USER_DEFINED && time != H5D_FILL_TIME_NEVER)
        ok = host->H5Pget_fill_value(dcpl, transfer->mem_type, transfer->fill) >= 0;
    return ok || h5press_fail_hdf5(host, error, "cannot get the fill value");
}
