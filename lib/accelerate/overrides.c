#include "lib/accelerate/overrides.h"

#include "common/hdf5/adapter.h"
#include "filters/builtin/builtin.h"

#include <stdio.h>
#include <stdlib.h>

H5PRESS_DEFINE_CALLBACK(run_gzip, h5press_gzip_filter)
H5PRESS_DEFINE_CALLBACK(run_shuffle, h5press_shuffle_filter)

static size_t run_fletcher32(unsigned flags, size_t count, const unsigned values[], size_t nbytes,
                             size_t *buf_size, void **buf)
{
    return h5press_adapt_filter(flags & H5Z_FLAG_SKIP_EDC ? &h5press_fletcher32_unchecked_filter
                                                          : &h5press_fletcher32_filter,
                                H5PRESS_CALLER, flags, count, values, nbytes, buf_size, buf);
}

/* The caller's own filter with a passthrough on each side. */
static size_t run_guarded(const char *symbol, const void *caller, unsigned flags, size_t count,
                          const unsigned values[], size_t nbytes, size_t *buf_size, void **buf)
{
    const struct h5press_host *host = h5press_host_of(caller);
    const H5Z_class2_t *stock = host ? h5press_host_symbol(host, symbol) : NULL;
    size_t capacity = nbytes;
    size_t size = stock ? stock->filter(flags, count, values, nbytes, &capacity, buf) : 0;
    if (size)
        *buf_size = size;
    return size;
}

static size_t run_nbit(unsigned flags, size_t count, const unsigned values[], size_t nbytes,
                       size_t *buf_size, void **buf)
{
    return run_guarded("H5Z_NBIT", H5PRESS_CALLER, flags, count, values, nbytes, buf_size, buf);
}

static size_t run_scaleoffset(unsigned flags, size_t count, const unsigned values[], size_t nbytes,
                              size_t *buf_size, void **buf)
{
    return run_guarded("H5Z_SCALEOFFSET", H5PRESS_CALLER, flags, count, values, nbytes, buf_size,
                       buf);
}

static const struct {
    const char *symbol;
    int id;
    H5Z_func_t run;
} overrides[H5PRESS_OVERRIDES] = {
    {"H5Z_DEFLATE", H5PRESS_ID_GZIP, run_gzip},
    {"H5Z_SHUFFLE", H5PRESS_ID_SHUFFLE, run_shuffle},
    {"H5Z_FLETCHER32", H5PRESS_ID_FLETCHER32, run_fletcher32},
    {"H5Z_NBIT", H5PRESS_ID_NBIT, run_nbit},
    {"H5Z_SCALEOFFSET", H5PRESS_ID_SCALEOFFSET, run_scaleoffset},
};

const H5Z_class2_t *h5press_stock_class(const struct h5press_host *host, size_t index)
{
    const H5Z_class2_t *stock = h5press_host_symbol(host, overrides[index].symbol);
    return stock && stock->version == 1 && stock->id == overrides[index].id ? stock : NULL;
}

H5Z_class2_t h5press_override(const H5Z_class2_t *stock, size_t index)
{
    H5Z_class2_t class = *stock;
    class.filter = overrides[index].run;
    return class;
}

static bool is_known_release(unsigned major, unsigned minor)
{
    if (major == 1)
        return minor >= 10 && minor <= 14;
    return major == 2 && minor <= 2;
}

bool h5press_can_override(const struct h5press_host *host, struct h5press_error *status)
{
    unsigned major = 0;
    unsigned minor = 0;
    unsigned release = 0;
    if (!host->H5get_libversion || host->H5get_libversion(&major, &minor, &release) < 0)
        return h5press_fail(status, "HDF5 does not tell its version");
    h5press_set_error(status, "HDF5 %u.%u.%u", major, minor, release);
    if (!is_known_release(major, minor))
        return h5press_fail(status, "%s is not a known release (1.10 to 2.2)", status->text);
    for (size_t i = 0; i < H5PRESS_OVERRIDES; i++)
        if (!h5press_stock_class(host, i))
            return h5press_fail(status, "%s does not export %s", status->text, overrides[i].symbol);
    return h5press_host_symbol(host, "H5Z_register") ||
           h5press_fail(status, "%s does not export H5Z_register", status->text);
}

bool h5press_is_debugging(void)
{
    const char *debug = getenv("H5PRESS_DEBUG");
    return debug && *debug && strcmp(debug, "0") != 0;
}

void h5press_debug_acceleration(bool active, const char *detail)
{
    if (h5press_is_debugging())
        fprintf(stderr, "h5press: acceleration is %s: %s\n", active ? "active" : "not active",
                detail);
}
