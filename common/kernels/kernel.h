/*
 * Kernels: the hot loops, in one version for each instruction set.
 *
 * A file named *_kernel.c is a template. The build compiles it once for each set (kernels.cmake),
 * with that set's compiler flags and vector vocabulary (vector.h). Each kernel has a table of its
 * versions, and a call picks the entry for the CPU at hand. The scalar version is the definition,
 * and all others give the same bytes, which tests/codecs/test_sets.c checks.
 *
 *     in a header:        DECLARE_KERNEL(void, h5press_negate, (uint32_t *words, size_t count))
 *     in negate_kernel.c: void THIS_SET(h5press_negate)(uint32_t *words, size_t count) { ... }
 *     in a caller:        KERNEL(h5press_negate)(words, count);
 *
 * A template is plain loops that the compiler vectorises, or has vector code under
 * `#if HAVE_VECTORS` and a plain reference under `#else`. Vector code can hand what it leaves over
 * to the reference, here h5press_negate_scalar(). All else in a template is static.
 */
#pragma once

#include "common/kernels/cpu.h"
#include "common/util.h"

#define KERNEL_PROTOTYPE(set, name) name##_function name##_##set;
#define KERNEL_ENTRY(set, name) name##_##set,

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarators */
#define DECLARE_KERNEL(result, name, parameters)                                                   \
    typedef result name##_function parameters;                                                     \
    H5PRESS_EACH_SET(KERNEL_PROTOTYPE, name)                                                       \
    static inline name##_function *name##_for(enum h5press_set set)                                \
    {                                                                                              \
        static name##_function *const table[] = {H5PRESS_EACH_SET(KERNEL_ENTRY, name)};            \
        return table[set];                                                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* The version of a kernel for the set in use. */
#define KERNEL(name) name##_for(h5press_set_in_use())
