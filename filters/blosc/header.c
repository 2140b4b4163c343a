/*
 * A Blosc chunk is a header of 16 bytes and then either the data as it is, or a table with the
 * start of each block and then the blocks, in any order. Numbers are little-endian.
 */
#include "filters/blosc/header.h"

#include <blosc.h>

/* Where the header's fields start. The last three take a word each. */
enum {
    AT_VERSION = 0,
    AT_FLAGS = 2,
    AT_ELEMENT_BYTES = 3,
    AT_DECODED = 4,
    AT_BLOCK_BYTES = 8,
    AT_STORED = 12,
};

enum { WORD = 4, FORMAT_SHIFT = 5 }; /* the flags' top three bits name the blocks' format */

static const struct {
    const char *name;
    unsigned max_ratio; /* no stored byte decodes to more than this many */
} formats[] = {
    [BLOSC_BLOSCLZ_FORMAT] = {BLOSC_BLOSCLZ_COMPNAME, 255},
    [BLOSC_LZ4_FORMAT] = {BLOSC_LZ4_COMPNAME, 255},
    [BLOSC_SNAPPY_FORMAT] = {BLOSC_SNAPPY_COMPNAME, 22},
    [BLOSC_ZLIB_FORMAT] = {BLOSC_ZLIB_COMPNAME, 1032},
    [BLOSC_ZSTD_FORMAT] = {BLOSC_ZSTD_COMPNAME, 32768},
};

/* The first block starts right behind the table, which proves the number of blocks. */
static bool is_table_sound(const uint8_t *in, uint64_t stored, uint64_t blocks)
{
    uint64_t table_end = BLOSC_MIN_HEADER_LENGTH + blocks * WORD;
    if (table_end > stored)
        return false;
    uint64_t first = stored;
    for (uint64_t at = BLOSC_MIN_HEADER_LENGTH; at < table_end; at += WORD) {
        uint64_t start = load_le(in + at, WORD);
        if (start + WORD > stored)
            return false;
        first = min_u64(first, start);
    }
    return first == table_end;
}

static bool refuse_size(size_t stored, size_t decoded, struct h5press_error *error)
{
    return h5press_fail(error, "damaged chunk: its %zu bytes do not hold the %zu that it claims",
                        stored, decoded);
}

bool h5press_blosc_check_header(const uint8_t *in, size_t size, size_t *decoded,
                                struct h5press_error *error)
{
    if (size < BLOSC_MIN_HEADER_LENGTH)
        return h5press_fail(error, "damaged chunk: %zu bytes are too few for a header", size);
    if (in[AT_VERSION] != BLOSC_VERSION_FORMAT)
        return h5press_fail(error, "damaged chunk: its format version is %d, not %d",
                            in[AT_VERSION], BLOSC_VERSION_FORMAT);
    size_t stored = (size_t)load_le(in + AT_STORED, WORD);
    size_t block_bytes = (size_t)load_le(in + AT_BLOCK_BYTES, WORD);
    *decoded = (size_t)load_le(in + AT_DECODED, WORD);
    if (stored > size || stored > INT32_MAX)
        return h5press_fail(error, "damaged chunk: it has %zu bytes, and its header gives %zu",
                            size, stored);
    if (*decoded > BLOSC_MAX_BUFFERSIZE)
        return refuse_size(stored, *decoded, error);
    if (block_bytes == 0 || block_bytes > *decoded || in[AT_ELEMENT_BYTES] == 0)
        return h5press_fail(error,
                            "damaged chunk: %zu bytes cannot be blocks of %zu with elements of %d",
                            *decoded, block_bytes, in[AT_ELEMENT_BYTES]);
    if (in[AT_FLAGS] & BLOSC_MEMCPYED)
        return stored == BLOSC_MIN_HEADER_LENGTH + *decoded || refuse_size(stored, *decoded, error);

    size_t format = in[AT_FLAGS] >> FORMAT_SHIFT;
    if (format >= COUNT_OF(formats))
        return h5press_fail(error, "damaged chunk: compressor %zu is unknown", format);
    if (blosc_compname_to_compcode(formats[format].name) < 0)
        return h5press_fail(error, "the chunk needs %s, which this c-blosc was built without",
                            formats[format].name);
    bool is_possible = *decoded <= (uint64_t)stored * formats[format].max_ratio &&
                       is_table_sound(in, stored, divide_up(*decoded, block_bytes));
    return is_possible || refuse_size(stored, *decoded, error);
}
