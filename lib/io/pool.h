/*
 * Runs a sequence of jobs in three steps. The calling thread starts and finishes them, in order;
 * the middle step runs on any thread, the caller too when it has nothing else to do.
 */
#pragma once

#include "common/codec/error.h"

#include <stddef.h>

enum { H5PRESS_MAX_THREADS = 1024 };

enum h5press_start { H5PRESS_STARTED, H5PRESS_NO_MORE, H5PRESS_START_FAILED };

/* A job lives in one of h5press_pool_slots() slots from its start to its finish. */
struct h5press_jobs {
    void *context;
    enum h5press_start (*start)(void *context, size_t slot, struct h5press_error *error);
    bool (*work)(void *context, size_t slot, struct h5press_error *error);
    bool (*finish)(void *context, size_t slot, struct h5press_error *error); /* may be NULL */
};

/* The CPUs that the process may run on, or OMP_NUM_THREADS if that is less. */
unsigned h5press_default_threads(void);

/* Enough to keep the others fed while the caller is busy with a job of its own. */
static inline size_t h5press_pool_slots(unsigned threads)
{
    return threads > 1 ? 2 * (size_t)threads + 1 : 1;
}

/* `threads` counts the caller. The first failure stops all threads and is the one reported. */
bool h5press_pool_run(const struct h5press_jobs *jobs, unsigned threads,
                      struct h5press_error *error);
