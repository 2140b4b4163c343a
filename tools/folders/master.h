/* A file of a folder that may take data from others, and what it needs of those. */
#pragma once

#include "tools/file/dataset.h"
#include "tools/links/sources.h"

struct h5press_master {
    const char *input_root;
    const char *input; /* h5press_join() of that root and a path */
    const struct h5press_inventory *inventory;
};

/* Whether the source, which was found, will lie at the same path below the output folder. */
bool h5press_source_is_mirrored(const struct h5press_master *master,
                                const struct h5press_source *source);

/* A float dataset in a mirrored file that rounding could harm, as only the master shows. */
struct h5press_exact_need {
    const char *owner;  /* the master's virtual dataset or link that leads to it */
    const char *reason; /* why the owner is no measurement; NULL if it only adds missing values */
    const struct h5press_dataset *virtual; /* the owner; NULL if that is a link */
    const char *file;                      /* the `found` of one of the master's sources */
    const char *path;                      /* in that file */
};

typedef bool (*h5press_need_visitor)(void *context, const struct h5press_exact_need *need,
                                     struct h5press_error *error);

/* Visits each dataset of that kind that the master itself names. Stops when a visit fails. */
bool h5press_visit_exact_needs(const struct h5press_master *master,
                               const struct h5press_sources *sources, h5press_need_visitor visit,
                               void *context, struct h5press_error *error);
