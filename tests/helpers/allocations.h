/*
 * Counts and fails allocations. The linker routes h5press's own calls here (--wrap), and those
 * that make a zstd or libdeflate context. HDF5's allocations are its own business.
 */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

struct allocations {
    atomic_long made;
    atomic_long reallocations;
    atomic_long fail_at; /* the allocation with this number fails; 0 for none */
    atomic_size_t bytes;
};

extern struct allocations allocations;

void reset_allocations(long fail_at);

/* Runs the function on a new thread, whose workspace starts empty and is freed at its end. */
void on_fresh_thread(void *(*function)(void *), void *argument);
