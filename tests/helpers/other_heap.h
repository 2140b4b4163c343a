/* A heap that is not malloc()'s, as HDF5's may be on Windows. Mixing the two up aborts. */
#pragma once

#include "tests/helpers/support.h"

/* Each block lies this far into one from malloc(), after a mark. */
enum { BLOCK_OFFSET = 16 };
static const char block_mark[BLOCK_OFFSET] = "the other heap";

static size_t blocks_alive;
static size_t blocks_made;

static inline void *other_allocate(size_t size, bool clear)
{
    char *block = clear ? calloc(1, BLOCK_OFFSET + size) : malloc(BLOCK_OFFSET + size);
    REQUIRE(block);
    memcpy(block, block_mark, BLOCK_OFFSET);
    blocks_alive++;
    blocks_made++;
    return block + BLOCK_OFFSET;
}

static inline int other_release(void *memory)
{
    if (!memory)
        return 0;
    char *block = (char *)memory - BLOCK_OFFSET;
    REQUIRE(memcmp(block, block_mark, BLOCK_OFFSET) == 0);
    blocks_alive--;
    free(block);
    return 0;
}

/* A copy on the other heap, with no room to spare. */
static inline void *other_copy(const void *data, size_t size)
{
    return memcpy(other_allocate(size, false), data, size);
}
