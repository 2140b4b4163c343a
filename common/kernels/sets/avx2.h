/* The vocabulary of common/kernels/vector.h in AVX2. */
#pragma once

#include <immintrin.h>

#define HAVE_VECTORS 1
#define VEC_BYTES ((size_t)32)
#define VEC_REGISTER "x"

#include "common/kernels/sets/types.h"

enum {
    /* Orders of the four words in each 16-byte half. */
    LAST_PAIR = _MM_SHUFFLE(3, 2, 3, 2),
    LAST_WORD = _MM_SHUFFLE(3, 3, 3, 3),
    /* Orders of the two halves. */
    LOW_HALF_UP = 0x08, /* and zeros below */
    HIGH_HALF_TWICE = 0x11,
    /* The words that a blend takes from its second vector. */
    ODD_WORDS = 0xAA,
    ODD_PAIRS = 0xCC,
    UPPER_WORDS = 0xF0,
};

ALWAYS_INLINE vu32 vselect(vu32 mask, vu32 yes, vu32 no)
{
    return (vu32)_mm256_blendv_epi8((__m256i)no, (__m256i)yes, (__m256i)mask);
}

ALWAYS_INLINE bool vany(vu32 v)
{
    return !_mm256_testz_si256((__m256i)v, (__m256i)v);
}

ALWAYS_INLINE vu32 vmax(vu32 a, vu32 b)
{
    return (vu32)_mm256_max_epu32((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE vu32 vmin(vu32 a, vu32 b)
{
    return (vu32)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE vu32 vabs(vu32 v)
{
    return (vu32)_mm256_abs_epi32((__m256i)v);
}

ALWAYS_INLINE vu32 vfmin(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)_mm256_min_ps((__m256)a, (__m256)b)
                     : (vu32)_mm256_min_pd((__m256d)a, (__m256d)b);
}

ALWAYS_INLINE vu32 vfmax(vu32 a, vu32 b, size_t size)
{
    return size == 4 ? (vu32)_mm256_max_ps((__m256)a, (__m256)b)
                     : (vu32)_mm256_max_pd((__m256d)a, (__m256d)b);
}

ALWAYS_INLINE vu32 vgather(const uint32_t *from, vu32 index)
{
    /* The gather instruction takes three times as long on CPUs patched against Downfall. */
    uint32_t at[VEC_WORDS];
    vstore(at, index);
    __asm__("" : "+m"(at)); /* loads are cheaper than extracting each word */
    __m256i words[VEC_WORDS];
#pragma GCC unroll 8
    for (size_t i = 0; i < VEC_WORDS; i++)
        words[i] = _mm256_set1_epi32((int)from[at[i]]);
    __m256i low = _mm256_blend_epi32(_mm256_blend_epi32(words[0], words[1], ODD_WORDS),
                                     _mm256_blend_epi32(words[2], words[3], ODD_WORDS), ODD_PAIRS);
    __m256i high = _mm256_blend_epi32(_mm256_blend_epi32(words[4], words[5], ODD_WORDS),
                                      _mm256_blend_epi32(words[6], words[7], ODD_WORDS), ODD_PAIRS);
    return (vu32)_mm256_blend_epi32(low, high, UPPER_WORDS);
}

ALWAYS_INLINE vu32 vpair(vu32 low, vu32 high)
{
    __m128i interleave = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
    return (vu32)_mm256_shuffle_epi8(_mm256_packs_epi32((__m256i)low, (__m256i)high),
                                     _mm256_set_m128i(interleave, interleave));
}

ALWAYS_INLINE vu32 vdot_pairs(vu32 a, vu32 b)
{
    return (vu32)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE vu32 vwiden_halves(const void *from)
{
    return (vu32)_mm256_cvtepu16_epi32(_mm_loadu_si128(from));
}

ALWAYS_INLINE vu32 vzip_words_low(vu32 a, vu32 b)
{
    return (vu32)_mm256_unpacklo_epi32((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE vu32 vzip_words_high(vu32 a, vu32 b)
{
    return (vu32)_mm256_unpackhi_epi32((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE vu32 vpermute(vu32 v, vu32 index)
{
    return (vu32)_mm256_permutevar8x32_epi32((__m256i)v, (__m256i)index);
}

ALWAYS_INLINE vu32 vwiden(const uint8_t *from)
{
    return (vu32)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from));
}

ALWAYS_INLINE vu32 vnarrow(const vu32 v[4])
{
    __m256i bytes = _mm256_packus_epi16(_mm256_packus_epi32((__m256i)v[0], (__m256i)v[1]),
                                        _mm256_packus_epi32((__m256i)v[2], (__m256i)v[3]));
    return vpermute((vu32)bytes, (vu32){0, 4, 1, 5, 2, 6, 3, 7});
}

ALWAYS_INLINE vu32 vpick(const uint8_t *from, vu32 index)
{
    __m256i bytes = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)from));
    return (vu32)_mm256_shuffle_epi8(bytes, (__m256i)index);
}

ALWAYS_INLINE vu32 vback(vu32 before, vu32 v)
{
    /* The one instruction that does this is slower on early Zen CPUs. */
    return (vu32)_mm256_set_m128i(_mm256_castsi256_si128((__m256i)v),
                                  _mm256_extracti128_si256((__m256i)before, 1));
}

ALWAYS_INLINE void vsqueeze(uint8_t *to, vu16 v)
{
    _mm_storeu_si128((__m128i *)to, _mm_packus_epi16(_mm256_castsi256_si128((__m256i)v),
                                                     _mm256_extracti128_si256((__m256i)v, 1)));
}

ALWAYS_INLINE uint32_t vbits(vu32 mask, size_t size)
{
    return (uint32_t)(size == 4 ? _mm256_movemask_ps((__m256)mask)
                                : _mm256_movemask_pd((__m256d)mask));
}

ALWAYS_INLINE uint32_t vbyte_bits(vu32 mask)
{
    return (uint32_t)_mm256_movemask_epi8((__m256i)mask);
}

ALWAYS_INLINE vu32 vprefix(vu32 v, size_t size)
{
    if (size == 8) {
        vu64 w = (vu64)v + (vu64)_mm256_slli_si256((__m256i)v, 8);
        __m256i ends = _mm256_shuffle_epi32((__m256i)w, LAST_PAIR);
        return (vu32)(w + (vu64)_mm256_permute2x128_si256(ends, ends, LOW_HALF_UP));
    }
    v += (vu32)_mm256_slli_si256((__m256i)v, 4);
    v += (vu32)_mm256_slli_si256((__m256i)v, 8);
    __m256i ends = _mm256_shuffle_epi32((__m256i)v, LAST_WORD);
    return v + (vu32)_mm256_permute2x128_si256(ends, ends, LOW_HALF_UP);
}

ALWAYS_INLINE vu32 vlast(vu32 v, size_t size)
{
    __m256i ends = size == 4 ? _mm256_shuffle_epi32((__m256i)v, LAST_WORD)
                             : _mm256_shuffle_epi32((__m256i)v, LAST_PAIR);
    return (vu32)_mm256_permute2x128_si256(ends, ends, HIGH_HALF_TWICE);
}

ALWAYS_INLINE vu32 vto_int(vu32 v, size_t size)
{
    vf64 shifter = (vf64){0} + 0x1p52;
    return size == 4 ? (vu32)_mm256_cvtps_epi32((__m256)v)
                     : (vu32)((vu64)((vf64)v + shifter) - (vu64)shifter);
}

ALWAYS_INLINE vu32 vzip_low(vu32 a, vu32 b)
{
    return (vu32)_mm256_unpacklo_epi8((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE vu32 vzip_high(vu32 a, vu32 b)
{
    return (vu32)_mm256_unpackhi_epi8((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE vu32 vload_lanes(const uint8_t *from, size_t stride)
{
    return (vu32)_mm256_loadu2_m128i((const __m128i *)(from + stride), (const __m128i *)from);
}

ALWAYS_INLINE void vstore_lanes(uint8_t *to, size_t stride, vu32 v)
{
    _mm256_storeu2_m128i((__m128i *)(to + stride), (__m128i *)to, (__m256i)v);
}
