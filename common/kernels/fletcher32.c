#include "common/kernels/fletcher32.h"

#include "common/kernels/simd.h"

struct sums {
    uint64_t words;  /* of the words */
    uint64_t nested; /* of the running sums */
};

/* Modulo 65535 as end-around carry gives it: zero only for zero, and 65535 for its multiples. */
static uint64_t reduce(uint64_t sum)
{
    return sum ? (sum - 1) % 65535 + 1 : 0;
}

static struct sums add_words_scalar(struct sums sums, const uint8_t *data, size_t words)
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

#if H5PRESS_HAVE_SIMD
SIMD static struct sums add_words_simd(struct sums sums, const uint8_t *data, size_t words)
{
    /* Each of the WIDTH word positions has its own 32-bit sums, good for 65535 * 360^2 / 2. */
    enum { WIDTH = VEC_BYTES / 2, MAX_ROWS = 360 };
    while (words >= WIDTH) {
        size_t rows = min_u64(words / WIDTH, MAX_ROWS);
        vu32 column[2] = {{0}};
        vu32 nested[2] = {{0}};
        for (size_t row = 0; row < rows; row++, data += VEC_BYTES) {
            vu16 raw = (vu16)vload(data);
            vu32 v = (vu32)(raw << 8 | raw >> 8);
            nested[0] += column[0] += v & 0xFFFF;
            nested[1] += column[1] += v >> 16;
        }
        sums.nested += sums.words * rows * WIDTH;
        for (size_t j = 0; j < WIDTH; j++) {
            sums.words += column[j % 2][j / 2];
            sums.nested += WIDTH * (uint64_t)nested[j % 2][j / 2] - j * column[j % 2][j / 2];
        }
        sums = (struct sums){reduce(sums.words), reduce(sums.nested)};
        words -= rows * WIDTH;
    }
    return add_words_scalar(sums, data, words);
}
#endif

uint32_t h5press_fletcher32(const uint8_t *data, size_t bytes)
{
    struct sums sums = H5PRESS_KERNEL(add_words)((struct sums){0, 0}, data, bytes / 2);
    if (bytes % 2)
        sums = add_words_scalar(sums, (const uint8_t[]){data[bytes - 1], 0}, 1);
    return (uint32_t)(sums.nested << 16 | sums.words);
}
