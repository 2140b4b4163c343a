/*
 * Tells quickly which calls are too small for the threads, from what earlier calls on this thread
 * found out. It only ever sends calls to HDF5, so no result depends on it.
 */
#pragma once

#include "lib/accelerate/threads/call.h"

/* Whether the call is worth examining. Never makes HDF5 report an error. */
bool h5press_may_be_large(const struct h5press_dataset_call *call);

/* Later calls on the same dataset are worth examining only if they move so many elements. */
void h5press_remember_least(const struct h5press_dataset_call *call, uint64_t elements);
