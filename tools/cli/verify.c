#include "tools/verify/verify.h"
#include "lib/h5press.h"
#include "tools/base/paths.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/folders.h"
#include "tools/cli/reports.h"
#include "tools/cli/setup.h"

int command_verify(int argc, const char **argv)
{
    static char *threads;
    static char *memory;
    static char *shard;
    static int exact;
    static int json;
    const struct poptOption options[] = {
        FLAG("exact", &exact, "accept no rounding"),
        RESOURCE_OPTIONS(&threads, &memory),
        SHARD_OPTION(&shard),
        JSON_FLAG(&json),
        POPT_TABLEEND,
    };
    const struct syntax syntax = {
        .operands = "[OPTION...] A B",
        .least = 2,
        .most = 2,
        .takes_folders = true,
        .description = "Compare the structure and values of two files or folders, within any "
                       "recorded rounding.",
        .example = "h5press verify old.nc new.nc",
        .options = options,
    };
    const struct arguments *arguments = parse_arguments(argc, argv, &syntax);
    if (!memory)
        tune_heap();
    struct h5press_folder_check check = {
        .a = arguments->operands[0],
        .b = arguments->operands[1],
        .exact = exact,
        .resources = resource_options(threads, memory),
        .shard = shard_option(shard, arguments->operands[0]),
    };

    h5press_accelerate(); /* if it fails, only speed is lost: a dataset that needs it is refused */
    if (h5press_is_folder(check.a))
        return verify_folders(&check, json);
    struct h5press_error error;
    SCOPED_VERDICT verdict = {0};
    if (!h5press_verify_files(check.a, check.b, exact, &check.resources, &verdict, &error))
        return complain("%s", error.text);
    if (json)
        print_json(verdict_json(&verdict));
    else
        print_verdict(&verdict);
    return verdict.count ? EXIT_FAILURE : EXIT_SUCCESS;
}
