/*
 * The other files that a file takes data from, through virtual datasets, external links and
 * external storage, and where HDF5 finds each of them.
 *
 * An unlimited virtual dataset takes its current shape from the sources that are found. A faithful
 * copy in another folder can thus have another shape, which says nothing about the copy itself.
 */
#pragma once

#include "lib/files/model/inventory.h"
#include "lib/files/model/source_search.h"

struct h5press_source {
    enum h5press_source_kind kind;
    char *owner; /* the dataset or link of the listed file that leads to it */
    char *via;   /* the `name` of the source that names it; empty if the listed file does */
    char *name;  /* as stored, with "%b" and "%%" expanded */
    /* The paths that HDF5 tries, in order, up to the one that it takes. */
    struct h5press_names tried;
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

/*
 * Lists what the inventory's file would depend on if it were opened as `path`, which need not
 * exist. Sources of sources are included, as far as a reader can reach them; what several owners
 * reach in this way is listed for the first. A "%b" series gives its members up to the first gap,
 * or its first member as not found. `sources` starts zeroed, and must be freed either way.
 */
bool h5press_list_sources(const struct h5press_inventory *inventory, const char *path,
                          enum h5press_working_folder working_folder,
                          struct h5press_sources *sources, struct h5press_error *error);
void h5press_sources_free(struct h5press_sources *sources);

/*
 * The entry of `sources` that stands for the same name of the same owner as `like`, which is from
 * another list. NULL if there is none, as when a series ends sooner, or the file between is lost.
 */
const struct h5press_source *h5press_matching_source(const struct h5press_sources *sources,
                                                     const struct h5press_source *like);
