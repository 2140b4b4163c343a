/* The vocabulary of common/kernels/vector.h in NEON, for little-endian 64-bit Arm. */
#pragma once

#include <arm_neon.h>

#define HAVE_VECTORS 1
#define VEC_BYTES ((size_t)16)
#define VEC_REGISTER "w"

#include "common/kernels/sets/types.h"

ALWAYS_INLINE vu32 vselect(vu32 mask, vu32 yes, vu32 no)
{
    return (vu32)vbslq_u32((uint32x4_t)mask, (uint32x4_t)yes, (uint32x4_t)no);
}

ALWAYS_INLINE bool vany(vu32 v)
{
    return vmaxvq_u32((uint32x4_t)v) != 0;
}

ALWAYS_INLINE vu32 vmax(vu32 a, vu32 b)
{
    return (vu32)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
}

ALWAYS_INLINE vu32 vmin(vu32 a, vu32 b)
{
    return (vu32)vminq_u32((uint32x4_t)a, (uint32x4_t)b);
}

ALWAYS_INLINE vu32 vabs(vu32 v)
{
    return (vu32)vabsq_s32((int32x4_t)v);
}

/* NEON's own minimum and maximum let a signalling NaN through. */
ALWAYS_INLINE vu32 vfmin(vu32 a, vu32 b, size_t size)
{
    return vselect(size == 4 ? (vu32)((vf32)a < (vf32)b) : (vu32)((vf64)a < (vf64)b), a, b);
}

ALWAYS_INLINE vu32 vfmax(vu32 a, vu32 b, size_t size)
{
    return vselect(size == 4 ? (vu32)((vf32)a > (vf32)b) : (vu32)((vf64)a > (vf64)b), a, b);
}

ALWAYS_INLINE vu32 vgather(const uint32_t *from, vu32 index)
{
    return (vu32){from[index[0]], from[index[1]], from[index[2]], from[index[3]]};
}

ALWAYS_INLINE vu32 vpair(vu32 low, vu32 high)
{
    return (vu32)vzip1q_s16(vcombine_s16(vqmovn_s32((int32x4_t)low), vdup_n_s16(0)),
                            vcombine_s16(vqmovn_s32((int32x4_t)high), vdup_n_s16(0)));
}

ALWAYS_INLINE vu32 vdot_pairs(vu32 a, vu32 b)
{
    return (vu32)vpaddq_s32(vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b)),
                            vmull_high_s16((int16x8_t)a, (int16x8_t)b));
}

ALWAYS_INLINE vu32 vwiden_halves(const void *from)
{
    return (vu32)vmovl_u16(vreinterpret_u16_u8(vld1_u8(from)));
}

ALWAYS_INLINE vu32 vzip_words_low(vu32 a, vu32 b)
{
    return (vu32)vzip1q_u32((uint32x4_t)a, (uint32x4_t)b);
}

ALWAYS_INLINE vu32 vzip_words_high(vu32 a, vu32 b)
{
    return (vu32)vzip2q_u32((uint32x4_t)a, (uint32x4_t)b);
}

ALWAYS_INLINE vu32 vpermute(vu32 v, vu32 index)
{
    return (vu32)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)(index * 0x04040404U + 0x03020100U));
}

ALWAYS_INLINE vu32 vwiden(const uint8_t *from)
{
    return (vu32)vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(load_le(from, 4)))));
}

ALWAYS_INLINE vu32 vnarrow(const vu32 v[4])
{
    return (vu32)vuzp1q_u8(vuzp1q_u8((uint8x16_t)v[0], (uint8x16_t)v[1]),
                           vuzp1q_u8((uint8x16_t)v[2], (uint8x16_t)v[3]));
}

ALWAYS_INLINE vu32 vpick(const uint8_t *from, vu32 index)
{
    return (vu32)vqtbl1q_u8(vld1q_u8(from), (uint8x16_t)index);
}

ALWAYS_INLINE vu32 vback(vu32 before, vu32 v)
{
    (void)v;
    return before;
}

ALWAYS_INLINE void vsqueeze(uint8_t *to, vu16 v)
{
    vst1_u8(to, vmovn_u16((uint16x8_t)v));
}

ALWAYS_INLINE uint32_t vbits(vu32 mask, size_t size)
{
    return vaddvq_u32((uint32x4_t)(mask & (size == 4 ? (vu32){1, 2, 4, 8} : (vu32){1, 0, 2, 0})));
}

ALWAYS_INLINE uint32_t vbyte_bits(vu32 mask)
{
    vu8 weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t bits = (uint8x16_t)((vu8)mask & weights);
    return vaddv_u8(vget_low_u8(bits)) | (uint32_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

ALWAYS_INLINE vu32 vprefix(vu32 v, size_t size)
{
    uint32x4_t zero = vdupq_n_u32(0);
    if (size == 8)
        return (vu32)((vu64)v + (vu64)vextq_u32(zero, (uint32x4_t)v, 2));
    v += (vu32)vextq_u32(zero, (uint32x4_t)v, 3);
    return v + (vu32)vextq_u32(zero, (uint32x4_t)v, 2);
}

ALWAYS_INLINE vu32 vlast(vu32 v, size_t size)
{
    return size == 4 ? (vu32)vdupq_laneq_u32((uint32x4_t)v, 3)
                     : (vu32)vdupq_laneq_u64((uint64x2_t)v, 1);
}

ALWAYS_INLINE vu32 vto_int(vu32 v, size_t size)
{
    return size == 4 ? (vu32)vcvtnq_s32_f32((float32x4_t)v) : (vu32)vcvtnq_s64_f64((float64x2_t)v);
}

ALWAYS_INLINE vu32 vzip_low(vu32 a, vu32 b)
{
    return (vu32)vzip1q_u8((uint8x16_t)a, (uint8x16_t)b);
}

ALWAYS_INLINE vu32 vzip_high(vu32 a, vu32 b)
{
    return (vu32)vzip2q_u8((uint8x16_t)a, (uint8x16_t)b);
}

ALWAYS_INLINE vu32 vload_lanes(const uint8_t *from, size_t stride)
{
    (void)stride;
    return vload(from);
}

ALWAYS_INLINE void vstore_lanes(uint8_t *to, size_t stride, vu32 v)
{
    (void)stride;
    vstore(to, v);
}
