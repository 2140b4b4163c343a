/* A program's call of H5Dread or H5Dwrite. */
#pragma once

#include "lib/accelerate/threads/binding.h"

struct h5press_dataset_call {
    const struct h5press_binding *hdf5;
    bool writing;
    hid_t dataset;
    hid_t mem_type;
    hid_t mem_space;
    hid_t file_space;
    hid_t properties;
    void *buffer;
};
