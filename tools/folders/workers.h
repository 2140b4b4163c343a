/* Works on many files at once, each in a process of its own, within the threads and the memory. */
#pragma once

#include "tools/base/resources.h"
#include "tools/folders/outcome.h"
#include "tools/folders/tree.h"

/* Entries that wait for a worker. Their tree keeps them. */
struct h5press_queue {
    const struct h5press_entry **at;
    size_t count;
};

void h5press_queue_add(struct h5press_queue *queue, const struct h5press_entry *entry);

/* Puts the largest first, so that no large file is left to run alone at the end. */
void h5press_queue_sort(struct h5press_queue *queue);
void h5press_queue_sort_smallest_first(struct h5press_queue *queue);

struct h5press_work {
    /*
     * Runs in the worker, with its part of the resources. The outcome starts as a failure, and is
     * all that comes back.
     */
    void (*run)(const void *context, const struct h5press_entry *entry,
                struct h5press_resources *resources, struct h5press_file_outcome *outcome);
    const void *context;
    /* The phases that take a file's time, in order, up to a NULL. May itself be NULL. */
    const char *const *phases;
    const struct h5press_resources *resources;
    const struct h5press_observer *observer; /* its on_progress may be NULL */
    const bool *is_enough; /* once the observer sets it, no more files are begun; may be NULL */
    bool retries_all;      /* even what failed with all the resources; the smallest first */
};

/*
 * A file that fails or crashes its worker is tried once more at the end with all the resources, if
 * it had only a part. Frees the queue.
 */
void h5press_work_through(const struct h5press_work *work, const struct h5press_queue *queue);
