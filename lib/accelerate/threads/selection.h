/* Turns a call's dataspaces into boxes. */
#pragma once

#include "lib/accelerate/threads/call.h"
#include "lib/io/request.h"

/* The elements that the call moves; 0 if its ids are invalid. Never makes HDF5 report an error. */
uint64_t h5press_count_selected(const struct h5press_dataset_call *call);

/*
 * Sets the transfer's box, array and memory, given its whole and its element size. False unless the
 * file selection is a box, and the memory selection is a box of that shape or one unbroken run.
 */
bool h5press_load_selections(const struct h5press_dataset_call *call,
                             struct h5press_transfer *transfer);
