#include "tools/arguments.h"

#include "lib/h5press.h"
#include "lib/io/pool.h"
#include "tools/commands.h"
#include "tools/print.h"

static char program[32];
static poptContext context;
static struct arguments parsed;

void usage_error(const char *option, const char *text)
{
    complain("%s: %s", option, text);
    fprintf(stderr, "See '%s --help'.\n", program);
    exit(EXIT_USAGE);
}

static void add_rule(enum h5press_option option, char *text)
{
    struct h5press_error error;
    struct h5press_choices *choices = &parsed.choices;
    if (!h5press_grow(&choices->rules, choices->rule_count, sizeof *choices->rules, &error))
        exit(complain("%s", error.text));
    choices->rules[choices->rule_count++] = (struct h5press_rule){.option = option, .text = text};
    if (!h5press_check_rule_syntax(option, text, &error))
        usage_error(h5press_option_name(option), error.text);
}

const struct arguments *parse_arguments(int argc, const char **argv, const struct syntax *syntax)
{
    enum { HELP = RULE(OPTION_KINDS) };
    const struct poptOption options[] = {
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)syntax->options, 0, NULL, NULL},
        {"help", 'h', POPT_ARG_NONE, NULL, HELP, "show this help", NULL},
        POPT_TABLEEND,
    };
    snprintf(program, sizeof program, "h5press %s", argv[0]);
    argv[0] = program;
    /* A command to run has options of its own. */
    context = poptGetContext(NULL, argc, argv, options,
                             syntax->most < 0 ? POPT_CONTEXT_POSIXMEHARDER : 0);
    poptSetOtherOptionHelp(context, syntax->operands);
    for (int code = 0; (code = poptGetNextOpt(context)) != -1;) {
        if (code < 0)
            usage_error(poptBadOption(context, 0), poptStrerror(code));
        if (code == HELP) {
            printf("%s\n\n", syntax->description);
            poptPrintHelp(context, stdout, 0);
            printf("\nExample:\n  %s\n", syntax->example);
            exit(EXIT_SUCCESS);
        }
        add_rule((enum h5press_option)(code - RULE(0)), poptGetOptArg(context));
    }
    parsed.operands = poptGetArgs(context);
    while (parsed.operands && parsed.operands[parsed.count])
        parsed.count++;
    if (parsed.count < syntax->least)
        usage_error("expected", syntax->operands);
    if (parsed.operands && syntax->most >= 0 && parsed.count > syntax->most)
        usage_error(parsed.operands[syntax->most], "unexpected argument");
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

struct h5press_resources resource_options(const char *threads, const char *memory)
{
    const char *scratch = getenv("TMPDIR");
    return (struct h5press_resources){
        .threads =
            (unsigned)integer_option("--threads", threads, 1, 1024, h5press_default_threads()),
        .memory = size_option("--memory", memory, 1024 * MIB),
        .scratch_folder = scratch && *scratch ? scratch : P_tmpdir,
        .progress = progress_bar(),
    };
}
