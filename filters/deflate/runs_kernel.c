/*
 * A run of one byte is a match at distance 1, and comparing the input with itself one byte on finds
 * them all. A stretch without runs becomes literals alone: a block that is only Huffman-coded.
 */
#include "filters/deflate/compare.h"
#include "filters/deflate/parse.h"

/* A shorter run saves next to nothing, and is slower to write and read than its literals. */
enum { MIN_RUN = 6, RUN_STARTS = SPAN - MIN_RUN + 1 /* that one comparison shows */ };

ALWAYS_INLINE void copy_span_as_literals(deflate_token *tokens, const uint8_t *bytes)
{
#if HAVE_VECTORS
    for (size_t i = 0; i < SPAN; i += VEC_WORDS)
        vstore(tokens + i, vwiden(bytes + i));
#else
    for (size_t i = 0; i < SPAN; i++)
        tokens[i] = bytes[i];
#endif
}

void THIS_SET(h5press_deflate_find_runs)(const struct stretch *stretch, struct block *block)
{
    const uint8_t *chunk = stretch->chunk;
    const uint8_t *limit = chunk + stretch->chunk_size;
    deflate_token *token = block->tokens;
    size_t at = stretch->start;
    if (at == 0)
        *token++ = chunk[at++];

    size_t end = readable_end(stretch->end, stretch->chunk_size, SPAN);
    while (at < end) {
        uint32_t same = equal_bytes(chunk + at, chunk + at - 1);
        uint32_t starts = same;
        for (unsigned i = 1; i < MIN_RUN; i++)
            starts &= same >> i;
        copy_span_as_literals(token, chunk + at);
        if (!starts) {
            token += RUN_STARTS;
            at += RUN_STARTS;
            continue;
        }
        size_t literals = (size_t)__builtin_ctz(starts);
        uint32_t length = match_length(chunk + at + literals, 1, limit);
        token += literals;
        *token++ = length_token(length);
        *token++ = distance_token(1);
        at += literals + length;
    }

    /* The chunk's last few bytes. */
    while (at < stretch->end) {
        uint32_t length = match_length(chunk + at, 1, limit);
        if (length >= MIN_RUN) {
            *token++ = length_token(length);
            *token++ = distance_token(1);
            at += length;
        } else {
            *token++ = chunk[at++];
        }
    }
    block->count = (size_t)(token - block->tokens);
    block->size = at - stretch->start;
}
