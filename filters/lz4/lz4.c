/*
 * lz4: a list of LZ4 blocks, under the registered id. A block that is stored at its decoded length
 * is not compressed. Stored values: none, or [block bytes], where 0 means the whole chunk.
 */
#include "common/codec/block_list.h"

#include <lz4.h>

enum { FILTER_ID = 32004 };

static bool configure(const struct h5press_chunk_form *form, struct h5press_values *values,
                      struct h5press_error *error)
{
    (void)form;
    if (values->count > 0 && values->at[0] > LZ4_MAX_INPUT_SIZE)
        return h5press_fail(error, "a block of %u bytes is too large; use 0 to %d", values->at[0],
                            LZ4_MAX_INPUT_SIZE);
    return true;
}

static size_t block_bytes_of(const struct h5press_call *call, size_t chunk_bytes)
{
    size_t asked = call->count > 0 && call->values[0] > 0 ? call->values[0] : chunk_bytes;
    size_t allowed = min_u64(max_u64(asked, H5PRESS_MIN_BLOCK_BYTES), H5PRESS_MAX_BLOCK_BYTES);
    return min_u64(allowed, chunk_bytes);
}

static bool encode(const struct h5press_call *call, const uint8_t *in, size_t size, uint8_t *out,
                   size_t *out_size)
{
    size_t block_bytes = block_bytes_of(call, size);
    uint8_t *at = h5press_block_list_put_header(out, size, block_bytes);
    for (size_t done = 0; done < size; done += block_bytes) {
        int bytes = (int)min_u64(block_bytes, size - done);
        uint8_t *block = at + H5PRESS_BLOCK_PREFIX_BYTES;
        int length = LZ4_compress_default((const char *)in + done, (char *)block, bytes,
                                          LZ4_compressBound(bytes));
        if (length <= 0 || length >= bytes) {
            length = bytes;
            memcpy(block, in + done, (size_t)bytes);
        }
        at = h5press_block_list_put_length(at, (size_t)length);
    }
    *out_size = (size_t)(at - out);
    return true;
}

static bool decode_block(struct h5press_stored_block block, uint8_t *out, size_t bytes,
                         struct h5press_error *error)
{
    if (block.length == bytes) {
        memcpy(out, block.data, bytes);
        return true;
    }
    int decoded =
        LZ4_decompress_safe((const char *)block.data, (char *)out, (int)block.length, (int)bytes);
    return decoded == (int)bytes ||
           h5press_fail(error, "damaged chunk: a block does not decode to %zu bytes", bytes);
}

/* Checks the length of every block, and decodes it unless `out` is NULL. */
static bool read_blocks(struct h5press_block_list list, uint8_t *out, struct h5press_error *error)
{
    if (list.block_bytes == 0)
        return h5press_fail(error, "damaged chunk: its header gives blocks of 0 bytes");
    for (size_t done = 0; done < list.chunk_bytes;) {
        size_t bytes = min_u64(list.block_bytes, list.chunk_bytes - done);
        struct h5press_stored_block block;
        if (!h5press_block_list_next(&list, bytes, H5PRESS_LZ4_MAX_RATIO, &block, error))
            return false;
        if (out && !decode_block(block, out + done, bytes, error))
            return false;
        done += bytes;
    }
    return h5press_block_list_close(&list, 0, error);
}

static bool estimate(const struct h5press_call *call, const uint8_t *in, size_t size,
                     struct h5press_estimate *result)
{
    struct h5press_block_list list;
    if (!h5press_block_list_open(&list, in, size, call->error))
        return false;
    *result = (struct h5press_estimate){list.chunk_bytes, true};
    return read_blocks(list, NULL, call->error);
}

static enum h5press_outcome decode(const struct h5press_call *call, const uint8_t *in, size_t size,
                                   uint8_t *out, size_t *out_size)
{
    struct h5press_block_list list;
    if (!h5press_block_list_open(&list, in, size, call->error))
        return H5PRESS_FAILED;
    if (list.chunk_bytes > *out_size)
        return H5PRESS_NO_ROOM;
    *out_size = list.chunk_bytes;
    return read_blocks(list, out, call->error) ? H5PRESS_DECODED : H5PRESS_FAILED;
}

static struct h5press_values one_block(int level, struct h5press_rounding rounding)
{
    (void)level;
    (void)rounding;
    return (struct h5press_values){1, {0}};
}

static const struct h5press_recipe recipes[] = {
    {"lz4", .wants_shuffle = true, .is_not_compared = true, .values = one_block},
};

const struct h5press_filter h5press_lz4_filter = {
    .id = FILTER_ID,
    .name = "lz4",
    .recipes = recipes,
    .recipe_count = COUNT_OF(recipes),
    .configure = configure,
    .bound = h5press_block_list_bound,
    .encode = encode,
    .estimate = estimate,
    .decode = decode,
};
