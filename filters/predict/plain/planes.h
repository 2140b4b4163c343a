#pragma once

#include "filters/predict/model/source.h"

/* Elements [first, first + count) in their stored byte order, rounded, to planes `stride` apart. */
void h5press_copy_to_planes(const struct source *source, size_t first, size_t count,
                            uint8_t *planes, size_t stride);
