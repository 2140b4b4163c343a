/* The folders in which HDF5 looks for plugins. */
#pragma once

#include "tools/file/h5.h"

/*
 * HDF5 leaves a folder if it cannot open it, or meets a library in it whose link leads nowhere.
 * Older releases then give up altogether, and newer ones go on with the next folder.
 */
#define H5PRESS_SEARCH_GIVES_UP (!H5_VERSION_GE(1, 14, 2))
#define H5PRESS_MISSING_FOLDER_EFFECT                                                              \
    "HDF5 1.10 stops searching at a folder that it cannot open, as do 1.12, 1.14.0 and 1.14.1"

unsigned h5press_count_plugin_folders(void);

/* The folder in H5PRESS_EXTRA_PLUGINS, where the Python package puts hdf5plugin's; or NULL. */
const char *h5press_extra_plugin_folder(void);

/* Has this process search that folder, after every other that its HDF5 reaches. */
void h5press_search_extra_folder(void);

/* Whether HDF5 searches the folder now, and would without HDF5_PLUGIN_PATH too. */
bool h5press_is_searched_by_default(const char *folder);

/* A sentence that names the folders searched, and any that ends the search. */
struct h5press_search_description {
    char text[1024];
};
struct h5press_search_description h5press_describe_search(void);
