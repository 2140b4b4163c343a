/*
 * Shuffled little-endian floats begin with their low bytes, which are noise, and searching those
 * takes time for nothing. The chunk is read piece by piece from its start, with a quick estimate of
 * what Huffman codes and matches would save, until the savings add up to more than is allowed.
 */
#include "filters/deflate/noise.h"

enum {
    BYTE_VALUES = 256,
    PIECE_BYTES = 4096,
    MARKER = 0x5A, /* matches are looked for after this byte; any would do */
    MARKED_BYTES = 4,
    SEEN_BITS = 10,
};

/* Huffman codes save about (chi^2 - 255) / (2 ln 2) bits, which is 1/11 of that in bytes. */
static int64_t saving_by_codes(const uint8_t *piece)
{
    enum { CHI_SQUARED_PER_BYTE = 11 };
    uint32_t counts[BYTE_VALUES] = {0};
    for (size_t i = 0; i < PIECE_BYTES; i++)
        counts[piece[i]]++;
    int64_t squares = 0;
    for (size_t i = 0; i < BYTE_VALUES; i++)
        squares += (int64_t)counts[i] * counts[i];
    int64_t chi_squared = squares / (PIECE_BYTES / BYTE_VALUES) - PIECE_BYTES;
    return (chi_squared - (BYTE_VALUES - 1)) / CHI_SQUARED_PER_BYTE;
}

/* One byte in 256 is a marker, so each repeat that is found after one stands for 256 bytes. */
static int64_t saving_by_matches(const uint8_t *piece, uint32_t *seen)
{
    const uint32_t golden_ratio = 0x9E3779B1U;
    const uint8_t *end = piece + PIECE_BYTES - MARKED_BYTES;
    int64_t saving = 0;
    const uint8_t *marker = memchr(piece, MARKER, (size_t)(end - piece));
    while (marker) {
        const uint8_t *next = marker + 1;
        uint32_t marked = (uint32_t)load_le(next, MARKED_BYTES);
        uint32_t *slot = &seen[marked * golden_ratio >> (32 - SEEN_BITS)];
        saving += *slot == marked ? BYTE_VALUES : 0;
        *slot = marked;
        marker = memchr(next, MARKER, (size_t)(end - next));
    }
    return saving;
}

size_t h5press_deflate_leading_noise(const uint8_t *in, size_t size, size_t allowance)
{
    enum { MOST_SAVED_IN_NOISE = PIECE_BYTES / 64 };
    uint32_t seen[1 << SEEN_BITS] = {0};
    size_t noise = 0;
    int64_t loss = 0;
    for (size_t end = PIECE_BYTES; end < size; end += PIECE_BYTES) {
        const uint8_t *piece = in + end - PIECE_BYTES;
        int64_t saving = saving_by_codes(piece) + saving_by_matches(piece, seen);
        loss += saving;
        if (loss > (int64_t)(size / allowance))
            break;
        if (saving < MOST_SAVED_IN_NOISE && loss <= (int64_t)(end / allowance))
            noise = end;
    }
    return noise;
}
