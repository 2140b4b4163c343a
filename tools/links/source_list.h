/* The list that h5press_list_sources() makes: the files that one file takes data from. */
#pragma once

#include "tools/links/source_search.h"

struct h5press_source {
    enum h5press_source_kind kind;
    char *owner; /* the dataset or link of the listed file that leads to it */
    char *via;   /* the `name` of the source that names it; empty if the listed file does */
    char *name;  /* as stored, with "%b" and "%%" expanded */
    /* The paths that HDF5 tries, in order, up to the one that it takes. */
    struct h5press_texts tried;
    const char *found;   /* the last of those, or NULL if none serves */
    bool is_listed_file; /* it was found, and is the listed file itself */
    bool is_unreadable;  /* it was found but does not open, so its own sources are unknown */
    bool lacks_object;   /* it opens, but a dataset or group that is asked of it is not there */
};

/* A dataset in another file that a reader can reach from the listed one. */
struct h5press_reached_dataset {
    char *file;
    char *path;
};

struct h5press_sources {
    struct h5press_source *at; /* by owner; a file is there once for each owner */
    size_t count;
    struct h5press_reached_dataset *datasets;
    size_t dataset_count;
};

#define SCOPED_SOURCES __attribute__((cleanup(h5press_sources_free))) struct h5press_sources

void h5press_sources_free(struct h5press_sources *sources);

/* Why a reader gets nothing from the source, such as "is not found"; NULL if all is well. */
const char *h5press_source_problem(const struct h5press_source *source);

/*
 * The entry of `sources` that stands for the same name of the same owner as `like`, which is from
 * another list. NULL if there is none, as when a series ends sooner, or the file between is lost.
 */
const struct h5press_source *h5press_matching_source(const struct h5press_sources *sources,
                                                     const struct h5press_source *like);

/* ---- For making the list ---- */

/* A new last entry, not yet searched for, with copies of the texts. NULL on failure. */
struct h5press_source *h5press_sources_add(struct h5press_sources *sources,
                                           enum h5press_source_kind kind, const char *owner,
                                           const char *via, const char *name,
                                           struct h5press_error *error);
void h5press_sources_drop_last(struct h5press_sources *sources);

bool h5press_sources_add_dataset(struct h5press_sources *sources, const char *file,
                                 const char *path, struct h5press_error *error);

/* Puts the entries in their final order, and merges those that repeat. */
void h5press_sources_finish(struct h5press_sources *sources);
