/*
 * A plugin for h5wasm, which only decodes. Compiled once per filter, with the name of its
 * descriptor in H5PRESS_FILTER. It calls no function of HDF5, whose heap is malloc()'s here.
 */
#include "common/hdf5/buffer.h"

#include <H5PLpublic.h>
#include <hdf5.h>
#include <wasi/api.h>

extern const struct h5press_filter H5PRESS_FILTER;

/* h5wasm exports no fputs(), but has the system call beneath it. */
__attribute__((import_module("wasi_snapshot_preview1"), import_name("fd_write"))) int
host_write(int descriptor, const __wasi_ciovec_t *pieces, size_t count, size_t *written);

/*
 * Writes the cause of a failure to standard error, which is the console in a browser. h5wasm's HDF5
 * discards what a filter puts on its error stack, and throwing through HDF5 would silence it for
 * good.
 */
static void report(struct h5press_error *error)
{
    enum { STANDARD_ERROR = 2 };
    h5press_set_error(error, "%s\n", error->text);
    __wasi_ciovec_t line = {(const uint8_t *)error->text, strlen(error->text)};
    size_t written = 0;
    host_write(STANDARD_ERROR, &line, 1, &written);
}

/* Nothing refers to the descriptor as a whole, so the linker leaves out the encoder. */
static struct h5press_filter decoding_half(void)
{
    return (struct h5press_filter){
        .id = H5PRESS_FILTER.id,
        .name = H5PRESS_FILTER.name,
        .decode_in_place = H5PRESS_FILTER.decode_in_place,
        .estimate = H5PRESS_FILTER.estimate,
        .decode = H5PRESS_FILTER.decode,
        .measure = H5PRESS_FILTER.measure,
    };
}

static size_t run(unsigned flags, size_t count, const unsigned values[], size_t nbytes,
                  size_t *buf_size, void **buf)
{
    struct h5press_filter filter = decoding_half();
    struct h5press_error error;
    size_t size = 0;
    /* H5Dcreate and H5Dwrite heed encoder_present. H5Dset_extent may not. */
    if (flags & H5Z_FLAG_REVERSE)
        size = h5press_filter_run_hdf5(&filter, NULL, H5PRESS_DECODE, values, count, nbytes,
                                       buf_size, buf, &error);
    else
        h5press_set_error(&error, "%s: the plugin for h5wasm cannot write", filter.name);
    if (size == 0 && nbytes > 0)
        report(&error);
    return size;
}

H5PRESS_EXPORT H5PL_type_t H5PLget_plugin_type(void);
H5PRESS_EXPORT const void *H5PLget_plugin_info(void);

H5PL_type_t H5PLget_plugin_type(void)
{
    return H5PL_TYPE_FILTER;
}

const void *H5PLget_plugin_info(void)
{
    static H5Z_class2_t plugin_class;
    plugin_class = (H5Z_class2_t){.version = H5Z_CLASS_T_VERS,
                                  .id = H5PRESS_FILTER.id,
                                  .encoder_present = 0,
                                  .decoder_present = 1,
                                  .name = H5PRESS_FILTER.name,
                                  .filter = run};
    return &plugin_class;
}
