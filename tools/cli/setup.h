/* Sets up the process for long work on files. */
#pragma once

/*
 * Has the listed files removed by every signal that ends the process and can be caught, and by
 * exit(). The process still ends by that signal. One that is ignored, as under nohup, stays
 * ignored. Workers inherit all this, and a signal ends them before it ends their parent.
 */
void remove_on_termination(void);

/*
 * Has malloc() reuse freed blocks of some megabytes, which it would otherwise give back to the
 * kernel and map again, page by page. See mallopt(3).
 * It can keep 64 MiB that was freed, so it is not for a user who has limited the memory.
 */
void tune_heap(void);
