#include "tools/cli/arguments.h"

#include "lib/h5press.h"
#include "lib/io/pool.h"
#include "tools/cli/commands.h"
#include "tools/cli/options_file.h"
#include "tools/cli/print.h"
#include "tools/cli/progress.h"

#include <unistd.h>

static char program[32];
static poptContext context;
static struct arguments parsed;
static const char **command_line;       /* ends with NULL */
static struct h5press_words file_words; /* of all options files */

static bool is_option(const char *word, const char *option)
{
    size_t length = strlen(option);
    return strncmp(word, option, length) == 0 && (word[length] == '\0' || word[length] == '=');
}

/* Where a file last gave an option, unless the command line did. For values checked later. */
static const char *origin_of(const char *option)
{
    for (const char **word = command_line; word && *word; word++)
        if (is_option(*word, option))
            return "";
    for (size_t i = file_words.count; i-- > 0;)
        if (is_option(file_words.at[i].text, option))
            return file_words.at[i].origin;
    return "";
}

static _Noreturn void usage_error_at(const char *origin, const char *option, const char *text)
{
    complain("%s%s: %s", origin, option, text);
    fprintf(stderr, "See '%s --help'.\n", program);
    exit(EXIT_USAGE);
}

void usage_error(const char *option, const char *text)
{
    usage_error_at(origin_of(option), option, text);
}

static void add_rule(enum h5press_option option, char *text, const char *origin)
{
    struct h5press_error error;
    struct h5press_choices *choices = &parsed.choices;
    h5press_make_room(&choices->rules, choices->rule_count, sizeof *choices->rules);
    if (!h5press_parse_rule(option, text, origin, &choices->rules[choices->rule_count++], &error))
        usage_error_at(origin, h5press_option_name(option), error.text);
}

/* The word, from `first` on, that popt has just read. It hands out the pointers that it got. */
static size_t last_word(poptContext file, size_t first)
{
    const char *text = poptBadOption(file, POPT_BADOPTION_NOALIAS);
    while (first + 1 < file_words.count && file_words.at[first].text != text)
        first++;
    return first;
}

static void read_options_file(const char *path, const struct poptOption *options)
{
    struct h5press_error error;
    size_t next = file_words.count;
    if (!h5press_read_options_file(path, &file_words, &error))
        usage_error_at("", "--options", error.text);
    size_t count = file_words.count - next;
    SCOPED const char **words = h5press_allocate(count + 1, sizeof *words);
    for (size_t i = 0; i < count; i++) {
        words[i] = file_words.at[next + i].text;
        if (strcmp(words[i], "--json") == 0)
            promise_json();
    }

    /* With POPT_CONTEXT_ARG_OPTS, a word that is no option comes back as code 0. */
    poptContext file = poptGetContext(NULL, (int)count, words, options,
                                      POPT_CONTEXT_KEEP_FIRST | POPT_CONTEXT_ARG_OPTS);
    for (int code = 0; count > 0 && (code = poptGetNextOpt(file)) != -1;) {
        next = last_word(file, next);
        const struct h5press_word *word = &file_words.at[next];
        if (code < 0)
            usage_error_at(word->origin, word->text, poptStrerror(code));
        if (code == 0)
            usage_error_at(word->origin, word->text,
                           "not an option. Options start with --, comments with #, and a PATH with "
                           "spaces needs quotes");
        if (code >= READ_OPTIONS_FILE)
            usage_error_at(word->origin, word->text,
                           "--options and --help belong on the command line");
        add_rule((enum h5press_option)(code - RULE(0)), poptGetOptArg(file), word->origin);
    }
    poptFreeContext(file);
}

const struct arguments *parse_arguments(int argc, const char **argv, const struct syntax *syntax)
{
    const struct poptOption options[] = {
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)syntax->options, 0, NULL, NULL},
        {"help", 'h', POPT_ARG_NONE, NULL, SHOW_HELP, "show this help", NULL},
        POPT_TABLEEND,
    };
    snprintf(program, sizeof program, "h5press %s", argv[0]);
    argv[0] = program;
    command_line = argv;
    /* A command to run has options of its own. */
    context = poptGetContext(NULL, argc, argv, options,
                             syntax->most == ANY_NUMBER ? POPT_CONTEXT_POSIXMEHARDER : 0);
    poptSetOtherOptionHelp(context, syntax->operands);
    for (int code = 0; (code = poptGetNextOpt(context)) != -1;) {
        if (code < 0)
            usage_error(poptBadOption(context, 0), poptStrerror(code));
        if (code == SHOW_HELP) {
            printf("%s\n\n", syntax->description);
            poptPrintHelp(context, stdout, 0);
            if (syntax->notes)
                printf("\n%s\n", syntax->notes);
            printf("\nExample:\n  %s\n", syntax->example);
            exit(EXIT_SUCCESS);
        }
        if (code == READ_OPTIONS_FILE) {
            SCOPED char *path = poptGetOptArg(context);
            read_options_file(path, options);
        } else {
            add_rule((enum h5press_option)(code - RULE(0)), poptGetOptArg(context), "");
        }
    }
    parsed.operands = poptGetArgs(context);
    while (parsed.operands && parsed.operands[parsed.count])
        parsed.count++;
    if (parsed.count < syntax->least)
        usage_error("expected", syntax->operands);
    if (parsed.operands && parsed.count > syntax->most)
        usage_error(parsed.operands[syntax->most],
                    syntax->takes_folders ? "unexpected argument; for many files, give their folder"
                                          : "unexpected argument");
    return &parsed;
}

uint64_t size_option(const char *option, const char *text, uint64_t absent)
{
    struct h5press_error error;
    if (text && !h5press_parse_size(text, &absent, &error))
        usage_error(option, error.text);
    return absent;
}

long long integer_option(const char *option, const char *text, long long low, long long high,
                         long long absent)
{
    struct h5press_error error;
    if (text && !h5press_parse_integer(text, low, high, &absent, &error))
        usage_error(option, error.text);
    return absent;
}

int access_option(const char *text)
{
    struct h5press_error error;
    int access = H5PRESS_ACCESS_BALANCED;
    if (text && !h5press_parse_access(text, &access, &error))
        usage_error("--access", error.text);
    return access;
}

struct h5press_shard shard_option(const char *text, const char *input)
{
    if (!text)
        return (struct h5press_shard){1, 1};
    const char *slash = strchr(text, '/');
    SCOPED char *first = h5press_format("%.*s", (int)strcspn(text, "/"), text);
    struct h5press_error ignored;
    long long number = 0;
    long long count = 0;
    bool is_valid = slash && h5press_parse_integer(slash + 1, 1, INT_MAX, &count, &ignored) &&
                    h5press_parse_integer(first, 1, count, &number, &ignored);
    if (!is_valid)
        usage_error("--shard", "write it like 3/8, for the third of 8; the first is 1/8");
    if (!h5press_is_folder(input))
        usage_error("--shard", "it divides the files of a folder, and the input is not a folder");
    return (struct h5press_shard){(uint64_t)number, (uint64_t)count};
}

struct h5press_resources resource_options(const char *threads, const char *memory)
{
    const char *scratch = getenv("TMPDIR");
    return (struct h5press_resources){
        .threads = (unsigned)integer_option("--threads", threads, 1, H5PRESS_MAX_THREADS,
                                            h5press_default_threads()),
        .memory = size_option("--memory", memory, 1024 * MIB),
        .scratch_folder = scratch && *scratch ? scratch : P_tmpdir,
        .progress = isatty(STDERR_FILENO) ? draw_bar : NULL,
    };
}
