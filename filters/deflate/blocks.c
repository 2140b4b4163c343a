/*
 * A block with its own Huffman codes opens with the lengths of those codes. Repeats among the
 * lengths are shortened, and the result is Huffman-coded in turn, in a small alphabet whose code
 * lengths come first of all. The whole block is priced before any of it is written, so it never
 * takes more room than its bytes would if stored.
 */
#include "filters/deflate/blocks.h"

#include "filters/deflate/huffman.h"

/* clang-format off */
const uint8_t h5press_deflate_extra_bits[SYMBOLS] = {
    [FIRST_LENGTH] =
    0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 0,
    [FIRST_DISTANCE] =
    0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13,
};
/* clang-format on */

enum block_type { STORED = 0, OWN_CODES = 2 };
enum { TYPE_BITS = 2, STORED_LENGTH_BITS = 16, MAX_STORED_BYTES = UINT16_MAX };

/* The header's alphabet: the code lengths 0 to 15, and these. */
enum { REPEAT_LAST = 16, FEW_ZEROS, MANY_ZEROS, HEADER_SYMBOLS };
enum { MAX_HEADER_CODE_LENGTH = 7, HEADER_CODE_LENGTH_BITS = 3, MIN_HEADER_CODES = 4 };
enum { LENGTH_COUNT_BITS = 5, DISTANCE_COUNT_BITS = 5, HEADER_COUNT_BITS = 4 };

static const struct {
    uint8_t least, most, extra_bits;
} repeats[HEADER_SYMBOLS] = {
    [REPEAT_LAST] = {3, 6, 2},
    [FEW_ZEROS] = {3, 10, 3},
    [MANY_ZEROS] = {11, 138, 7},
};

static const uint8_t header_order[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                     11, 4,  12, 3, 13, 2, 14, 1, 15};

struct header {
    /* How many code lengths are listed for each alphabet. Zeros at the end are left out. */
    unsigned length_codes, distance_codes, header_codes;
    deflate_token tokens[SYMBOLS];
    size_t count;
    struct code codes[SYMBOLS];
    size_t bits;
};

static void put_type(struct bit_writer *writer, enum block_type type, bool is_final)
{
    put_bits(writer, is_final, 1);
    put_bits(writer, type, TYPE_BITS);
}

void h5press_deflate_put_stored(struct bit_writer *writer, const uint8_t *bytes, size_t size,
                                bool is_final)
{
    for (size_t done = 0; done < size;) {
        size_t length = min_u64(size - done, MAX_STORED_BYTES);
        put_type(writer, STORED, is_final && done + length == size);
        put_bits(writer, 0, (8 - writer->pending_bits) % 8);
        put_bits(writer, length, STORED_LENGTH_BITS);
        put_bits(writer, (uint16_t)~length, STORED_LENGTH_BITS);
        memcpy(writer->at, bytes + done, length);
        writer->at += length;
        done += length;
    }
}

static unsigned without_unused_end(const struct code *codes, unsigned count)
{
    while (codes[count - 1].length == 0)
        count--;
    return count;
}

/* Makes the header's tokens for a list of code lengths. */
static void shorten_repeats(struct header *header, const uint8_t *lengths, size_t count)
{
    header->count = 0;
    for (size_t at = 0; at < count;) {
        uint32_t symbol = lengths[at];
        size_t same = 1;
        while (at + same < count && same < UINT8_MAX && lengths[at + same] == symbol)
            same++;
        if (symbol == 0 && same >= repeats[FEW_ZEROS].least)
            symbol = same >= repeats[MANY_ZEROS].least ? MANY_ZEROS : FEW_ZEROS;
        else if (at > 0 && lengths[at - 1] == symbol && same >= repeats[REPEAT_LAST].least)
            symbol = REPEAT_LAST;

        uint32_t covered = 1;
        uint32_t extra = 0;
        if (symbol >= REPEAT_LAST) {
            covered = (uint32_t)min_u64(same, repeats[symbol].most);
            extra = covered - repeats[symbol].least;
        }
        header->tokens[header->count++] = symbol | extra << EXTRA_SHIFT;
        at += covered;
    }
}

static void plan_header(struct header *header, const struct code *codes)
{
    header->length_codes = without_unused_end(codes, LONGEST_LENGTH + 1);
    header->distance_codes = without_unused_end(codes + FIRST_DISTANCE, DISTANCE_SYMBOLS);
    uint8_t lengths[SYMBOLS];
    size_t listed = 0;
    for (size_t i = 0; i < header->length_codes; i++)
        lengths[listed++] = codes[i].length;
    for (size_t i = 0; i < header->distance_codes; i++)
        lengths[listed++] = codes[FIRST_DISTANCE + i].length;
    shorten_repeats(header, lengths, listed);

    uint32_t counts[HEADER_SYMBOLS] = {0};
    for (size_t i = 0; i < header->count; i++)
        counts[(uint16_t)header->tokens[i]]++;
    h5press_deflate_make_codes(counts, HEADER_SYMBOLS, MAX_HEADER_CODE_LENGTH, header->codes);
    header->header_codes = HEADER_SYMBOLS;
    while (header->header_codes > MIN_HEADER_CODES &&
           header->codes[header_order[header->header_codes - 1]].length == 0)
        header->header_codes--;

    header->bits = LENGTH_COUNT_BITS + DISTANCE_COUNT_BITS + HEADER_COUNT_BITS +
                   header->header_codes * HEADER_CODE_LENGTH_BITS;
    for (size_t symbol = 0; symbol < HEADER_SYMBOLS; symbol++) {
        struct code *code = &header->codes[symbol];
        code->length_with_extra = (uint8_t)(code->length + repeats[symbol].extra_bits);
        header->bits += (size_t)counts[symbol] * code->length_with_extra;
    }
}

static void put_header(struct bit_writer *writer, const struct header *header)
{
    put_bits(writer, header->length_codes - FIRST_LENGTH, LENGTH_COUNT_BITS);
    put_bits(writer, header->distance_codes - 1, DISTANCE_COUNT_BITS);
    put_bits(writer, header->header_codes - MIN_HEADER_CODES, HEADER_COUNT_BITS);
    for (size_t i = 0; i < header->header_codes; i++)
        put_bits(writer, header->codes[header_order[i]].length, HEADER_CODE_LENGTH_BITS);
    KERNEL(h5press_deflate_put_tokens)(writer, header->tokens, header->count, header->codes);
}

/* Returns the bits that the block's tokens and its end take with these codes. */
static size_t plan_codes(struct histogram histogram, struct code *codes)
{
    histogram.of[END_OF_BLOCK] = 1;
    h5press_deflate_make_codes(histogram.of, FIRST_DISTANCE, MAX_CODE_LENGTH, codes);
    h5press_deflate_make_codes(histogram.of + FIRST_DISTANCE, SYMBOLS - FIRST_DISTANCE,
                               MAX_CODE_LENGTH, codes + FIRST_DISTANCE);
    size_t bits = 0;
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++) {
        struct code *code = &codes[symbol];
        code->length_with_extra = (uint8_t)(code->length + h5press_deflate_extra_bits[symbol]);
        bits += (size_t)histogram.of[symbol] * code->length_with_extra;
    }
    return bits;
}

void h5press_deflate_put_block(struct bit_writer *writer, const struct block *block, bool is_final)
{
    struct code codes[SYMBOLS];
    struct header header;
    size_t bits = plan_codes(block->histogram, codes);
    plan_header(&header, codes);
    if ((header.bits + bits) / 8 >= block->size) {
        h5press_deflate_put_stored(writer, block->bytes, block->size, is_final);
        return;
    }
    put_type(writer, OWN_CODES, is_final);
    put_header(writer, &header);
    KERNEL(h5press_deflate_put_tokens)(writer, block->tokens, block->count, codes);
    put_bits(writer, codes[END_OF_BLOCK].bits, codes[END_OF_BLOCK].length);
}
