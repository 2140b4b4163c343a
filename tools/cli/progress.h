/* Progress, on standard error. On a terminal it is one line, redrawn, that other output clears. */
#pragma once

void clear_progress(void);

/* For the work on one file, on a terminal. */
void draw_bar(const char *phase, double fraction);

struct h5press_progress;

/* The files done and the time left. A log, as of a batch job, gets a new line now and then. */
void show_folder_progress(void *unused, const struct h5press_progress *progress);
