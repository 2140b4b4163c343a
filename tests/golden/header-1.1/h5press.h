/*
 * h5press: fast, exact HDF5 filters. BSD-3-Clause.
 *
 * libh5press is not linked to HDF5. It uses the libhdf5 that the calling program uses, of any
 * release from 1.10.3. Functions that return herr_t give 0 on success and -1 on failure; they print
 * nothing, and h5press_last_error() then gives the cause.
 */
#ifndef H5PRESS_H
#define H5PRESS_H

#include <hdf5.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef _WIN32
#define H5PRESS_API __attribute__((visibility("default")))
#elif defined(H5PRESS_BUILDING_LIBRARY)
#define H5PRESS_API __declspec(dllexport)
#else
#define H5PRESS_API
#endif

/* Registered with The HDF Group, and shared with other plugins. */
#define H5PRESS_FILTER_ZSTD 32015
#define H5PRESS_FILTER_BITROUND 32032
/* So are these. A build leaves out any whose library it does not find. */
#define H5PRESS_FILTER_BZIP2 307
#define H5PRESS_FILTER_LZF 32000
#define H5PRESS_FILTER_BLOSC 32001
#define H5PRESS_FILTER_LZ4 32004
#define H5PRESS_FILTER_BITSHUFFLE 32008
/* From the private range. A file that uses one needs h5press to be read. */
#define H5PRESS_FILTER_DEFLATE 48501
#define H5PRESS_FILTER_QUANTIZE 48502
#define H5PRESS_FILTER_PASSTHROUGH 48503
#define H5PRESS_FILTER_PREDICT 48504

/* The modes of predict. */
#define H5PRESS_LOSSLESS 0
#define H5PRESS_DIGITS 1
#define H5PRESS_BITS 2
/* An absolute bound. The precision is the bits of a float32. */
#define H5PRESS_ERROR 3

/* The levels of predict. */
#define H5PRESS_LEVEL_FAST 1
#define H5PRESS_LEVEL_SMALL 2

/* The compressors of bitshuffle. */
#define H5PRESS_BITSHUFFLE_NONE 0
#define H5PRESS_BITSHUFFLE_LZ4 2
#define H5PRESS_BITSHUFFLE_ZSTD 3

/* The compressors of Blosc, and its shuffles. */
#define H5PRESS_BLOSC_BLOSCLZ 0
#define H5PRESS_BLOSC_LZ4 1
#define H5PRESS_BLOSC_LZ4HC 2
#define H5PRESS_BLOSC_SNAPPY 3
#define H5PRESS_BLOSC_ZLIB 4
#define H5PRESS_BLOSC_ZSTD 5
#define H5PRESS_BLOSC_NOSHUFFLE 0
#define H5PRESS_BLOSC_SHUFFLE 1
#define H5PRESS_BLOSC_BITSHUFFLE 2

/* Such as "1.1.0". */
H5PRESS_API const char *h5press_version(void);

/* Why the last failing h5press call on this thread failed. Never NULL. */
H5PRESS_API const char *h5press_last_error(void);

/*
 * Registers every h5press filter with HDF5, so that no plugin path is needed. A shared id that
 * other code has already registered is left to that code. H5close undoes it.
 */
H5PRESS_API herr_t h5press_register(void);

/*
 * Each adds its filter to a dataset creation property list, as a mandatory one. The values, and the
 * filter's place in the pipeline, are checked when the dataset is created.
 */
H5PRESS_API herr_t h5press_set_deflate(hid_t dcpl, int level);   /* 0 to 12; 4 is usual */
H5PRESS_API herr_t h5press_set_zstd(hid_t dcpl, int level);      /* up to 22; 3 is usual */
H5PRESS_API herr_t h5press_set_quantize(hid_t dcpl, int digits); /* decimal places, -300 to 300 */
H5PRESS_API herr_t h5press_set_bitround(hid_t dcpl, int bits);   /* mantissa bits, 0 to 64 */
H5PRESS_API herr_t h5press_set_passthrough(hid_t dcpl);
/* `precision` is decimal places or mantissa bits, and is ignored for H5PRESS_LOSSLESS. */
H5PRESS_API herr_t h5press_set_predict(hid_t dcpl, int mode, int precision);
/* The same at a level; the one above is H5PRESS_LEVEL_FAST. */
H5PRESS_API herr_t h5press_set_predict_level(hid_t dcpl, int mode, int precision, int level);
/* No float changes by more than `error`, which must be finite and above zero. */
H5PRESS_API herr_t h5press_set_predict_error(hid_t dcpl, double error, int level);
/* `level` is zstd's, and is ignored for the other compressors. */
H5PRESS_API herr_t h5press_set_bitshuffle(hid_t dcpl, int compressor, int level);
/* `level` is 0 to 9; 5 is usual. */
H5PRESS_API herr_t h5press_set_blosc(hid_t dcpl, int compressor, int level, int shuffle);
H5PRESS_API herr_t h5press_set_bzip2(hid_t dcpl, int level); /* 1 to 9; 9 is usual */
H5PRESS_API herr_t h5press_set_lz4(hid_t dcpl);
H5PRESS_API herr_t h5press_set_lzf(hid_t dcpl);

/*
 * Replaces the code behind HDF5's built-in gzip, shuffle and fletcher32 with faster code, and
 * guards nbit and scaleoffset. Files stay standard. On failure nothing has changed, and the stock
 * filters go on working. Call it while no other thread is inside HDF5. H5close undoes it.
 */
H5PRESS_API herr_t h5press_accelerate(void);

/*
 * Read or write a box of a dataset as H5Dread and H5Dwrite do, running the filters on several
 * threads. `buffer` is a dense array of shape `count` and type `mem_type`. A NULL `start` is the
 * origin, and a NULL `count` reaches to the end. `threads` counts the calling thread; 0 means the
 * CPUs that the process may use, or OMP_NUM_THREADS if that is less.
 *
 * Only the calling thread calls HDF5. Datasets that need more than shuffle, gzip, fletcher32 and
 * the h5press filters, or a type conversion, go through H5Dread or H5Dwrite. The first error stops
 * the work and names its chunk; other chunks may have been read or written.
 */
H5PRESS_API herr_t h5press_read(hid_t dataset, hid_t mem_type, const hsize_t *start,
                                const hsize_t *count, void *buffer, unsigned threads);
H5PRESS_API herr_t h5press_write(hid_t dataset, hid_t mem_type, const hsize_t *start,
                                 const hsize_t *count, const void *buffer, unsigned threads);

/*
 * For language bindings, where a process may hold several libhdf5s: later calls on this thread use
 * the one that the loaded shared object at `path` is linked to. NULL restores the automatic choice.
 */
H5PRESS_API herr_t h5press_use_hdf5_of(const char *path);

/* How data will be read. The series axis is the append axis, or else the first. */
#define H5PRESS_ACCESS_BALANCED 0
#define H5PRESS_ACCESS_SERIES 1 /* all steps at a few points */
#define H5PRESS_ACCESS_SLICES 2 /* all points at a few steps */

#define H5PRESS_ADVISE_APPEND 1U /* the data grows along append_axis */
#define H5PRESS_ADVISE_COMPRESSED 2U
#define H5PRESS_ADVISE_CLOUD 4U    /* it will be read from an object store */
#define H5PRESS_ADVISE_PARALLEL 8U /* it is written through MPI */

/* Start from a zeroed struct. */
typedef struct h5press_workload {
    int rank;
    int append_axis;
    int access;
    unsigned flags;
    hsize_t shape[H5S_MAX_RANK]; /* along the append axis, the expected length or 0 */
    size_t element_size;
    hsize_t sync_every; /* steps between flushes; 0 if there are none */
    size_t block_size;  /* of the file system; 0 asks statvfs about `path` */
    const char *path;   /* a file or folder on that file system; NULL for the working folder */
    size_t reserved[8];
} h5press_workload;

typedef struct h5press_advice {
    hsize_t chunks[H5S_MAX_RANK];
    size_t chunk_bytes;
    size_t block_size;
    size_t cache_bytes; /* for H5Pset_chunk_cache */
    size_t cache_slots;
    size_t page_size; /* for H5Pset_file_space_page_size; 0 unless for the cloud */
    size_t page_buffer_bytes;
    int persist_free_space;
    int collective; /* writes must be collective */
    size_t reserved[8];
    int reason_count;
    struct {
        char setting[24];
        char text[232];
    } reasons[12];
} h5press_advice;

/* Chunk and cache settings for data that is yet to be written. Calls no HDF5 function. */
H5PRESS_API herr_t h5press_advise(const h5press_workload *workload, h5press_advice *advice);

#ifdef __cplusplus
}
#endif

#endif
