/* h5press_read() and h5press_write(): checks the request and picks the path. */
#include "lib/api.h"
#include "lib/h5press.h"
#include "lib/io/direct.h"
#include "lib/io/layout.h"
#include "lib/io/plain.h"
#include "lib/io/pool.h"
#include "lib/registry.h"

#include <stdlib.h>

static bool set_box(struct h5press_transfer *transfer, const hsize_t *start, const hsize_t *count,
                    struct h5press_error *error)
{
    const struct h5press_host *host = transfer->host;
    hid_t space = host->H5Dget_space(transfer->dataset);
    if (space < 0)
        return h5press_fail_hdf5(host, error, "cannot get the dataset's shape");
    int rank = host->H5Sget_simple_extent_dims(space, transfer->whole.count, transfer->max_shape);
    host->H5Sclose(space);
    transfer->box.rank = transfer->whole.rank = rank;
    for (int axis = 0; axis < rank; axis++) {
        hsize_t length = transfer->whole.count[axis];
        hsize_t first = start ? start[axis] : 0;
        if (first > length || (count && count[axis] > length - first))
            return h5press_fail(error, "the selection runs past axis %d, which has length %llu",
                                axis, (unsigned long long)length);
        transfer->box.start[axis] = first;
        transfer->box.count[axis] = count ? count[axis] : length - first;
    }
    transfer->array = transfer->box;
    return rank >= 0 || h5press_fail(error, "cannot get the dataset's shape");
}

typedef hid_t (*get_file_function)(hid_t object);

/* H5Iget_file_id. A program that links HDF5 statically has it only if it calls an H5I function. */
static get_file_function find_get_file(const struct h5press_host *host)
{
    get_file_function get_file = NULL;
    *(void **)&get_file = h5press_host_symbol(host, "H5Iget_file_id");
    return get_file;
}

/* H5Dwrite_chunk does not check this, and fails only after it has changed the cached index. */
static bool check_writable(const struct h5press_transfer *transfer, struct h5press_error *error)
{
    const struct h5press_host *host = transfer->host;
    get_file_function get_file = find_get_file(host);
    if (!get_file)
        return true; /* left to probe_writable() */
    hid_t file = get_file(transfer->dataset);
    if (file < 0)
        return h5press_fail_hdf5(host, error, "cannot find the dataset's file");
    unsigned intent = 0;
    bool known = host->H5Fget_intent(file, &intent) >= 0 ||
                 h5press_fail_hdf5(host, error, "cannot tell how the file was opened");
    host->H5Fclose(file);
    if (!known)
        return false;
    return (intent & H5PRESS_OPEN_FOR_WRITING) ||
           h5press_fail(error, "cannot write: the file is open read-only");
}

/* Where check_writable() cannot ask, H5Dwrite makes the same check, even for an empty box. */
static bool probe_writable(const struct h5press_transfer *transfer, struct h5press_error *error)
{
    if (find_get_file(transfer->host))
        return true;
    struct h5press_box empty = transfer->box;
    empty.count[0] = 0;
    return h5press_transfer_plainly(transfer, &empty, error);
}

/* HDF5 has no direct chunk I/O under MPI. Only such files answer this question. */
static bool is_parallel(const struct h5press_transfer *transfer)
{
    herr_t (*get_atomicity)(hid_t, void *) = NULL;
    *(void **)&get_atomicity = h5press_host_symbol(transfer->host, "H5Fget_mpi_atomicity");
    if (!get_atomicity)
        return false;
    get_file_function get_file = find_get_file(transfer->host);
    if (!get_file)
        return true;
    uint64_t atomic = 0;
    hid_t file = get_file(transfer->dataset);
    bool parallel = get_atomicity(file, &atomic) >= 0;
    transfer->host->H5Fclose(file);
    return parallel;
}

/* Fills in the direct path's part of the transfer, and returns whether that path can be taken. */
static bool suits_direct_io(struct h5press_transfer *transfer, hid_t dcpl, hid_t type)
{
    bool has_layout = h5press_load_layout(transfer, dcpl, type);
    /* Whatever is left to HDF5 must find our filters too. */
    for (unsigned i = 0; i < transfer->pipeline.count; i++)
        h5press_provide_filter(transfer->host, transfer->pipeline.stages[i].id);
    return has_layout && h5press_layout_serves(transfer, type) && !is_parallel(transfer);
}

static bool prepare_to_write(struct h5press_transfer *transfer, hid_t dcpl,
                             struct h5press_error *error)
{
    return probe_writable(transfer, error) && h5press_load_fill(transfer, dcpl, error);
}

static bool run(struct h5press_transfer *transfer, unsigned threads, struct h5press_error *error)
{
    const struct h5press_host *host = transfer->host;
    if (transfer->writing && !check_writable(transfer, error))
        return false;
    if (h5press_volume(transfer->box.rank, transfer->box.count) == 0)
        return true;
    if (!transfer->memory)
        return h5press_fail(error, "the buffer is NULL");
    hid_t dcpl = host->H5Dget_create_plist(transfer->dataset);
    hid_t type = host->H5Dget_type(transfer->dataset);
    bool ok = false;
    if (dcpl >= 0 && type >= 0 && suits_direct_io(transfer, dcpl, type))
        ok = (!transfer->writing || prepare_to_write(transfer, dcpl, error)) &&
             h5press_transfer_directly(transfer, threads ? threads : h5press_default_threads(),
                                       error);
    else
        ok = h5press_transfer_plainly(transfer, &transfer->box, error);
    free(transfer->fill);
    if (dcpl >= 0)
        host->H5Pclose(dcpl);
    if (type >= 0)
        host->H5Tclose(type);
    return ok;
}

static herr_t transfer_box(const void *caller, struct h5press_transfer *transfer,
                           const hsize_t *start, const hsize_t *count, unsigned threads)
{
    struct h5press_error error;
    const struct h5press_host *host = transfer->host = h5press_api_host(caller, &error);
    if (!host)
        return h5press_api_result(false, &error);
    /* Asking for an unwritten chunk fails, and HDF5 would print that. */
    struct h5press_handler handler = h5press_replace_handler(host, NULL, NULL);
    transfer->properties = H5P_DEFAULT;
    bool ok = set_box(transfer, start, count, &error) && run(transfer, threads, &error);
    h5press_restore_handler(host, handler);
    if (!ok)
        h5press_host_push_error(host, transfer->writing ? "h5press_write" : "h5press_read",
                                error.text);
    return h5press_api_result(ok, &error);
}

herr_t h5press_read(hid_t dataset, hid_t mem_type, const hsize_t *start, const hsize_t *count,
                    void *buffer, unsigned threads)
{
    struct h5press_transfer transfer = {.dataset = dataset, .mem_type = mem_type, .memory = buffer};
    return transfer_box(H5PRESS_CALLER, &transfer, start, count, threads);
}

herr_t h5press_write(hid_t dataset, hid_t mem_type, const hsize_t *start, const hsize_t *count,
                     const void *buffer, unsigned threads)
{
    struct h5press_transfer transfer = {
        .dataset = dataset, .mem_type = mem_type, .writing = true, .memory = (uint8_t *)buffer};
    return transfer_box(H5PRESS_CALLER, &transfer, start, count, threads);
}
