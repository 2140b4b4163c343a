#include "tools/print.h"

#include <stdarg.h>
#include <time.h>
#include <unistd.h>

static bool is_utf8(const char *text)
{
    json_t *probe = json_string(text);
    json_decref(probe);
    return probe != NULL;
}

static void put_escaped(FILE *stream, const char *text, bool controls)
{
    bool utf8 = is_utf8(text);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (controls && at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0 && utf8)
            fprintf(stream, "\\x%02x", *++at); /* U+0080 to U+009F are controls too */
        else if ((controls && (*at < 0x20 || *at == 0x7F)) || (*at > 0x7F && !utf8))
            fprintf(stream, "\\x%02x", *at);
        else
            putc(*at, stream);
    }
}

__attribute__((format(printf, 3, 0))) static void put_line(FILE *stream, const char *prefix,
                                                           const char *format, va_list arguments)
{
    char *line = NULL;
    clear_progress();
    if (vasprintf(&line, format, arguments) < 0)
        return;
    fputs(prefix, stream);
    put_escaped(stream, line, true);
    putc('\n', stream);
    free(line);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_line(stdout, "", format, arguments);
    va_end(arguments);
}

int complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_line(stderr, "h5press: ", format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
}

json_t *json_text(const char *text)
{
    char *escaped = NULL;
    size_t length = 0;
    FILE *stream = text ? open_memstream(&escaped, &length) : NULL;
    if (!stream)
        return json_null();
    put_escaped(stream, text, false);
    fclose(stream);
    json_t *result = json_string(escaped);
    free(escaped);
    return result;
}

json_t *json_size(uint64_t bytes)
{
    return bytes ? json_integer((json_int_t)min_u64(bytes, INT64_MAX)) : json_null();
}

json_t *json_extents(int rank, const hsize_t *extents)
{
    json_t *list = json_array();
    for (int axis = 0; axis < rank; axis++)
        json_array_append_new(list, extents[axis] > INT64_MAX
                                        ? json_null()
                                        : json_integer((json_int_t)extents[axis]));
    return list;
}

void print_json(json_t *report)
{
    clear_progress();
    json_dumpf(report, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(report);
}

static bool bar_is_shown;

static void draw_bar(const char *phase, double fraction)
{
    enum { WIDTH = 30, INTERVAL_MS = 100 };
    static int64_t last;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (now - last < INTERVAL_MS)
        return;
    last = now;
    int percent = fraction < 1 ? (int)(100 * fraction) : 100;
    fprintf(stderr, "\r%-9s [%-*.*s] %3d%%", phase, WIDTH, percent * WIDTH / 100,
            "##############################", percent);
    bar_is_shown = true;
}

progress_function progress_bar(void)
{
    return isatty(STDERR_FILENO) ? draw_bar : NULL;
}

void clear_progress(void)
{
    if (bar_is_shown)
        fputs("\r\033[K", stderr);
    bar_is_shown = false;
}
