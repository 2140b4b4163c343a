#include "filters/deflate/stream.h"

#include <libdeflate.h>
#include <stdlib.h>

#ifdef H5PRESS_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

/*
 * The fastest libdeflate level that stays within 1% of zlib's size at each level, on shuffled
 * arrays. zlib changes its method at level 4, which on some arrays is larger than its level 3.
 */
static const int libdeflate_level[H5PRESS_DEFLATE_MAX_LEVEL + 1] = {0, 1, 2, 5,  2,  4, 6,
                                                                    6, 8, 8, 10, 11, 12};

struct compressors {
    struct libdeflate_compressor *by_level[H5PRESS_DEFLATE_MAX_LEVEL + 1];
};

static void *create_compressors(void)
{
    return calloc(1, sizeof(struct compressors));
}

static void destroy_compressors(void *context)
{
    struct compressors *compressors = context;
    for (size_t i = 0; i < COUNT_OF(compressors->by_level); i++)
        libdeflate_free_compressor(compressors->by_level[i]);
    free(compressors);
}

/* These two write raw deflate blocks, the last one final, and return their length or 0. */
static size_t run_libdeflate(const struct h5press_call *call, int level, const uint8_t *in,
                             size_t size, uint8_t *out, size_t room)
{
    static const struct h5press_context_type type = {create_compressors, destroy_compressors, NULL};
    struct compressors *compressors = h5press_context(call->workspace, &type, call->error);
    if (!compressors)
        return 0;
    if (!compressors->by_level[level])
        compressors->by_level[level] = libdeflate_alloc_compressor(level);
    if (!compressors->by_level[level])
        return 0;
    return libdeflate_deflate_compress(compressors->by_level[level], in, size, out, room);
}

#ifdef H5PRESS_HAVE_ISAL
struct isal {
    struct isal_zstream stream;
    /* A small buffer makes short blocks, whose codes follow the byte planes closely. */
    uint8_t tokens[ISAL_DEF_LVL2_SMALL];
};

static void *create_isal(void)
{
    return calloc(1, sizeof(struct isal));
}

static size_t run_isal(const struct h5press_call *call, const uint8_t *in, size_t size,
                       uint8_t *out, size_t room)
{
    static const struct h5press_context_type type = {create_isal, free, NULL};
    struct isal *isal = h5press_context(call->workspace, &type, call->error);
    if (!isal)
        return 0;
    struct isal_zstream *stream = &isal->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 2;
    stream->level_buf = isal->tokens;
    stream->level_buf_size = sizeof isal->tokens;
    stream->end_of_stream = 1;
    stream->next_in = (uint8_t *)in;
    stream->avail_in = (uint32_t)size;
    stream->next_out = out;
    stream->avail_out = (uint32_t)min_u64(room, UINT32_MAX);
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}
#endif

enum { NOISE_BLOCK = 4096 };

/*
 * Estimates the bytes that deflate would save on a block. Huffman codes save about
 * (chi^2 - 255) / (2 ln 2) bits. Matches are sampled at one byte value in 256, so each repeat
 * found there stands for 256 bytes.
 */
static long possible_saving(const uint8_t *block, uint32_t seen[1024])
{
    uint32_t counts[256] = {0};
    for (size_t i = 0; i < NOISE_BLOCK; i++)
        counts[block[i]]++;
    long squares = 0;
    for (size_t i = 0; i < 256; i++)
        squares += (long)counts[i] * counts[i];
    long saving = (squares / (NOISE_BLOCK / 256) - NOISE_BLOCK - 255) / 11;

    const uint8_t *end = block + NOISE_BLOCK - 4;
    for (const uint8_t *at = block; (at = memchr(at, 0x5A, (size_t)(end - at))); at++) {
        uint32_t following = (uint32_t)load_le(at + 1, 4);
        uint32_t *slot = &seen[following * 0x9E3779B1U >> 22];
        saving += *slot == following ? 256 : 0;
        *slot = following;
    }
    return saving;
}

/*
 * Shuffled little-endian floats begin with their low bytes, which are often noise, and a match
 * search is at its slowest on noise. Returns the longest start of the input that can be stored as
 * it is for a loss of one byte in `allowance`. At least one byte is left.
 */
static size_t leading_noise(const uint8_t *in, size_t size, size_t allowance)
{
    uint32_t seen[1024] = {0};
    size_t noise = 0;
    long loss = 0;
    for (size_t end = NOISE_BLOCK; end < size && loss <= (long)(size / allowance);
         end += NOISE_BLOCK) {
        long saving = possible_saving(in + end - NOISE_BLOCK, seen);
        loss += saving;
        if (saving < NOISE_BLOCK / 64 && loss <= (long)(end / allowance))
            noise = end;
    }
    return noise;
}

size_t h5press_deflate_bound(size_t size)
{
    /* Above libdeflate's own bound, which is 5 bytes per 5,000 and a few for the ends. */
    return size + size / 512 + 128;
}

bool h5press_deflate_encode(const struct h5press_call *call, unsigned level, const uint8_t *in,
                            size_t size, uint8_t *out, size_t *out_size)
{
    /* The header: a 32 KiB window, and zlib's informational level field. */
    unsigned header = level < 2 ? 0x7801 : level < 6 ? 0x785E : level == 6 ? 0x789C : 0x78DA;
    store_be(out, header, 2);
    size_t written = 2;

    /* The levels above 4 have less of their 1% to spare. */
    size_t noise = level >= 1 && level <= 9 ? leading_noise(in, size, level <= 4 ? 320 : 512) : 0;
    for (size_t done = 0; done < noise;) {
        size_t length = min_u64(noise - done, UINT16_MAX);
        out[written] = 0; /* a stored block, not the last */
        store_le(out + written + 1, length | (length ^ UINT16_MAX) << 16, 4);
        memcpy(out + written + 5, in + done, length);
        written += 5 + length;
        done += length;
    }

    size_t room = *out_size - written - 4;
    size_t length = 0;
#ifdef H5PRESS_HAVE_ISAL
    if (level == 1)
        length = run_isal(call, in + noise, size - noise, out + written, room);
#endif
    if (length == 0)
        length = run_libdeflate(call, libdeflate_level[level], in + noise, size - noise,
                                out + written, room);
    if (length == 0)
        return h5press_fail_because(H5PRESS_CAUSE_MEMORY, call->error,
                                    "out of memory for the compressor");
    store_be(out + written + length, libdeflate_adler32(1, in, size), 4);
    *out_size = written + length + 4;
    return true;
}
