#include "common/hdf5/adapter.h"

#include "common/hdf5/buffer.h"
#include "common/hdf5/describe.h"

/* HDF5 updates the values of the first copy only, so a second could not know the type. */
static bool check_single(const struct h5press_host *host, hid_t dcpl, int id,
                         struct h5press_error *error)
{
    int copies = 0;
    struct h5press_stage stage;
    for (int i = host->H5Pget_nfilters(dcpl) - 1; i >= 0; i--)
        copies += h5press_describe_stage(host, dcpl, (unsigned)i, &stage) && stage.id == id;
    return copies == 1 ||
           h5press_fail(error, "the filter is in the pipeline %d times; set it once", copies);
}

static bool set_local(const struct h5press_filter *filter, const struct h5press_host *host,
                      hid_t dcpl, hid_t type, hid_t space, struct h5press_error *error)
{
    struct h5press_chunk_form form;
    struct h5press_stage stage;
    if (!h5press_describe_chunk_form(host, dcpl, type, space, filter->id, &form, &stage, error))
        return false;
    if (filter->rounding && !check_single(host, dcpl, filter->id, error))
        return false;
    if (!filter->configure(&form, &stage.values, error))
        return false;
    return host->H5Pmodify_filter(dcpl, filter->id, stage.flags, stage.values.count,
                                  stage.values.at) >= 0 ||
           h5press_fail(error, "cannot store the filter's values");
}

herr_t h5press_adapt_set_local(const struct h5press_filter *filter, const void *caller, hid_t dcpl,
                               hid_t type, hid_t space)
{
    /* A group's heap can be filtered too. It has no type, and is coded as plain bytes. */
    if (type < 0)
        return 0;
    const struct h5press_host *host = h5press_host_of(caller);
    if (!host)
        return filter->rounding || !H5PRESS_OS_HAS_ONE_HEAP ? -1 : 0;
    struct h5press_error error;
    if (set_local(filter, host, dcpl, type, space, &error))
        return 0;
    h5press_set_error(&error, "%s: %s", filter->name, error.text);
    h5press_host_push_error(host, "set_local", error.text);
    return -1;
}

size_t h5press_adapt_filter(const struct h5press_filter *filter, const void *caller, unsigned flags,
                            size_t count, const unsigned values[], size_t nbytes, size_t *buf_size,
                            void **buf)
{
    /* Unless it fails, a filter needs no function of HDF5 but, on Windows, its allocator. */
    struct h5press_heap hosts_heap;
    const struct h5press_heap *heap = NULL;
    if (!H5PRESS_OS_HAS_ONE_HEAP) {
        const struct h5press_host *host = h5press_host_of(caller);
        if (!host)
            return 0; /* a guess at its heap could corrupt it */
        hosts_heap = (struct h5press_heap){host->H5allocate_memory, host->H5free_memory};
        heap = &hosts_heap;
    }
    struct h5press_error error;
    enum h5press_direction direction = flags & H5Z_FLAG_REVERSE ? H5PRESS_DECODE : H5PRESS_ENCODE;
    size_t size = h5press_filter_run_hdf5(filter, heap, direction, values, count, nbytes, buf_size,
                                          buf, &error);
    if (size == 0 && nbytes > 0)
        h5press_host_push_error(h5press_host_of(caller), "filter", error.text);
    return size;
}
