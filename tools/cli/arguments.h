/* Command lines, on popt. On --help or a usage error, these print and exit. */
#pragma once

#include "tools/folders/tree.h"
#include "tools/plan/plan.h"

#include <limits.h>
#include <popt.h>

/* Of operands: a command to run, and its arguments. */
enum { ANY_NUMBER = INT_MAX };

struct syntax {
    const char *operands; /* for the usage line */
    int least;            /* operands */
    int most;
    bool takes_folders;
    const char *description; /* in lines of at most 79 characters, like the notes */
    const char *notes;       /* that follow the options; may be NULL */
    const char *example;
    const struct poptOption *options;
};

struct arguments {
    const char *const *operands;
    int count;
    /* Options whose popt value is RULE(option), in the order given. */
    struct h5press_choices choices;
};

#define RULE(option) (1 + (option))
enum { READ_OPTIONS_FILE = RULE(OPTION_KINDS), SHOW_HELP };
#define FLAG(name, variable, help)                                                                 \
    {                                                                                              \
        name, 0, POPT_ARG_NONE, variable, 0, help, NULL                                            \
    }
#define VALUE(name, variable, form, help)                                                          \
    {                                                                                              \
        name, 0, POPT_ARG_STRING, variable, 0, help, form                                          \
    }
#define JSON_FLAG(variable) FLAG("json", variable, "print the report as JSON")
#define RULE_OPTION(name, option, form, help)                                                      \
    {                                                                                              \
        name, 0, POPT_ARG_STRING, NULL, RULE(option), help, form                                   \
    }
#define ROUNDING_OPTIONS                                                                           \
    RULE_OPTION("digits", OPTION_DIGITS, "[PATH=]N", "round floats to N decimal places"),          \
        RULE_OPTION("bits", OPTION_BITS, "[PATH=]N", "round floats to N mantissa bits"),           \
        RULE_OPTION("error", OPTION_ERROR, "[PATH=]BOUND",                                         \
                    "round floats to within an error, such as 0.01 or 0.1% of their range"),       \
        RULE_OPTION("significant", OPTION_SIGNIFICANT, "[PATH=]N",                                 \
                    "round floats to N significant decimal digits"),                               \
        OPTIONS_FILE
#define PATH_NOTES                                                                                 \
    "PATH is a dataset's path, a netCDF variable's name or a glob, and options that\n"             \
    "take one may be repeated. A name overrides a glob, and a glob overrides an\n"                 \
    "option without a PATH."
#define ROUNDING_NOTES                                                                             \
    PATH_NOTES " Unless they are named, coordinates, flags and whatever\n"                         \
               "else rounding would harm stay exact."
#define OPTIONS_FILE                                                                               \
    {                                                                                              \
        "options", 0, POPT_ARG_STRING, NULL, READ_OPTIONS_FILE,                                    \
            "read more options from FILE, such as suggest writes", "FILE"                          \
    }
#define RESOURCE_OPTIONS(threads, memory)                                                          \
    VALUE("threads", threads, "N", "threads in all (default: the CPUs available)"),                \
        VALUE("memory", memory, "SIZE",                                                            \
              "memory for data in all, such as 512MiB or 4G (default: 1GiB)")
#define SHARD_OPTION(variable)                                                                     \
    VALUE("shard", variable, "I/N", "take part I of N of a folder's files, counting from 1")

/* The result lives as long as the process. */
const struct arguments *parse_arguments(int argc, const char **argv, const struct syntax *syntax);

_Noreturn void usage_error(const char *option, const char *text);

/* The value of an option, or `absent` if its text is NULL. */
uint64_t size_option(const char *option, const char *text, uint64_t absent);
long long integer_option(const char *option, const char *text, long long low, long long high,
                         long long absent);
int access_option(const char *text);
struct h5press_resources resource_options(const char *threads, const char *memory);

/* The value of --shard, or all files if its text is NULL. `input` must then be a folder. */
struct h5press_shard shard_option(const char *text, const char *input);
