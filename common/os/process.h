/*
 * Worker processes, for the command only. A worker starts as a copy of its parent, which must have
 * one thread, and sends it a stream of bytes. No worker goes on once its parent has ended.
 */
#pragma once

#include "common/util.h"

struct h5press_process {
    intptr_t id; /* 0 while none runs */
    intptr_t channel;
    bool is_ready; /* h5press_os_process_read() will not wait */
};

/* Runs `run(argument)` in a new process, which then ends. False, with errno set, if none starts. */
bool h5press_os_process_start(struct h5press_process *process, void (*run)(void *argument),
                              void *argument);

/* In a worker: sends bytes to the parent. */
void h5press_os_process_send(const void *bytes, size_t size);

/* Waits, for at most that long, until one of those that run is ready, and marks each that is. */
void h5press_os_process_wait(struct h5press_process *processes, size_t count, int milliseconds);

/* Reads some of what a worker has sent. Returns 0 once it has ended. */
size_t h5press_os_process_read(struct h5press_process *process, void *bytes, size_t capacity);

/* After the last read. Returns the name of the signal that ended the worker, or NULL. */
const char *h5press_os_process_finish(struct h5press_process *process);

/* Tells every worker to end, and waits until all have. Safe in a signal handler. */
void h5press_os_end_workers(void);

/* Seconds on a clock that never steps. */
double h5press_os_seconds(void);
