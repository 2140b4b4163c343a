/* Reads a dataset in blocks that suit another chunk shape, within a memory budget. */
#pragma once

#include "lib/files/model/tiles.h"

struct h5press_resources {
    unsigned threads;
    uint64_t memory;
    const char *scratch_folder;
    /* Told of each step of long work; may be NULL. */
    void (*progress)(const char *phase, double fraction);
    const char *phase;
    uint64_t total_bytes;
    uint64_t done_bytes;
    struct h5press_temporaries *temporaries; /* lists a repack's partial files; may be NULL */
};

struct h5press_block {
    struct h5press_box box; /* whole tiles, cut at the dataset's edge */
    uint8_t *values;
    uint8_t *spare; /* as large again, if the walk asked for it */
    unsigned threads;
    /* If not all of its tiles are wanted: the numbers of those that are, at every second place. */
    const uint64_t *wanted;
    size_t wanted_count;
};

struct h5press_walk {
    const struct h5press_open_dataset *source;
    const struct h5press_tiles *tiles;
    bool needs_spare;
    bool (*visit)(void *context, const struct h5press_block *block, struct h5press_error *error);
    void *context;
};

/*
 * Visits every wanted tile once. Where the two shapes cross, as rows and columns do, the data goes
 * through a scratch file first, so that no source chunk is decoded more than a few times.
 */
bool h5press_walk(const struct h5press_walk *walk, struct h5press_resources *resources,
                  struct h5press_error *error);

/* Fails, naming the memory needed, if a walk with these tiles cannot keep to the budget. */
bool h5press_check_memory(const struct h5press_open_dataset *source, const hsize_t *tile,
                          const struct h5press_resources *resources, struct h5press_error *error);

/* Writes the wanted tiles of a block to a dataset that has those tiles as its chunks. */
bool h5press_write_block(const struct h5press_open_dataset *target, const hsize_t *tile,
                         const struct h5press_block *block, struct h5press_error *error);

void h5press_begin_phase(struct h5press_resources *resources, const char *phase);
void h5press_advance(struct h5press_resources *resources, uint64_t bytes);
