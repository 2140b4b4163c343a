#include "tools/folders/queue.h"

bool h5press_queue_add(struct h5press_queue *queue, const struct h5press_entry *entry)
{
    h5press_make_room(&queue->at, queue->count, sizeof(void *));
    queue->at[queue->count++] = entry;
    return true;
}

void h5press_queue_free(struct h5press_queue *queue)
{
    free(queue->at);
}

static int compare_sizes(const void *a, const void *b)
{
    const struct h5press_entry *first = *(const struct h5press_entry *const *)a;
    const struct h5press_entry *second = *(const struct h5press_entry *const *)b;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    return strcmp(first->path, second->path);
}

void h5press_queue_sort(struct h5press_queue *queue)
{
    if (queue->count > 0)
        qsort(queue->at, queue->count, sizeof(void *), compare_sizes);
}
