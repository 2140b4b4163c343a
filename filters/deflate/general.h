/* The compressors of libdeflate and ISA-L, which search all that they are given. */
#pragma once

#include "common/codec/filter.h"

extern const bool h5press_have_isal;

/* Both write raw deflate blocks, the last one final, and return their length, or 0 on failure. */

/* `level` is libdeflate's own. With the room of h5press_deflate_bound(), only memory can fail. */
size_t h5press_run_libdeflate(const struct h5press_call *call, int level, const uint8_t *in,
                              size_t size, uint8_t *out, size_t room);

/* Also fails if the build has no ISA-L, or if its output needs more room. */
size_t h5press_run_isal(const struct h5press_call *call, const uint8_t *in, size_t size,
                        uint8_t *out, size_t room);
