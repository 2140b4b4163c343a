#include "tools/file/nbit.h"

#include "lib/h5press.h"

/* An nbit on a full-precision type, or an integer scaleoffset that keeps every bit. */
static bool is_idle(const struct h5press_stage *stage, size_t element_size)
{
    const unsigned *values = stage->values.at;
    return (stage->id == H5PRESS_ID_NBIT && values[1] == 1) ||
           (stage->id == H5PRESS_ID_SCALEOFFSET && values[0] == H5Z_SO_INT &&
            values[1] == 8 * element_size);
}

/* It takes a wrong length from a built-in filter that runs just before it, in either direction.
 * On reading, that only matters if another filter runs after it. */
bool h5press_has_nbit_hazard(const struct h5press_dataset *dataset)
{
    const struct h5press_pipeline *pipeline = &dataset->pipeline;
    for (unsigned i = 1; i < pipeline->count; i++) {
        int before = pipeline->stages[i - 1].id;
        int after = i + 1 < pipeline->count ? pipeline->stages[i + 1].id : 0;
        if (is_idle(&pipeline->stages[i], dataset->element_size) &&
            (before == H5PRESS_ID_GZIP || before == H5PRESS_ID_SZIP || after == H5PRESS_ID_GZIP ||
             after == H5PRESS_ID_SZIP || after == H5PRESS_ID_FLETCHER32))
            return true;
    }
    return false;
}

bool h5press_guard_nbit(const struct h5press_dataset *dataset, struct h5press_error *error)
{
    bool hdf5_is_affected = !H5_VERSION_GE(2, 2, 0);
    if (!hdf5_is_affected || !h5press_has_nbit_hazard(dataset) || h5press_accelerate() >= 0)
        return true;
    return h5press_fail(error,
                        "this HDF5 would read wrong values through its nbit or scaleoffset filter, "
                        "and h5press cannot correct that here (%s); use an h5press that is built "
                        "with HDF5 2.2 or later",
                        h5press_last_error());
}
