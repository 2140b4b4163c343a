#include "filters/predict/entropy/streams.h"

#define ZSTD_STATIC_LINKING_ONLY /* for the names of the literal mode; no function is taken */
#include "common/codec/zstd_context.h"

#include <zstd_errors.h>

enum { MIN_CODED = 48 }; /* below this, a frame's own bytes outweigh any gain */

static const int zstd_levels[] = {
    /* At its fastest level zstd steps over a whole block without looking for matches. */
    [CODE_SYMBOLS] = -ZSTD_BLOCKSIZE_MAX,
    [CODE_MATCHES] = 1,
    [CODE_MORE_MATCHES] = 3,
};

/*
 * At negative levels zstd leaves literals uncoded, unless a parameter that it calls experimental
 * says otherwise. Returns false if this release of zstd refuses that.
 */
static bool ask_for_huffman_codes(ZSTD_CCtx *context)
{
    enum { ALWAYS_CODE_LITERALS = 1 }; /* its name differs between releases */
    return !ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_literalCompressionMode,
                                                ALWAYS_CODE_LITERALS)) &&
           !ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, ZSTD_HASHLOG_MIN));
}

static ZSTD_CCtx *compressor_for(const struct h5press_call *call, enum coding coding)
{
    ZSTD_CCtx *context = h5press_zstd_compressor(call, zstd_levels[coding]);
    /* A positive level codes its literals unasked: slower, but the chunk stays small. */
    if (context && coding == CODE_SYMBOLS && !ask_for_huffman_codes(context))
        context = h5press_zstd_compressor(call, zstd_levels[CODE_MATCHES]);
    bool ready = context && h5press_zstd_check(
                                call, ZSTD_CCtx_setParameter(context, ZSTD_c_contentSizeFlag, 0));
    return ready ? context : NULL;
}

size_t h5press_frame_bound(size_t length)
{
    return ZSTD_compressBound(length);
}

uint64_t h5press_frame_max_decoded(size_t size)
{
    return h5press_zstd_max_decoded(size);
}

bool h5press_frame_write(const struct h5press_call *call, enum coding coding, const uint8_t *data,
                         size_t length, uint8_t *out, size_t *size)
{
    ZSTD_CCtx *context = compressor_for(call, coding);
    if (!context)
        return false;
    size_t result = ZSTD_compress2(context, out, *size, data, length);
    *size = ZSTD_isError(result) ? 0 : result;
    return ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall ||
           h5press_zstd_check(call, result);
}

bool h5press_frame_read(const struct h5press_call *call, const uint8_t *frame, size_t size,
                        uint8_t *data, size_t length)
{
    ZSTD_DCtx *context = h5press_zstd_decompressor(call);
    if (!context)
        return false;
    size_t result = ZSTD_decompressDCtx(context, data, length, frame, size);
    return h5press_zstd_check(call, result) &&
           (result == length || h5press_fail(call->error, "damaged chunk: a frame is too short"));
}

/* Codes the stream at `frame`. *stored is its length there, or 0 if that gained nothing. */
static bool code_stream(const struct h5press_call *call, const uint8_t *data, size_t size,
                        enum coding coding, uint8_t *frame, size_t room, size_t *stored)
{
    *stored = room;
    if (!h5press_frame_write(call, coding, data, size, frame, stored))
        return false;
    /* A Huffman code spends at least a bit on a symbol, which hurts below two. */
    if (coding == CODE_SYMBOLS && *stored > 0 && *stored < size / 4) {
        size_t second = room - *stored;
        if (!h5press_frame_write(call, CODE_MATCHES, data, size, frame + *stored, &second))
            return false;
        if (second > 0 && second < *stored) {
            memmove(frame, frame + *stored, second);
            *stored = second;
        }
    }
    if (*stored >= size)
        *stored = 0;
    return true;
}

bool h5press_stream_write(const struct h5press_call *call, struct writer *out, const uint8_t *data,
                          size_t size, enum coding coding)
{
    if (size == 0 || out->failed)
        return true;
    /* The frame is made past the room for its length, and then moved down. */
    size_t stored = 0;
    if (size >= MIN_CODED && room_left(out) > MAX_VARINT &&
        !code_stream(call, data, size, coding, out->at + MAX_VARINT, room_left(out) - MAX_VARINT,
                     &stored))
        return false;
    if (stored == 0) {
        put_varint(out, 0);
        put_bytes(out, data, size);
        return true;
    }
    const uint8_t *frame = out->at + MAX_VARINT;
    put_varint(out, stored);
    memmove(out->at, frame, stored);
    out->at += stored;
    return true;
}

bool h5press_stream_read(const struct h5press_call *call, struct reader *in, uint8_t *data,
                         size_t size)
{
    if (size == 0)
        return true;
    uint64_t stored = get_varint(in);
    const uint8_t *bytes = get_bytes(in, stored ? stored : size);
    if (!bytes || in->failed)
        return h5press_fail(call->error, "damaged chunk: a stream runs past the end");
    if (stored)
        return h5press_frame_read(call, bytes, stored, data, size);
    memcpy(data, bytes, size);
    return true;
}
