/* The real information in each bit of a float dataset. */
#pragma once

#include "tools/stream/neighbours.h"

enum { H5PRESS_MAX_FLOAT_BITS = 64 };

struct h5press_information {
    size_t element_size;
    double of_bit[H5PRESS_MAX_FLOAT_BITS]; /* from the sign downwards; 0 where chance explains it */
};

bool h5press_measure_information(const struct h5press_neighbours *sample, size_t size,
                                 struct h5press_information *information,
                                 struct h5press_error *error);

/* The fewest mantissa bits that keep that share of the information; -1 if there is none. */
int h5press_bits_to_keep(const struct h5press_information *information, double share);
