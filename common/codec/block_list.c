#include "common/codec/block_list.h"

#include "common/codec/steps.h"

enum { CHUNK_SIZE_BYTES = 8, BLOCK_SIZE_BYTES = 4 };

/* A block of noise and its length add under 32 bytes and 1/255: a quarter of the least block. */
size_t h5press_block_list_bound(size_t size)
{
    return size + size / 4 + KIB;
}

uint8_t *h5press_block_list_put_header(uint8_t *out, size_t chunk_bytes, size_t block_bytes)
{
    store_be(out, chunk_bytes, CHUNK_SIZE_BYTES);
    store_be(out + CHUNK_SIZE_BYTES, block_bytes, BLOCK_SIZE_BYTES);
    return out + H5PRESS_LIST_HEADER_BYTES;
}

uint8_t *h5press_block_list_put_length(uint8_t *at, size_t length)
{
    store_be(at, length, H5PRESS_BLOCK_PREFIX_BYTES);
    return at + H5PRESS_BLOCK_PREFIX_BYTES + length;
}

bool h5press_block_list_open(struct h5press_block_list *list, const uint8_t *in, size_t size,
                             struct h5press_error *error)
{
    if (size < H5PRESS_LIST_HEADER_BYTES)
        return h5press_fail(error, "damaged chunk: %zu bytes are too few for a header", size);
    uint64_t chunk_bytes = load_be(in, CHUNK_SIZE_BYTES);
    if (!h5press_check_chunk_size(chunk_bytes, error))
        return h5press_fail(error, "damaged chunk: by its header, %s", error->text);
    *list = (struct h5press_block_list){
        .chunk_bytes = (size_t)chunk_bytes,
        .block_bytes = (size_t)load_be(in + CHUNK_SIZE_BYTES, BLOCK_SIZE_BYTES),
        .at = in + H5PRESS_LIST_HEADER_BYTES,
        .left = size - H5PRESS_LIST_HEADER_BYTES,
    };
    return true;
}

static bool refuse_short(const struct h5press_block_list *list, struct h5press_error *error)
{
    return h5press_fail(error, "damaged chunk: it ends before the %zu bytes that its header gives",
                        list->chunk_bytes);
}

bool h5press_block_list_next(struct h5press_block_list *list, size_t decoded, unsigned max_ratio,
                             struct h5press_stored_block *block, struct h5press_error *error)
{
    if (list->left < H5PRESS_BLOCK_PREFIX_BYTES)
        return refuse_short(list, error);
    uint64_t length = load_be(list->at, H5PRESS_BLOCK_PREFIX_BYTES);
    if (length > list->left - H5PRESS_BLOCK_PREFIX_BYTES)
        return refuse_short(list, error);
    if (decoded > length * max_ratio || max_u64(decoded, length) > INT32_MAX)
        return h5press_fail(error, "damaged chunk: a block of %zu bytes cannot hold %zu",
                            (size_t)length, decoded);
    *block = (struct h5press_stored_block){list->at + H5PRESS_BLOCK_PREFIX_BYTES, (size_t)length};
    list->at = block->data + block->length;
    list->left -= H5PRESS_BLOCK_PREFIX_BYTES + block->length;
    return true;
}

static bool is_all_blocks(const uint8_t *at, size_t left)
{
    while (left > H5PRESS_BLOCK_PREFIX_BYTES) {
        uint64_t length = load_be(at, H5PRESS_BLOCK_PREFIX_BYTES);
        if (length == 0 || length > left - H5PRESS_BLOCK_PREFIX_BYTES)
            return false;
        at += H5PRESS_BLOCK_PREFIX_BYTES + length;
        left -= H5PRESS_BLOCK_PREFIX_BYTES + length;
    }
    return left == 0;
}

bool h5press_block_list_close(const struct h5press_block_list *list, size_t tail,
                              struct h5press_error *error)
{
    if (list->left > tail && is_all_blocks(list->at, list->left - tail))
        return h5press_fail(error,
                            "damaged chunk: it goes on past the %zu bytes that its header gives",
                            list->chunk_bytes);
    return list->left >= tail || refuse_short(list, error);
}
