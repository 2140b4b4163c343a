/* The numbers behind h5press_advise(), which repack and inspect go by too. */
#pragma once

#include "common/util.h"

/* Below this, codecs lose ratio and each chunk's fixed costs show. */
#define H5PRESS_MIN_COMPRESSED_CHUNK (64 * KIB)
/* HDF5's chunk cache before 2.0. A larger chunk is decoded again for every access. */
#define H5PRESS_DEFAULT_CACHE MIB
/* For object stores: chunks of 1 to 4 MiB, in pages of up to 16 MiB that hold several. */
#define H5PRESS_MAX_CLOUD_CHUNK (4 * MIB)
#define H5PRESS_MAX_CLOUD_PAGE (16 * MIB)

/* The block size of the file system that holds `path`, or would hold it; 0 if that is unknown. */
size_t h5press_block_size(const char *path);

/* Hash slots for a cache of that many chunks: a prime, and ample, as a collision evicts. */
size_t h5press_cache_slots(uint64_t chunks);
