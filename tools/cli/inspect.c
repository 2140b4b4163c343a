#include "tools/inspect/inspect.h"
#include "tools/base/paths.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/inspect_folder.h"
#include "tools/cli/print.h"
#include "tools/cli/table.h"

struct lists {
    json_t *datasets;
    json_t *linked_datasets;
    json_t *warnings;
};

static bool has_chunks(const struct h5press_dataset *dataset)
{
    return dataset->layout == H5D_CHUNKED && !dataset->classic;
}

/* Such as "/entry/data", or in another file "data_1.h5:/entry/data". For free(). */
static char *whole_name(const struct h5press_dataset_report *report)
{
    return h5press_format("%s%s%s", report->file ? report->file : "", report->file ? ":" : "",
                          report->path);
}

static void add_warnings(json_t *list, const char *path, const struct h5press_warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        json_array_append_new(list, json_pack("{so ss so ss}", "path", json_text(path), "code",
                                              warnings->at[i].code, "text",
                                              json_text(warnings->at[i].text.text), "mend",
                                              warnings->at[i].mend));
}

static void add_dataset(void *context, const struct h5press_dataset_report *report)
{
    const struct lists *lists = context;
    const struct h5press_dataset *dataset = report->dataset;
    int rank = dataset->whole.rank;
    json_t *filters = json_array();
    for (unsigned i = 0; i < dataset->pipeline.count; i++) {
        const struct h5press_stage *stage = &dataset->pipeline.stages[i];
        json_t *values = json_array();
        for (size_t j = 0; j < stage->values.count; j++)
            json_array_append_new(values, json_integer(stage->values.at[j]));
        json_array_append_new(filters, json_pack("{si so so}", "id", stage->id, "name",
                                                 json_text(h5press_stage_name(dataset, i).text),
                                                 "values", values));
    }
    json_t *entry = json_pack(
        "{so ss so so ss so so sI sI so sI sb}", "path", json_text(report->path), "type",
        report->type, "shape", json_extents(rank, dataset->whole.count), "max_shape",
        json_extents(rank, dataset->max_shape), "layout", report->layout, "chunks",
        has_chunks(dataset) ? json_extents(rank, dataset->chunk) : json_null(), "filters", filters,
        "bytes", (json_int_t)min_u64(h5press_dataset_bytes(dataset), INT64_MAX), "stored_bytes",
        (json_int_t)report->stored_bytes, "ratio",
        report->ratio > 0 ? json_real(report->ratio) : json_null(), "chunks_skipping_filters",
        (json_int_t)report->skips.chunks, "all_chunks_checked", report->skips.is_complete);
    if (report->file)
        json_object_set_new(entry, "file", json_text(report->file));
    json_array_append_new(report->file ? lists->linked_datasets : lists->datasets, entry);
    SCOPED char *name = whole_name(report);
    add_warnings(lists->warnings, name, &report->warnings);
}

static json_t *describe_file(const char *path, size_t block_size, struct h5press_error *error)
{
    struct h5press_file_report file;
    json_auto_t *datasets = json_array();
    json_auto_t *linked = json_array();
    json_auto_t *warnings = json_array();
    if (!h5press_inspect(path, block_size, add_dataset, &(struct lists){datasets, linked, warnings},
                         &file, error))
        return NULL;
    add_warnings(warnings, NULL, &file.warnings);
    return json_pack(
        "{so ss sI sI sI sI sI sI so sb so sO sO sO}", "file", json_text(path), "format",
        file.classic_format ? file.classic_format : "HDF5", "bytes", (json_int_t)file.bytes,
        "stored_bytes", (json_int_t)file.stored_bytes, "metadata_bytes",
        (json_int_t)file.metadata_bytes, "user_block_bytes", (json_int_t)file.user_block,
        "other_bytes", (json_int_t)file.other_bytes, "block_size", (json_int_t)file.block_size,
        "page_size", json_size(file.space.page_size), "persist_free_space", file.space.persist,
        "metadata_first",
        file.order == H5PRESS_NO_CHUNKS ? json_null()
                                        : json_boolean(file.order == H5PRESS_METADATA_FIRST),
        "datasets", datasets, "linked_datasets", linked, "warnings", warnings);
}

static int report_json(const char *path, size_t block_size)
{
    struct h5press_error error;
    json_t *report = describe_file(path, block_size, &error);
    if (!report)
        return complain("%s", error.text);
    print_json(report);
    return EXIT_SUCCESS;
}

/* The first warning of one kind, and how many datasets have it. */
struct kind_of_warning {
    struct h5press_warning first;
    char *dataset;
    size_t count;
};

struct listing {
    struct table table;
    struct kind_of_warning kinds[H5PRESS_MAX_WARNINGS];
    size_t kind_count;
};

static void count_warning(struct listing *listing, const struct h5press_dataset_report *report,
                          const struct h5press_warning *warning)
{
    size_t i = 0;
    while (i < listing->kind_count && strcmp(listing->kinds[i].first.code, warning->code) != 0)
        i++;
    if (i == listing->kind_count)
        listing->kinds[listing->kind_count++] =
            (struct kind_of_warning){*warning, whole_name(report), 0};
    listing->kinds[i].count++;
}

static void add_filters_cell(struct table *table, const struct h5press_dataset *dataset)
{
    char names[H5Z_MAX_NFILTERS * (sizeof(struct h5press_stage_name) + sizeof " + ")] = "none";
    char *end = names;
    for (unsigned i = 0; i < dataset->pipeline.count; i++)
        end = stpcpy(stpcpy(end, i > 0 ? " + " : ""), h5press_stage_name(dataset, i).text);
    add_cell(table, "%s", names);
}

static void list_dataset(void *context, const struct h5press_dataset_report *report)
{
    struct listing *listing = context;
    struct table *table = &listing->table;
    const struct h5press_dataset *dataset = report->dataset;
    int rank = dataset->whole.rank;
    SCOPED char *name = whole_name(report);
    add_cell(table, "%s", name);
    add_cell(table, "%s", report->type);
    add_cell(table, "%s", h5press_format_shape(dataset).text);
    if (has_chunks(dataset))
        add_cell(table, "%s (%s)", h5press_format_extents(rank, dataset->chunk, "x").text,
                 SIZE(h5press_shape_bytes(dataset, dataset->chunk)));
    else
        add_cell(table, "%s", report->layout);
    add_filters_cell(table, dataset);
    add_cell(table, "%s", SIZE(report->stored_bytes));
    if (report->ratio > 0)
        add_cell(table, "%.2f", report->ratio);
    else
        add_cell(table, "-");
    for (size_t i = 0; i < report->warnings.count; i++)
        count_warning(listing, report, &report->warnings.at[i]);
}

static void print_file(const char *path, const struct h5press_file_report *file)
{
    putchar('\n');
    say("%s: %s, of which %s data, %s metadata and %s other", path, SIZE(file->bytes),
        SIZE(file->stored_bytes), SIZE(file->metadata_bytes),
        SIZE(file->other_bytes + file->user_block));
    if (file->classic_format)
        say("  %s, which has no compression; h5press repack IN OUT converts it to netCDF-4",
            file->classic_format);
    else
        say("  %s%s; free space is %spersistent",
            file->space.page_size ? "paged, with pages of " : "not paged",
            file->space.page_size ? SIZE(file->space.page_size) : "",
            file->space.persist ? "" : "not ");
    if (file->order == H5PRESS_METADATA_FIRST)
        say("  metadata is first: all chunk indexes lie ahead of all chunks");
    else if (file->order == H5PRESS_METADATA_AMONG_CHUNKS)
        say("  metadata is not first: chunk indexes lie among the chunks");
    if (file->linked_stored_bytes)
        say("  %s more is stored in the files that it takes data from",
            SIZE(file->linked_stored_bytes));
}

static int report_text(const char *path, size_t block_size)
{
    static const char *const headings[] = {"dataset", "type",   "shape", "chunks",
                                           "filters", "stored", "ratio"};
    static struct listing listing = {.table.alignments = "lllllrr"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        add_cell(&listing.table, "%s", headings[i]);
    struct h5press_error error;
    struct h5press_file_report file;
    if (!h5press_inspect(path, block_size, list_dataset, &listing, &file, &error))
        return complain("%s", error.text);
    print_table(&listing.table);
    print_file(path, &file);
    for (size_t i = 0; i < listing.kind_count; i++) {
        const struct kind_of_warning *kind = &listing.kinds[i];
        say("warning, for %zu dataset(s), such as %s: %s", kind->count, kind->dataset,
            kind->first.text.text);
        say("    fix: %s", kind->first.mend);
    }
    for (size_t i = 0; i < file.warnings.count; i++) {
        say("warning: %s", file.warnings.at[i].text.text);
        say("    fix: %s", file.warnings.at[i].mend);
    }
    return EXIT_SUCCESS;
}

int command_inspect(int argc, const char **argv)
{
    static char *block_size;
    static int json;
    const struct poptOption options[] = {
        VALUE("block-size", &block_size, "SIZE",
              "the file system's block size, such as 4MiB (default: as it reports)"),
        JSON_FLAG(&json),
        POPT_TABLEEND,
    };
    const struct syntax syntax = {
        .operands = "[OPTION...] FILE|FOLDER",
        .least = 1,
        .most = 1,
        .takes_folders = true,
        .description =
            "Show how a file, or each file below a folder, is stored, and what could be\n"
            "better.",
        .example = "h5press inspect data.nc",
        .options = options,
    };
    const char *path = parse_arguments(argc, argv, &syntax)->operands[0];
    size_t block = size_option("--block-size", block_size, 0);
    if (h5press_is_folder(path))
        return inspect_folder(path, block, json, describe_file);
    return (json ? report_json : report_text)(path, block);
}
