#include "filters/deflate/stream.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <zlib.h>

#define DAMAGED "damaged chunk: not a whole zlib stream with a matching checksum"

static void *create_decompressor(void)
{
    return libdeflate_alloc_decompressor();
}

static void destroy_decompressor(void *context)
{
    libdeflate_free_decompressor(context);
}

enum h5press_outcome h5press_deflate_decode(const struct h5press_call *call, const uint8_t *in,
                                            size_t size, uint8_t *out, size_t *out_size)
{
    static const struct h5press_context_type type = {create_decompressor, destroy_decompressor,
                                                     NULL};
    struct libdeflate_decompressor *decompressor =
        h5press_context(call->workspace, &type, call->error);
    if (!decompressor)
        return H5PRESS_FAILED;
    /* Bytes after the stream are ignored, as by zlib: old HDF5 stores such tails beside nbit. */
    size_t used = 0;
    enum libdeflate_result result =
        libdeflate_zlib_decompress_ex(decompressor, in, size, out, *out_size, &used, out_size);
    if (result == LIBDEFLATE_SUCCESS)
        return H5PRESS_DECODED;
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        return H5PRESS_NO_ROOM;
    h5press_set_error(call->error, DAMAGED);
    return H5PRESS_FAILED;
}

/* libdeflate cannot stream, so zlib does this. */
bool h5press_deflate_measure(const struct h5press_call *call, const uint8_t *in, size_t size,
                             uint64_t *decoded)
{
    uint8_t sink[32 * KIB];
    z_stream stream = {.next_in = in};
    int status = inflateInit(&stream);
    *decoded = 0;
    while (status == Z_OK && *decoded <= H5PRESS_MAX_CHUNK) {
        stream.avail_in = (uInt)min_u64(size - (size_t)(stream.next_in - in), UINT32_MAX);
        stream.next_out = sink;
        stream.avail_out = sizeof sink;
        status = inflate(&stream, Z_NO_FLUSH);
        *decoded += sizeof sink - stream.avail_out;
    }
    inflateEnd(&stream);
    if (status == Z_MEM_ERROR)
        return h5press_fail_because(H5PRESS_CAUSE_MEMORY, call->error, "out of memory in zlib");
    return status == Z_OK || status == Z_STREAM_END || h5press_fail(call->error, DAMAGED);
}
