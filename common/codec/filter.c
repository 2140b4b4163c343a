#include "common/codec/filter.h"

const char *h5press_filter_name(int id)
{
    static const struct {
        int id;
        const char *name;
    } names[] = {
        {H5PRESS_ID_GZIP, "gzip"},
        {H5PRESS_ID_SHUFFLE, "shuffle"},
        {H5PRESS_ID_FLETCHER32, "fletcher32"},
        {H5PRESS_ID_SZIP, "szip"},
        {H5PRESS_ID_NBIT, "nbit"},
        {H5PRESS_ID_SCALEOFFSET, "scaleoffset"},
        {H5PRESS_ID_ZSTD, "zstd"},
        {H5PRESS_ID_BITROUND, "bitround"},
        {H5PRESS_ID_DEFLATE, "deflate"},
        {H5PRESS_ID_QUANTIZE, "quantize"},
        {H5PRESS_ID_PASSTHROUGH, "passthrough"},
        {H5PRESS_ID_PREDICT, "predict"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].id == id)
            return names[i].name;
    return NULL;
}

bool h5press_check_rounding_order(const struct h5press_dataset *dataset,
                                  struct h5press_error *error)
{
    int id = dataset->rounding_hazard;
    if (dataset->element.kind != H5PRESS_FLOAT || id == 0)
        return true;
    const char *name = h5press_filter_name(id);
    return h5press_fail(error,
                        "cannot round floats behind filter %d (%s); put the rounding filter first "
                        "in the pipeline, or behind one shuffle or passthrough only",
                        id, name ? name : "another plugin");
}
