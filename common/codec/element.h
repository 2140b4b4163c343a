/* How the elements of a chunk lie in the buffer that a filter sees, and access to them. */
#pragma once

#include "common/util.h"

enum h5press_kind {
    H5PRESS_OPAQUE,   /* anything else: strings, another filter's output, and see members.h */
    H5PRESS_UNSIGNED, /* 1 to 8 bytes */
    H5PRESS_SIGNED,   /* 1 to 8 bytes, two's complement */
    H5PRESS_FLOAT,    /* IEEE binary32 or binary64 */
};

struct h5press_element {
    enum h5press_kind kind;
    size_t size;
    bool big_endian;
    bool shuffled; /* HDF5's shuffle has run over the whole buffer */
    bool has_fill; /* the fill value is a number other than zero */
    uint64_t fill; /* its bits */
};

/*
 * The form in a filter's stored values: a type word, then the low and high words of the fill.
 * Type word: bits 0-1 kind, 2 big-endian, 3 shuffled, 4 has fill, 8-31 size.
 */
enum { H5PRESS_ELEMENT_VALUES = 3 };
#define H5PRESS_MAX_ELEMENT_SIZE ((size_t)0xFFFFFF)
void h5press_element_pack(const struct h5press_element *element, unsigned *values);

/* Returns false if the values describe no possible element. */
bool h5press_element_unpack(struct h5press_element *element, const unsigned *values);
bool h5press_element_is_valid(const struct h5press_element *element);

/* Sets a number's fill from one element in its own byte order. Zero of either sign is no fill. */
void h5press_element_set_fill(struct h5press_element *element, const void *fill);

/* Whether the buffer is already an array in this machine's byte order. */
static inline bool h5press_element_is_native(const struct h5press_element *element)
{
    return !element->shuffled && element->big_endian == HOST_IS_BIG_ENDIAN;
}

/*
 * Copies elements [first, first + count) of a buffer of `bytes` bytes to or from `native`, an array
 * in this machine's byte order. Storing clobbers `native`.
 */
void h5press_elements_load(const struct h5press_element *element, const uint8_t *buffer,
                           size_t bytes, size_t first, size_t count, uint8_t *native);
void h5press_elements_store(const struct h5press_element *element, uint8_t *buffer, size_t bytes,
                            size_t first, size_t count, uint8_t *native);
