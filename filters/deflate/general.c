#include "filters/deflate/general.h"

#include "filters/deflate/stream.h"

#include <libdeflate.h>
#include <stdlib.h>

#ifdef H5PRESS_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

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

size_t h5press_run_libdeflate(const struct h5press_call *call, int level, const uint8_t *in,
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
const bool h5press_have_isal = true;

struct isal {
    struct isal_zstream stream;
    /* A small buffer makes short blocks, whose codes follow the byte planes closely. */
    uint8_t tokens[ISAL_DEF_LVL2_SMALL];
};

static void *create_isal(void)
{
    return calloc(1, sizeof(struct isal));
}

size_t h5press_run_isal(const struct h5press_call *call, const uint8_t *in, size_t size,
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
#else
const bool h5press_have_isal = false;

size_t h5press_run_isal(const struct h5press_call *call, const uint8_t *in, size_t size,
                        uint8_t *out, size_t room)
{
    (void)call;
    (void)in;
    (void)size;
    (void)out;
    (void)room;
    return 0;
}
#endif
