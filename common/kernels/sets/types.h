/* The vector types. A set's header includes this once it has defined VEC_BYTES. */
#pragma once

#include "common/util.h"

#define VEC_WORDS (VEC_BYTES / 4)

typedef uint8_t vu8 __attribute__((vector_size(VEC_BYTES)));
typedef uint16_t vu16 __attribute__((vector_size(VEC_BYTES)));
typedef uint32_t vu32 __attribute__((vector_size(VEC_BYTES)));
typedef int32_t vi32 __attribute__((vector_size(VEC_BYTES)));
typedef uint64_t vu64 __attribute__((vector_size(VEC_BYTES)));
typedef int64_t vi64 __attribute__((vector_size(VEC_BYTES)));
typedef float vf32 __attribute__((vector_size(VEC_BYTES)));
typedef double vf64 __attribute__((vector_size(VEC_BYTES)));

ALWAYS_INLINE vu32 vload(const void *from)
{
    vu32 v;
    memcpy(&v, from, sizeof v);
    return v;
}

ALWAYS_INLINE void vstore(void *to, vu32 v)
{
    memcpy(to, &v, sizeof v);
}
