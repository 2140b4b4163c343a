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

/* The registers that the operating system must save when it switches threads. */
enum { SAVES_XMM = 0x02, SAVES_YMM = 0x04, SAVES_MASKS = 0x20, SAVES_ZMM = 0xC0 };

/* Bits of CPUID's first leaf in ECX, of its seventh in EBX, and of XCR0. */
static bool cpu_has_bits(unsigned features, unsigned more_features, unsigned saved)
{
    enum { LEAF_FEATURES = 1, LEAF_MORE_FEATURES = 7 };
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    if (!__get_cpuid(LEAF_FEATURES, &eax, &ebx, &ecx, &edx) ||
        !has_all(ecx, features | bit_OSXSAVE))
        return false;
    __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    return has_all(eax, saved) &&
           __get_cpuid_count(LEAF_MORE_FEATURES, 0, &eax, &ebx, &ecx, &edx) &&
           has_all(ebx, more_features);
}

/* Each asks for every extension that kernels.cmake lets the compiler use for its set. */
static bool cpu_has_avx2(void)
{
    return cpu_has_bits(bit_AVX | bit_POPCNT, bit_AVX2 | bit_BMI | bit_BMI2, SAVES_XMM | SAVES_YMM);
}

static bool cpu_has_avx512(void)
{
    return cpu_has_avx2() && cpu_has_bits(bit_FMA | bit_F16C,
                                          bit_AVX512F | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ,
                                          SAVES_MASKS | SAVES_ZMM);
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

const char *h5press_set_name(enum h5press_set set)
{
#define SET_NAME(set, unused) #set,
    static const char *const names[H5PRESS_SETS] = {H5PRESS_EACH_SET(SET_NAME, )};
    return names[set];
}

static void use_fastest_up_to(enum h5press_set set)
{
    while (set > H5PRESS_SET_scalar && !cpu_has[set]())
        set--;
    atomic_store_explicit(&in_use, (int)set, memory_order_relaxed);
}

void h5press_simd_allow(bool allow)
{
    use_fastest_up_to(allow ? H5PRESS_SETS - 1 : H5PRESS_SET_scalar);
}

static enum h5press_set fastest_allowed(void)
{
    const char *setting = getenv("H5PRESS_SIMD");
    if (setting && strcmp(setting, "0") == 0)
        return H5PRESS_SET_scalar;
    for (enum h5press_set set = 0; setting && set < H5PRESS_SETS; set++)
        if (strcmp(setting, h5press_set_name(set)) == 0)
            return set;
    return H5PRESS_SETS - 1;
}

enum h5press_set h5press_set_in_use(void)
{
    if (atomic_load_explicit(&in_use, memory_order_relaxed) == UNDECIDED)
        use_fastest_up_to(fastest_allowed());
    return (enum h5press_set)atomic_load_explicit(&in_use, memory_order_relaxed);
}
