#include "lib/h5press.h"
#include "tools/cli/commands.h"
#include "tools/cli/print.h"
#include "tools/file/plugin_path.h"

#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, const char **argv);
    const char *summary;
} commands[] = {
    {"repack", command_repack, "rewrite a file or folder with other compression, chunks or layout"},
    {"suggest", command_suggest, "find how far each variable can be rounded"},
    {"advise", command_advise, "choose chunks and caches for data that is yet to be written"},
    {"inspect", command_inspect, "show how a file or folder is stored, and what could be better"},
    {"compare", command_compare, "try the codecs on a sample of a file"},
    {"verify", command_verify, "compare the structure and values of two files or folders"},
    {"doctor", command_doctor, "explain which filter plugins load, and why one does not"},
    {"run", command_run, "run a program with fast gzip and the h5press plugins"},
};

static void usage(FILE *stream)
{
    fputs("Usage: h5press COMMAND [OPTION...]\n\nSmaller, faster HDF5 and netCDF files.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\nExample:\n  h5press repack --codec predict --error 0.01 in.nc out.nc\n\n"
          "'h5press COMMAND --help' lists a command's options; --version gives the version.\n",
          stream);
}

static int dispatch(int argc, const char **argv)
{
    if (argc < 2) {
        usage(stderr);
        return EXIT_USAGE;
    }
    /* After h5press_register(), so that no plugin stands in for a filter of h5press's own. */
    if (strcmp(argv[1], "doctor") != 0) /* which shows what other programs find */
        h5press_search_extra_folder();
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    if (strcmp(argv[1], "--version") == 0) {
        printf("h5press %s (HDF5 %d.%d.%d)\n", h5press_version(), H5_VERS_MAJOR, H5_VERS_MINOR,
               H5_VERS_RELEASE);
    } else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
               strcmp(argv[1], "help") == 0) {
        usage(stdout);
    } else {
        complain("'%s' is not a command; see 'h5press --help'", argv[1]);
        return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}

/* Known before the options are parsed, as that may fail. The words after "run" are a program's. */
static bool asks_for_json(int argc, const char **argv)
{
    for (int i = 2; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--json") == 0)
            return strcmp(argv[1], "run") != 0;
    return false;
}

int main(int argc, const char **argv)
{
    if (asks_for_json(argc, argv))
        promise_json();
    /* HDF5's exit handler would try again to close a file that could not be written, and crash. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    if (!h5press_linked_host())
        return complain("this build cannot reach the functions of its own HDF5, as happens when a "
                        "static libhdf5 hides them; build h5press against a shared libhdf5");
    h5press_register();
    int code = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return code;
    complain("cannot write the report");
    return EXIT_FAILURE;
}
