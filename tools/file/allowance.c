#include "tools/file/allowance.h"

/* What a value costs beyond its bytes: malloc's header and rounding, and its note. */
enum { OVERHEAD_BYTES = 48 };

static void *allocate(size_t size, void *context)
{
    struct h5press_allowance *allowance = context;
    uint64_t cost = (uint64_t)size + OVERHEAD_BYTES;
    if (cost > allowance->bytes_left) {
        allowance->is_spent = true;
        return NULL;
    }
    struct h5press_error ignored; /* HDF5 reports the failure */
    if (!h5press_grow(&allowance->allocations, allowance->count, sizeof(void *), &ignored))
        return NULL;
    allowance->bytes_left -= cost;
    void *memory = malloc(size);
    allowance->allocations[allowance->count++] = memory;
    return memory;
}

static void release(void *memory, void *context)
{
    struct h5press_allowance *allowance = context;
    for (size_t i = allowance->count; i-- > 0;)
        if (allowance->allocations[i] == memory) {
            allowance->allocations[i] = NULL;
            break;
        }
    free(memory);
}

hid_t h5press_allowance_properties(struct h5press_allowance *allowance)
{
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_vlen_mem_manager(dxpl, allocate, allowance, release, allowance);
    return dxpl;
}

void h5press_allowance_close(struct h5press_allowance *allowance, bool keeps_values)
{
    for (size_t i = 0; !keeps_values && i < allowance->count; i++)
        free(allowance->allocations[i]);
    free(allowance->allocations);
}
