#include "tools/cli/progress.h"

#include "common/os/process.h"
#include "tools/folders/outcome.h"

#include <stdio.h>
#include <unistd.h>

#define REDRAW_SECONDS 0.1
#define LOG_SECONDS 60.0

static bool line_is_shown;

void clear_progress(void)
{
    if (line_is_shown)
        fputs("\r\033[K", stderr);
    line_is_shown = false;
}

void draw_bar(const char *phase, double fraction)
{
    static const char full_bar[] = "##############################";
    static double drawn_at;
    double now = h5press_os_seconds();
    if (now < drawn_at + REDRAW_SECONDS)
        return;
    drawn_at = now;
    int width = (int)strlen(full_bar);
    int percent = fraction < 1 ? (int)(100 * fraction) : 100;
    fprintf(stderr, "\r%-9s [%-*.*s] %3d%%", phase, width, percent * width / 100, full_bar,
            percent);
    line_is_shown = true;
}

void show_folder_progress(void *unused, const struct h5press_progress *progress)
{
    enum { MINUTE = 60, HOUR = 3600 };
    static double shown_at;
    (void)unused;
    bool is_terminal = isatty(STDERR_FILENO);
    bool was_cleared = is_terminal && !line_is_shown;
    if (!was_cleared && progress->seconds < shown_at + (is_terminal ? REDRAW_SECONDS : LOG_SECONDS))
        return;
    shown_at = progress->seconds;
    clear_progress();
    fprintf(stderr, "%zu of %zu files, %d%%", progress->files_done, progress->files,
            (int)(100 * progress->fraction));
    long left = (long)progress->seconds_left;
    if (progress->seconds_left >= 0)
        fprintf(stderr, ", %ld:%02ld:%02ld left", left / HOUR, left % HOUR / MINUTE, left % MINUTE);
    if (!is_terminal)
        putc('\n', stderr);
    line_is_shown = is_terminal;
}
