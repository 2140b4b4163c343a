/*
 * The values of exceptions, for the methods that mark their places elsewhere. The list is a series
 * of runs of one value, and the ordinary elements between them do not count.
 */
#pragma once

#include "filters/predict/format/cursor.h"

struct list_writer {
    struct writer out;
    size_t run; /* exceptions with `value` that are not yet written */
    uint64_t value;
};

/* Writes the run at hand, as the end of the list needs. Values have `size` bytes. */
static inline void end_list_run(struct list_writer *list, size_t size)
{
    if (list->run == 0)
        return;
    put_varint(&list->out, list->run - 1);
    put_le(&list->out, list->value, size);
    list->run = 0;
}

static inline void put_listed(struct list_writer *list, uint64_t value, size_t times, size_t size)
{
    if (value != list->value)
        end_list_run(list, size);
    list->value = value;
    list->run += times;
}

struct list_reader {
    struct reader in;
    uint64_t run; /* exceptions that are still to take `value` */
    uint64_t value;
};

static inline uint64_t get_listed(struct list_reader *list, size_t size)
{
    if (list->run == 0) {
        list->run = (uint64_t)get_varint_up_to(&list->in, UINT32_MAX) + 1;
        list->value = get_le(&list->in, size);
    }
    list->run--;
    return list->value;
}

/* Whether the list had just as many values as were taken. */
static inline bool list_is_used_up(const struct list_reader *list)
{
    return !list->in.failed && bytes_left(&list->in) == 0 && list->run == 0;
}
