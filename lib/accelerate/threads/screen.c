/*
 * Even asking HDF5 for the size of a selection adds a fifth to the time of reading a cached row. So
 * in a long loop of small calls on one dataset, most are passed on unasked, as long as each buffer
 * lies near the one before. A large call nearly always brings a buffer from elsewhere, and if it
 * does not, it merely runs on one thread.
 */
#include "lib/accelerate/threads/screen.h"

#include "lib/accelerate/running.h"
#include "lib/accelerate/threads/selection.h"

enum {
    LEAST_ELEMENTS = 4096,    /* with fewer, neither the dataset nor its type is looked at */
    REMEMBERED_DATASETS = 61, /* a prime, since the ids of a program come in regular steps */
    LONG_LOOP = 256,          /* small calls in a row */
    ASK_EVERY = 16,           /* calls, in a long loop */
    NEAR_BYTES = 64 * 1024,
};

static H5PRESS_THREAD_LOCAL struct history {
    const struct h5press_binding *hdf5;
    unsigned starts;
    hid_t dataset;
    uint64_t least_elements;
    uint64_t small_calls; /* in a row */
    uintptr_t last_buffer;
} histories[REMEMBERED_DATASETS];

static struct history *history_of(const struct h5press_dataset_call *call)
{
    struct history *history = &histories[(uint64_t)call->dataset % REMEMBERED_DATASETS];
    unsigned starts = h5press_count_starts();
    if (history->dataset != call->dataset || history->hdf5 != call->hdf5 ||
        history->starts != starts)
        *history = (struct history){.hdf5 = call->hdf5,
                                    .starts = starts,
                                    .dataset = call->dataset,
                                    .least_elements = LEAST_ELEMENTS};
    return history;
}

static bool continues_loop(const struct history *history, uintptr_t buffer)
{
    uint64_t distance =
        max_u64(buffer, history->last_buffer) - min_u64(buffer, history->last_buffer);
    return history->small_calls > LONG_LOOP && history->small_calls % ASK_EVERY != 0 &&
           distance < NEAR_BYTES;
}

bool h5press_may_be_large(const struct h5press_dataset_call *call)
{
    struct history *history = history_of(call);
    if (history->least_elements == UINT64_MAX)
        return false;
    uintptr_t buffer = (uintptr_t)call->buffer;
    bool is_large =
        !continues_loop(history, buffer) && h5press_count_selected(call) >= history->least_elements;
    history->small_calls = is_large ? 0 : history->small_calls + 1;
    history->last_buffer = buffer;
    return is_large;
}

void h5press_remember_least(const struct h5press_dataset_call *call, uint64_t elements)
{
    history_of(call)->least_elements = max_u64(elements, LEAST_ELEMENTS);
}
