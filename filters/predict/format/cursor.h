/* Bounded reading and writing of bytes and varints. A failure sticks, so callers check once. */
#pragma once

#include "common/util.h"

enum { MAX_VARINT = 10 };

struct reader {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

struct writer {
    uint8_t *at;
    uint8_t *end;
    bool failed;
};

static inline size_t bytes_left(const struct reader *reader)
{
    return (size_t)(reader->end - reader->at);
}

static inline size_t room_left(const struct writer *writer)
{
    return (size_t)(writer->end - writer->at);
}

/* Steps over `size` bytes and returns their start, or NULL. */
static inline const uint8_t *get_bytes(struct reader *reader, uint64_t size)
{
    if (size > bytes_left(reader)) {
        reader->failed = true;
        return NULL;
    }
    reader->at += size;
    return reader->at - size;
}

static inline uint64_t get_le(struct reader *reader, size_t size)
{
    const uint8_t *bytes = get_bytes(reader, size);
    return bytes ? load_le(bytes, size) : 0;
}

static inline uint64_t get_varint(struct reader *reader)
{
    enum { TOP_BIT = 63 };
    uint64_t value = 0;
    for (unsigned shift = 0; shift < TOP_BIT; shift += 7) {
        uint64_t byte = get_le(reader, 1);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    uint64_t top = get_le(reader, 1);
    reader->failed |= top > 1;
    return top > 1 ? 0 : value | top << TOP_BIT;
}

/* A varint above `most` fails the reader. A reader that has failed gives 0. */
static inline uint32_t get_varint_up_to(struct reader *reader, uint32_t most)
{
    uint64_t value = get_varint(reader);
    reader->failed |= value > most;
    return reader->failed ? 0 : (uint32_t)value;
}

/* Steps over `size` bytes and returns a reader of them, which has failed if they are not there. */
static inline struct reader get_section(struct reader *reader, uint64_t size)
{
    const uint8_t *start = reader->at;
    get_bytes(reader, size);
    return (struct reader){start, reader->at, reader->failed};
}

static inline void put_bytes(struct writer *writer, const void *bytes, size_t size)
{
    if (size > room_left(writer)) {
        writer->failed = true;
        return;
    }
    memcpy(writer->at, bytes, size);
    writer->at += size;
}

static inline void put_le(struct writer *writer, uint64_t value, size_t size)
{
    uint8_t bytes[8];
    store_le(bytes, value, size);
    put_bytes(writer, bytes, size);
}

static inline void put_varint(struct writer *writer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        put_le(writer, value | 0x80, 1);
    put_le(writer, value, 1);
}

/* 0, -1, 1, -2, 2 as 0, 1, 2, 3, 4, and back. */
static inline uint32_t zigzag(uint32_t value)
{
    return value << 1 ^ (uint32_t)((int32_t)value >> 31);
}

static inline uint32_t unzigzag(uint32_t code)
{
    return code >> 1 ^ -(code & 1);
}
