/*
 * The vector vocabulary, for *_kernel.c files only. It lets a kernel be written once for all
 * instruction sets. Arithmetic and comparisons are the compilers' vector operators, on the types
 * of sets/types.h. A word is 32 bits. What has no operator is defined by the header of the set that
 * is being compiled, in sets/, which is the place for intrinsics:
 *
 * HAVE_VECTORS    0 for the scalar set, which defines nothing else
 * VEC_BYTES       the length of a vector: 16 or 32
 * VEC_REGISTER    the constraint for a vector in inline assembly
 * vselect         each byte from `yes` where `mask` is all ones, from `no` where it is zero
 * vany            whether any bit is set
 * vmax            of unsigned words
 * vmin            of unsigned words
 * vabs            of signed words
 * vfmin, vfmax    of floats; the second, if the first is NaN
 * vgather         word i is from[index[i]]
 * vpair           two signed words, each clamped to 16 bits, as the low and high half of a word
 * vdot_pairs      low half times low half plus high half times high half, all signed
 * vwiden_halves   VEC_WORDS 16-bit numbers from memory, each to a word
 * vzip_words_low  interleaves the words of the low halves of each 16 bytes; _high likewise
 * vpermute        word i is v[index[i]]
 * vwiden          VEC_WORDS bytes from memory, each to a word
 * vnarrow         four vectors of words below 256 to one vector of bytes, in order
 * vbits           one bit for each lane of a comparison's result
 * vbyte_bits      the same for a comparison of bytes
 * vprefix         each lane plus all lanes before it; vlast spreads the last lane
 * vto_int         non-negative floats to the nearest integers: below 2^31, or 2^52 for size 8
 * vsqueeze        16-bit values below 256 to VEC_BYTES / 2 bytes in memory
 * vpick           byte i is from[index[i]], for indexes below 16; reads 16 bytes
 * vback           the vector that starts 16 bytes before `v`, if `before` precedes it in memory
 * vzip_low/high   interleaves the bytes of the low or high halves of each 16 bytes
 * vload_lanes     the i-th 16 bytes from `from + i * stride`; vstore_lanes is its inverse
 */
#pragma once

#include "common/kernels/kernel.h"
#include "common/util.h"

#ifndef H5PRESS_SET
#error "only a file named *_kernel.c is compiled for each instruction set"
#endif
#include H5PRESS_SET_HEADER

#define NAME_IN_SET(name, set) name##_##set
#define NAME_IN_EXPANDED_SET(name, set) NAME_IN_SET(name, set)
/* The version of a kernel for the set that is being compiled: to define it, or to call it. */
#define THIS_SET(name) NAME_IN_EXPANDED_SET(name, H5PRESS_SET)

#if HAVE_VECTORS

/* Word i is i. */
ALWAYS_INLINE vu32 vword_numbers(void)
{
    static const uint32_t numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    return vload(numbers);
}

/*
 * Operations on lanes of `size` bytes, 4 or 8. With a constant size each is one instruction, which
 * lets a kernel serve both widths. Comparisons give all ones or zero; vless is signed.
 */
ALWAYS_INLINE vu32 vsplat(uint64_t value, size_t size)
{
    return size == 4 ? (vu32){0} + (uint32_t)value : (vu32)((vu64){0} + value);
}

ALWAYS_INLINE vu32 vadd(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? a + b : (vu32)((vu64)a + (vu64)b);
}

ALWAYS_INLINE vu32 vsub(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? a - b : (vu32)((vu64)a - (vu64)b);
}

ALWAYS_INLINE vu32 vshift_left(vu32 v, unsigned bits, size_t size)
{
    return size == 4 ? v << bits : (vu32)((vu64)v << bits);
}

ALWAYS_INLINE vu32 vshift_right(vu32 v, unsigned bits, size_t size)
{
    return size == 4 ? v >> bits : (vu32)((vu64)v >> bits);
}

ALWAYS_INLINE vu32 vequal(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)(a == b) : (vu32)((vu64)a == (vu64)b);
}

ALWAYS_INLINE vu32 vless(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)((vi32)a < (vi32)b) : (vu32)((vi64)a < (vi64)b);
}

ALWAYS_INLINE vu32 vfless(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)((vf32)a < (vf32)b) : (vu32)((vf64)a < (vf64)b);
}

/* The inverse of vto_int, over the same range. */
ALWAYS_INLINE vu32 vto_float(vu32 v, size_t size)
{
    vf64 shifter = (vf64){0} + 0x1p52;
    return size == 4 ? (vu32) __builtin_convertvector((vi32)v, vf32)
                     : (vu32)((vf64)((vu64)v | (vu64)shifter) - shifter);
}

ALWAYS_INLINE vu32 vfadd(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)((vf32)a + (vf32)b) : (vu32)((vf64)a + (vf64)b);
}

ALWAYS_INLINE vu32 vfsub(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)((vf32)a - (vf32)b) : (vu32)((vf64)a - (vf64)b);
}

ALWAYS_INLINE vu32 vfmul(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)((vf32)a * (vf32)b) : (vu32)((vf64)a * (vf64)b);
}

ALWAYS_INLINE vu32 vfdiv(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)((vf32)a / (vf32)b) : (vu32)((vf64)a / (vf64)b);
}

#endif
