/* What a sample tells about a chunk as a whole. */
#pragma once

#include "common/util.h"

/* Whether the chunk looks like the byte planes that shuffle makes, or is mostly runs. */
bool h5press_deflate_has_planes(const uint8_t *in, size_t size);

/* Whether some part looks like noise but for many matches of three bytes, as do the low bytes of
 * smooth integers. */
bool h5press_deflate_has_short_matches(const uint8_t *in, size_t size);
