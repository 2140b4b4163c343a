/* The entries of a tree that wait for a worker. */
#pragma once

#include "tools/folders/tree.h"

/* The tree keeps the entries. */
struct h5press_queue {
    const struct h5press_entry **at;
    size_t count;
};

#define SCOPED_QUEUE __attribute__((cleanup(h5press_queue_free))) struct h5press_queue
bool h5press_queue_add(struct h5press_queue *queue, const struct h5press_entry *entry);
void h5press_queue_free(struct h5press_queue *queue);

/* Puts the largest first, so that no large file is left to run alone at the end. */
void h5press_queue_sort(struct h5press_queue *queue);
