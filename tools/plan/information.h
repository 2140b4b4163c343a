/* The real information in each bit of a float dataset. */
#pragma once

#include "tools/stream/neighbours.h"

/* The fewest mantissa bits that keep that share of it, for floats of `size`; -1 if there is none.
 */
int h5press_informative_bits(const struct h5press_neighbours *sample, size_t size, double share);
