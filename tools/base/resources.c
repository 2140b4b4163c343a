#include "tools/base/resources.h"

void h5press_begin_phase(struct h5press_resources *resources, const char *phase)
{
    resources->phase = phase;
    resources->done_bytes = 0;
}

void h5press_advance(struct h5press_resources *resources, uint64_t bytes)
{
    resources->done_bytes += bytes;
    if (resources->progress && resources->total_bytes)
        resources->progress(resources->phase,
                            (double)resources->done_bytes / (double)resources->total_bytes);
}
