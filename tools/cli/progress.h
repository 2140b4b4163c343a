/* Progress, on standard error. On a terminal it is one line, redrawn, that other output clears. */
#pragma once

#include "tools/folders/outcome.h"

/* What draws the bar for the work on one file. NULL if standard error is no terminal. */
typedef void (*progress_function)(const char *phase, double fraction);
progress_function progress_bar(void);

/* The files done and the time left. A log, as of a batch job, gets a new line now and then. */
void show_folder_progress(void *unused, const struct h5press_progress *progress);

void clear_progress(void);
