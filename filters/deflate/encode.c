/*
 * A zlib stream is a header, deflate blocks and a checksum. The blocks come from one of two places.
 *
 * At the fast levels, a chunk of byte planes goes to our own compressor (stretches.c). All else
 * goes to a general one, which is better at text, unshuffled numbers and small chunks. libdeflate
 * always ends its output with a final block, so only stored blocks, which end on a whole byte, are
 * ever put in front of it: those of the noise that shuffled little-endian floats begin with.
 *
 * On data without noise, any of these can miss matches that zlib finds, and come out many times as
 * large. Only zlib can tell what zlib would do, so it gets a try at such chunks: block maps, ramps,
 * waves and repeated rows. The aim is at most 1.1 times zlib's size plus 1 KiB, at every level.
 */
#include "filters/deflate/blocks.h"
#include "filters/deflate/general.h"
#include "filters/deflate/layout.h"
#include "filters/deflate/noise.h"
#include "filters/deflate/regularity.h"
#include "filters/deflate/stream.h"
#include "filters/deflate/stretches.h"

#include <libdeflate.h>
#include <zlib.h>

enum { HEADER_BYTES = 2, CHECKSUM_BYTES = 4 };

/* A stream as short as this is not worth a second try. */
enum { NEGLIGIBLE_BYTES = 1024 };

/* Deflate with a 32 KiB window, and zlib's word on how hard the compressor tried. */
enum header { FASTEST = 0x7801, FAST = 0x785E, DEFAULT = 0x789C, SMALLEST = 0x78DA };

/* In a smaller chunk, too many stretches would straddle two planes. */
enum { MIN_BYTES_FOR_STRETCHES = 4 * STRETCH_BYTES };

/*
 * Each level has the fastest settings that stay within 1% of zlib's size at that level, on shuffled
 * arrays. zlib changes its method at level 4, which on some arrays is larger than its level 3.
 */
static const struct level {
    enum header header;
    int libdeflate_level;
    size_t noise_allowance;               /* for leading noise; 0 to search it too */
    struct h5press_deflate_effort effort; /* all zero if only a general compressor will do */
    bool prefers_isal;
} levels[H5PRESS_DEFLATE_MAX_LEVEL + 1] = {
    [0] = {FASTEST, .libdeflate_level = 0},
    [1] = {FASTEST, 1, .noise_allowance = 320, {.tolerance = 40}, .prefers_isal = true},
    [2] = {FAST, 2, .noise_allowance = 320, {.tolerance = 40, .is_thorough = true}},
    [3] = {FAST, 5, .noise_allowance = 320},
    [4] = {FAST, 2, .noise_allowance = 320, {.tolerance = 40, .is_thorough = true}},
    [5] = {FAST, 4, .noise_allowance = 512},
    [6] = {DEFAULT, 6, .noise_allowance = 512},
    [7] = {SMALLEST, 6, .noise_allowance = 512},
    [8] = {SMALLEST, 8, .noise_allowance = 512},
    [9] = {SMALLEST, 8, .noise_allowance = 512},
    [10] = {SMALLEST, .libdeflate_level = 10},
    [11] = {SMALLEST, .libdeflate_level = 11},
    [12] = {SMALLEST, .libdeflate_level = 12},
};

size_t h5press_deflate_bound(size_t size)
{
    /* Above libdeflate's own bound, which is 5 bytes per 5,000 and a few for the ends. Our own
     * blocks add at most 6 bytes for each stretch. */
    return size + size / 512 + 128;
}

/* Stores `noise` bytes, and has a general compressor search the rest. */
static size_t put_searched(const struct h5press_call *call, const struct level *level, size_t noise,
                           const uint8_t *in, size_t size, uint8_t *out, size_t room)
{
    struct bit_writer writer = {.at = out};
    h5press_deflate_put_stored(&writer, in, noise, false);
    size_t stored = (size_t)(writer.at - out);

    size_t searched = 0;
    if (level->prefers_isal)
        searched = h5press_run_isal(call, in + noise, size - noise, writer.at, room - stored);
    if (searched == 0)
        searched = h5press_run_libdeflate(call, level->libdeflate_level, in + noise, size - noise,
                                          writer.at, room - stored);
    return searched ? stored + searched : 0;
}

/* Returns the length of the blocks, or 0 if memory ran out. */
static size_t put_blocks(const struct h5press_call *call, const struct level *level,
                         const uint8_t *in, size_t size, uint8_t *out, size_t room)
{
    bool may_use_stretches = level->effort.tolerance && size >= MIN_BYTES_FOR_STRETCHES;
    size_t noise = 0;
    if (may_use_stretches && h5press_deflate_has_planes(in, size)) {
        /* ISA-L is faster still, but finds no match of fewer than four bytes. */
        bool has_isal = level->prefers_isal && h5press_have_isal;
        if (!has_isal || h5press_deflate_has_short_matches(in, size))
            return h5press_deflate_stretches(call, level->effort, in, size, out);
        noise = h5press_deflate_noisy_stretches(level->effort.tolerance, in, size);
    } else if (level->noise_allowance) {
        noise = h5press_deflate_leading_noise(in, size, level->noise_allowance);
    }
    return put_searched(call, level, noise, in, size, out, room);
}

/* Replaces the stream in `out` if zlib's is shorter. Fails only if memory runs out. */
static bool try_zlib(const struct h5press_call *call, unsigned level, const uint8_t *in,
                     size_t size, uint8_t *out, size_t *out_size)
{
    uLongf length = (uLongf)*out_size - 1;
    uint8_t *rival = h5press_scratch(call->workspace, H5PRESS_AREA_CODEC, length, call->error);
    if (!rival)
        return false;
    int status =
        compress2(rival, &length, in, (uLong)size, (int)min_u64(level, Z_BEST_COMPRESSION));
    if (status == Z_MEM_ERROR)
        return h5press_fail_because(H5PRESS_CAUSE_MEMORY, call->error, "out of memory in zlib");
    if (status == Z_OK) {
        memcpy(out, rival, length);
        *out_size = length;
    }
    return true;
}

bool h5press_deflate_encode(const struct h5press_call *call, unsigned level, const uint8_t *in,
                            size_t size, uint8_t *out, size_t *out_size)
{
    store_be(out, levels[level].header, HEADER_BYTES);
    size_t room = *out_size - HEADER_BYTES - CHECKSUM_BYTES;
    size_t length = put_blocks(call, &levels[level], in, size, out + HEADER_BYTES, room);
    if (length == 0)
        return h5press_fail_because(H5PRESS_CAUSE_MEMORY, call->error,
                                    "out of memory for the compressor");
    store_be(out + HEADER_BYTES + length, libdeflate_adler32(1, in, size), CHECKSUM_BYTES);
    *out_size = HEADER_BYTES + length + CHECKSUM_BYTES;

    bool zlib_may_win = level > 0 && *out_size > NEGLIGIBLE_BYTES &&
                        KERNEL(h5press_deflate_is_regular)(in, size, *out_size);
    return !zlib_may_win || try_zlib(call, level, in, size, out, out_size);
}
