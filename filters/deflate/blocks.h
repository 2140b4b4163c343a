/* Deflate's blocks (RFC 1951, 3.2.3 to 3.2.7). */
#pragma once

#include "filters/deflate/tokens.h"

/* Some of the input, and the tokens that stand for it. */
struct block {
    const uint8_t *bytes;
    size_t size;
    deflate_token *tokens;
    size_t count;
    struct histogram histogram;
    uint32_t cost; /* as h5press_deflate_cost() gives it */
};

/* Writes the bytes as they are, in as many stored blocks as they need, and ends on a whole byte. */
void h5press_deflate_put_stored(struct bit_writer *writer, const uint8_t *bytes, size_t size,
                                bool is_final);

/* Writes the block with Huffman codes of its own, or stored if that is no larger. */
void h5press_deflate_put_block(struct bit_writer *writer, const struct block *block, bool is_final);
