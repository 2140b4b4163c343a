/* Per-thread zstd contexts, shared by the zstd, bitshuffle and predict filters. */
#pragma once

#include "common/codec/filter.h"

#include <zstd.h>

enum {
    H5PRESS_ZSTD_MIN_LEVEL = -ZSTD_BLOCKSIZE_MAX,
    H5PRESS_ZSTD_MAX_LEVEL = 22,
    H5PRESS_ZSTD_DEFAULT_LEVEL = 3,
};

/* A compressor reset to `level` and otherwise to zstd's defaults. NULL on failure. */
ZSTD_CCtx *h5press_zstd_compressor(const struct h5press_call *call, int level);
ZSTD_DCtx *h5press_zstd_decompressor(const struct h5press_call *call);

/* Whether `result`, which a zstd function returned, is a success. Sets the error otherwise. */
bool h5press_zstd_check(const struct h5press_call *call, size_t result);

/* The most that `size` bytes can hold: a run-length block spends 4 on 128 KiB. */
static inline uint64_t h5press_zstd_max_decoded(size_t size)
{
    return (uint64_t)size * (ZSTD_BLOCKSIZE_MAX / 4);
}
