/* popt splits each line into words. It knows no comments, and lets a quote stay open. */
#include "tools/cli/options_file.h"

#include "tools/cli/print.h"

#include <ctype.h>
#include <errno.h>
#include <popt.h>

#define LARGEST_FILE (16 * MIB)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Cuts off a comment, or a backslash that continues the line. False if a quote stays open. */
static bool keep_only_words(char *line)
{
    char quote = '\0';
    char *at = line;
    for (bool starts_word = true; *at; at++) {
        bool is_comment = *at == '#' && starts_word;
        bool continues = *at == '\\' && at[1 + strspn(at + 1, " \t")] == '\0';
        if (!quote && (is_comment || continues))
            break;
        starts_word = isspace((unsigned char)*at);
        if (*at == '\\' && at[1])
            at++;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
    }
    *at = '\0';
    return !quote;
}

static bool add_line(char *line, const char *origin, struct h5press_words *words,
                     struct h5press_error *error)
{
    if (!keep_only_words(line))
        return h5press_fail(error, "%sa quote is not closed on its line", origin);
    int count = 0;
    SCOPED const char **found = NULL;
    int status = poptParseArgvString(line, &count, &found);
    if (status < 0 && status != POPT_ERROR_NOARG)
        return h5press_fail(error, "%s%s", origin, poptStrerror(status));
    for (int i = 0; i < count; i++) {
        h5press_make_room(&words->at, words->count, sizeof *words->at);
        words->at[words->count++] =
            (struct h5press_word){h5press_format("%s", found[i]), h5press_format("%s", origin)};
    }
    return true;
}

bool h5press_read_options_file(const char *path, struct h5press_words *words,
                               struct h5press_error *error)
{
    SCOPED char *text = h5press_allocate(LARGEST_FILE + 1, 1);
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(text, 1, LARGEST_FILE, file) : 0;
    bool is_read =
        (file && !ferror(file)) || h5press_fail(error, "cannot read %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    if (!is_read)
        return false;
    if (size == LARGEST_FILE)
        return h5press_fail(error, "%s is too large for a file of options: 16 MiB or more", path);
    if (!is_utf8(text) || strlen(text) != size)
        return h5press_fail(error,
                            "%s is not text in UTF-8. Choose that encoding in your editor's Save "
                            "As, or use PowerShell's Out-File -Encoding utf8",
                            path);
    size_t mark = strlen(BYTE_ORDER_MARK);
    char *rest = text + (strncmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0);
    for (size_t number = 1; *rest; number++) {
        char *line = rest;
        char *end = line + strcspn(line, "\r\n");
        rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
        *end = '\0';
        SCOPED char *origin = h5press_format("%s, line %zu: ", path, number);
        if (!add_line(line, origin, words, error))
            return false;
    }
    return true;
}

static bool needs_quotes(const char *path)
{
    for (const char *at = path; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("/_.+-", *at))
            return true;
    return false;
}

char *h5press_path_as_word(const char *path, bool as_glob)
{
    char *word = h5press_allocate(strlen(path) + 1, sizeof "'\\''");
    const char *quote = as_glob || needs_quotes(path) ? "'" : "";
    bool in_utf8 = is_utf8(path);
    bool is_glob = as_glob;
    for (const char *at = path; *at; at++)
        is_glob |= unprintable_length(at, in_utf8) > 0;
    char *end = stpcpy(word, quote);
    for (const char *at = path; *at;) {
        size_t hidden = unprintable_length(at, in_utf8);
        if (hidden > 0) {
            memset(end, '?', hidden);
            end += hidden;
            at += hidden;
        } else if (*at == '\'' || (*at == '\\' && !is_glob)) {
            /* Outside the quotes, since popt lets a backslash within them hide the closing one. */
            end += sprintf(end, "'\\%c'", *at++);
        } else if (as_glob && !strchr("/!^]\\", *at)) {
            end += (unsigned char)*at < 0x80 ? sprintf(end, "[%c]", *at) : sprintf(end, "%c", *at);
            as_glob = (unsigned char)*at++ >= 0x80;
        } else {
            if (is_glob && strchr("*?[\\", *at))
                *end++ = '\\';
            *end++ = *at++;
        }
    }
    stpcpy(end, quote);
    return word;
}
