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
void h5press_begin_phase(struct h5press_resources *resources, const char *phase);

/* Counts `bytes` of the total as done. */
void h5press_advance(struct h5press_resources *resources, uint64_t bytes);
