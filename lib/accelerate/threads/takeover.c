/*
 * libh5press_threads.so: the preload, with an H5Dread and an H5Dwrite of its own. Each tries the
 * threaded path on a call that suits it. Any other call, and any that fails there, goes to HDF5
 * as it came, so that every error is HDF5's own. Reading or writing a box twice does no harm.
 *
 * Threads start and end within a call. None is left over for fork() or H5close to trip on.
 */
#include "lib/accelerate/overrides.h"
#include "lib/accelerate/threads/examine.h"
#include "lib/accelerate/threads/screen.h"
#include "lib/accelerate/threads/selection.h"
#include "lib/api.h"
#include "lib/io/direct.h"
#include "lib/io/layout.h"
#include "lib/io/pool.h"
#include "lib/io/stored_chunk.h"

#include <stdio.h>
#include <stdlib.h>

static unsigned threads;

struct attempt {
    const struct h5press_dataset_call *call;
    hid_t dcpl;
    uint64_t least_elements;
    const char *obstacle;   /* why the threads did not do it; NULL if they did */
    bool lost_cached_chunk; /* see h5press_lost_cached_chunk() */
    struct h5press_error error;
};

__attribute__((constructor)) static void read_thread_count(void)
{
    const char *setting = getenv("H5PRESS_THREADS");
    long count = setting ? strtol(setting, NULL, 10) : h5press_default_threads();
    threads = count < 1 ? 1 : (unsigned)min_u64((uint64_t)count, H5PRESS_MAX_THREADS);
}

static const char *run_threads(struct attempt *attempt, struct h5press_transfer *transfer)
{
    bool ok = !transfer->writing || h5press_load_fill(transfer, attempt->dcpl, &attempt->error);
    ok = ok && h5press_transfer_directly(transfer, threads, &attempt->error);
    free(transfer->fill);
    return ok ? NULL : attempt->error.text;
}

/*
 * A thread-safe HDF5 runs each call under one lock, and holds it across callbacks. So as a callback
 * of H5Piterate, the many calls made here are one step to other threads, as H5Dread is.
 */
static herr_t attempt_under_lock(hid_t list, const char *property, void *context)
{
    (void)list;
    (void)property;
    struct attempt *attempt = context;
    const struct h5press_dataset_call *call = attempt->call;
    const struct h5press_host *host = call->hdf5->host;
    struct h5press_transfer transfer = {.host = host,
                                        .dataset = call->dataset,
                                        .mem_type = call->mem_type,
                                        .properties = call->properties,
                                        .writing = call->writing};
    hid_t type = host->H5Dget_type(call->dataset);
    if (type < 0)
        return H5_ITER_STOP;
    attempt->obstacle =
        h5press_examine(call, attempt->dcpl, type, &transfer, &attempt->least_elements);
    host->H5Tclose(type);
    if (!attempt->obstacle)
        attempt->obstacle = run_threads(attempt, &transfer);
    return H5_ITER_STOP;
}

/* Stands in for the program's error handler, which must not hear of calls that it did not make. */
static herr_t watch_error(hid_t stack, void *context)
{
    (void)stack;
    struct attempt *attempt = context;
    attempt->lost_cached_chunk |= h5press_lost_cached_chunk(attempt->call->hdf5->host);
    return 0;
}

static void attempt_quietly(struct attempt *attempt)
{
    const struct h5press_dataset_call *call = attempt->call;
    const struct h5press_host *host = call->hdf5->host;
    if (!h5press_is_native(call)) {
        attempt->obstacle = "the VOL connector is not the native one";
        attempt->least_elements = UINT64_MAX;
        return;
    }
    /* Not worth a look at the dataset: this is what a program that opens it for each slice pays. */
    size_t size = host->H5Tget_size(call->mem_type);
    if (saturating_product(h5press_count_selected(call), size) < H5PRESS_LEAST_THREADED_BYTES) {
        attempt->obstacle = "the selection is small";
        attempt->least_elements = size ? H5PRESS_LEAST_THREADED_BYTES / size : 0;
        return;
    }
    attempt->dcpl = host->H5Dget_create_plist(call->dataset);
    if (attempt->dcpl < 0)
        return;
    call->hdf5->H5Piterate(attempt->dcpl, NULL, attempt_under_lock, attempt);
    host->H5Pclose(attempt->dcpl); /* as any call does, this leaves the error stack empty */
}

static void attempt_call(struct attempt *attempt)
{
    const struct h5press_binding *hdf5 = attempt->call->hdf5;
    const struct h5press_host *host = hdf5->host;
    /* Ranks have a core each, may forbid threads, and would hang in a call that is collective. */
    if (h5press_runs_mpi(hdf5)) {
        attempt->obstacle = "the program uses MPI";
        attempt->least_elements = UINT64_MAX;
        return;
    }
    unsigned can_be_restored = 0;
    if (hdf5->H5Eauto_is_v2(H5E_DEFAULT, &can_be_restored) < 0 || !can_be_restored) {
        attempt->obstacle = "the program has set its error handler with H5Eset_auto1";
        return;
    }
    struct h5press_handler handler = h5press_replace_handler(host, watch_error, attempt);
    if (handler.is_replaced)
        attempt_quietly(attempt);
    h5press_restore_handler(host, handler);
}

static herr_t pass_on(const struct h5press_dataset_call *call)
{
    if (call->writing)
        return call->hdf5->write(call->dataset, call->mem_type, call->mem_space, call->file_space,
                                 call->properties, call->buffer);
    return call->hdf5->read(call->dataset, call->mem_type, call->mem_space, call->file_space,
                            call->properties, call->buffer);
}

static const char *name_of(const struct h5press_dataset_call *call)
{
    return call->writing ? "H5Dwrite" : "H5Dread";
}

/* Fails the call as HDF5 would: on its error stack, and through the program's handler. */
static herr_t report_loss(const struct attempt *attempt)
{
    const struct h5press_host *host = attempt->call->hdf5->host;
    H5E_auto2_t handler = NULL;
    void *handler_data = NULL;
    host->H5Eget_auto2(H5E_DEFAULT, &handler, &handler_data);
    h5press_host_push_error(host, name_of(attempt->call), attempt->error.text);
    if (handler)
        handler(H5E_DEFAULT, handler_data);
    return -1;
}

static herr_t serve_large(const struct h5press_dataset_call *call)
{
    struct attempt attempt = {.call = call, .obstacle = "the dataset cannot be examined"};
    attempt_call(&attempt);
    h5press_remember_least(call, attempt.least_elements);
    if (h5press_is_debugging()) {
        if (attempt.obstacle)
            fprintf(stderr, "h5press: %s is left to HDF5: %s\n", name_of(call), attempt.obstacle);
        else
            fprintf(stderr, "h5press: %s ran on up to %u threads\n", name_of(call), threads);
    }
    if (!attempt.obstacle)
        return 0;
    herr_t status = pass_on(call);
    return status >= 0 && attempt.lost_cached_chunk ? report_loss(&attempt) : status;
}

static herr_t serve(const void *caller, struct h5press_dataset_call *call)
{
    const char *reason = NULL;
    call->hdf5 = h5press_binding_for(caller, call->dataset, &reason);
    if (!call->hdf5) {
        fprintf(stderr, "h5press: cannot tell which libhdf5 this %s is meant for: %s\n",
                name_of(call), reason);
        return -1;
    }
    if (threads < 2 || !call->hdf5->can_take_over || !call->buffer)
        return pass_on(call);
    return h5press_may_be_large(call) ? serve_large(call) : pass_on(call);
}

H5PRESS_EXPORT herr_t H5Dread(hid_t dset_id, hid_t mem_type_id, hid_t mem_space_id,
                              hid_t file_space_id, hid_t dxpl_id, void *buf)
{
    struct h5press_dataset_call call = {.dataset = dset_id,
                                        .mem_type = mem_type_id,
                                        .mem_space = mem_space_id,
                                        .file_space = file_space_id,
                                        .properties = dxpl_id,
                                        .buffer = buf};
    return serve(H5PRESS_CALLER, &call);
}

H5PRESS_EXPORT herr_t H5Dwrite(hid_t dset_id, hid_t mem_type_id, hid_t mem_space_id,
                               hid_t file_space_id, hid_t dxpl_id, const void *buf)
{
    struct h5press_dataset_call call = {.writing = true,
                                        .dataset = dset_id,
                                        .mem_type = mem_type_id,
                                        .mem_space = mem_space_id,
                                        .file_space = file_space_id,
                                        .properties = dxpl_id,
                                        .buffer = (void *)buf};
    return serve(H5PRESS_CALLER, &call);
}
