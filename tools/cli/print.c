#include "tools/cli/print.h"

#include "tools/cli/progress.h"

#include <ctype.h>

static bool owes_json;
static char *last_complaint;

bool is_utf8(const char *text)
{
    json_t *probe = json_string(text);
    json_decref(probe);
    return probe != NULL;
}

size_t unprintable_length(const char *at, bool in_utf8)
{
    const unsigned char *bytes = (const unsigned char *)at;
    if (bytes[0] < 0x80)
        return iscntrl(bytes[0]) ? 1 : 0;
    if (!in_utf8)
        return 1;
    bool is_c1_control = bytes[0] == 0xC2 && bytes[1] < 0xA0; /* U+0080 to U+009F */
    return is_c1_control ? 2 : 0;
}

static void put_escaped(FILE *stream, const char *text, bool escapes_controls)
{
    bool in_utf8 = is_utf8(text);
    for (const char *at = text; *at; at++) {
        bool is_stray_byte = !in_utf8 && (unsigned char)*at >= 0x80;
        size_t length = escapes_controls ? unprintable_length(at, in_utf8) : is_stray_byte;
        if (length == 0) {
            putc(*at, stream);
        } else {
            at += length - 1; /* the last byte of a control is its code point */
            fprintf(stream, "\\x%02x", (unsigned char)*at);
        }
    }
}

/* Returns the line, for free(). */
PRINTF_LIKE(3, 0)
static char *put_line(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    char *line = h5press_format_from(format, arguments);
    clear_progress();
    fputs(prefix, stream);
    put_escaped(stream, line, true);
    putc('\n', stream);
    return line;
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    free(put_line(stdout, "", format, arguments));
    va_end(arguments);
}

int complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    free(last_complaint);
    last_complaint = put_line(stderr, "h5press: ", format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    SCOPED char *escaped = NULL;
    size_t length = 0;
    FILE *stream = h5press_or_exit(open_memstream(&escaped, &length));
    put_escaped(stream, text, false);
    fclose(stream);
    return json_string(escaped);
}

json_t *json_size(uint64_t bytes)
{
    return bytes ? json_integer((json_int_t)min_u64(bytes, INT64_MAX)) : json_null();
}

json_t *json_names(const struct h5press_texts *names)
{
    json_t *list = json_array();
    for (size_t i = 0; i < names->count; i++)
        json_array_append_new(list, json_text(names->at[i]));
    return list;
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

static void print_owed_json(void)
{
    if (owes_json && last_complaint)
        print_json(json_pack("{so}", "error", json_text(last_complaint)));
}

void promise_json(void)
{
    if (!owes_json)
        atexit(print_owed_json);
    owes_json = true;
}

void begin_json_report(void)
{
    clear_progress();
    owes_json = false;
}

void print_json(json_t *report)
{
    begin_json_report();
    json_dumpf(report, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(report);
}
