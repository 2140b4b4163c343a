#include "common/kernels/cpu.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static bool cpu_has_scalar(void)
{
    return true;
}

#ifdef H5PRESS_HAVE_avx2
#include <cpuid.h>

static bool has_all(unsigned bits, unsigned wanted)
{
    return (bits & wanted) == wanted;
}

/* Every extension that kernels.cmake lets the compiler use for this set. */
static bool cpu_has_avx2(void)
{
    enum { LEAF_FEATURES = 1, LEAF_MORE_FEATURES = 7, SAVES_XMM = 2, SAVES_YMM = 4 };
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    if (!__get_cpuid(LEAF_FEATURES, &eax, &ebx, &ecx, &edx) ||
        !has_all(ecx, bit_AVX | bit_OSXSAVE | bit_POPCNT))
        return false;
    /* The operating system must save the wide registers when it switches threads. */
    __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    if (!has_all(eax, SAVES_XMM | SAVES_YMM))
        return false;
    return __get_cpuid_count(LEAF_MORE_FEATURES, 0, &eax, &ebx, &ecx, &edx) &&
           has_all(ebx, bit_AVX2 | bit_BMI | bit_BMI2);
}
#endif

#ifdef H5PRESS_HAVE_neon
static bool cpu_has_neon(void)
{
    return true; /* it is part of 64-bit Arm */
}
#endif

#define CPU_CHECK(set, unused) cpu_has_##set,
static bool (*const cpu_has[H5PRESS_SETS])(void) = {H5PRESS_EACH_SET(CPU_CHECK, )};

enum { UNDECIDED = -1 };
static atomic_int in_use = UNDECIDED;

bool h5press_use_set(enum h5press_set set)
{
    if (!cpu_has[set]())
        return false;
    atomic_store_explicit(&in_use, (int)set, memory_order_relaxed);
    return true;
}

void h5press_simd_allow(bool allow)
{
    int set = allow ? H5PRESS_SETS - 1 : H5PRESS_SET_scalar;
    while (set > H5PRESS_SET_scalar && !cpu_has[set]())
        set--;
    atomic_store_explicit(&in_use, set, memory_order_relaxed);
}

enum h5press_set h5press_set_in_use(void)
{
    if (atomic_load_explicit(&in_use, memory_order_relaxed) == UNDECIDED) {
        const char *setting = getenv("H5PRESS_SIMD");
        h5press_simd_allow(!setting || strcmp(setting, "0") != 0);
    }
    return (enum h5press_set)atomic_load_explicit(&in_use, memory_order_relaxed);
}
