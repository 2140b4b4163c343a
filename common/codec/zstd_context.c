#include "common/codec/zstd_context.h"

#include <zstd_errors.h>

static void *create_compressor(void)
{
    return ZSTD_createCCtx();
}

static void destroy_compressor(void *context)
{
    ZSTD_freeCCtx(context);
}

static size_t compressor_size(const void *context)
{
    return ZSTD_sizeof_CCtx(context);
}

static void *create_decompressor(void)
{
    return ZSTD_createDCtx();
}

static void destroy_decompressor(void *context)
{
    ZSTD_freeDCtx(context);
}

static size_t decompressor_size(const void *context)
{
    return ZSTD_sizeof_DCtx(context);
}

ZSTD_CCtx *h5press_zstd_compressor(const struct h5press_call *call, int level)
{
    static const struct h5press_context_type type = {create_compressor, destroy_compressor,
                                                     compressor_size};
    ZSTD_CCtx *context = h5press_context(call->workspace, &type, call->error);
    bool ready =
        context &&
        h5press_zstd_check(call, ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters)) &&
        h5press_zstd_check(call, ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level));
    return ready ? context : NULL;
}

ZSTD_DCtx *h5press_zstd_decompressor(const struct h5press_call *call)
{
    static const struct h5press_context_type type = {create_decompressor, destroy_decompressor,
                                                     decompressor_size};
    return h5press_context(call->workspace, &type, call->error);
}

bool h5press_zstd_check(const struct h5press_call *call, size_t result)
{
    if (!ZSTD_isError(result))
        return true;
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return h5press_fail_because(H5PRESS_CAUSE_MEMORY, call->error, "out of memory in zstd");
    return h5press_fail(call->error, "damaged chunk: %s", ZSTD_getErrorName(result));
}
