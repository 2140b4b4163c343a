/* zstd: standard frames, under the registered id. Stored values: [level]. */
#include "common/codec/zstd_context.h"

#include <zstd_errors.h>

static int level_of(const unsigned *values, size_t count)
{
    return count ? (int)values[0] : H5PRESS_ZSTD_DEFAULT_LEVEL;
}

static bool configure(const struct h5press_chunk_form *form, struct h5press_values *values,
                      struct h5press_error *error)
{
    (void)form;
    int level = level_of(values->at, values->count);
    if (!h5press_check_level(level, H5PRESS_ZSTD_MIN_LEVEL, H5PRESS_ZSTD_MAX_LEVEL, error))
        return false;
    /* netCDF refuses any other number of values. */
    *values = (struct h5press_values){1, {(unsigned)level}};
    return true;
}

static bool encode(const struct h5press_call *call, const uint8_t *in, size_t size, uint8_t *out,
                   size_t *out_size)
{
    /* At the fast levels, a large chunk goes about 5% faster through newly cleared match tables
     * than through used ones, and only a new context has those. */
    int level = level_of(call->values, call->count);
    bool wants_fresh = size >= 512 * KIB && level <= H5PRESS_ZSTD_DEFAULT_LEVEL;
    ZSTD_CCtx *fresh = wants_fresh ? ZSTD_createCCtx() : NULL;
    ZSTD_CCtx *context = wants_fresh ? fresh : h5press_zstd_compressor(call, level);
    if (!context)
        return h5press_fail_because(H5PRESS_CAUSE_MEMORY, call->error,
                                    "out of memory for a codec context");
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    *out_size = ZSTD_compress2(context, out, *out_size, in, size);
    ZSTD_freeCCtx(fresh);
    return h5press_zstd_check(call, *out_size);
}

/* Adds up the frames' content sizes. If one has none, the sum is only a hint. */
static bool estimate(const struct h5press_call *call, const uint8_t *in, size_t size,
                     struct h5press_estimate *result)
{
    result->exact = true;
    while (size > 0) {
        size_t frame = ZSTD_findFrameCompressedSize(in, size);
        if (!h5press_zstd_check(call, frame))
            return false;
        unsigned long long content = ZSTD_getFrameContentSize(in, frame);
        if (content == ZSTD_CONTENTSIZE_UNKNOWN)
            result->exact = false;
        else if (content > h5press_zstd_max_decoded(frame))
            return h5press_fail(call->error, "damaged chunk: a frame of %zu bytes cannot hold %llu",
                                frame, content);
        else
            result->bytes += content;
        in += frame;
        size -= frame;
    }
    if (!result->exact)
        result->bytes = min_u64(result->bytes, H5PRESS_MAX_CHUNK);
    return true;
}

static enum h5press_outcome decode(const struct h5press_call *call, const uint8_t *in, size_t size,
                                   uint8_t *out, size_t *out_size)
{
    ZSTD_DCtx *context = h5press_zstd_decompressor(call);
    if (!context)
        return H5PRESS_FAILED;
    *out_size = ZSTD_decompressDCtx(context, out, *out_size, in, size);
    if (ZSTD_getErrorCode(*out_size) == ZSTD_error_dstSize_tooSmall)
        return H5PRESS_NO_ROOM;
    return h5press_zstd_check(call, *out_size) ? H5PRESS_DECODED : H5PRESS_FAILED;
}

static bool measure(const struct h5press_call *call, const uint8_t *in, size_t size,
                    uint64_t *decoded)
{
    uint8_t sink[32 * KIB];
    ZSTD_DCtx *context = h5press_zstd_decompressor(call);
    if (!context || !h5press_zstd_check(call, ZSTD_DCtx_reset(context, ZSTD_reset_session_only)))
        return false;
    ZSTD_inBuffer input = {in, size, 0};
    *decoded = 0;
    while (*decoded <= H5PRESS_MAX_CHUNK) {
        ZSTD_outBuffer output = {sink, sizeof sink, 0};
        if (!h5press_zstd_check(call, ZSTD_decompressStream(context, &output, &input)))
            return false;
        *decoded += output.pos;
        if (input.pos == size && output.pos < sizeof sink)
            break;
    }
    return true;
}

static const struct h5press_recipe recipes[] = {
    {"zstd", H5PRESS_ZSTD_MIN_LEVEL, H5PRESS_ZSTD_MAX_LEVEL, H5PRESS_ZSTD_DEFAULT_LEVEL,
     .wants_shuffle = true},
};

const struct h5press_filter h5press_zstd_filter = {
    .id = H5PRESS_ID_ZSTD,
    .name = "h5press zstd",
    .recipes = recipes,
    .recipe_count = COUNT_OF(recipes),
    .configure = configure,
    .bound = ZSTD_compressBound,
    .encode = encode,
    .estimate = estimate,
    .decode = decode,
    .measure = measure,
};
