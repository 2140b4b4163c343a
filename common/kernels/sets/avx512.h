/*
 * The vocabulary of common/kernels/vector.h in AVX-512, on vectors of 32 bytes. It is AVX2's: the
 * gain is in what the compiler makes of it, with 32 registers, masks, logic of three operands in
 * one instruction, and constants that are spread straight from memory.
 */
#pragma once

#include "common/kernels/sets/avx2.h"

#undef VEC_REGISTER
#define VEC_REGISTER "v"

/* One instruction, which reaches all 32 registers, as AVX2's blend does not. */
#define vselect vselect_by_logic
ALWAYS_INLINE vu32 vselect(vu32 mask, vu32 yes, vu32 no)
{
    return (mask & yes) | (~mask & no);
}

#define vback vback_at_once
ALWAYS_INLINE vu32 vback(vu32 before, vu32 v)
{
    return (vu32)_mm256_alignr_epi32((__m256i)v, (__m256i)before, VEC_WORDS / 2);
}
