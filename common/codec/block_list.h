/*
 * The chunk layout that the lz4 and bitshuffle filters share. A header gives the decoded size of
 * the chunk in 8 bytes and that of a block in 4. Each block follows its stored length, in 4 bytes.
 * The numbers are big-endian.
 */
#pragma once

#include "common/codec/filter.h"

enum {
    H5PRESS_LIST_HEADER_BYTES = 12,
    H5PRESS_BLOCK_PREFIX_BYTES = 4,
    /* We write no smaller blocks but the last, so that a chunk's bound does not depend on their
     * size. Readers take the size from the header. */
    H5PRESS_MIN_BLOCK_BYTES = 128,
    H5PRESS_MAX_BLOCK_BYTES = 1 << 30, /* LZ4 takes a little under 2 GiB */
    /* In an LZ4 block, a byte adds at most this much to the length of a match. */
    H5PRESS_LZ4_MAX_RATIO = 255,
};

/* A stored chunk, being read from start to end. */
struct h5press_block_list {
    size_t chunk_bytes;
    size_t block_bytes;
    const uint8_t *at;
    size_t left;
};

struct h5press_stored_block {
    const uint8_t *data;
    size_t length;
};

/* The most that `size` bytes take as a list of LZ4 or zstd blocks. */
size_t h5press_block_list_bound(size_t size);

/* Returns where the first block's length goes. */
uint8_t *h5press_block_list_put_header(uint8_t *out, size_t chunk_bytes, size_t block_bytes);

/* Puts the length at `at`, before a block that is already in place. Returns the block's end. */
uint8_t *h5press_block_list_put_length(uint8_t *at, size_t length);

/* Reads the header. Checks the size of the chunk, but not that of a block. */
bool h5press_block_list_open(struct h5press_block_list *list, const uint8_t *in, size_t size,
                             struct h5press_error *error);

/* Takes the next block, and refuses it if `max_ratio` times its length is below `decoded`. */
bool h5press_block_list_next(struct h5press_block_list *list, size_t decoded, unsigned max_ratio,
                             struct h5press_stored_block *block, struct h5press_error *error);

/*
 * Checks that `tail` bytes follow the last block. Padding may follow those, but not more blocks,
 * which show that the header understates the size.
 */
bool h5press_block_list_close(const struct h5press_block_list *list, size_t tail,
                              struct h5press_error *error);
