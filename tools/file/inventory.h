/* A file's objects and links. Each object appears once, however many links lead to it. */
#pragma once

#include "tools/file/h5.h"

#define H5PRESS_NO_OBJECT SIZE_MAX

struct h5press_link {
    char *name;
    H5L_type_t type;
    H5T_cset_t encoding;
    size_t target; /* of a hard link */
    char *value;   /* of any other */
    size_t value_size;
};

/* Which chunks of a dataset are stored. */
struct h5press_chunk_list {
    bool is_known;
    bool all;
    uint64_t *numbers; /* unless all: row-major positions on the grid of chunks, ascending */
    size_t count;
    uint64_t stored_bytes; /* unless all */
};

struct h5press_object {
    char *path; /* the shortest */
    H5O_type_t type;
    haddr_t address;
    size_t parent; /* the group in which it is first found */
    unsigned depth;
    size_t attribute_count;
    bool links_ordered; /* a group that tracks creation order; other groups list by name */
    size_t first_link;
    size_t link_count;
    /* These are kept from the first time that they are needed. */
    struct h5press_chunk_list chunks;
    bool is_known_to_be_here; /* a dataset that is neither virtual nor in external files */
};

/* Object 0 is the root, and a group comes before the objects that are first found in it. */
struct h5press_inventory {
    hid_t file;
    struct h5press_object *objects;
    size_t count;
    struct h5press_link *links;
    size_t link_count;
    size_t *by_address; /* a hash table of object indexes, at most half full */
    size_t slot_count;
};

#define SCOPED_INVENTORY __attribute__((cleanup(h5press_inventory_close))) struct h5press_inventory

/* Opens the file and lists it. The inventory starts zeroed, and must be closed either way. */
bool h5press_inventory_open(const char *path, struct h5press_inventory *inventory,
                            struct h5press_error *error);
void h5press_inventory_close(struct h5press_inventory *inventory);

/* The object's index, or H5PRESS_NO_OBJECT. A name follows soft links, but no external one. */
size_t h5press_object_at(const struct h5press_inventory *inventory, haddr_t address);
size_t h5press_object_named(const struct h5press_inventory *inventory, const char *path);

/* Puts the object's path in front of the error. Returns false. */
bool h5press_blame(const struct h5press_object *object, struct h5press_error *error);
