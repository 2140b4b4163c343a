/* The check that the unit tests and the fuzzer of deflate's compressor share. */
#pragma once

#include "common/kernels/cpu.h"
#include "filters/deflate/stream.h"
#include "filters/deflate/stretches.h"
#include "tests/helpers/support.h"

#define ZLIB_CONST
#include <zlib.h>

/* Requires that zlib's own inflate uses up exactly these raw blocks, and gives `expected`. */
static inline void require_inflates_to(const uint8_t *blocks, size_t length,
                                       const uint8_t *expected, size_t size)
{
    uint8_t *back = malloc(size + 1);
    z_stream stream = {
        .next_in = blocks, .avail_in = (uInt)length, .next_out = back, .avail_out = (uInt)size + 1};
    REQUIRE(back && inflateInit2(&stream, -MAX_WBITS) == Z_OK);
    REQUIRE(inflate(&stream, Z_FINISH) == Z_STREAM_END);
    REQUIRE(stream.total_in == length && stream.total_out == size);
    REQUIRE(memcmp(back, expected, size) == 0);
    inflateEnd(&stream);
    free(back);
}

/*
 * Compresses by stretches, whatever the layout, with every instruction set. All must give the same
 * blocks, though each finds the workspace as the one before left it, and zlib must agree. The
 * buffers have no byte to spare, so that sanitizers see any overrun. The caller frees the result.
 */
static inline struct h5press_buffer checked_stretches(struct h5press_deflate_effort effort,
                                                      const uint8_t *data, size_t size)
{
    enum { ZLIB_HEADER_BYTES = 2 };
    static struct h5press_workspace *workspace;
    if (!workspace)
        workspace = h5press_workspace_create();
    struct h5press_error error;
    struct h5press_call call = {.workspace = workspace, .error = &error};
    struct h5press_buffer in = buffer_of(data, size, size);
    struct h5press_buffer first = {0};
    size_t room = h5press_deflate_bound(size) - ZLIB_HEADER_BYTES;
    for (int set = 0; set < H5PRESS_SETS; set++) {
        if (!h5press_use_set((enum h5press_set)set))
            continue;
        uint8_t *out = malloc(room);
        REQUIRE(out);
        size_t length = h5press_deflate_stretches(&call, effort, in.data, size, out);
        REQUIRE(length > 0 && length < room);
        if (first.data) {
            REQUIRE(length == first.size && memcmp(out, first.data, length) == 0);
            free(out);
        } else {
            first = (struct h5press_buffer){.data = out, .size = length};
        }
    }
    require_inflates_to(first.data, first.size, data, size);
    free(in.data);
    return first;
}
