#include "tools/inspect/suggest.h"
#include "lib/h5press.h"
#include "tools/base/paths.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/options_file.h"
#include "tools/cli/print.h"
#include "tools/cli/progress.h"
#include "tools/cli/reports.h"
#include "tools/file/netcdf.h"
#include "tools/folders/suggest_folder.h"

#include <float.h>
#include <math.h>

static void print_suggestion(const char *path, bool as_glob, struct h5press_rounding rounding,
                             const struct h5press_forecast *forecast)
{
    SCOPED char *word = h5press_path_as_word(path, as_glob);
    char sizes[128] = "";
    if (forecast->rounded_bytes > 0)
        snprintf(sizes, sizeof sizes, "about %s, from %s unrounded; ",
                 SIZE(forecast->rounded_bytes), SIZE(forecast->exact_bytes));
    say("--%s %s=%s  # %slargest error about %.2g", unit_of(rounding), word,
        h5press_format_precision(rounding).text, sizes, forecast->largest_error);
}

static void print_heading(const char *file, double share)
{
    say("# Roundings for %s that keep %g%% of the real information, with an RMS error", file,
        100 * share);
    say("# below 1%% of each variable's standard deviation and a tenth of its change between "
        "neighbours.");
    say("# Use with: h5press repack --options FILE");
}

static void report_text(const char *file, double share, const struct h5press_suggestions *result)
{
    print_heading(file, share);
    struct h5press_forecast total = {0};
    const struct h5press_dataset_plan *example = NULL;
    for (size_t i = 0; i < result->inventory.count; i++) {
        if (!h5press_plan_rounds(&result->plans[i]))
            continue;
        example = &result->plans[i];
        SCOPED char *path = h5press_netcdf_path(result->inventory.objects[i].path);
        print_suggestion(path, false, example->asked, &result->forecasts[i]);
        total.exact_bytes += result->forecasts[i].exact_bytes;
        total.rounded_bytes += result->forecasts[i].rounded_bytes;
    }
    if (example)
        say("# Expected size of these with %s: about %s, from %s unrounded.",
            h5press_compression_name(example->codec), SIZE(total.rounded_bytes),
            SIZE(total.exact_bytes));
    else
        say("# There is nothing to round.");
    for (size_t i = 0; i < result->inventory.count; i++) {
        SCOPED char *path = h5press_netcdf_path(result->inventory.objects[i].path);
        if (result->plans[i].kept_exact)
            say("# %s stays exact, because %s.", path,
                h5press_reason_text(result->plans[i].kept_exact));
    }
}

static void report_json(const char *file, double share, const struct h5press_suggestions *result)
{
    json_t *datasets = json_array();
    for (size_t i = 0; i < result->inventory.count; i++) {
        const struct h5press_dataset_plan *plan = &result->plans[i];
        const struct h5press_forecast *forecast = &result->forecasts[i];
        bool rounds = h5press_plan_rounds(plan);
        bool is_measured = plan->largest_sampled > 0 && plan->informative_bits >= 0;
        if (result->inventory.objects[i].type != H5O_TYPE_DATASET)
            continue;
        SCOPED char *path = h5press_netcdf_path(result->inventory.objects[i].path);
        json_array_append_new(
            datasets,
            json_pack(
                "{so so so so so so so so}", "path", json_text(path), "bits",
                json_precision(rounds ? plan->asked : H5PRESS_NO_ROUNDING, H5PRESS_ROUND_BITS),
                "error",
                json_precision(rounds ? plan->asked : H5PRESS_NO_ROUNDING, H5PRESS_ROUND_ERROR),
                "informative_bits",
                is_measured ? json_integer(plan->informative_bits) : json_null(), "expected_bytes",
                json_size(forecast->rounded_bytes), "unrounded_bytes",
                json_size(forecast->exact_bytes), "largest_error",
                rounds ? json_real(forecast->largest_error) : json_null(), "kept_exact",
                json_text(h5press_reason_text(plan->kept_exact))));
    }
    print_json(
        json_pack("{so sf so}", "file", json_text(file), "keep", share, "datasets", datasets));
}

static double largest_error_of(const struct h5press_rounding_need *need)
{
    return h5press_step_near(need->rounding, fmax(need->largest_sampled, DBL_MIN), sizeof(double)) /
           2;
}

static void report_folder_text(const char *root, double share,
                               const struct h5press_folder_suggestions *result)
{
    print_heading(root, share);
    say("# Sampled %zu of %zu file(s). Each rounding is the finest that any of them needs.",
        result->sampled, result->sampled + result->failures.count);
    size_t rounded = 0;
    for (size_t index = 0; index < result->count; index++) {
        const struct h5press_rounding_need *need = &result->needs[index];
        if (need->kept_exact)
            continue;
        rounded++;
        /* A glob passes over the files in which the dataset is virtual. */
        print_suggestion(need->path, need->is_elsewhere, need->rounding,
                         &(struct h5press_forecast){.largest_error = largest_error_of(need)});
    }
    say(rounded ? "# repack --dry-run estimates the size." : "# There is nothing to round.");
    for (size_t index = 0; index < result->count; index++) {
        const struct h5press_rounding_need *need = &result->needs[index];
        if (need->kept_exact && need->files > 0)
            say("# %s stays exact, because%s%s %s.", need->path, need->exact_in ? " in " : "",
                need->exact_in ? need->exact_in : "", h5press_reason_text(need->kept_exact));
    }
}

static void report_folder_json(const char *root, double share,
                               const struct h5press_folder_suggestions *result)
{
    json_t *datasets = json_array();
    for (size_t index = 0; index < result->count; index++) {
        const struct h5press_rounding_need *need = &result->needs[index];
        if (need->files > 0)
            json_array_append_new(
                datasets,
                json_pack("{so sI so so so so so}", "path", json_text(need->path), "files",
                          (json_int_t)need->files, "bits",
                          json_precision(need->rounding, H5PRESS_ROUND_BITS), "error",
                          json_precision(need->rounding, H5PRESS_ROUND_ERROR), "largest_error",
                          need->kept_exact ? json_null() : json_real(largest_error_of(need)),
                          "kept_exact", json_text(h5press_reason_text(need->kept_exact)),
                          "exact_in", json_text(need->exact_in)));
    }
    print_json(json_pack("{so sf sI so so}", "folder", json_text(root), "keep", share,
                         "sampled_files", (json_int_t)result->sampled, "failures",
                         json_names(&result->failures), "datasets", datasets));
}

static int suggest_folder(const char *root, const struct h5press_choices *choices,
                          const struct h5press_resources *resources, bool json)
{
    struct h5press_error error;
    struct h5press_folder_suggestions result = {0};
    bool ok =
        h5press_suggest_folder(root, choices, resources, show_folder_progress, &result, &error);
    clear_progress();
    if (ok)
        (json ? report_folder_json
              : report_folder_text)(root, choices->rules[0].share_of_information, &result);
    int code = ok ? EXIT_SUCCESS : complain("%s", error.text);
    for (size_t i = 0; i < result.failures.count; i++)
        code = complain("failed: %s", result.failures.at[i]);
    h5press_folder_suggestions_free(&result);
    return code;
}

int command_suggest(int argc, const char **argv)
{
    static struct {
        char *keep, *codec;
        int json;
    } given;
    const struct poptOption options[] = {
        VALUE("keep", &given.keep, "SHARE",
              "the share of the real information to keep (default: 99%)"),
        VALUE("codec", &given.codec, "NAME[:LEVEL]",
              "the codec for a file's expected sizes (default: gzip)"),
        JSON_FLAG(&given.json),
        POPT_TABLEEND,
    };
    const struct syntax syntax = {
        .operands = "[OPTION...] FILE|FOLDER",
        .least = 1,
        .most = 1,
        .takes_folders = true,
        .description =
            "Suggest how far each float variable can be rounded, and print that as a file of\n"
            "options for repack. For a folder, each rounding is safe in all of its files.",
        .example = "h5press suggest in.nc > options\n"
                   "  h5press repack --options options in.nc out.nc",
        .options = options,
    };
    const char *file = parse_arguments(argc, argv, &syntax)->operands[0];

    struct h5press_error error;
    struct h5press_rule rules[2];
    const char *keep = given.keep ? given.keep : "99%";
    if (!h5press_parse_general_rule(OPTION_KEEP, keep, &rules[0], &error))
        usage_error("--keep", error.text);
    if (given.codec && !h5press_parse_general_rule(OPTION_CODEC, given.codec, &rules[1], &error))
        usage_error("--codec", error.text);

    h5press_accelerate(); /* if it fails, a dataset that needs its guard on nbit is refused */
    struct h5press_choices choices = {.rules = rules, .rule_count = given.codec ? 2 : 1};
    struct h5press_resources resources = resource_options(NULL, NULL);
    if (h5press_is_folder(file))
        return suggest_folder(file, &choices, &resources, given.json);
    resources.memory = UINT64_MAX; /* samples are bounded, but hold at least one whole chunk */
    struct h5press_suggestions result = {0};
    bool ok = h5press_suggest(file, &choices, &resources, &result, &error);
    if (ok)
        (given.json ? report_json : report_text)(file, rules[0].share_of_information, &result);
    h5press_suggestions_free(&result);
    return ok ? EXIT_SUCCESS : complain("%s", error.text);
}
