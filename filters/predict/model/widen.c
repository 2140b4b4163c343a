/* Plain typed loops, which compilers vectorise for whichever instruction set they are inlined in.
 */
#include "filters/predict/model/mapping.h"

#include "common/kernels/simd.h"

#define CONVERT(from_type, from, to_type, to, count)                                               \
    for (size_t i = 0; i < (count); i++) {                                                         \
        from_type narrow_or_wide;                                                                  \
        memcpy(&narrow_or_wide, (from) + i * sizeof(from_type), sizeof(from_type));                \
        to_type converted = (to_type)narrow_or_wide;                                               \
        memcpy((to) + i * sizeof(to_type), &converted, sizeof(to_type));                           \
    }

ALWAYS_INLINE void widen_each(const struct h5press_element *element, const uint8_t *restrict narrow,
                              size_t count, uint8_t *restrict lanes)
{
    size_t size = element->size;
    size_t lane = lane_size(element);
    bool is_signed = element->kind == H5PRESS_SIGNED;
    if (size == 1 && is_signed) {
        CONVERT(int8_t, narrow, int32_t, lanes, count) /* NOLINT(bugprone-signed-char-misuse) */
    } else if (size == 1) {
        CONVERT(uint8_t, narrow, int32_t, lanes, count)
    } else if (size == 2 && is_signed) {
        CONVERT(int16_t, narrow, int32_t, lanes, count)
    } else if (size == 2) {
        CONVERT(uint16_t, narrow, int32_t, lanes, count)
    } else {
        for (size_t i = 0; i < count; i++) {
            uint64_t bits = load_native(narrow + i * size, size);
            store_native(lanes + i * lane, is_signed ? (uint64_t)sign_extend(bits, size) : bits,
                         lane);
        }
    }
}

ALWAYS_INLINE void narrow_each(const struct h5press_element *element, const uint8_t *restrict lanes,
                               size_t count, uint8_t *restrict narrow)
{
    size_t size = element->size;
    size_t lane = lane_size(element);
    if (size == 1) {
        CONVERT(uint32_t, lanes, uint8_t, narrow, count)
    } else if (size == 2) {
        CONVERT(uint32_t, lanes, uint16_t, narrow, count)
    } else {
        for (size_t i = 0; i < count; i++)
            store_native(narrow + i * size, load_native(lanes + i * lane, lane), size);
    }
}

ALWAYS_INLINE void resize_each(const struct h5press_element *element, const uint8_t *restrict in,
                               size_t count, uint8_t *restrict out, bool widen)
{
    if (widen)
        widen_each(element, in, count, out);
    else
        narrow_each(element, in, count, out);
}

static void resize_scalar(const struct h5press_element *element, const uint8_t *restrict in,
                          size_t count, uint8_t *restrict out, bool widen)
{
    resize_each(element, in, count, out, widen);
}

#if H5PRESS_HAVE_SIMD
SIMD static void resize_simd(const struct h5press_element *element, const uint8_t *restrict in,
                             size_t count, uint8_t *restrict out, bool widen)
{
    resize_each(element, in, count, out, widen);
}
#endif

void h5press_widen(const struct h5press_element *element, const uint8_t *restrict narrow,
                   size_t count, uint8_t *restrict lanes)
{
    H5PRESS_KERNEL(resize)(element, narrow, count, lanes, true);
}

void h5press_narrow(const struct h5press_element *element, const uint8_t *restrict lanes,
                    size_t count, uint8_t *restrict narrow)
{
    H5PRESS_KERNEL(resize)(element, lanes, count, narrow, false);
}
