/*
 * The values of the bitshuffle filter. The user gives up to three: [block elements, compressor,
 * zstd level]. They are stored behind [major version, minor version, element bytes].
 */
#pragma once

#include "common/codec/filter.h"

enum bitshuffle_compressor { BITSHUFFLE_ALONE = 0, BITSHUFFLE_LZ4 = 2, BITSHUFFLE_ZSTD = 3 };

struct bitshuffle_settings {
    size_t element_bytes;
    size_t block_elements; /* a multiple of 8, and not 0 */
    enum bitshuffle_compressor compressor;
    int level;
};

/* Reads and checks the stored values. */
bool h5press_bitshuffle_settings(const struct h5press_call *call,
                                 struct bitshuffle_settings *settings);

/* The block that a size of 0 stands for. It is part of the format. */
size_t h5press_bitshuffle_default_block(size_t element_bytes);

/* The descriptor's configure(). */
bool h5press_bitshuffle_configure(const struct h5press_chunk_form *form,
                                  struct h5press_values *values, struct h5press_error *error);
