/* Huffman codes of a limited length, in deflate's canonical form (RFC 1951, 3.2.2). */
#pragma once

#include "filters/deflate/tokens.h"

enum { MAX_CODE_LENGTH = 15 };

/*
 * Sets `bits` and `length` for 2 to SYMBOLS symbols, whose counts are below 2^18. A symbol that
 * does not occur gets length 0, except that at least two get a code: every inflater accepts a
 * complete code, and some no other.
 */
void h5press_deflate_make_codes(const uint32_t *counts, size_t symbols, unsigned max_length,
                                struct code *codes);
