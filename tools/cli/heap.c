#include "tools/cli/heap.h"

#include "common/os/os.h"

#include <malloc.h>
#include <stdlib.h>

/* The two thresholds are those that glibc rises to by itself, in a program that runs for long. */
enum { LARGEST_BLOCK_ON_HEAP = 32 << 20, KEPT_WHEN_FREE = 64 << 20, IN_HUGE_PAGES = 30 << 20 };

void tune_heap(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK_ON_HEAP);
    mallopt(M_TRIM_THRESHOLD, KEPT_WHEN_FREE);
    /* The advice outlasts the block, whose addresses serve the allocations that follow. */
    void *block = malloc(IN_HUGE_PAGES);
    if (block)
        h5press_os_will_fill(block, IN_HUGE_PAGES);
    free(block);
#endif
}
