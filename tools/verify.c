#include "lib/files/verify/verify.h"
#include "lib/h5press.h"
#include "tools/arguments.h"
#include "tools/commands.h"
#include "tools/print.h"

static void report_json(const struct h5press_verdict *verdict)
{
    json_t *differences = json_array();
    for (size_t i = 0; i < verdict->count; i++)
        json_array_append_new(differences,
                              json_pack("{so so}", "path", json_text(verdict->differences[i].path),
                                        "text", json_text(verdict->differences[i].text)));
    json_t *rounded = json_array();
    for (size_t i = 0; i < verdict->rounded_count; i++) {
        const struct h5press_rounded *dataset = &verdict->rounded[i];
        json_array_append_new(rounded,
                              json_pack("{so ss sf}", "path", json_text(dataset->path), "claim",
                                        h5press_format_steps(&dataset->claim).text, "largest_error",
                                        dataset->largest_error));
    }
    print_json(json_pack("{sb sI sI sf so so}", "same", verdict->count == 0, "datasets",
                         (json_int_t)verdict->datasets, "rounded_datasets",
                         (json_int_t)verdict->rounded_count, "largest_error",
                         verdict->largest_error, "rounded", rounded, "differences", differences));
}

static void report_text(const struct h5press_verdict *verdict)
{
    for (size_t i = 0; i < verdict->rounded_count; i++) {
        const struct h5press_rounded *dataset = &verdict->rounded[i];
        say("%s: rounded to %s, largest error %.3g", dataset->path,
            h5press_format_steps(&dataset->claim).text, dataset->largest_error);
    }
    for (size_t i = 0; i < verdict->count; i++)
        say("%s: %s", verdict->differences[i].path, verdict->differences[i].text);
    if (verdict->count)
        say("The files differ: %zu in the values of a dataset, and %zu in structure or metadata.",
            verdict->changed, verdict->count - verdict->changed);
    else if (verdict->rounded_count)
        say("The files are the same within the recorded rounding: %zu dataset(s), %zu rounded, "
            "largest error %.3g.",
            verdict->datasets, verdict->rounded_count, verdict->largest_error);
    else
        say("The files are the same: %zu dataset(s).", verdict->datasets);
}

int command_verify(int argc, const char **argv)
{
    static char *threads;
    static char *memory;
    static int exact;
    static int json;
    const struct poptOption options[] = {
        FLAG("exact", &exact, "accept no rounding"),
        RESOURCE_OPTIONS(&threads, &memory),
        JSON_FLAG(&json),
        POPT_TABLEEND,
    };
    const struct syntax syntax = {
        "[OPTION...] A B",
        2,
        2,
        "Compare the structure and values of two files, within any recorded rounding.",
        "h5press verify old.nc new.nc",
        options};
    const struct arguments *arguments = parse_arguments(argc, argv, &syntax);
    struct h5press_resources resources = resource_options(threads, memory);

    h5press_accelerate(); /* if it fails, only speed is lost: a dataset that needs it is refused */
    struct h5press_error error;
    SCOPED_VERDICT verdict = {0};
    if (!h5press_verify_files(arguments->operands[0], arguments->operands[1], exact, &resources,
                              &verdict, &error))
        return complain("%s", error.text);
    if (json)
        report_json(&verdict);
    else
        report_text(&verdict);
    return verdict.count ? EXIT_FAILURE : EXIT_SUCCESS;
}
