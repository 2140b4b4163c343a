/* HDF5's plugin search, retraced: what a program that is not h5press would find. */
#pragma once

#include "tools/base/texts.h"

struct h5press_search_folder {
    char *path;
    char *problem; /* NULL if there is none */
};

struct h5press_plugin {
    char *path;
    size_t folder;
    int id; /* -1 if it is no filter plugin that loads */
    char *name;
    char *problem; /* why HDF5 does not use it, or NULL */
};

struct h5press_filter_need {
    int id;
    char *name;
    char *dataset; /* the first that needs it */
    char *file;    /* that holds that dataset, if it is not the file examined */
    size_t datasets;
    const char *provider; /* a plugin's path, "built in", or NULL */
};

struct h5press_diagnosis {
    const char *disabled; /* why no plugin loads at all, or NULL */
    struct h5press_search_folder *folders;
    size_t folder_count;
    struct h5press_plugin *plugins;
    size_t plugin_count;
    struct h5press_filter_need *needs;
    size_t need_count;
    struct h5press_texts unchecked; /* a sentence for each source whose needs are unknown */
    bool healthy;
};

/*
 * Loads each plugin, as HDF5 would. The needs are those of `file`, which may be NULL, and of what a
 * reader reaches through its external links and virtual datasets. The diagnosis starts zeroed,
 * and lasts as long as the process, like the plugins.
 */
bool h5press_diagnose(const char *file, struct h5press_diagnosis *diagnosis,
                      struct h5press_error *error);
