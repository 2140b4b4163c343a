#pragma once

/*
 * Has malloc() reuse freed blocks of some megabytes, which it would otherwise give back to the
 * kernel and map again, page by page. See mallopt(3).
 * It can keep 64 MiB that was freed, so it is not for a user who has limited the memory.
 */
void tune_heap(void);
