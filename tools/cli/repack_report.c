#include "tools/cli/reports.h"

#include "tools/cli/location.h"
#include "tools/file/plugin_path.h"

static bool has_level(const struct h5press_dataset_plan *plan)
{
    return h5press_plan_compresses(plan) && h5press_recipe_has_levels(plan->codec.recipe);
}

json_t *json_precision(struct h5press_rounding rounding, enum h5press_rounding_kind kind)
{
    if (rounding.kind != kind || kind == H5PRESS_ROUND_NONE)
        return json_null();
    return kind == H5PRESS_ROUND_ERROR
               ? json_real(strtod(h5press_format_precision(rounding).text, NULL))
               : json_integer(rounding.precision);
}

const char *unit_of(struct h5press_rounding rounding)
{
    static const char *const units[] = {[H5PRESS_ROUND_DIGITS] = "digits",
                                        [H5PRESS_ROUND_BITS] = "bits",
                                        [H5PRESS_ROUND_ERROR] = "error"};
    return units[rounding.kind];
}

static bool has_suggestion(const struct h5press_dataset_plan *plan)
{
    return plan->suggestion.kind != H5PRESS_ROUND_NONE;
}

static json_t *json_plan(const char *path, const struct h5press_dataset_plan *plan)
{
    json_t *entry = json_object();
    json_object_set_new(entry, "path", json_text(path));
    json_object_set_new(entry, "shape", json_extents(plan->whole.rank, plan->whole.count));
    json_object_set_new(entry, "chunks",
                        plan->chunked ? json_extents(plan->whole.rank, plan->chunk) : json_null());
    json_object_set_new(entry, "chunks_change", json_boolean(plan->changes_chunks));
    json_object_set_new(entry, "codec", json_string(h5press_plan_codec_name(plan)));
    json_object_set_new(entry, "level",
                        has_level(plan) ? json_integer(plan->codec.level) : json_null());
    json_object_set_new(entry, "digits", json_precision(plan->rounding, H5PRESS_ROUND_DIGITS));
    json_object_set_new(entry, "bits", json_precision(plan->rounding, H5PRESS_ROUND_BITS));
    json_object_set_new(entry, "error", json_precision(plan->rounding, H5PRESS_ROUND_ERROR));
    json_object_set_new(entry, "note", json_text(h5press_reason_text(plan->note)));
    json_object_set_new(entry, "kept_exact", json_text(h5press_reason_text(plan->kept_exact)));
    json_object_set_new(entry, "suggested_precision",
                        json_precision(plan->suggestion, plan->asked.kind));
    json_object_set_new(entry, "suggested_option",
                        has_suggestion(plan)
                            ? json_sprintf("--%s %s", unit_of(plan->suggestion),
                                           h5press_format_precision(plan->suggestion).text)
                            : json_null());
    return entry;
}

struct plan_text describe_plan(const struct h5press_dataset_plan *plan)
{
    char level[32] = "";
    char rounding[64] = "";
    char reasons[512] = "";
    if (has_level(plan))
        snprintf(level, sizeof level, ":%d%s", plan->codec.level,
                 plan->skips_shuffle ? " without shuffle" : "");
    if (h5press_plan_rounds(plan))
        snprintf(rounding, sizeof rounding, ", %s %s",
                 h5press_format_precision(plan->rounding).text, unit_of(plan->rounding));
    const char *kept_exact = h5press_reason_text(plan->kept_exact);
    if (plan->note && plan->note != plan->kept_exact)
        snprintf(reasons, sizeof reasons, "; %s", h5press_reason_text(plan->note));
    size_t used = strlen(reasons);
    if (kept_exact)
        snprintf(reasons + used, sizeof reasons - used, "; %s, so it is not rounded", kept_exact);
    struct plan_text line;
    snprintf(line.text, sizeof line.text, "%s%s, %s%s%s%s",
             plan->chunked ? "chunks " : "not chunked",
             h5press_format_extents(plan->chunked ? plan->whole.rank : 0, plan->chunk, "x").text,
             h5press_plan_codec_name(plan), level, rounding, reasons);
    return line;
}

/* A dataset that comes with a suggestion is always named; of the others, only the first few. */
static void print_exact_group(const struct h5press_repack_result *result,
                              enum h5press_reason reason)
{
    enum { MOST_NAMED = 8 };
    say("Kept exact, because %s:", h5press_reason_text(reason));
    size_t count = 0;
    for (size_t i = 0; i < result->inventory.count; i++) {
        const struct h5press_dataset_plan *plan = &result->plans[i];
        const char *path = result->inventory.objects[i].path;
        if (plan->kept_exact != reason)
            continue;
        if (has_suggestion(plan))
            say("  %s (try --%s %s=%s)", path, unit_of(plan->suggestion), path,
                h5press_format_precision(plan->suggestion).text);
        else if (++count <= MOST_NAMED)
            say("  %s", path);
    }
    if (count > MOST_NAMED)
        say("  and %zu more, which --dry-run and --json list", count - MOST_NAMED);
}

/* One group for each reason, in the order in which the reasons first occur. */
static void print_exact(const struct h5press_repack_result *result)
{
    bool printed[REASON_COUNT] = {[REASON_NONE] = true};
    const char *example = NULL;
    struct h5press_rounding asked = H5PRESS_NO_ROUNDING;
    for (size_t i = 0; i < result->inventory.count; i++) {
        const struct h5press_dataset_plan *plan = &result->plans[i];
        if (!printed[plan->kept_exact])
            print_exact_group(result, plan->kept_exact);
        printed[plan->kept_exact] = true;
        if (plan->kept_exact == REASON_WHOLE_NUMBERS || plan->kept_exact == REASON_WHOLE_COLUMN ||
            plan->kept_exact == REASON_MONOTONIC) {
            example = result->inventory.objects[i].path;
            asked = plan->asked;
        }
    }
    if (example)
        say("Counts and series suit a lossless codec. To round one all the same, name it: --%s "
            "%s=...",
            unit_of(asked), example);
}

struct line_of_c {
    char text[160];
};

static struct line_of_c c_settings(const struct h5press_reader_settings *reader)
{
    struct line_of_c code;
    snprintf(code.text, sizeof code.text,
             "H5Pset_page_buffer_size(fapl, %llu, 0, 0); H5Pset_cache(fapl, 0, %llu, %llu, 0.75);",
             (unsigned long long)reader->page_buffer_bytes, (unsigned long long)reader->cache_slots,
             (unsigned long long)reader->cache_bytes);
    return code;
}

/* A JSON string is a Python string literal too. */
static void print_reader_settings(const char *output, const struct h5press_reader_settings *reader)
{
    json_t *name = json_text(output);
    SCOPED char *literal = json_dumps(name, JSON_ENCODE_ANY);
    json_decref(name);
    puts("\nThese caches are not stored in the file, so each reader must ask for them.\nh5py:");
    say("  f = h5py.File(%s, \"r\", page_buf_size=%llu, rdcc_nbytes=%llu, rdcc_nslots=%llu)",
        literal, (unsigned long long)reader->page_buffer_bytes,
        (unsigned long long)reader->cache_bytes, (unsigned long long)reader->cache_slots);
    say("C:");
    say("  hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);");
    say("  %s", c_settings(reader).text);
}

static json_t *json_format_change(struct h5press_format_change change)
{
    return change.from ? json_pack("{ss ss}", "from", change.from, "to", change.to) : json_null();
}

json_t *repack_json(const struct h5press_repack_request *request,
                    const struct h5press_repack_result *result)
{
    json_t *datasets = json_array();
    for (size_t i = 0; i < result->inventory.count; i++) {
        if (result->inventory.objects[i].type != H5O_TYPE_DATASET)
            continue;
        json_t *entry = json_plan(result->inventory.objects[i].path, &result->plans[i]);
        size_t number = json_array_size(datasets);
        add_loss_json(entry, number < result->verdict.paired_count
                                 ? &result->verdict.paired[number].loss
                                 : NULL);
        json_array_append_new(datasets, entry);
    }
    const struct h5press_reader_settings *reader = &result->reader;
    json_t *settings = json_null();
    if (reader->page_buffer_bytes)
        settings = json_pack("{s{sI sI sI} ss}", "h5py", "page_buf_size",
                             (json_int_t)reader->page_buffer_bytes, "rdcc_nbytes",
                             (json_int_t)reader->cache_bytes, "rdcc_nslots",
                             (json_int_t)reader->cache_slots, "c", c_settings(reader).text);
    bool is_verified = request->verify && !request->dry_run && !result->sources_differ;
    return json_pack(
        "{so so sb sb sI so so so sb so so so so}", "input", json_text(request->input), "output",
        json_text(request->output), "dry_run", request->dry_run, "verified", is_verified,
        "input_bytes", (json_int_t)result->input_bytes, "output_bytes",
        json_size(result->output_bytes), "estimated_bytes", json_size(result->estimated_bytes),
        "page_size", json_size(result->space.page_size), "persist_free_space",
        result->space.persist, "reader", settings, "datasets", datasets, "warnings",
        json_names(&result->warnings), "format_change", json_format_change(result->format_change));
}

static const char *verification(const struct h5press_repack_request *request,
                                const struct h5press_repack_result *result)
{
    if (!request->verify)
        return "not verified";
    return result->sources_differ ? "checked except for the data in other files (see the warnings)"
                                  : "verified";
}

struct plan_counts count_plans(const struct h5press_repack_result *result)
{
    struct plan_counts counts = {0};
    for (size_t i = 0; i < result->inventory.count; i++) {
        const struct h5press_dataset_plan *plan = &result->plans[i];
        if (result->inventory.objects[i].type != H5O_TYPE_DATASET)
            continue;
        counts.datasets++;
        counts.compressed += h5press_plan_encodes(plan);
        counts.rechunked += plan->changes_chunks;
        counts.rounded += h5press_plan_rounds(plan);
        counts.kept_exact += plan->kept_exact != REASON_NONE;
    }
    return counts;
}

void print_plugin_need(enum h5press_plugin_need need)
{
    const char *folder = own_plugin_folder();
    if (need == H5PRESS_NEEDS_NO_PLUGIN)
        say("Readers need no plugin.");
    else if (need == H5PRESS_NEEDS_REGISTERED_FILTER)
        say("Readers need the plugins of common filters, which many have already, as from "
            "hdf5plugin or netCDF. If one fails, see 'h5press doctor FILE'.");
    else if (folder && h5press_is_searched_by_default(folder))
        say("Readers need the plugins. Programs that use this HDF5 find them by themselves, in %s.",
            folder);
    else
        say("Readers need the plugins: %s.", plugin_advice());
}

void print_repack(const struct h5press_repack_request *request,
                  const struct h5press_repack_result *result)
{
    for (size_t i = 0; request->dry_run && i < result->inventory.count; i++)
        if (result->inventory.objects[i].type == H5O_TYPE_DATASET)
            say("%s: %s", result->inventory.objects[i].path, describe_plan(&result->plans[i]).text);
    print_losses(result->verdict.paired, result->verdict.paired_count);
    if (request->dry_run)
        say("Dry run: nothing was written. Estimate: %s -> about %s.", SIZE(result->input_bytes),
            SIZE(result->estimated_bytes));
    else
        say("%s: %s -> %s (%.2fx), %s", request->output, SIZE(result->input_bytes),
            SIZE(result->output_bytes), (double)result->input_bytes / (double)result->output_bytes,
            verification(request, result));
    struct plan_counts counts = count_plans(result);
    say("%zu dataset(s): %zu compressed, %zu rounded.", counts.datasets, counts.compressed,
        counts.rounded);
    if (counts.rechunked)
        say("The chunks of %zu dataset(s) change.", counts.rechunked);
    if (result->format_change.from)
        say("The format changes from %s to %s.", result->format_change.from,
            result->format_change.to);
    print_plugin_need(result->plugin_need);
    print_exact(result);
    if (result->space.page_size)
        say("Paged layout, with pages of %s.", SIZE(result->space.page_size));
    if (result->reader.page_buffer_bytes)
        print_reader_settings(request->output, &result->reader);
}
