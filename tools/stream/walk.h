/* Reads a dataset in batches that suit another chunk shape, within a memory budget. */
#pragma once

#include "tools/file/tiles.h"

/* A wanted tile and the batch that holds it, each by its number on its own grid. */
struct h5press_wanted_tile {
    uint64_t batch;
    uint64_t tile;
};

/* The values of one box, in memory. */
struct h5press_batch {
    /* Whole tiles, cut at the dataset's edge. Large variable-length values may come in less. */
    struct h5press_box box;
    uint8_t *values;
    uint8_t *spare; /* as large again, if the walk asked for it */
    unsigned threads;
    const struct h5press_wanted_tile *wanted; /* NULL if all of its tiles are */
    size_t wanted_count;
};

struct h5press_walk {
    const struct h5press_dataset *source;
    const struct h5press_tiles *tiles;
    bool needs_spare;
    bool (*visit)(void *context, const struct h5press_batch *batch, struct h5press_error *error);
    void *context;
};

/*
 * Visits every wanted tile once. Where the two shapes cross, as rows and columns do, the data goes
 * through a scratch file first, so that no source chunk is decoded more than a few times.
 */
bool h5press_walk(const struct h5press_walk *walk, struct h5press_resources *resources,
                  struct h5press_error *error);

/* Fails, naming the memory needed, if a walk with these tiles cannot keep to the budget. */
bool h5press_check_memory(const struct h5press_dataset *source, const hsize_t *tile,
                          const struct h5press_resources *resources, struct h5press_error *error);

/* Writes the wanted tiles of a batch to a dataset that has those tiles as its chunks. */
bool h5press_write_batch(const struct h5press_dataset *target, const hsize_t *tile,
                         const struct h5press_batch *batch, struct h5press_error *error);
