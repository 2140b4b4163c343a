/*
 * The graph of all that a file takes data from, through virtual datasets, external links and
 * external storage: which files HDF5 finds, and which dataset shows the values of which.
 *
 * An unlimited virtual dataset takes its current shape from the sources that are found. A faithful
 * copy in another folder can thus have another shape, which says nothing about the copy itself.
 */
#pragma once

#include "tools/file/dataset.h"
#include "tools/file/inventory.h"
#include "tools/links/source_search.h"

/* A file that is named. "The top file" is the one whose graph this is. */
struct h5press_source {
    enum h5press_source_kind kind;
    char *owner; /* the dataset or link of the top file that leads to it */
    char *via;   /* the `name` of the source that names it; empty if the top file does */
    char *name;  /* as stored, with "%b" and "%%" expanded */
    /* The paths that HDF5 tries, in order, up to the one that it takes. */
    struct h5press_texts tried;
    char *found;      /* where that file's contents are now; NULL if none serves */
    bool is_mirrored; /* they are yet to be brought to the path that HDF5 takes */
    bool is_top_file;
    bool is_unreadable; /* it was found but does not open, so its own sources are unknown */
    bool lacks_object;  /* it opens, but a dataset or group that is asked of it is not there */
};

/* An object in another file that a reader can reach from the top file. */
struct h5press_reached {
    char *file;
    char *path;
    bool is_dataset;
    size_t source; /* valid only while the graph is being built */
};

/* A virtual dataset or a link, and one object that it shows. */
struct h5press_edge {
    size_t from;
    size_t to;
    bool is_link;
};

/* The nodes are numbered: the inventory's objects, then its links, then what is reached. */
struct h5press_graph {
    const struct h5press_inventory *inventory;
    struct h5press_source *sources; /* by owner; a file is there once for each owner */
    size_t source_count;
    size_t first_reached; /* the node of reached[0] */
    struct h5press_reached *reached;
    size_t reached_count;
    struct h5press_edge *edges; /* those from one node are together */
    size_t edge_count;
};

#define SCOPED_GRAPH __attribute__((cleanup(h5press_graph_free))) struct h5press_graph
void h5press_graph_free(struct h5press_graph *graph);

/*
 * As a reader of the inventory's file would find things. What several owners reach through one
 * source is listed for the first. A "%b" series gives its members up to the first gap, or its first
 * member as not found. The graph starts zeroed, keeps the inventory, and must be freed either way.
 */
bool h5press_build_graph(const struct h5press_inventory *inventory, struct h5press_reader reader,
                         struct h5press_graph *graph, struct h5press_error *error);

/* Why a reader gets nothing from the source, such as "is not found"; NULL if all is well. */
const char *h5press_source_problem(const struct h5press_source *source);

/* The source of the same name and owner as `like`, which is from another graph, if it is found. */
const struct h5press_source *h5press_found_source(const struct h5press_graph *graph,
                                                  const struct h5press_source *like);

/* Of a node in its own file, for free(). */
char *h5press_node_path(const struct h5press_graph *graph, size_t node);

/* Opens a node that is no link. The dataset keeps its file open. */
bool h5press_open_node(const struct h5press_graph *graph, size_t node,
                       struct h5press_dataset *dataset, struct h5press_error *error);
