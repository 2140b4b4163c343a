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
    SCOPED char *first = strndup(text, strcspn(text, "/"));
    struct h5press_error ignored;
    long long number = 0;
    long long count = 0;
    bool is_valid = slash && first &&
                    h5press_parse_integer(slash + 1, 1, INT_MAX, &count, &ignored) &&
                    h5press_parse_integer(first, 1, count, &number, &ignored);
    if (!is_valid)
        usage_error("--shard", "write it like 3/8, for the third of 8; the first is 1/8");
    if (!h5press_is_folder(input))
        usage_error("--shard", "it divides the files of a folder, and the input is not a folder");
    return (struct h5press_shard){(uint64_t)number, (uint64_t)count};
}

static char *as_text(json_t *report)
{
    char *text = json_dumps(report, JSON_COMPACT);
    json_decref(report);
    return text;
}

static char *describe_repack(const struct h5press_repack_request *request,
                             const struct h5press_repack_result *result)
{
    return as_text(repack_json(request, result));
}

static char *summarize_repack(const struct h5press_repack_request *request,
                              const struct h5press_repack_result *result)
{
    json_t *lines = json_array();
    for (size_t i = 0; request->dry_run && i < result->inventory.count; i++) {
        const struct h5press_object *object = &result->inventory.objects[i];
        if (object->type == H5O_TYPE_DATASET)
            json_array_append_new(lines,
                                  json_pack("[o o]", json_text(object->path),
                                            json_text(describe_plan(&result->plans[i]).text)));
    }
    struct plan_counts counts = count_plans(result);
    return as_text(json_pack("{sI sI si so so so}", "rounded_datasets", (json_int_t)counts.rounded,
                             "exact_datasets", (json_int_t)counts.kept_exact, "plugin_need",
                             (int)counts.plugin_need, "format_change",
                             json_format_change(result->format_change), "compared",
                             compared_json(&result->verdict), "plans", lines));
}

static char *describe_verdict(const struct h5press_verdict *verdict)
{
    return as_text(verdict_json(verdict));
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
    folder->describe = json ? describe_repack : summarize_repack;
    folder->observer = folder_observer(&report);
    struct h5press_error error;
    return end_folder_report(&report, h5press_repack_folder(folder, &error) ? NULL : error.text);
}

int verify_folders(struct h5press_folder_check *check, bool json)
{
    struct folder_report report = {
        .input = check->a, .output = check->b, .shard = check->shard, .json = json};
    check->describe = describe_verdict;
    check->observer = folder_observer(&report);
    struct h5press_error error;
    return end_folder_report(&report, h5press_verify_folders(check, &error) ? NULL : error.text);
}
