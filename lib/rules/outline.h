/*
 * All that conventions need to know of a file or of an xarray tree: its groups and datasets, their
 * names, and their attributes as far as those are text.
 */
#pragma once

#include "lib/rules/reasons.h"

struct h5press_node {
    size_t parent; /* the group in which it is first found */
    bool is_group;
    enum h5press_reason reason; /* from h5press_apply_conventions() */
    size_t first_text;
    size_t text_count;
};

/* A node may be a member of several groups, under any names. */
struct h5press_member_name {
    size_t group;
    char *name;
    size_t node;
};

/* One string of an attribute. An attribute that holds none has one that is empty. */
struct h5press_attribute_text {
    char *name;
    char *text;
};

/* It starts zeroed. Node 0 is the root, and a node comes after its parent. */
struct h5press_outline {
    struct h5press_node *nodes;
    size_t node_count;
    struct h5press_member_name *members;
    size_t member_count;
    struct h5press_attribute_text *texts;
    size_t text_count;
    bool is_incomplete; /* memory ran out */
};

void h5press_outline_add_node(struct h5press_outline *outline, size_t parent, bool is_group);

/* For the node that was added last. */
void h5press_outline_add_text(struct h5press_outline *outline, const char *name, const char *text);

void h5press_outline_add_member(struct h5press_outline *outline, size_t group, const char *name,
                                size_t node);

void h5press_outline_free(struct h5press_outline *outline);

/* The rest is for an outline that is complete and has been sorted. */
void h5press_outline_sort(struct h5press_outline *outline);

struct h5press_member_names {
    const struct h5press_member_name *at;
    size_t count;
};

/* Those whose name is the `length` bytes at `name`; all of them if `name` is NULL. */
struct h5press_member_names h5press_members_of(const struct h5press_outline *outline, size_t group,
                                               const char *name, size_t length);

/* The attribute's first string, or NULL if the node has no such attribute. */
const char *h5press_text_of(const struct h5press_outline *outline, size_t node, const char *name);
