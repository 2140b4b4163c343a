#include "lib/io/pool.h"
#include "tools/base/paths.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/location.h"
#include "tools/cli/print.h"

#include <errno.h>
#include <libgen.h>
#include <unistd.h>

static void set_variable(const char *variable, const char *value)
{
    if (setenv(variable, value, 1) != 0)
        exit(complain("cannot set %s: %s", variable, strerror(errno)));
}

/* Puts `first` ahead of the variable's value, or ahead of `otherwise` if it has none. */
static void prepend(const char *variable, const char *first, const char *otherwise)
{
    const char *rest = getenv(variable);
    rest = rest && *rest ? rest : otherwise;
    SCOPED char *value = h5press_format("%s%s%s", first, *rest ? ":" : "", rest);
    set_variable(variable, value);
}

int command_run(int argc, const char **argv)
{
    char *threads_text = NULL;
    const struct poptOption options[] = {
        VALUE("threads", &threads_text, "N",
              "threads for the filters of large reads and writes (default: 1)"),
        POPT_TABLEEND};
    const struct syntax syntax = {
        .operands = "[OPTION...] -- COMMAND [ARGUMENT...]",
        .least = 1,
        .most = ANY_NUMBER,
        .description =
            "Run a program with HDF5's built-in filters accelerated and the h5press filters\n"
            "registered. The exit status is the program's.",
        .example = "h5press run --threads 4 -- ncdump -v temperature data.nc",
        .options = options,
    };
    const struct arguments *arguments = parse_arguments(argc, argv, &syntax);
    unsigned threads =
        (unsigned)integer_option("--threads", threads_text, 1, H5PRESS_MAX_THREADS, 1);

    const char *plugins = own_plugin_folder();
    const char *library =
        own_library(threads > 1 ? "libh5press_threads.so" : "libh5press_preload.so");
    if (!plugins || !library)
        return complain("cannot find the h5press plugins and preload library beside this command");
    /* Setting the variable replaces HDF5's default folder, which may hold other plugins. */
    const char *standard = access(H5_DEFAULT_PLUGINDIR, R_OK) == 0 ? H5_DEFAULT_PLUGINDIR : "";
    prepend("HDF5_PLUGIN_PATH", plugins, standard);
    /* LD_PRELOAD is split at spaces too, but the search path is not. */
    SCOPED char *folder = h5press_format("%s", library);
    if (strchr(library, ' ')) {
        prepend("LD_LIBRARY_PATH", dirname(folder), "");
        library = h5press_base_name(library);
    }
    prepend("LD_PRELOAD", library, "");
    SCOPED char *count = h5press_format("%u", threads);
    if (threads_text)
        set_variable("H5PRESS_THREADS", count);
    execvp(arguments->operands[0], (char *const *)arguments->operands);
    return complain("cannot run %s: %s", arguments->operands[0], strerror(errno));
}
