/* Values of any HDF5 type, in memory: their references translated, or two of them compared. */
#pragma once

#include "tools/file/inventory.h"

/* A type taken apart once, so that walking its values needs no HDF5 call. */
struct h5press_type_tree;

#define SCOPED_TREE __attribute__((cleanup(h5press_type_tree_free))) struct h5press_type_tree *
struct h5press_type_tree *h5press_type_tree(hid_t type, struct h5press_error *error);
void h5press_type_tree_free(struct h5press_type_tree **tree);

/* A file, and the way to its copy. */
struct h5press_translation {
    const struct h5press_inventory *from;
    hid_t to; /* the copy, in which each object has the same path */
    /* NULL once every object has its path. Until then it sets *unlinked for one that has not. */
    bool (*find_unlinked)(void *context, size_t index, hid_t *unlinked,
                          struct h5press_error *error);
    void *context;
    size_t *lost; /* counts references to objects that the inventory lacks */
};

/* Points the references in `count` values at the copies. One to a deleted object becomes null. */
bool h5press_translate_references(const struct h5press_type_tree *tree, uint8_t *values,
                                  size_t count, const struct h5press_translation *translation,
                                  struct h5press_error *error);

/* Two files, and for each object of the first its counterpart in the second. */
struct h5press_pairing {
    const struct h5press_inventory *a;
    const struct h5press_inventory *b;
    size_t *partner;
};

/* The index of the first of `count` values that differs, or `count`. Padding does not count. */
size_t h5press_first_difference(const struct h5press_type_tree *tree, const uint8_t *a,
                                const uint8_t *b, size_t count,
                                const struct h5press_pairing *pairing);

/* Whether two dataspaces select the same elements, described in the same way. */
bool h5press_same_selection(hid_t a, hid_t b);
