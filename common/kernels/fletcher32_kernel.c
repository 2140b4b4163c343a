/*
 * Fletcher's checksum is two sums: of the words, and of the first sum after each word. The vector
 * form takes the data as rows of one vector, keeps both sums for each column, and weighs the
 * columns by their place in the row at the end.
 */
#include "common/kernels/fletcher32.h"

#include "common/kernels/vector.h"

enum { MODULUS = 65535 };

struct sums {
    uint64_t words;  /* of the words */
    uint64_t nested; /* of the running sums */
};

/* The remainder as end-around carry gives it: zero only for zero, and 65535 for its multiples. */
static uint64_t reduce(uint64_t sum)
{
    return sum ? (sum - 1) % MODULUS + 1 : 0;
}

static struct sums add_words(struct sums sums, const uint8_t *data, size_t words)
{
    for (size_t first = 0; first < words; first += MIB) {
        size_t end = min_u64(first + MIB, words); /* 2^20 words keep `nested` below 2^56 */
        for (size_t i = first; i < end; i++) {
            sums.words += load_be(data + 2 * i, 2);
            sums.nested += sums.words;
        }
        sums = (struct sums){reduce(sums.words), reduce(sums.nested)};
    }
    return sums;
}

#if HAVE_VECTORS
/* A column's 32-bit sums hold 65535 * MAX_ROWS^2 / 2. */
enum { COLUMNS = VEC_BYTES / 2, MAX_ROWS = 360 };

static struct sums add_rows(struct sums sums, const uint8_t *data, size_t rows)
{
    /* Index 0 is for the even columns, and 1 for the odd. */
    vu32 words[2] = {{0}};
    vu32 nested[2] = {{0}};
    for (size_t row = 0; row < rows; row++) {
        vu16 big_endian = (vu16)vload(data + row * VEC_BYTES);
        vu32 pairs = (vu32)(big_endian << 8 | big_endian >> 8);
        words[0] += pairs & 0xFFFF;
        words[1] += pairs >> 16;
        nested[0] += words[0];
        nested[1] += words[1];
    }
    sums.nested += sums.words * rows * COLUMNS;
    for (size_t column = 0; column < COLUMNS; column++) {
        uint64_t column_words = words[column % 2][column / 2];
        uint64_t column_nested = nested[column % 2][column / 2];
        sums.words += column_words;
        sums.nested += COLUMNS * column_nested - column * column_words;
    }
    return (struct sums){reduce(sums.words), reduce(sums.nested)};
}
#endif

uint32_t THIS_SET(h5press_fletcher32)(const uint8_t *data, size_t bytes)
{
    struct sums sums = {0, 0};
#if HAVE_VECTORS
    while (bytes >= VEC_BYTES) {
        size_t rows = min_u64(bytes / VEC_BYTES, MAX_ROWS);
        sums = add_rows(sums, data, rows);
        data += rows * VEC_BYTES;
        bytes -= rows * VEC_BYTES;
    }
#endif
    sums = add_words(sums, data, bytes / 2);
    if (bytes % 2)
        sums = add_words(sums, (const uint8_t[]){data[bytes - 1], 0}, 1);
    return (uint32_t)(sums.nested << 16 | sums.words);
}
