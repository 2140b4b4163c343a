/* Sums up the files' own reports, with a row for each path at which some have a dataset. */
#include "tools/cli/inspect_folder.h"

#include "tools/cli/arguments.h"
#include "tools/cli/progress.h"
#include "tools/cli/table.h"
#include "tools/folders/each_file.h"

/* What a row shows only if all its files agree. */
static const char *const traits[] = {"type", "shape", "chunks", "filters"};
#define VARIES "varies"

struct summary {
    const char *root;
    size_t block_size;
    json_t *(*describe)(const char *path, size_t block_size, struct h5press_error *error);
    bool json;
    json_t *files;    /* by path */
    json_t *datasets; /* by path */
    json_t *warnings; /* by code */
    json_t *totals;
};

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static json_int_t count_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void add_count(json_t *object, const char *key, json_int_t more)
{
    json_int_t sum = 0;
    if (__builtin_add_overflow(count_at(object, key), more, &sum))
        sum = INT64_MAX;
    json_object_set_new(object, key, json_integer(sum));
}

static void inspect_file(const void *context, const struct h5press_entry *entry,
                         struct h5press_resources *resources, struct h5press_file_outcome *outcome)
{
    (void)resources;
    const struct summary *summary = context;
    SCOPED char *path = h5press_join(summary->root, entry->path);
    json_auto_t *report = summary->describe(path, summary->block_size, &outcome->reason);
    if (!report)
        return;
    outcome->report = h5press_or_exit(json_dumps(report, JSON_COMPACT));
    outcome->status = H5PRESS_FILE_READ;
}

/* A text, or a list of extents or filters, as the table shows it. */
static json_t *trait_of(const json_t *dataset, const char *trait)
{
    const json_t *value = json_object_get(dataset, trait);
    bool is_filters = strcmp(trait, "filters") == 0;
    if (!json_is_array(value))
        return json_string(text_at(dataset, json_is_string(value) ? trait : "layout"));
    json_t *text = json_string(json_array_size(value) ? "" : is_filters ? "none" : "scalar");
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *item = json_array_get(value, i);
        const char *start = json_string_value(text);
        SCOPED char *longer =
            is_filters ? h5press_format("%s%s%s", start, i ? " + " : "", text_at(item, "name"))
                       : h5press_format("%s%s%lld", start, i ? "x" : "", json_integer_value(item));
        json_string_set(text, longer);
    }
    return text;
}

static void add_dataset(json_t *rows, const json_t *dataset)
{
    const char *path = text_at(dataset, "path");
    if (!json_object_get(rows, path))
        json_object_set_new(rows, path, json_pack("{ss}", "path", path));
    json_t *row = json_object_get(rows, path);
    add_count(row, "files", 1);
    for (size_t i = 0; i < COUNT_OF(traits); i++) {
        json_auto_t *own = trait_of(dataset, traits[i]);
        const json_t *known = json_object_get(row, traits[i]);
        json_object_set_new(row, traits[i],
                            !known || json_equal(known, own) ? json_incref(own)
                                                             : json_string(VARIES));
    }
    json_int_t stored = count_at(dataset, "stored_bytes");
    double ratio = json_real_value(json_object_get(dataset, "ratio"));
    add_count(row, "stored_bytes", stored);
    add_count(row, "written_bytes", (json_int_t)(ratio * (double)stored + 0.5));
}

/* Each kind counts its files, and keeps the first of them by name as its example. */
static void add_warnings(json_t *kinds, const char *file, const json_t *warnings)
{
    SCOPED_TEXT_SET seen = {0};
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        json_t *warning = json_array_get(warnings, i);
        const char *code = text_at(warning, "code");
        if (!h5press_text_set_add(&seen, code))
            continue;
        const json_t *known = json_object_get(kinds, code);
        json_int_t files = count_at(known, "files");
        if (!known || strcmp(file, text_at(known, "file")) < 0) {
            json_object_set_new(kinds, code, json_copy(warning));
            json_object_set_new(json_object_get(kinds, code), "file", json_string(file));
        }
        json_object_set_new(json_object_get(kinds, code), "files", json_integer(files + 1));
    }
}

static void take_report(void *context, const char *path, const struct h5press_file_outcome *outcome)
{
    struct summary *summary = context;
    json_auto_t *name = json_text(path);
    json_auto_t *report = outcome->report ? json_loads(outcome->report, 0, NULL) : NULL;
    const char *status = report                                    ? "inspected"
                         : outcome->status == H5PRESS_FILE_SKIPPED ? "skipped"
                                                                   : "failed";
    add_count(summary->totals, "files", 1);
    add_count(summary->totals, status, 1);
    add_count(summary->totals, "bytes", count_at(report, "bytes"));
    add_count(summary->totals, "stored_bytes", count_at(report, "stored_bytes"));
    add_count(summary->totals, "metadata_bytes", count_at(report, "metadata_bytes"));
    add_count(summary->totals, "metadata_first",
              json_is_true(json_object_get(report, "metadata_first")));
    const json_t *datasets = json_object_get(report, "datasets");
    for (size_t i = 0; i < json_array_size(datasets); i++)
        add_dataset(summary->datasets, json_array_get(datasets, i));
    add_warnings(summary->warnings, json_string_value(name), json_object_get(report, "warnings"));
    if (summary->json)
        json_object_set_new(summary->files, json_string_value(name),
                            json_pack("{sO ss so sO?}", "path", name, "status", status, "reason",
                                      json_text(report ? NULL : outcome->reason.text), "report",
                                      report));
    if (outcome->status == H5PRESS_FILE_FAILED)
        complain("failed: %s: %s", path, outcome->reason.text);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* An object's values, in the order of their keys. Frees the object. */
static json_t *in_order(json_t *object)
{
    SCOPED const char **keys = h5press_allocate(json_object_size(object), sizeof *keys);
    size_t count = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        keys[count++] = json_object_iter_key(at);
    qsort(keys, count, sizeof *keys, compare_keys);
    json_t *values = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append(values, json_object_get(object, keys[i]));
    json_decref(object);
    return values;
}

static void print_rows(const json_t *rows)
{
    static const char *const headings[] = {"dataset", "files",   "type",   "shape",
                                           "chunks",  "filters", "stored", "ratio"};
    struct table table = {.alignments = "lrllllrr"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        add_cell(&table, "%s", headings[i]);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        add_cell(&table, "%s", text_at(row, "path"));
        add_cell(&table, "%lld", count_at(row, "files"));
        for (size_t trait = 0; trait < COUNT_OF(traits); trait++)
            add_cell(&table, "%s", text_at(row, traits[trait]));
        json_int_t stored = count_at(row, "stored_bytes");
        json_int_t written = count_at(row, "written_bytes");
        add_cell(&table, "%s", SIZE((uint64_t)stored));
        if (written > 0)
            add_cell(&table, "%.2f", (double)written / (double)stored);
        else
            add_cell(&table, "-");
    }
    print_table(&table);
}

static void print_totals(const char *root, const json_t *totals, const json_t *warnings)
{
    putchar('\n');
    say("%s: %s in %lld file(s), of which %s data and %s metadata; %lld skipped, %lld failed", root,
        SIZE((uint64_t)count_at(totals, "bytes")), count_at(totals, "inspected"),
        SIZE((uint64_t)count_at(totals, "stored_bytes")),
        SIZE((uint64_t)count_at(totals, "metadata_bytes")), count_at(totals, "skipped"),
        count_at(totals, "failed"));
    say("  metadata is first in %lld file(s)", count_at(totals, "metadata_first"));
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *kind = json_array_get(warnings, i);
        const char *dataset = text_at(kind, "path");
        say("warning, for %lld file(s), such as %s%s%s: %s", count_at(kind, "files"),
            text_at(kind, "file"), dataset ? ":" : "", dataset ? dataset : "",
            text_at(kind, "text"));
        say("    fix: %s", text_at(kind, "mend"));
    }
}

int inspect_folder(const char *root, size_t block_size, bool json,
                   json_t *(*describe)(const char *path, size_t block_size,
                                       struct h5press_error *error))
{
    json_auto_t *totals =
        json_pack("{si si si si si si si si}", "files", 0, "inspected", 0, "skipped", 0, "failed",
                  0, "bytes", 0, "stored_bytes", 0, "metadata_bytes", 0, "metadata_first", 0);
    struct summary summary = {root,          block_size,    describe,      json,
                              json_object(), json_object(), json_object(), totals};
    struct h5press_resources resources = resource_options(NULL, NULL);
    struct h5press_observer observer = {take_report, show_folder_progress, &summary};
    struct h5press_work work = {
        .run = inspect_file, .context = &summary, .resources = &resources, .observer = &observer};
    struct h5press_error error;
    bool ok = h5press_work_on_each_file(root, &work, NULL, &error);
    clear_progress();
    json_auto_t *files = in_order(summary.files);
    json_auto_t *datasets = in_order(summary.datasets);
    json_auto_t *warnings = in_order(summary.warnings);
    if (!ok)
        return complain("%s", error.text);
    if (json) {
        print_json(json_pack("{so sO sO sO sO}", "folder", json_text(root), "datasets", datasets,
                             "warnings", warnings, "files", files, "totals", totals));
    } else {
        print_rows(datasets);
        print_totals(root, totals, warnings);
    }
    return count_at(totals, "failed") ? EXIT_FAILURE : EXIT_SUCCESS;
}
