/*
 * Host programs change the rounding mode, flush subnormals to zero (-ffast-math) or trap on NaN
 * (Fortran models). Code that does float arithmetic on data runs between these two calls, so its
 * bits never depend on that, and the host's flags come back untouched.
 */
#pragma once

#ifdef __x86_64__

/* All float arithmetic is SSE here. fesetenv() would also reload the x87 unit, which is slow. */
#include <xmmintrin.h>

typedef unsigned h5press_fpenv;

static inline h5press_fpenv h5press_fpenv_enter(void)
{
    h5press_fpenv saved = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK);
    return saved;
}

static inline void h5press_fpenv_leave(h5press_fpenv saved)
{
    _mm_setcsr(saved);
}

#else

#include <fenv.h>

typedef fenv_t h5press_fpenv;

static inline h5press_fpenv h5press_fpenv_enter(void)
{
    h5press_fpenv saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void h5press_fpenv_leave(h5press_fpenv saved)
{
    fesetenv(&saved);
}

#endif
