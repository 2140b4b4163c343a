#include "lib/accelerate/overrides.h"
#include "lib/api.h"
#include "lib/h5press.h"

static bool install(const struct h5press_host *host, struct h5press_error *status)
{
    h5press_register_function register_class = NULL;
    *(void **)&register_class = h5press_host_symbol(host, "H5Z_register");
    /* HDF5 registers its own classes on first use, which must not come after this. */
    host->H5Zfilter_avail(H5Z_FILTER_SHUFFLE);
    for (size_t i = 0; i < H5PRESS_OVERRIDES; i++) {
        H5Z_class2_t class = h5press_override(h5press_stock_class(host, i), i);
        if (register_class(&class) < 0)
            return h5press_fail_hdf5(host, status, "cannot replace the built-in filters");
    }
    return true;
}

herr_t h5press_accelerate(void)
{
    struct h5press_error status;
    const struct h5press_host *host = h5press_api_host(H5PRESS_CALLER, &status);
    bool ok = host && h5press_can_override(host, &status) && install(host, &status);
    h5press_debug_acceleration(ok, status.text);
    return h5press_api_result(ok, &status);
}
