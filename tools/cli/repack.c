#include "lib/h5press.h"
#include "tools/base/paths.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/folders.h"
#include "tools/cli/print.h"
#include "tools/cli/reports.h"
#include "tools/cli/setup.h"
#include "tools/folders/in_place.h"
#include "tools/plan/cmip7.h"
#include "tools/repack/linked_files.h"

static void check_in_place(const struct h5press_repack_request *request, int operands)
{
    if (operands != (request->in_place ? 1 : 2))
        usage_error("expected", "IN OUT, or --in-place PATH");
    if (request->in_place && !request->verify)
        usage_error("--no-verify", "--in-place replaces a file only once it is verified");
    if (request->in_place && h5press_may_round(&request->choices) && !request->force &&
        !request->dry_run)
        usage_error("--in-place", "rounding loses the original values for good; give --force");
}

static int report_left(const char *path, uint64_t bytes, const char *reason, bool json)
{
    if (json)
        print_json(json_pack("{so so so so so}", "input", json_text(path), "output",
                             json_text(path), "input_bytes", json_size(bytes), "output_bytes",
                             json_size(bytes), "left", json_text(reason)));
    else
        say("%s: left as it is, since %s", path, reason);
    return EXIT_SUCCESS;
}

int command_repack(int argc, const char **argv)
{
    static struct {
        char *access, *page_size, *threads, *memory, *shard;
        int round_appends, cloud, persist, to_netcdf4, dry_run, force, no_verify, json;
        int allow_lost_sources, in_place, cmip7;
    } given;
    char codec_help[2 * sizeof(struct h5press_compression_names)];
    snprintf(
        codec_help, sizeof codec_help,
        "the compression: keep (the input's filters), %s (default: gzip:4, or the input's filters "
        "if they do as well; it needs no plugin)",
        h5press_list_compressions().text);
    const struct poptOption options[] = {
        RULE_OPTION("codec", OPTION_CODEC, "[PATH=]NAME[:LEVEL]", codec_help),
        ROUNDING_OPTIONS,
        FLAG("round-appends", &given.round_appends,
             "give rounded datasets a filter that also rounds whatever is written later, even "
             "NCO's results"),
        RULE_OPTION("chunks", OPTION_CHUNKS, "[PATH=]SHAPE",
                    "keep, auto, 1x180x360 or time=1,lat=180 (default: keep; auto with --cloud or "
                    "--access, and for netCDF-3)"),
        VALUE("access", &given.access, "PATTERN",
              "the reads that auto chunks favour: series (along the first axis), slices (across "
              "it) or balanced"),
        FLAG("cloud", &given.cloud, "paged layout and larger chunks, for object stores"),
        FLAG("cmip7", &given.cmip7, "the chunks, filters and layout that CMIP7 asks of a file"),
        VALUE("page-size", &given.page_size, "SIZE", "paged layout, with pages of this size"),
        FLAG("persist-free-space", &given.persist, "let later appends reuse freed space"),
        FLAG(H5PRESS_CONVERT_OPTION, &given.to_netcdf4,
             "convert even the netCDF-3 files whose readers need that format, such as AMBER's"),
        RESOURCE_OPTIONS(&given.threads, &given.memory),
        SHARD_OPTION(&given.shard),
        FLAG("dry-run", &given.dry_run,
             "show each dataset's plan and estimate the size; write nothing"),
        FLAG("in-place", &given.in_place,
             "replace each file of IN once its copy is verified, unless it would not shrink; give "
             "no OUT"),
        FLAG("force", &given.force,
             "replace OUT if it exists; let --in-place round, or grow a file to drop a plugin"),
        FLAG("no-verify", &given.no_verify, "do not compare the output with the input"),
        FLAG(H5PRESS_LOST_SOURCES_OPTION, &given.allow_lost_sources,
             "write OUT even where it will not find the files that IN takes data from"),
        JSON_FLAG(&given.json),
        POPT_TABLEEND,
    };
    const struct syntax syntax = {
        .operands = "[OPTION...] IN OUT",
        .least = 1,
        .most = 2,
        .takes_folders = true,
        .description =
            "Rewrite a file, or each file below a folder, with other compression, chunks or\n"
            "layout, and verify the result. netCDF-3 becomes netCDF-4. A second run on a\n"
            "folder does only what is left.",
        .notes = ROUNDING_NOTES,
        .example = "h5press repack --error 0.01 --error rain=0.1% archive/ smaller/",
        .options = options,
    };
    const struct arguments *arguments = parse_arguments(argc, argv, &syntax);
    if (!given.memory)
        tune_heap();
    struct h5press_repack_request request = {
        .input = arguments->operands[0],
        .output = arguments->operands[arguments->count - 1],
        .choices = {.rules = arguments->choices.rules,
                    .rule_count = arguments->choices.rule_count,
                    .access_given = given.access != NULL,
                    .access = access_option(given.access),
                    .cloud = given.cloud,
                    .cmip7 = given.cmip7,
                    .round_appends = given.round_appends},
        .page_size = size_option("--page-size", given.page_size, 0),
        .persist_free_space = given.persist,
        .to_netcdf4 = given.to_netcdf4,
        .in_place = given.in_place,
        .dry_run = given.dry_run,
        .force = given.force,
        .allow_lost_sources = given.allow_lost_sources,
        .verify = !given.no_verify,
        .resources = resource_options(given.threads, given.memory),
    };
    check_in_place(&request, arguments->count);
    struct h5press_error error;
    if (given.cmip7 && !h5press_check_cmip7_choices(&request.choices, &error))
        usage_error("--cmip7", error.text);
    if (given.page_size &&
        (request.page_size < H5PRESS_MIN_PAGE || request.page_size > H5PRESS_MAX_PAGE))
        usage_error("--page-size", "a page is from 512 bytes to 1 GiB");
    struct h5press_shard shard = shard_option(given.shard, request.input);

    remove_on_termination();
    h5press_accelerate(); /* if it fails, a dataset that needs its guard on nbit is refused */
    if (h5press_is_folder(request.input))
        return repack_folder(&(struct h5press_folder_repack){.request = request, .shard = shard},
                             given.json);
    SCOPED_REPACK_RESULT result = {0};
    if (request.in_place) {
        enum h5press_status status = h5press_repack_in_place(&request, &result, &error);
        if (status == H5PRESS_FILE_LEFT)
            return report_left(request.input, result.input_bytes, error.text, given.json);
        if (status == H5PRESS_FILE_FAILED)
            return complain("%s is left as it was: %s", request.input, error.text);
    } else if (!h5press_repack(&request, &result, &error)) {
        return complain("%s", error.text);
    }
    if (given.json)
        print_json(repack_json(&request, &result));
    else
        print_repack(&request, &result);
    for (size_t i = 0; i < result.warnings.count; i++)
        complain("warning: %s", result.warnings.at[i]);
    return EXIT_SUCCESS;
}
