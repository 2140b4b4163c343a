/*
 * Blanks and line ends part words. Quotes of either kind hold blanks, and end on their line.
 * Outside quotes a backslash takes the next character as it is, or joins the next line, and a #
 * that starts a word makes the rest of its line a comment. Nothing is expanded.
 */
#include "tools/cli/options_file.h"

#include "common/util.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>

#define LARGEST_FILE (16 * MIB)
#define LINE_ENDS "\r\n"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Editors leave these where they cannot be seen. Ctrl-Z ends a file from DOS. */
static const char *const blanks[] = {" ",        "\t",           "\f",           "\x1A",
                                     "\xC2\xA0", "\xE2\x80\x8B", BYTE_ORDER_MARK};

/* What word processors make of quotes and of --. */
static const char *const typographic[] = {"\xE2\x80\x98", "\xE2\x80\x9C", "\xE2\x80\x93",
                                          "\xE2\x80\x94"};

struct scanner {
    const char *name;
    const char *at;
    size_t line;
    struct h5press_error *error;
};

/* The length of the one among `count` texts that `at` starts with; 0 if none. */
static size_t starts_with_any(const char *at, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(at, texts[i], strlen(texts[i])) == 0)
            return strlen(texts[i]);
    return 0;
}

static size_t blank_length(const char *at)
{
    return starts_with_any(at, blanks, COUNT_OF(blanks));
}

static bool is_line_end(const char *at)
{
    return *at == '\0' || *at == '\r' || *at == '\n';
}

static bool fail_at(const struct scanner *scanner, const char *why)
{
    return h5press_fail(scanner->error, "%s, line %zu: %s", scanner->name, scanner->line, why);
}

/* Whether there is a backslash with nothing but blanks after it on its line. */
static bool is_continuation(const char *at)
{
    return *at == '\\' && is_line_end(at + 1 + strspn(at + 1, " \t"));
}

static void skip_to_word(struct scanner *scanner)
{
    while (*scanner->at) {
        const char *at = scanner->at;
        if (is_line_end(at)) {
            scanner->at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
            scanner->line++;
        } else if (*at == '#' || is_continuation(at)) {
            scanner->at += strcspn(at, LINE_ENDS);
        } else if (blank_length(at) > 0) {
            scanner->at += blank_length(at);
        } else {
            return;
        }
    }
}

/* `word` has room for all that is left of the text. */
static bool scan_word(struct scanner *scanner, char *word)
{
    const char *at = scanner->at;
    if (starts_with_any(at, typographic, COUNT_OF(typographic)))
        return fail_at(scanner,
                       "a word starts with a typographic quote or dash; type plain ' or --");
    for (char quote = '\0'; quote || !(is_line_end(at) || blank_length(at) || is_continuation(at));
         at++) {
        if (is_line_end(at))
            return fail_at(scanner, "a quote is not closed on its line");
        if (quote && *at == quote)
            quote = '\0';
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        else if (!quote && *at == '\\')
            *word++ = *++at;
        else
            *word++ = *at;
    }
    *word = '\0';
    scanner->at = at;
    return true;
}

static bool add_word(const struct scanner *scanner, const char *text, struct h5press_words *words)
{
    /* The array doubles whenever the count reaches a power of two. */
    if ((words->count & (words->count - 1)) == 0) {
        struct h5press_word *more = realloc(words->at, (2 * words->count + 1) * sizeof *more);
        if (!more)
            return fail_at(scanner, "out of memory");
        words->at = more;
    }
    char origin[sizeof scanner->error->text];
    snprintf(origin, sizeof origin, "%s, line %zu: ", scanner->name, scanner->line);
    struct h5press_word *word = &words->at[words->count++];
    *word = (struct h5press_word){strdup(text), strdup(origin)};
    return (word->text && word->origin) || fail_at(scanner, "out of memory");
}

static bool split_text(struct scanner *scanner, struct h5press_words *words)
{
    char *word = malloc(strlen(scanner->at) + 1);
    bool ok = word || fail_at(scanner, "out of memory");
    for (skip_to_word(scanner); ok && *scanner->at; skip_to_word(scanner))
        ok = scan_word(scanner, word) && add_word(scanner, word, words);
    free(word);
    return ok;
}

/* Returns false if the bytes are not UTF-16. `text` has room for twice as many. */
static bool from_utf16(const char *bytes, size_t *size, char *text)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    char *end = text;
    size_t room = 2 * *size;
    bool ok = iconv(converter, (char **)&bytes, size, &end, &room) != (size_t)-1;
    iconv_close(converter);
    *size = (size_t)(end - text);
    return ok;
}

bool h5press_split_options(const char *name, const char *bytes, size_t size,
                           struct h5press_words *words, struct h5press_error *error)
{
    char *text = calloc(2 * size + 1, 1);
    if (!text)
        return h5press_fail(error, "out of memory");
    bool is_utf16 =
        size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0);
    if (!is_utf16)
        memcpy(text, bytes, size);
    bool ok = (!is_utf16 || from_utf16(bytes, &size, text)) && strlen(text) == size;
    if (ok)
        ok = split_text(&(struct scanner){name, text, 1, error}, words);
    else
        h5press_set_error(
            error, "%s is not text in UTF-8, or in UTF-16 with a byte order mark; save it as UTF-8",
            name);
    free(text);
    return ok;
}

bool h5press_read_options_file(const char *path, struct h5press_words *words,
                               struct h5press_error *error)
{
    char *bytes = malloc(LARGEST_FILE);
    FILE *file = bytes ? fopen(path, "rb") : NULL;
    size_t size = file ? fread(bytes, 1, LARGEST_FILE, file) : 0;
    bool ok = false;
    if (!file || ferror(file))
        h5press_set_error(error, "cannot read %s: %s", path, strerror(errno));
    else if (size == LARGEST_FILE)
        h5press_set_error(error, "%s is too large for a file of options: 16 MiB or more", path);
    else
        ok = h5press_split_options(path, bytes, size, words, error);
    if (file)
        fclose(file);
    free(bytes);
    return ok;
}

void h5press_words_free(struct h5press_words *words)
{
    for (size_t i = 0; i < words->count; i++) {
        free(words->at[i].text);
        free(words->at[i].origin);
    }
    free(words->at);
    *words = (struct h5press_words){0};
}
