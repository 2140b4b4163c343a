/* Small helpers that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef _WIN32
#define H5PRESS_EXPORT __declspec(dllexport)
#else
#define H5PRESS_EXPORT __attribute__((visibility("default")))
#endif

/* Has a function's arguments checked as printf()'s. To MinGW's gcc, `printf` is Microsoft's. */
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t divide_up(uint64_t a, uint64_t b)
{
    return a / b + (a % b != 0);
}

static inline uint64_t saturating_product(uint64_t a, uint64_t b)
{
    uint64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    return b ? greatest_common_divisor(b, a % b) : a;
}

/* Bits needed to write `value`: 0 for 0, 1 for 1, 2 for 2 and 3. */
static inline unsigned bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* Unsigned integers of 1 to 8 bytes, at any alignment. */
static inline uint64_t load_le(const uint8_t *from, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, from, size);
    return HOST_IS_BIG_ENDIAN ? __builtin_bswap64(value) : value;
}

static inline void store_le(uint8_t *to, uint64_t value, size_t size)
{
    value = HOST_IS_BIG_ENDIAN ? __builtin_bswap64(value) : value;
    memcpy(to, &value, size);
}

static inline uint64_t load_be(const uint8_t *from, size_t size)
{
    return __builtin_bswap64(load_le(from, size)) >> (64 - 8 * size);
}

static inline void store_be(uint8_t *to, uint64_t value, size_t size)
{
    store_le(to, __builtin_bswap64(value << (64 - 8 * size)), size);
}

static inline uint64_t load_native(const void *from, size_t size)
{
    return HOST_IS_BIG_ENDIAN ? load_be(from, size) : load_le(from, size);
}

static inline void store_native(void *to, uint64_t value, size_t size)
{
    (HOST_IS_BIG_ENDIAN ? store_be : store_le)(to, value, size);
}
