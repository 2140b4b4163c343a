#include "tools/inspect/compare.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/print.h"

#include <math.h>

enum { MEASURES = 4, BAR_WIDTH = 40 };

static double measure(const struct h5press_trial *trial, size_t which)
{
    return (double[MEASURES]){trial->ratio, trial->read_speed, trial->write_speed,
                              trial->largest_error}[which];
}

static void report_text(const char *path, const struct h5press_trials *trials)
{
    static const char *const titles[MEASURES] = {"ratio", "read, MB/s", "write, MB/s",
                                                 "largest error"};
    say("%s: %zu chunk(s) of %zu dataset(s), %s; one thread, in memory", path, trials->chunks,
        trials->datasets, SIZE(trials->bytes));
    for (size_t which = 0; which < MEASURES; which++) {
        double most = 0;
        for (size_t i = 0; i < trials->count; i++)
            most = fmax(most, measure(&trials->at[i], which));
        printf("\n%s%s\n", titles[which], most > 0 ? "" : ": 0 for all");
        for (size_t i = 0; most > 0 && i < trials->count; i++) {
            const struct h5press_trial *trial = &trials->at[i];
            double value = measure(trial, which);
            char label[2 * H5PRESS_NAME_BYTES];
            snprintf(label, sizeof label, "%s%s", trial->name, trial->rounded ? ", rounded" : "");
            bool is_whole = value >= 999 && value < 1e9;
            printf(is_whole ? "  %-26s %9.0f" : "  %-26s %9.3g", label, value);
            printf("%s%.*s\n", value > 0 ? " " : "", (int)ceil(BAR_WIDTH * (value / most)),
                   "########################################");
        }
    }
}

static void report_json(const char *path, const struct h5press_trials *trials)
{
    json_t *codecs = json_array();
    for (size_t index = 0; index < trials->count; index++) {
        const struct h5press_trial *trial = &trials->at[index];
        json_array_append_new(codecs,
                              json_pack("{ss sb sf sf sf sf}", "name", trial->name, "rounded",
                                        trial->rounded, "ratio", trial->ratio, "read_mb_per_s",
                                        trial->read_speed, "write_mb_per_s", trial->write_speed,
                                        "largest_error", trial->largest_error));
    }
    print_json(json_pack("{so sI sI sI so}", "file", json_text(path), "sampled_datasets",
                         (json_int_t)trials->datasets, "sampled_chunks", (json_int_t)trials->chunks,
                         "sampled_bytes", (json_int_t)trials->bytes, "codecs", codecs));
}

int command_compare(int argc, const char **argv)
{
    static int json;
    const struct poptOption options[] = {ROUNDING_OPTIONS, JSON_FLAG(&json), POPT_TABLEEND};
    const struct syntax syntax = {
        .operands = "[OPTION...] FILE",
        .least = 1,
        .most = 1,
        .description =
            "Try the codecs on a sample of a file's own chunks, and show their ratios and\n"
            "speeds. With a rounding, each is tried both with and without it.",
        .notes = ROUNDING_NOTES,
        .example = "h5press compare --digits 2 data.nc",
        .options = options,
    };
    const struct arguments *arguments = parse_arguments(argc, argv, &syntax);

    struct h5press_error error;
    struct h5press_trials trials = {0};
    struct h5press_resources resources = resource_options(NULL, NULL);
    resources.memory = UINT64_MAX; /* the sample is bounded, but holds at least one whole chunk */
    if (!h5press_compare(arguments->operands[0], &arguments->choices, &resources, &trials, &error))
        return complain("%s", error.text);
    (json ? report_json : report_text)(arguments->operands[0], &trials);
    return EXIT_SUCCESS;
}
