/*
 * h5press's codecs without HDF5. BSD-3-Clause.
 *
 * A chunk that is encoded here is the chunk that the HDF5 filter would store, so it can go to
 * H5Dwrite_chunk, and one from H5Dread_chunk can be decoded here. The process needs no libhdf5.
 *
 * The caller owns a context, which holds the settings and reusable scratch memory. One thread at a
 * time may use it, and there may be any number of them. No function prints or exits.
 */
#ifndef H5PRESS_CODEC_H
#define H5PRESS_CODEC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef _WIN32
#define H5PRESS_CODEC_API __attribute__((visibility("default")))
#elif defined(H5PRESS_BUILDING_LIBRARY)
#define H5PRESS_CODEC_API __declspec(dllexport)
#else
#define H5PRESS_CODEC_API
#endif

typedef enum h5press_status {
    H5PRESS_OK = 0,
    H5PRESS_INVALID = 1,      /* an argument or a setting is wrong */
    H5PRESS_NO_MEMORY = 2,    /* the context is still usable */
    H5PRESS_TOO_SMALL = 3,    /* the output does not fit the capacity */
    H5PRESS_DAMAGED = 4,      /* the chunk is damaged, or not of the array described */
    H5PRESS_NEWER_FORMAT = 5, /* the chunk needs a later h5press */
} h5press_status;

typedef enum h5press_type {
    H5PRESS_TYPE_BYTES = 0,    /* anything, of any size up to 16 MiB - 1 */
    H5PRESS_TYPE_UNSIGNED = 1, /* 1 to 8 bytes */
    H5PRESS_TYPE_SIGNED = 2,   /* 1 to 8 bytes */
    H5PRESS_TYPE_FLOAT = 3,    /* IEEE 754, 2, 4 or 8 bytes; those of 2 are never rounded */
    H5PRESS_TYPE_COMPLEX = 4,  /* two floats: the real part, then the imaginary one */
    H5PRESS_TYPE_COMPOUND = 5, /* any members */
    H5PRESS_TYPE_ARRAY = 6,    /* one member, which fills the element */
} h5press_type;

#define H5PRESS_MAX_RANK 32
#define H5PRESS_MAX_MEMBER_RANK 3

/* A value inside an element, or an array of them. Start from a zeroed struct. */
typedef struct h5press_member {
    h5press_type type; /* up to H5PRESS_TYPE_COMPLEX: list a nested compound's members instead */
    int big_endian;
    size_t size;   /* of one value */
    size_t offset; /* in the element */
    int rank;      /* 0 for one value */
    uint64_t shape[H5PRESS_MAX_MEMBER_RANK];
} h5press_member;

/* One chunk: a dense array in C order, of less than 4 GiB. Start from a zeroed struct. */
typedef struct h5press_array {
    h5press_type type;
    int big_endian; /* else little-endian, whatever the machine */
    size_t element_size;
    int rank;
    uint64_t shape[H5PRESS_MAX_RANK];
    const void *fill; /* one element, which rounding leaves alone; NULL for none */
    /* Of a compound or an array, in the order of their offsets. Any gaps are kept as they are. */
    const h5press_member *members;
    size_t member_count;
    size_t reserved[8];
} h5press_array;

/* The modes of rounding, as in h5press.h. */
#define H5PRESS_LOSSLESS 0
#define H5PRESS_DIGITS 1
#define H5PRESS_BITS 2
#define H5PRESS_ERROR 3

/* A zeroed struct is lossless predict at level 1. */
typedef struct h5press_settings {
    const char *codec; /* as for `h5press repack --codec`, without a level; NULL for "predict" */
    int level;         /* 0 for the codec's default */
    int shuffle;       /* the dataset has HDF5's shuffle ahead of the codec's filter */
    int mode;          /* floats are rounded first, whatever the codec */
    int precision;     /* decimal places, or mantissa bits */
    double error;      /* for H5PRESS_ERROR: no float changes by more */
    size_t reserved[8];
} h5press_settings;

typedef struct h5press_codec_context h5press_codec_context;

/* A context that can decode predict, and is not yet configured. NULL if memory ran out. */
H5PRESS_CODEC_API h5press_codec_context *h5press_codec_create(void);

/* NULL is allowed. */
H5PRESS_CODEC_API void h5press_codec_destroy(h5press_codec_context *context);

/* Why the last call on this context failed; "" if it did not. Valid until the next call. */
H5PRESS_CODEC_API const char *h5press_codec_message(const h5press_codec_context *context);

/*
 * Says what the chunks hold and how they are coded. Nothing is kept of the caller's. NULL settings
 * are zeroed ones. With a NULL array the context can only decode, chunks of any size; bitshuffle
 * always needs the array. After a failure the context is configured as before.
 */
H5PRESS_CODEC_API h5press_status h5press_codec_configure(h5press_codec_context *context,
                                                         const h5press_array *array,
                                                         const h5press_settings *settings);

/* A capacity that every encoded chunk of the configured array fits; 0 if there is no array. */
H5PRESS_CODEC_API size_t h5press_codec_bound(const h5press_codec_context *context);

/*
 * Encodes the `size` bytes of one whole chunk, and sets *length. The input is not changed, and must
 * not overlap the output. A capacity below the bound costs a copy. With H5PRESS_TOO_SMALL, *length
 * is the capacity that is needed.
 */
H5PRESS_CODEC_API h5press_status h5press_codec_encode(h5press_codec_context *context,
                                                      const void *values, size_t size, void *chunk,
                                                      size_t capacity, size_t *length);

/*
 * Tells what a chunk holds, and sets *size to the bytes that it decodes to. Either may be NULL.
 * predict records the type, and the shape without axes of length 1, or as one row where prediction
 * did not pay. Its size is above the array's only if a checksum filter ran first. Chunks of other
 * codecs are given as one row of bytes. There is no fill.
 *
 * Complex, array and compound elements are given as compounds of the numbers that were predicted
 * apart (the first 256; arrays as one row), or as bytes if none were. The members belong to the
 * context, and are valid until its next h5press_codec_peek().
 */
H5PRESS_CODEC_API h5press_status h5press_codec_peek(h5press_codec_context *context,
                                                    const void *chunk, size_t length,
                                                    h5press_array *array, size_t *size);

/*
 * Decodes a chunk to its values, never shuffled, and sets *size. Nothing is written past
 * `capacity`; after a failure the bytes below it are undefined. With H5PRESS_TOO_SMALL, *size is
 * the capacity that is needed.
 */
H5PRESS_CODEC_API h5press_status h5press_codec_decode(h5press_codec_context *context,
                                                      const void *chunk, size_t length,
                                                      void *values, size_t capacity, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
