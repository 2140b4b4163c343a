/* A sample of pairs of neighbouring values in a float dataset. It holds no missing value or marker.
 */
#pragma once

#include "lib/rules/variable.h"
#include "tools/file/dataset.h"

struct h5press_pair {
    double first;
    double second;
};

struct h5press_neighbours {
    struct h5press_pair *at;
    size_t count;
    struct h5press_interval range; /* without markers */
};

#define SCOPED_NEIGHBOURS                                                                          \
    __attribute__((cleanup(h5press_neighbours_free))) struct h5press_neighbours
void h5press_neighbours_free(struct h5press_neighbours *sample);

/* Along one axis. The sample starts zeroed, and must be freed either way. */
bool h5press_sample_neighbours(const struct h5press_dataset *dataset,
                               const struct h5press_variable *variable, int axis, size_t most_pairs,
                               struct h5press_neighbours *sample, struct h5press_error *error);
