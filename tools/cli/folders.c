/* The JSON is printed file by file, so that memory does not grow with the files' datasets. */
#include "tools/cli/folders.h"

#include "tools/cli/print.h"
#include "tools/cli/progress.h"
#include "tools/cli/reports.h"
#include "tools/folders/in_place.h"

#include <math.h>

struct folder_report {
    const char *input;
    const char *output;
    struct h5press_shard shard;
    bool is_repack;
    bool in_place;
    bool dry_run;
    bool has_bounds;
    bool json;
    json_t *format_changes; /* the number of files for each, by its words */

    /* The rest starts zeroed. */
    size_t files;
    size_t counts[H5PRESS_FILE_STATUSES];
    uint64_t input_bytes;
    uint64_t output_bytes;
    uint64_t estimated_bytes;
    size_t warnings;
    size_t rounded_files;
    size_t rechunked_files;
    struct h5press_worst worst_error;
    struct h5press_worst worst_share; /* of a dataset's range */
    enum h5press_plugin_need plugin_need;
    struct h5press_texts troubles; /* a line for each file that failed or differs */
};

static const struct {
    const char *key;
    const char *words;
    bool in_repack;
    bool in_verify;
} statuses[H5PRESS_FILE_STATUSES] = {
    [H5PRESS_FILE_REPACKED] = {"repacked", "repacked", true, false},
    [H5PRESS_FILE_COPIED] = {"copied", "copied", true, false},
    [H5PRESS_FILE_LEFT] = {"left", "left", true, false},
    [H5PRESS_FILE_LINKED] = {"linked", "linked", true, false},
    [H5PRESS_FILE_UP_TO_DATE] = {"up_to_date", "up to date", true, false},
    [H5PRESS_FILE_SAME] = {"same", "the same", false, true},
    [H5PRESS_FILE_DIFFERENT] = {"different", "different", false, true},
    [H5PRESS_FILE_SKIPPED] = {"skipped", "skipped", true, true},
    [H5PRESS_FILE_FAILED] = {"failed", "failed", true, true},
};

/* Prints the members of an object without its braces, and frees it. */
static void print_members(json_t *object)
{
    json_dumpf(object, stdout, JSON_ENSURE_ASCII | JSON_EMBED);
    json_decref(object);
}

static void begin_json(const struct folder_report *report)
{
    begin_json_report();
    putchar('{');
    print_members(json_pack("{so so sI sI}", "input", json_text(report->input), "output",
                            json_text(report->output), "shard", (json_int_t)report->shard.number,
                            "shards", (json_int_t)report->shard.count));
    if (report->is_repack)
        printf(", \"dry_run\": %s", report->dry_run ? "true" : "false");
    fputs(", \"files\": [", stdout);
}

static void print_file_json(const struct folder_report *report, const char *path,
                            const struct h5press_file_outcome *outcome)
{
    if (report->files == 0)
        begin_json(report);
    fputs(report->files == 0 ? "\n  {" : ",\n  {", stdout);
    const char *reason = *outcome->reason.text ? outcome->reason.text : NULL;
    print_members(json_pack("{so ss so so so}", "path", json_text(path), "status",
                            statuses[outcome->status].key, "reason", json_text(reason),
                            "input_bytes", json_size(outcome->input_bytes), "output_bytes",
                            json_size(outcome->output_bytes)));
    printf(", \"report\": %s}", outcome->report ? outcome->report : "null");
}

/* A tie goes to the first place by name, since files finish in any order. */
static void consider_loss(struct h5press_worst *worst, double value, const char *place)
{
    if (!isfinite(value) || value <= 0 || value < worst->value)
        return;
    if (value > worst->value || strcmp(place, worst->place.text) < 0)
        h5press_set_error(&worst->place, "%s", place);
    worst->value = value;
}

static void consider_file(struct h5press_worst *worst, const struct h5press_worst *own,
                          const char *path)
{
    SCOPED char *place = h5press_format("%s in %s", own->place.text, path);
    consider_loss(worst, own->value, place);
}

static void print_lines(struct folder_report *report, const char *path,
                        const struct h5press_file_outcome *outcome)
{
    const struct h5press_file_summary *summary = &outcome->summary;
    size_t rounded = summary->rounded_datasets;
    size_t exact = summary->exact_datasets;
    report->rounded_files += rounded > 0;
    report->rechunked_files += summary->changes_chunks && outcome->status == H5PRESS_FILE_REPACKED;
    if (summary->plugin_need > report->plugin_need)
        report->plugin_need = summary->plugin_need;
    consider_file(&report->worst_error, &summary->error, path);
    consider_file(&report->worst_share, &summary->share_of_range, path);
    char change[64] = "";
    if (summary->format_change.from) {
        SCOPED char *words =
            h5press_format("from %s to %s", summary->format_change.from, summary->format_change.to);
        json_int_t count = json_integer_value(json_object_get(report->format_changes, words));
        json_object_set_new(report->format_changes, words, json_integer(count + 1));
        snprintf(change, sizeof change, ", now %s", summary->format_change.to);
    }
    char rounding[96] = "";
    if (exact)
        snprintf(rounding, sizeof rounding, ", %zu dataset(s) rounded and %zu kept exact", rounded,
                 exact);
    else if (rounded)
        snprintf(rounding, sizeof rounding, ", %zu dataset(s) rounded", rounded);
    char error[48] = "";
    if (summary->error.value > 0)
        snprintf(error, sizeof error, ", largest error %.3g", summary->error.value);
    switch (outcome->status) {
    case H5PRESS_FILE_REPACKED:
        if (report->dry_run)
            say("%s: would be repacked, %s -> about %s%s", path, SIZE(outcome->input_bytes),
                SIZE(summary->estimated_bytes), rounding);
        else
            say("%s: %s -> %s (%.2fx)%s%s%s", path, SIZE(outcome->input_bytes),
                SIZE(outcome->output_bytes),
                (double)outcome->input_bytes / (double)outcome->output_bytes, change, rounding,
                error);
        for (size_t i = 0; i < outcome->details.count; i++)
            say("  %s", outcome->details.at[i]);
        break;
    case H5PRESS_FILE_COPIED:
        say("%s: %scopied as it is, since %s", path, report->dry_run ? "would be " : "",
            outcome->reason.text);
        break;
    case H5PRESS_FILE_LEFT:
        say("%s: left as it is, since %s", path, outcome->reason.text);
        break;
    case H5PRESS_FILE_LINKED:
        say("%s: a symbolic link, as in the input", path);
        break;
    case H5PRESS_FILE_SAME:
        say("%s: the same%s%s%s", path,
            !rounded             ? ""
            : report->has_bounds ? " within the bounds"
                                 : " within the recorded rounding",
            rounding, error);
        break;
    case H5PRESS_FILE_SKIPPED:
        say("%s: skipped, %s", path, outcome->reason.text);
        break;
    default: /* left to the summary */
        break;
    }
}

static void on_outcome(void *context, const char *path, const struct h5press_file_outcome *outcome)
{
    struct folder_report *report = context;
    clear_progress();
    if (report->json)
        print_file_json(report, path, outcome);
    else
        print_lines(report, path, outcome);
    for (size_t i = 0; i < outcome->warnings.count; i++)
        complain("warning: %s: %s", path, outcome->warnings.at[i]);

    report->files++;
    report->counts[outcome->status]++;
    report->input_bytes += outcome->input_bytes;
    report->output_bytes += outcome->output_bytes;
    if (outcome->status == H5PRESS_FILE_REPACKED)
        report->estimated_bytes += outcome->summary.estimated_bytes;
    else
        report->estimated_bytes +=
            outcome->output_bytes ? outcome->output_bytes : outcome->input_bytes;
    report->warnings += outcome->warnings.count;
    if (h5press_is_trouble(outcome->status))
        h5press_warn(&report->troubles, "%s: %s: %s", statuses[outcome->status].words, path,
                     outcome->reason.text);
}

static void end_json(const struct folder_report *report, const char *error)
{
    if (report->files == 0)
        begin_json(report);
    json_t *totals = json_pack("{sI}", "files", (json_int_t)report->files);
    for (size_t i = 0; i < H5PRESS_FILE_STATUSES; i++)
        if (report->is_repack ? statuses[i].in_repack : statuses[i].in_verify)
            json_object_set_new(totals, statuses[i].key,
                                json_integer((json_int_t)report->counts[i]));
    json_object_set_new(totals, "input_bytes", json_integer((json_int_t)report->input_bytes));
    json_object_set_new(totals, "output_bytes",
                        report->dry_run ? json_null()
                                        : json_integer((json_int_t)report->output_bytes));
    if (report->is_repack)
        json_object_set_new(totals, "estimated_bytes",
                            json_size(report->dry_run ? report->estimated_bytes : 0));
    fputs("\n], ", stdout);
    print_members(json_pack("{so so}", "totals", totals, "error", json_text(error)));
    puts("}");
}

static void print_totals(const struct folder_report *report)
{
    if (report->files > 0)
        putchar('\n');
    if (report->shard.count > 1)
        printf("Shard %llu of %llu, ", (unsigned long long)report->shard.number,
               (unsigned long long)report->shard.count);
    printf("%zu file(s)", report->files);
    const char *separator = ": ";
    for (size_t i = 0; i < H5PRESS_FILE_STATUSES; i++) {
        if (report->counts[i] == 0)
            continue;
        bool is_planned = report->dry_run && (i == H5PRESS_FILE_REPACKED ||
                                              i == H5PRESS_FILE_COPIED || i == H5PRESS_FILE_LINKED);
        printf("%s%zu %s%s", separator, report->counts[i], is_planned ? "to be " : "",
               statuses[i].words);
        separator = ", ";
    }
    puts(".");
    if (report->in_place && report->counts[H5PRESS_FILE_FAILED])
        say("What failed is left as it was.");
    if (report->is_repack && !report->in_place && report->counts[H5PRESS_FILE_SKIPPED])
        say("What is skipped is not copied to %s.", report->output);
    const char *change = NULL;
    json_t *count = NULL;
    json_object_foreach(report->format_changes, change, count) say(
        "The format of %lld file(s) of this run changes %s.", json_integer_value(count), change);
    if (report->rechunked_files)
        say("Chunks change in %zu file(s) of this run.", report->rechunked_files);
    if (report->rounded_files)
        say("%zu file(s) of this run have rounded values.", report->rounded_files);
    if (report->worst_error.value > 0)
        say("  Largest error: %.3g, for %s", report->worst_error.value,
            report->worst_error.place.text);
    if (report->worst_share.value > 0)
        say("  Largest error relative to a dataset's range: %.3g%%, for %s",
            100 * report->worst_share.value, report->worst_share.place.text);
    if (report->plugin_need != H5PRESS_NEEDS_NO_PLUGIN)
        print_plugin_need(report->plugin_need);
    if (report->warnings)
        say("%zu warning(s), above.", report->warnings);
    if (report->dry_run)
        say("Dry run: nothing was written. Estimate: %s -> about %s.", SIZE(report->input_bytes),
            SIZE(report->estimated_bytes));
    else if (report->output_bytes && report->output_bytes != report->input_bytes)
        say("In all: %s -> %s (%.2fx)", SIZE(report->input_bytes), SIZE(report->output_bytes),
            (double)report->input_bytes / (double)report->output_bytes);
}

/* Prints the totals, and `error` if the run as a whole failed. Returns the exit code. */
static int end_folder_report(struct folder_report *report, const char *error)
{
    clear_progress();
    if (report->json)
        end_json(report, error);
    else if (!error || report->files > 0)
        print_totals(report);
    fflush(stdout);
    for (size_t i = 0; i < report->troubles.count; i++)
        complain("%s", report->troubles.at[i]);
    h5press_texts_free(&report->troubles);
    json_decref(report->format_changes);
    if (error)
        return complain("%s", error);
    size_t troubles = report->counts[H5PRESS_FILE_FAILED] + report->counts[H5PRESS_FILE_DIFFERENT];
    return troubles ? EXIT_FAILURE : EXIT_SUCCESS;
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
    outcome->summary.estimated_bytes = result->estimated_bytes;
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
    outcome->summary.changes_chunks = counts.rechunked > 0;
    outcome->summary.estimated_bytes = result->estimated_bytes;
    outcome->summary.plugin_need = result->plugin_need;
    outcome->summary.format_change = result->format_change;
}

int repack_folder(struct h5press_folder_repack *folder, bool json)
{
    const struct h5press_repack_request *request = &folder->request;
    struct folder_report report = {.input = request->input,
                                   .output = request->output,
                                   .shard = folder->shard,
                                   .is_repack = true,
                                   .in_place = request->in_place,
                                   .dry_run = request->dry_run,
                                   .json = json,
                                   .format_changes = json_object()};
    folder->describe = json ? report_repack : summarize_repack;
    folder->observer = (struct h5press_observer){on_outcome, show_folder_progress, &report};
    struct h5press_error error;
    bool ok = request->in_place ? h5press_repack_folder_in_place(folder, &error)
                                : h5press_repack_folder(folder, &error);
    return end_folder_report(&report, ok ? NULL : error.text);
}

int verify_folders(struct h5press_folder_check *check, bool json)
{
    struct folder_report report = {.input = check->a,
                                   .output = check->b,
                                   .shard = check->shard,
                                   .has_bounds = check->bounds.rule_count > 0,
                                   .json = json,
                                   .format_changes = json_object()};
    check->describe = json ? report_verdict : summarize_verdict;
    check->observer = (struct h5press_observer){on_outcome, show_folder_progress, &report};
    struct h5press_error error;
    return end_folder_report(&report, h5press_verify_folders(check, &error) ? NULL : error.text);
}
