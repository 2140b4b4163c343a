#pragma once

/*
 * Makes the heap cheap to fill, for this process and those that it forks. Without it, a third of
 * the time for a file of a few megabytes goes to the kernel, which maps memory page by page.
 * It can keep 64 MiB that was freed, so it is not for a user who has limited the memory.
 */
void tune_heap(void);
