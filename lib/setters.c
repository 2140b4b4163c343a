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
                   H5PRESS_DIGITS == H5PRESS_ROUND_DIGITS && H5PRESS_BITS == H5PRESS_ROUND_BITS &&
                   H5PRESS_ERROR == H5PRESS_ROUND_ERROR,
               "h5press.h and common/ must agree");

static herr_t set(const void *caller, hid_t dcpl, int id, struct h5press_values values)
{
    struct h5press_error error;
    const struct h5press_host *host = h5press_api_host(caller, &error);
    bool ok =
        host && (host->H5Pset_filter(dcpl, id, H5Z_FLAG_MANDATORY, values.count, values.at) >= 0 ||
                 h5press_fail_hdf5(host, &error, "cannot set the filter"));
    return h5press_api_result(ok, &error);
}

static struct h5press_values one_value(int value)
{
    return (struct h5press_values){1, {(unsigned)value}};
}

static struct h5press_values predict_values(int mode, int precision, int level)
{
    return (struct h5press_values){3, {(unsigned)mode, (unsigned)precision, (unsigned)level}};
}

herr_t h5press_set_deflate(hid_t dcpl, int level)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_DEFLATE, one_value(level));
}

herr_t h5press_set_zstd(hid_t dcpl, int level)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_ZSTD, one_value(level));
}

herr_t h5press_set_quantize(hid_t dcpl, int digits)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_QUANTIZE, one_value(digits));
}

herr_t h5press_set_bitround(hid_t dcpl, int bits)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_BITROUND, one_value(bits));
}

herr_t h5press_set_passthrough(hid_t dcpl)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_PASSTHROUGH, (struct h5press_values){0});
}

herr_t h5press_set_predict(hid_t dcpl, int mode, int precision)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_PREDICT,
               predict_values(mode, precision, H5PRESS_LEVEL_FAST));
}

herr_t h5press_set_predict_level(hid_t dcpl, int mode, int precision, int level)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_PREDICT,
               predict_values(mode, precision, level));
}

herr_t h5press_set_predict_error(hid_t dcpl, double error, int level)
{
    int precision = h5press_rounding_within(error).precision;
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_PREDICT,
               predict_values(H5PRESS_ERROR, precision, level));
}

herr_t h5press_set_bitshuffle(hid_t dcpl, int compressor, int level)
{
    enum { DEFAULT_BLOCK = 0 };
    size_t count = compressor == H5PRESS_BITSHUFFLE_ZSTD ? 3 : 2;
    struct h5press_values values = {count, {DEFAULT_BLOCK, (unsigned)compressor, (unsigned)level}};
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_BITSHUFFLE, values);
}

herr_t h5press_set_blosc(hid_t dcpl, int compressor, int level, int shuffle)
{
    /* The filter fills in the first four. */
    struct h5press_values values = {
        7, {0, 0, 0, 0, (unsigned)level, (unsigned)shuffle, (unsigned)compressor}};
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_BLOSC, values);
}

herr_t h5press_set_bzip2(hid_t dcpl, int level)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_BZIP2, one_value(level));
}

herr_t h5press_set_lz4(hid_t dcpl)
{
    enum { WHOLE_CHUNK = 0 };
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_LZ4, one_value(WHOLE_CHUNK));
}

herr_t h5press_set_lzf(hid_t dcpl)
{
    return set(H5PRESS_CALLER, dcpl, H5PRESS_FILTER_LZF, (struct h5press_values){0});
}
