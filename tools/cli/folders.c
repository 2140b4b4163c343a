#include "tools/cli/folders.h"

#include "tools/base/paths.h"
#include "tools/cli/arguments.h"
#include "tools/cli/folder_report.h"
#include "tools/cli/repack_report.h"
#include "tools/cli/verify_report.h"

#include <limits.h>

struct h5press_shard shard_option(const char *text, const char *input)
{
    if (!text)
        return (struct h5press_shard){1, 1};
    const char *slash = strchr(text, '/');
    SCOPED char *first = h5press_format("%.*s", (int)strcspn(text, "/"), text);
    struct h5press_error ignored;
    long long number = 0;
    long long count = 0;
    bool is_valid = slash && h5press_parse_integer(slash + 1, 1, INT_MAX, &count, &ignored) &&
                    h5press_parse_integer(first, 1, count, &number, &ignored);
    if (!is_valid)
        usage_error("--shard", "write it like 3/8, for the third of 8; the first is 1/8");
    if (!h5press_is_folder(input))
        usage_error("--shard", "it divides the files of a folder, and the input is not a folder");
    return (struct h5press_shard){(uint64_t)number, (uint64_t)count};
}

static char *as_text(json_t *report)
{
    char *text = h5press_or_exit(json_dumps(report, JSON_ENSURE_ASCII));
    json_decref(report);
    return text;
}

static void report_repack(const struct h5press_repack_request *request,
                          const struct h5press_repack_result *result,
                          struct h5press_file_outcome *outcome)
{
    outcome->report = as_text(repack_json(request, result));
}

static void report_verdict(const struct h5press_verdict *verdict,
                           struct h5press_file_outcome *outcome)
{
    outcome->report = as_text(verdict_json(verdict));
}

static void summarize_verdict(const struct h5press_verdict *verdict,
                              struct h5press_file_outcome *outcome)
{
    struct h5press_file_summary *summary = &outcome->summary;
    summary->rounded_datasets = verdict->rounded_count;
    for (size_t i = 0; i < verdict->paired_count; i++) {
        const struct h5press_paired *dataset = &verdict->paired[i];
        consider_loss(&summary->error, dataset->loss.largest_error, dataset->path);
        consider_loss(&summary->share_of_range, dataset->loss.share_of_range, dataset->path);
    }
}

static void summarize_repack(const struct h5press_repack_request *request,
                             const struct h5press_repack_result *result,
                             struct h5press_file_outcome *outcome)
{
    for (size_t i = 0; request->dry_run && i < result->inventory.count; i++) {
        const struct h5press_object *object = &result->inventory.objects[i];
        if (object->type == H5O_TYPE_DATASET)
            h5press_warn(&outcome->details, "%s: %s", object->path,
                         describe_plan(&result->plans[i]).text);
    }
    summarize_verdict(&result->verdict, outcome);
    struct plan_counts counts = count_plans(result);
    outcome->summary.rounded_datasets = counts.rounded;
    outcome->summary.exact_datasets = counts.kept_exact;
    outcome->summary.plugin_need = counts.plugin_need;
    outcome->summary.format_change = result->format_change;
}

int repack_folder(struct h5press_folder_repack *folder, bool json)
{
    const struct h5press_repack_request *request = &folder->request;
    struct folder_report report = {.input = request->input,
                                   .output = request->output,
                                   .shard = folder->shard,
                                   .is_repack = true,
                                   .dry_run = request->dry_run,
                                   .json = json};
    folder->describe = json ? report_repack : summarize_repack;
    folder->observer = folder_observer(&report);
    struct h5press_error error;
    return end_folder_report(&report, h5press_repack_folder(folder, &error) ? NULL : error.text);
}

int verify_folders(struct h5press_folder_check *check, bool json)
{
    struct folder_report report = {
        .input = check->a, .output = check->b, .shard = check->shard, .json = json};
    check->describe = json ? report_verdict : summarize_verdict;
    check->observer = folder_observer(&report);
    struct h5press_error error;
    return end_folder_report(&report, h5press_verify_folders(check, &error) ? NULL : error.text);
}
