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
    print_json(json_pack("{sb sI sI sf so}", "same", verdict->count == 0, "datasets",
                         (json_int_t)verdict->datasets, "rounded_datasets",
                         (json_int_t)verdict->rounded, "largest_error", verdict->largest_error,
                         "differences", differences));
}

static void report_text(const struct h5press_verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++)
        say("%s: %s", verdict->differences[i].path, verdict->differences[i].text);
    if (verdict->count)
        say("The files differ: %zu in the values of a dataset, and %zu in structure or metadata.",
            verdict->changed, verdict->count - verdict->changed);
    else if (verdict->rounded)
        say("The files are the same within the recorded rounding: %zu dataset(s), %zu rounded, "
            "largest error %.3g.",
            verdict->datasets, verdict->rounded, verdict->largest_error);
    else
        say("The files are the same: %zu dataset(s).", verdict->datasets);
}

int command_verify(int argc, const char **argv)
{
    static char *threads;
    static char *memory;
    static int json;
    const struct poptOption options[] = {RESOURCE_OPTIONS(&threads, &memory), JSON_FLAG(&json),
                                         POPT_TABLEEND};
    const struct syntax syntax = {
        "[OPTION...] A B",
        2,
        2,
        "Compare the structure and values of two files, within any recorded rounding.",
        "h5press verify old.nc new.nc",
        options};
    const struct arguments *arguments = parse_arguments(argc, argv, &syntax);
    struct h5press_resources resources = resource_options(threads, memory);

    h5press_accelerate(); /* for its guard on nbit as much as for speed */
    struct h5press_error error;
    SCOPED_INVENTORY a = {0};
    SCOPED_INVENTORY b = {0};
    SCOPED_VERDICT verdict = {0};
    if (!h5press_inventory_open(arguments->operands[0], &a, &error) ||
        !h5press_inventory_open(arguments->operands[1], &b, &error) ||
        !h5press_verify(&a, &b, NULL, &resources, &verdict, &error))
        return complain("%s", error.text);
    (json ? report_json : report_text)(&verdict);
    return verdict.count ? EXIT_FAILURE : EXIT_SUCCESS;
}
