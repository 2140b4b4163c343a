/* Which datasets of a file must not be rounded or re-chunked, by its conventions and its links. */
#pragma once

#include "lib/rules/reasons.h"
#include "tools/links/graph.h"

/* A dataset that a master in another file needs exact. */
struct h5press_exact_dataset {
    const char *path;
    enum h5press_reason reason;
};

struct h5press_exact_datasets {
    struct h5press_exact_dataset *at;
    size_t count;
};

/* What is known of a file's place among linked files. It may all be zero. */
struct h5press_linkage {
    const struct h5press_graph *graph; /* built when needed, if NULL */
    struct h5press_exact_datasets exact;
};

/*
 * One reason for each object, to be freed; NULL on failure. It is quicker to ask only for those
 * that fix the chunks.
 */
enum h5press_reason *h5press_find_protections(const struct h5press_inventory *inventory,
                                              struct h5press_linkage linkage, bool only_chunks,
                                              struct h5press_error *error);

/* The rest are its steps, which also tell of the datasets in other files. */

/* One reason for each node, to be freed. A link's is set only if it leads out of the file. */
enum h5press_reason *h5press_read_conventions(const struct h5press_graph *graph);

/*
 * Protects what protected virtual datasets and links show, and datasets whose missing values only a
 * virtual dataset declares. Returns for each node the one that its reason comes from, to be freed.
 */
size_t *h5press_spread_protections(const struct h5press_graph *graph, enum h5press_reason *reasons);

/* Replaces the reason, and returns true, if the other protects more. */
bool h5press_strengthen(enum h5press_reason *reason, enum h5press_reason other);
