/* Run-time choice between the scalar kernels and the vector ones (AVX2 or NEON). */
#pragma once

#include <stdbool.h>

#if defined(__x86_64__) || (defined(__aarch64__) && defined(__AARCH64EL__))
#define H5PRESS_HAVE_SIMD 1
/* The kernel `name_simd` where it can run, otherwise `name_scalar`. */
#define H5PRESS_KERNEL(name) (h5press_simd_enabled() ? name##_simd : name##_scalar)
#else
#define H5PRESS_HAVE_SIMD 0
#define H5PRESS_KERNEL(name) name##_scalar
#endif

/* True if the CPU has the instructions and H5PRESS_SIMD=0 is not in the environment. */
bool h5press_simd_enabled(void);

/* For tests: switches the vector kernels off, or back on where the CPU has them. */
void h5press_simd_allow(bool allow);
