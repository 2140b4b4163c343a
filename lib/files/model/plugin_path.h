/* The folders in which HDF5 looks for plugins. */
#pragma once

#include "lib/files/model/h5.h"

#define STOPS "HDF5 1.10 stops searching at a folder that it cannot open"

unsigned h5press_count_plugin_folders(void);

/* A sentence that names the folders searched, and any that ends the search. */
struct h5press_error h5press_describe_search(void);
