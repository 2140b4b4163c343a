#include "tools/cli/heap.h"

#include <hdf5.h>
#include <malloc.h>

/* The two thresholds are those that glibc rises to by itself, in a program that runs for long. */
enum { LARGEST_BLOCK_ON_HEAP = 32 << 20, KEPT_WHEN_FREE = 64 << 20 };

void tune_heap(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK_ON_HEAP);
    mallopt(M_TRIM_THRESHOLD, KEPT_WHEN_FREE);
#endif
    /* HDF5 keeps 64 KiB of each kind of small structure for reuse. A copy's open datasets take
     * more. */
    enum { IN_ALL = 16 << 20, OF_A_KIND = 4 << 20 };
    H5set_free_list_limits(IN_ALL, OF_A_KIND, IN_ALL, OF_A_KIND, IN_ALL, OF_A_KIND);
}
