/* A sample of pairs of neighbouring values in a float dataset. No value in it is missing. */
#pragma once

#include "lib/files/model/dataset.h"

struct h5press_pair {
    double first;
    double second;
};

struct h5press_neighbours {
    struct h5press_pair *at;
    size_t count;
    double least;
    double greatest;
};

#define SCOPED_NEIGHBOURS                                                                          \
    __attribute__((cleanup(h5press_neighbours_free))) struct h5press_neighbours
void h5press_neighbours_free(struct h5press_neighbours *sample);

/*
 * Neighbours are taken along the last axis, as along longitude, unless that is too short to be more
 * than a list of components. The sample starts zeroed, and must be freed either way.
 */
bool h5press_sample_neighbours(const struct h5press_open_dataset *dataset,
                               struct h5press_neighbours *sample, struct h5press_error *error);
