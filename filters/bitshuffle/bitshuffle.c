/*
 * bitshuffle, under the registered id. A chunk is cut into blocks of a multiple of 8 elements, and
 * each block's bits are shuffled. With LZ4 or zstd the blocks are then compressed one by one, into
 * a block list; alone they follow each other with no header. The last elements, which do not fill a
 * group of 8, are copied to the end either way.
 */
#include "common/codec/block_list.h"
#include "common/codec/zstd_context.h"
#include "common/kernels/bit_shuffle.h"
#include "filters/bitshuffle/settings.h"

#include <lz4.h>

enum { FILTER_ID = 32008, CACHE_LINE = 64 };

/* One chunk's way through the filter. */
struct job {
    const struct h5press_call *call;
    struct bitshuffle_settings settings;
    size_t blocked_bytes; /* the chunk without its last elements */
    size_t tail_bytes;    /* and those */
    size_t block_bytes;   /* of every block but the last; at most blocked_bytes */
    uint8_t *rows;        /* one block, shuffled */
    uint8_t *scratch;     /* for the kernel */
};

static bool cut_into_blocks(struct job *job, size_t chunk_bytes, size_t block_elements)
{
    size_t element_bytes = job->settings.element_bytes;
    if (chunk_bytes % element_bytes != 0)
        return h5press_fail(job->call->error, "%zu bytes are not whole elements of %zu bytes",
                            chunk_bytes, element_bytes);
    size_t elements = chunk_bytes / element_bytes;
    size_t blocked = elements - elements % H5PRESS_BIT_GROUP;
    job->blocked_bytes = blocked * element_bytes;
    job->tail_bytes = chunk_bytes - job->blocked_bytes;
    job->block_bytes = min_u64(block_elements, blocked) * element_bytes;
    return true;
}

static size_t block_bytes_at(const struct job *job, size_t done)
{
    return min_u64(job->block_bytes, job->blocked_bytes - done);
}

static bool take_scratch(struct job *job)
{
    size_t bytes = job->block_bytes;
    size_t needed = CACHE_LINE + 2 * bytes + bytes / job->settings.element_bytes;
    uint8_t *area =
        h5press_scratch(job->call->workspace, H5PRESS_AREA_CODEC, needed, job->call->error);
    if (!area)
        return false;
    job->rows = area + CACHE_LINE - (uintptr_t)area % CACHE_LINE;
    job->scratch = job->rows + bytes;
    return true;
}

/* With no compressor. `move` is h5press_shuffle_bits or its inverse. */
static bool shuffle_alone(struct job *job, const uint8_t *in, size_t size, uint8_t *out,
                          void (*move)(uint8_t *, const uint8_t *, size_t, size_t, uint8_t *))
{
    size_t element_bytes = job->settings.element_bytes;
    if (!cut_into_blocks(job, size, job->settings.block_elements) || !take_scratch(job))
        return false;
    for (size_t done = 0; done < job->blocked_bytes; done += block_bytes_at(job, done))
        move(out + done, in + done, block_bytes_at(job, done) / element_bytes, element_bytes,
             job->scratch);
    memcpy(out + job->blocked_bytes, in + job->blocked_bytes, job->tail_bytes);
    return true;
}

/* The block that was asked for, within the limits of a block list. 0 if no group fits them. */
static size_t listed_block_elements(const struct bitshuffle_settings *settings)
{
    uint64_t group_bytes = (uint64_t)settings->element_bytes * H5PRESS_BIT_GROUP;
    uint64_t groups = max_u64(settings->block_elements / H5PRESS_BIT_GROUP,
                              divide_up(H5PRESS_MIN_BLOCK_BYTES, group_bytes));
    return min_u64(groups, H5PRESS_MAX_BLOCK_BYTES / group_bytes) * H5PRESS_BIT_GROUP;
}

/* Compresses the rows with zstd, or with LZ4 if there is no context. Returns the length, or 0. */
static size_t compress_rows(const struct job *job, ZSTD_CCtx *zstd, size_t bytes, uint8_t *out,
                            size_t room)
{
    if (zstd) {
        size_t length = ZSTD_compressCCtx(zstd, out, room, job->rows, bytes, job->settings.level);
        return h5press_zstd_check(job->call, length) ? length : 0;
    }
    int length = LZ4_compress_default((const char *)job->rows, (char *)out, (int)bytes,
                                      (int)min_u64(room, INT32_MAX));
    if (length == 0)
        h5press_set_error(job->call->error, "LZ4 cannot compress a block of %zu bytes", bytes);
    return (size_t)length;
}

static bool write_blocks(struct job *job, const uint8_t *in, size_t size, uint8_t *out,
                         size_t *out_size)
{
    size_t element_bytes = job->settings.element_bytes;
    size_t block_elements = listed_block_elements(&job->settings);
    if (block_elements == 0)
        return h5press_fail(job->call->error, "elements of %zu bytes are too large", element_bytes);
    if (!cut_into_blocks(job, size, block_elements) || !take_scratch(job))
        return false;
    bool uses_zstd = job->settings.compressor == BITSHUFFLE_ZSTD;
    ZSTD_CCtx *zstd = uses_zstd ? h5press_zstd_compressor(job->call, job->settings.level) : NULL;
    if (uses_zstd && !zstd)
        return false;

    uint8_t *at = h5press_block_list_put_header(out, size, block_elements * element_bytes);
    for (size_t done = 0; done < job->blocked_bytes; done += block_bytes_at(job, done)) {
        size_t bytes = block_bytes_at(job, done);
        h5press_shuffle_bits(job->rows, in + done, bytes / element_bytes, element_bytes,
                             job->scratch);
        uint8_t *block = at + H5PRESS_BLOCK_PREFIX_BYTES;
        size_t length = compress_rows(job, zstd, bytes, block, *out_size - (size_t)(block - out));
        if (length == 0)
            return false;
        at = h5press_block_list_put_length(at, length);
    }
    memcpy(at, in + job->blocked_bytes, job->tail_bytes);
    *out_size = (size_t)(at - out) + job->tail_bytes;
    return true;
}

static bool encode(const struct h5press_call *call, const uint8_t *in, size_t size, uint8_t *out,
                   size_t *out_size)
{
    struct job job = {.call = call};
    if (!h5press_bitshuffle_settings(call, &job.settings))
        return false;
    if (job.settings.compressor != BITSHUFFLE_ALONE)
        return write_blocks(&job, in, size, out, out_size);
    *out_size = size;
    return shuffle_alone(&job, in, size, out, h5press_shuffle_bits);
}

/* The header's block size counts, not that of the stored values: detectors write their own. */
static bool open_blocks(struct job *job, struct h5press_block_list *list, const uint8_t *in,
                        size_t size)
{
    struct h5press_error *error = job->call->error;
    if (!h5press_block_list_open(list, in, size, error))
        return false;
    size_t element_bytes = job->settings.element_bytes;
    size_t block_elements = list->block_bytes / element_bytes;
    if (block_elements % H5PRESS_BIT_GROUP != 0)
        return h5press_fail(error, "damaged chunk: its header gives blocks of %zu elements",
                            block_elements);
    if (block_elements == 0)
        block_elements = h5press_bitshuffle_default_block(element_bytes);
    return cut_into_blocks(job, list->chunk_bytes, block_elements) ||
           h5press_fail(error, "damaged chunk: %s", error->text);
}

static bool refuse_block(const struct job *job, size_t bytes)
{
    return h5press_fail(job->call->error, "damaged chunk: a block does not decode to %zu bytes",
                        bytes);
}

/* Takes the next block, and checks what can be checked without decoding it. */
static bool next_block(const struct job *job, struct h5press_block_list *list, size_t bytes,
                       struct h5press_stored_block *block)
{
    if (job->settings.compressor == BITSHUFFLE_LZ4)
        return h5press_block_list_next(list, bytes, H5PRESS_LZ4_MAX_RATIO, block, job->call->error);
    unsigned max_ratio = (unsigned)h5press_zstd_max_decoded(1);
    if (!h5press_block_list_next(list, bytes, max_ratio, block, job->call->error))
        return false;
    unsigned long long content = ZSTD_getFrameContentSize(block->data, block->length);
    return content == bytes || content == ZSTD_CONTENTSIZE_UNKNOWN || refuse_block(job, bytes);
}

static bool decompress_rows(const struct job *job, struct h5press_stored_block block, size_t bytes)
{
    if (job->settings.compressor == BITSHUFFLE_LZ4) {
        int decoded = LZ4_decompress_safe((const char *)block.data, (char *)job->rows,
                                          (int)block.length, (int)bytes);
        return decoded == (int)bytes || refuse_block(job, bytes);
    }
    ZSTD_DCtx *zstd = h5press_zstd_decompressor(job->call);
    if (!zstd)
        return false;
    size_t decoded = ZSTD_decompressDCtx(zstd, job->rows, bytes, block.data, block.length);
    return h5press_zstd_check(job->call, decoded) && (decoded == bytes || refuse_block(job, bytes));
}

/* Checks every block, and decodes it unless `out` is NULL. */
static bool read_blocks(const struct job *job, struct h5press_block_list list, uint8_t *out)
{
    size_t element_bytes = job->settings.element_bytes;
    for (size_t done = 0; done < job->blocked_bytes; done += block_bytes_at(job, done)) {
        size_t bytes = block_bytes_at(job, done);
        struct h5press_stored_block block;
        if (!next_block(job, &list, bytes, &block))
            return false;
        if (!out)
            continue;
        if (!decompress_rows(job, block, bytes))
            return false;
        h5press_unshuffle_bits(out + done, job->rows, bytes / element_bytes, element_bytes,
                               job->scratch);
    }
    if (!h5press_block_list_close(&list, job->tail_bytes, job->call->error))
        return false;
    if (out)
        memcpy(out + job->blocked_bytes, list.at, job->tail_bytes);
    return true;
}

static bool estimate(const struct h5press_call *call, const uint8_t *in, size_t size,
                     struct h5press_estimate *result)
{
    struct job job = {.call = call};
    if (!h5press_bitshuffle_settings(call, &job.settings))
        return false;
    struct h5press_block_list list = {.chunk_bytes = size};
    bool ok = job.settings.compressor == BITSHUFFLE_ALONE
                  ? cut_into_blocks(&job, size, job.settings.block_elements)
                  : open_blocks(&job, &list, in, size) && read_blocks(&job, list, NULL);
    *result = (struct h5press_estimate){list.chunk_bytes, true};
    return ok;
}

static enum h5press_outcome decode(const struct h5press_call *call, const uint8_t *in, size_t size,
                                   uint8_t *out, size_t *out_size)
{
    struct job job = {.call = call};
    if (!h5press_bitshuffle_settings(call, &job.settings))
        return H5PRESS_FAILED;
    bool is_alone = job.settings.compressor == BITSHUFFLE_ALONE;
    struct h5press_block_list list = {.chunk_bytes = size};
    if (!is_alone && !open_blocks(&job, &list, in, size))
        return H5PRESS_FAILED;
    if (list.chunk_bytes > *out_size)
        return H5PRESS_NO_ROOM;
    *out_size = list.chunk_bytes;
    bool ok = is_alone ? shuffle_alone(&job, in, size, out, h5press_unshuffle_bits)
                       : take_scratch(&job) && read_blocks(&job, list, out);
    return ok ? H5PRESS_DECODED : H5PRESS_FAILED;
}

static struct h5press_values with_lz4(int level, struct h5press_rounding rounding)
{
    (void)level;
    (void)rounding;
    return (struct h5press_values){2, {0, BITSHUFFLE_LZ4}};
}

static struct h5press_values with_zstd(int level, struct h5press_rounding rounding)
{
    (void)rounding;
    return (struct h5press_values){3, {0, BITSHUFFLE_ZSTD, (unsigned)level}};
}

static const struct h5press_recipe recipes[] = {
    {"bitshuffle-lz4", .aliases = {"bitshuffle", "bshuf", "bshuf-lz4", "bslz4"},
     .values = with_lz4},
    {"bitshuffle-zstd", H5PRESS_ZSTD_MIN_LEVEL, H5PRESS_ZSTD_MAX_LEVEL, H5PRESS_ZSTD_DEFAULT_LEVEL,
     .aliases = {"bshuf-zstd", "bszstd"}, .is_not_compared = true, .values = with_zstd},
};

const struct h5press_filter h5press_bitshuffle_filter = {
    .id = FILTER_ID,
    .name = "bitshuffle",
    .recipes = recipes,
    .recipe_count = COUNT_OF(recipes),
    .needs_values = true,
    .configure = h5press_bitshuffle_configure,
    .bound = h5press_block_list_bound,
    .encode = encode,
    .estimate = estimate,
    .decode = decode,
};
