/* The instruction sets of this build, and the choice among them at run time. */
#pragma once

#include "common/kernels/sets.h"

#include <stdbool.h>

/* The scalar set comes first, and the fastest last. */
#define H5PRESS_SET_CONSTANT(set, unused) H5PRESS_SET_##set,
enum h5press_set { H5PRESS_EACH_SET(H5PRESS_SET_CONSTANT, ) H5PRESS_SETS };

const char *h5press_set_name(enum h5press_set set);

/* The fastest set that the CPU has, up to the one that H5PRESS_SIMD names. There 0 is scalar. */
enum h5press_set h5press_set_in_use(void);

/* For tests: switches the whole process to `set`, or returns false if the CPU lacks it. */
bool h5press_use_set(enum h5press_set set);

/* For tests: switches to the fastest set that the CPU has, or to the scalar one. */
void h5press_simd_allow(bool allow);
