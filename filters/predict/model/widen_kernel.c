/* Plain typed loops, which compilers vectorise for each instruction set. */
#include "filters/predict/model/mapping.h"

#include "common/kernels/vector.h"

#define CONVERT(from_type, from, to_type, to, count)                                               \
    for (size_t i = 0; i < (count); i++) {                                                         \
        from_type narrow_or_wide;                                                                  \
        memcpy(&narrow_or_wide, (from) + i * sizeof(from_type), sizeof(from_type));                \
        to_type converted = (to_type)narrow_or_wide;                                               \
        memcpy((to) + i * sizeof(to_type), &converted, sizeof(to_type));                           \
    }

void THIS_SET(h5press_widen)(const struct h5press_element *element, const uint8_t *restrict narrow,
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

void THIS_SET(h5press_narrow)(const struct h5press_element *element, const uint8_t *restrict lanes,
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
