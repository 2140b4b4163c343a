#include "common/codec/filter.h"
#include "common/codec/rounding.h"
#include "lib/api.h"
#include "lib/h5press.h"

/* The public header stands alone, so it repeats these. */
_Static_assert(H5PRESS_FILTER_ZSTD == H5PRESS_ID_ZSTD &&
                   H5PRESS_FILTER_BITROUND == H5PRESS_ID_BITROUND &&
                   H5PRESS_FILTER_DEFLATE == H5PRESS_ID_DEFLATE &&
                   H5PRESS_FILTER_QUANTIZE == H5PRESS_ID_QUANTIZE &&
                   H5PRESS_FILTER_PASSTHROUGH == H5PRESS_ID_PASSTHROUGH &&
                   H5PRESS_FILTER_PREDICT == H5PRESS_ID_PREDICT &&
                   H5PRESS_DIGITS == H5PRESS_ROUND_DIGITS && H5PRESS_BITS == H5PRESS_ROUND_BITS,
               "h5press.h and common/ must agree");

static herr_t set(const void *caller, hid_t dcpl, int id, size_t count, int first, int second)
{
    struct h5press_error error;
    const struct h5press_host *host = h5press_api_host(caller, &error);
    const unsigned values[] = {(unsigned)first, (unsigned)second};
    bool ok = host && (host->H5Pset_filter(dcpl, id, H5Z_FLAG_MANDATORY, count, values) >= 0 ||
                       h5press_fail_hdf5(host, &error, "cannot set the filter"));
    return h5press_api_result(ok, &error);
}

herr_t h5press_set_deflate(hid_t dcpl, int level)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_DEFLATE, 1, level, 0);
}

herr_t h5press_set_zstd(hid_t dcpl, int level)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_ZSTD, 1, level, 0);
}

herr_t h5press_set_quantize(hid_t dcpl, int digits)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_QUANTIZE, 1, digits, 0);
}

herr_t h5press_set_bitround(hid_t dcpl, int bits)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_BITROUND, 1, bits, 0);
}

herr_t h5press_set_passthrough(hid_t dcpl)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_PASSTHROUGH, 0, 0, 0);
}

herr_t h5press_set_predict(hid_t dcpl, int mode, int precision)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_PREDICT, 2, mode, precision);
}
