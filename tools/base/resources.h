/* What long work may use, and where it reports its progress. */
#pragma once

#include <stdint.h>

struct h5press_resources {
    unsigned threads;
    uint64_t memory;
    const char *scratch_folder;
    /* Told of each step of long work; may be NULL. */
    void (*progress)(const char *phase, double fraction);
    const char *phase;
    uint64_t total_bytes;
    uint64_t done_bytes;
};

/* Names the work that follows, and starts its progress from zero. */
static inline void h5press_begin_phase(struct h5press_resources *resources, const char *phase)
{
    resources->phase = phase;
    resources->done_bytes = 0;
}

/* Counts `bytes` of the total as done. */
static inline void h5press_advance(struct h5press_resources *resources, uint64_t bytes)
{
    resources->done_bytes += bytes;
    if (resources->progress && resources->total_bytes)
        resources->progress(resources->phase,
                            (double)resources->done_bytes / (double)resources->total_bytes);
}
