#include "common/kernels/cpu.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { UNDECIDED, SCALAR, VECTOR };
static atomic_int choice;

void h5press_simd_allow(bool allow)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    bool present = __builtin_cpu_supports("avx2");
#else
    bool present = H5PRESS_HAVE_SIMD;
#endif
    atomic_store_explicit(&choice, allow && present ? VECTOR : SCALAR, memory_order_relaxed);
}

bool h5press_simd_enabled(void)
{
    if (atomic_load_explicit(&choice, memory_order_relaxed) == UNDECIDED) {
        const char *setting = getenv("H5PRESS_SIMD");
        h5press_simd_allow(!setting || strcmp(setting, "0") != 0);
    }
    return atomic_load_explicit(&choice, memory_order_relaxed) == VECTOR;
}
