/*
 * Superseded by kernel.h and vector.h. One vector vocabulary for AVX2 and NEON, so that each vector
 * kernel is written once.
 *
 * Arithmetic and comparisons are the compilers' vector operators. This file adds the operations
 * that have no operator. Every function that uses a vector must be marked SIMD.
 */
#pragma once

#include "common/kernels/cpu.h"
#include "common/util.h"
#if defined(__x86_64__) || (defined(__aarch64__) && defined(__AARCH64EL__))
#define H5PRESS_HAVE_SIMD 1
#define H5PRESS_KERNEL(name) (h5press_simd_enabled() ? name##_simd : name##_scalar)
#else
#define H5PRESS_HAVE_SIMD 0
#define H5PRESS_KERNEL(name) name##_scalar
#endif

#if H5PRESS_HAVE_SIMD

#ifdef __x86_64__
#include <immintrin.h>
#define SIMD __attribute__((target("avx2")))
#define VEC_BYTES ((size_t)32)
#define VEC_REGISTER "x"
#else
#include <arm_neon.h>
#define SIMD
#define VEC_BYTES ((size_t)16)
#define VEC_REGISTER "w"
#endif

#define SIMD_INLINE SIMD ALWAYS_INLINE
#define VEC_WORDS (VEC_BYTES / 4)

typedef uint8_t vu8 __attribute__((vector_size(VEC_BYTES)));
typedef uint16_t vu16 __attribute__((vector_size(VEC_BYTES)));
typedef uint32_t vu32 __attribute__((vector_size(VEC_BYTES)));
typedef int32_t vi32 __attribute__((vector_size(VEC_BYTES)));
typedef uint64_t vu64 __attribute__((vector_size(VEC_BYTES)));
typedef int64_t vi64 __attribute__((vector_size(VEC_BYTES)));
typedef float vf32 __attribute__((vector_size(VEC_BYTES)));
typedef double vf64 __attribute__((vector_size(VEC_BYTES)));

SIMD_INLINE vu32 vload(const void *from)
{
    vu32 v;
    memcpy(&v, from, sizeof v);
    return v;
}

SIMD_INLINE void vstore(void *to, vu32 v)
{
    memcpy(to, &v, sizeof v);
}

/*
 * vselect        each byte from `yes` where `mask` is all ones, from `no` where it is zero
 * vany           whether any bit is set
 * vmax           of unsigned words
 * vpermute       word i is v[index[i]]
 * vwiden         VEC_WORDS bytes from memory, each to a word
 * vnarrow        four vectors of words below 256 to one vector of bytes, in order
 * vsum, vlargest of the unsigned words
 * vbits          one bit for each lane of a comparison's result
 * vprefix        each lane plus all lanes before it; vlast spreads the last lane
 * vto_int        non-negative floats to the nearest integers: below 2^31, or 2^52 for size 8
 * vsqueeze       16-bit values below 256 to VEC_BYTES / 2 bytes in memory
 * vpick          byte i is from[index[i]], for indexes below 8; reads 8 bytes
 * vzip_low/high  interleaves the bytes of the low or high halves of each 16-byte lane
 * vload_lanes    lane i from `from + i * stride`; vstore_lanes is its inverse
 */
#ifdef __x86_64__

SIMD_INLINE vu32 vselect(vu32 mask, vu32 yes, vu32 no)
{
    return (vu32)_mm256_blendv_epi8((__m256i)no, (__m256i)yes, (__m256i)mask);
}

SIMD_INLINE bool vany(vu32 v)
{
    return !_mm256_testz_si256((__m256i)v, (__m256i)v);
}

SIMD_INLINE vu32 vmax(vu32 a, vu32 b)
{
    return (vu32)_mm256_max_epu32((__m256i)a, (__m256i)b);
}

SIMD_INLINE vu32 vpermute(vu32 v, vu32 index)
{
    return (vu32)_mm256_permutevar8x32_epi32((__m256i)v, (__m256i)index);
}

SIMD_INLINE vu32 vwiden(const uint8_t *from)
{
    return (vu32)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from));
}

SIMD_INLINE vu32 vnarrow(const vu32 v[4])
{
    __m256i bytes = _mm256_packus_epi16(_mm256_packus_epi32((__m256i)v[0], (__m256i)v[1]),
                                        _mm256_packus_epi32((__m256i)v[2], (__m256i)v[3]));
    return vpermute((vu32)bytes, (vu32){0, 4, 1, 5, 2, 6, 3, 7});
}

SIMD_INLINE vu32 vpick(const uint8_t *from, vu32 index)
{
    return (vu32)_mm256_shuffle_epi8(_mm256_set1_epi64x((long long)load_le(from, 8)),
                                     (__m256i)index);
}

SIMD_INLINE void vsqueeze(uint8_t *to, vu16 v)
{
    _mm_storeu_si128((__m128i *)to, _mm_packus_epi16(_mm256_castsi256_si128((__m256i)v),
                                                     _mm256_extracti128_si256((__m256i)v, 1)));
}

SIMD_INLINE uint32_t vsum(vu32 v)
{
    v += (vu32)_mm256_permute2x128_si256((__m256i)v, (__m256i)v, 1);
    v += (vu32)_mm256_shuffle_epi32((__m256i)v, 0x4E);
    return (v + (vu32)_mm256_shuffle_epi32((__m256i)v, 0xB1))[0];
}

SIMD_INLINE uint32_t vlargest(vu32 v)
{
    v = vmax(v, (vu32)_mm256_permute2x128_si256((__m256i)v, (__m256i)v, 1));
    v = vmax(v, (vu32)_mm256_shuffle_epi32((__m256i)v, 0x4E));
    return vmax(v, (vu32)_mm256_shuffle_epi32((__m256i)v, 0xB1))[0];
}

SIMD_INLINE uint32_t vbits(vu32 mask, size_t size)
{
    return (uint32_t)(size == 4 ? _mm256_movemask_ps((__m256)mask)
                                : _mm256_movemask_pd((__m256d)mask));
}

SIMD_INLINE vu32 vprefix(vu32 v, size_t size)
{
    if (size == 8) {
        vu64 w = (vu64)v + (vu64)_mm256_slli_si256((__m256i)v, 8);
        __m256i ends = _mm256_shuffle_epi32((__m256i)w, 0xEE);
        return (vu32)(w + (vu64)_mm256_permute2x128_si256(ends, ends, 0x08));
    }
    v += (vu32)_mm256_slli_si256((__m256i)v, 4);
    v += (vu32)_mm256_slli_si256((__m256i)v, 8);
    __m256i ends = _mm256_shuffle_epi32((__m256i)v, 0xFF);
    return v + (vu32)_mm256_permute2x128_si256(ends, ends, 0x08);
}

SIMD_INLINE vu32 vlast(vu32 v, size_t size)
{
    __m256i ends =
        size == 4 ? _mm256_shuffle_epi32((__m256i)v, 0xFF) : _mm256_shuffle_epi32((__m256i)v, 0xEE);
    return (vu32)_mm256_permute2x128_si256(ends, ends, 0x11);
}

SIMD_INLINE vu32 vto_int(vu32 v, size_t size)
{
    vf64 shifter = (vf64){0} + 0x1p52;
    return size == 4 ? (vu32)_mm256_cvtps_epi32((__m256)v)
                     : (vu32)((vu64)((vf64)v + shifter) - (vu64)shifter);
}

SIMD_INLINE vu32 vzip_low(vu32 a, vu32 b)
{
    return (vu32)_mm256_unpacklo_epi8((__m256i)a, (__m256i)b);
}

SIMD_INLINE vu32 vzip_high(vu32 a, vu32 b)
{
    return (vu32)_mm256_unpackhi_epi8((__m256i)a, (__m256i)b);
}

SIMD_INLINE vu32 vload_lanes(const uint8_t *from, size_t stride)
{
    return (vu32)_mm256_loadu2_m128i((const __m128i *)(from + stride), (const __m128i *)from);
}

SIMD_INLINE void vstore_lanes(uint8_t *to, size_t stride, vu32 v)
{
    _mm256_storeu2_m128i((__m128i *)(to + stride), (__m128i *)to, (__m256i)v);
}

#else

SIMD_INLINE vu32 vselect(vu32 mask, vu32 yes, vu32 no)
{
    return (vu32)vbslq_u32((uint32x4_t)mask, (uint32x4_t)yes, (uint32x4_t)no);
}

SIMD_INLINE bool vany(vu32 v)
{
    return vmaxvq_u32((uint32x4_t)v) != 0;
}

SIMD_INLINE vu32 vmax(vu32 a, vu32 b)
{
    return (vu32)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
}

SIMD_INLINE vu32 vpermute(vu32 v, vu32 index)
{
    return (vu32)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)(index * 0x04040404U + 0x03020100U));
}

SIMD_INLINE vu32 vwiden(const uint8_t *from)
{
    return (vu32)vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(load_le(from, 4)))));
}

SIMD_INLINE vu32 vnarrow(const vu32 v[4])
{
    return (vu32)vuzp1q_u8(vuzp1q_u8((uint8x16_t)v[0], (uint8x16_t)v[1]),
                           vuzp1q_u8((uint8x16_t)v[2], (uint8x16_t)v[3]));
}

SIMD_INLINE vu32 vpick(const uint8_t *from, vu32 index)
{
    return (vu32)vqtbl1q_u8(vcombine_u8(vld1_u8(from), vdup_n_u8(0)), (uint8x16_t)index);
}

SIMD_INLINE void vsqueeze(uint8_t *to, vu16 v)
{
    vst1_u8(to, vmovn_u16((uint16x8_t)v));
}

SIMD_INLINE uint32_t vsum(vu32 v)
{
    return vaddvq_u32((uint32x4_t)v);
}

SIMD_INLINE uint32_t vlargest(vu32 v)
{
    return vmaxvq_u32((uint32x4_t)v);
}

SIMD_INLINE uint32_t vbits(vu32 mask, size_t size)
{
    return vsum(mask & (size == 4 ? (vu32){1, 2, 4, 8} : (vu32){1, 0, 2, 0}));
}

SIMD_INLINE vu32 vprefix(vu32 v, size_t size)
{
    uint32x4_t zero = vdupq_n_u32(0);
    if (size == 8)
        return (vu32)((vu64)v + (vu64)vextq_u32(zero, (uint32x4_t)v, 2));
    v += (vu32)vextq_u32(zero, (uint32x4_t)v, 3);
    return v + (vu32)vextq_u32(zero, (uint32x4_t)v, 2);
}

SIMD_INLINE vu32 vlast(vu32 v, size_t size)
{
    return size == 4 ? (vu32)vdupq_laneq_u32((uint32x4_t)v, 3)
                     : (vu32)vdupq_laneq_u64((uint64x2_t)v, 1);
}

SIMD_INLINE vu32 vto_int(vu32 v, size_t size)
{
    return size == 4 ? (vu32)vcvtnq_s32_f32((float32x4_t)v) : (vu32)vcvtnq_s64_f64((float64x2_t)v);
}

SIMD_INLINE vu32 vzip_low(vu32 a, vu32 b)
{
    return (vu32)vzip1q_u8((uint8x16_t)a, (uint8x16_t)b);
}

SIMD_INLINE vu32 vzip_high(vu32 a, vu32 b)
{
    return (vu32)vzip2q_u8((uint8x16_t)a, (uint8x16_t)b);
}

SIMD_INLINE vu32 vload_lanes(const uint8_t *from, size_t stride)
{
    (void)stride;
    return vload(from);
}

SIMD_INLINE void vstore_lanes(uint8_t *to, size_t stride, vu32 v)
{
    (void)stride;
    vstore(to, v);
}

#endif

/*
 * Operations on lanes of `size` bytes, 4 or 8. With a constant size each is one instruction, which
 * lets a kernel serve both widths. Comparisons give all ones or zero; vless is signed.
 */
SIMD_INLINE vu32 vsplat(uint64_t value, size_t size)
{
    return size == 4 ? (vu32){0} + (uint32_t)value : (vu32)((vu64){0} + value);
}

SIMD_INLINE vu32 vadd(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? a + b : (vu32)((vu64)a + (vu64)b);
}

SIMD_INLINE vu32 vsub(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? a - b : (vu32)((vu64)a - (vu64)b);
}

SIMD_INLINE vu32 vshift_left(vu32 v, unsigned bits, size_t size)
{
    return size == 4 ? v << bits : (vu32)((vu64)v << bits);
}

SIMD_INLINE vu32 vshift_right(vu32 v, unsigned bits, size_t size)
{
    return size == 4 ? v >> bits : (vu32)((vu64)v >> bits);
}

SIMD_INLINE vu32 vequal(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)(a == b) : (vu32)((vu64)a == (vu64)b);
}

SIMD_INLINE vu32 vless(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)((vi32)a < (vi32)b) : (vu32)((vi64)a < (vi64)b);
}

/* The inverse of vto_int, over the same range. */
SIMD_INLINE vu32 vto_float(vu32 v, size_t size)
{
    vf64 shifter = (vf64){0} + 0x1p52;
    return size == 4 ? (vu32) __builtin_convertvector((vi32)v, vf32)
                     : (vu32)((vf64)((vu64)v | (vu64)shifter) - shifter);
}

SIMD_INLINE vu32 vfadd(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)((vf32)a + (vf32)b) : (vu32)((vf64)a + (vf64)b);
}

SIMD_INLINE vu32 vfsub(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)((vf32)a - (vf32)b) : (vu32)((vf64)a - (vf64)b);
}

SIMD_INLINE vu32 vfmul(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)((vf32)a * (vf32)b) : (vu32)((vf64)a * (vf64)b);
}

SIMD_INLINE vu32 vfdiv(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)((vf32)a / (vf32)b) : (vu32)((vf64)a / (vf64)b);
}

#endif
