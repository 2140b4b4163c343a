#include "tools/cli/reports.h"

static json_t *compared_json(const struct h5press_verdict *verdict)
{
    json_t *compared = json_array();
    for (size_t i = 0; i < verdict->paired_count; i++) {
        const struct h5press_paired *dataset = &verdict->paired[i];
        json_t *entry = json_pack("{so ss}", "path", json_text(dataset->path), "claim",
                                  h5press_format_steps(&dataset->rounding).text);
        add_loss_json(entry, &dataset->loss);
        json_array_append_new(compared, entry);
    }
    return compared;
}

json_t *verdict_json(const struct h5press_verdict *verdict)
{
    json_t *differences = json_array();
    for (size_t i = 0; i < verdict->count; i++)
        json_array_append_new(differences,
                              json_pack("{so so}", "path", json_text(verdict->differences[i].path),
                                        "text", json_text(verdict->differences[i].text)));
    json_t *rounded = json_array();
    for (size_t index = 0; index < verdict->paired_count; index++) {
        const struct h5press_paired *dataset = &verdict->paired[index];
        if (dataset->rounding.count > 0)
            json_array_append_new(
                rounded, json_pack("{so ss so}", "path", json_text(dataset->path), "claim",
                                   h5press_format_steps(&dataset->rounding).text, "largest_error",
                                   json_real(dataset->loss.largest_error)));
    }
    return json_pack("{sb sI sI sf so so so}", "same", verdict->count == 0, "datasets",
                     (json_int_t)verdict->datasets, "rounded_datasets",
                     (json_int_t)verdict->rounded_count, "largest_error", verdict->largest_error,
                     "rounded", rounded, "compared", compared_json(verdict), "differences",
                     differences);
}

void print_verdict(const struct h5press_verdict *verdict)
{
    print_losses(verdict->paired, verdict->paired_count);
    for (size_t i = 0; i < verdict->count; i++)
        say("%s: %s", verdict->differences[i].path, verdict->differences[i].text);
    if (verdict->count)
        say("The files differ: %zu in the values of a dataset, and %zu in structure or metadata.",
            verdict->changed, verdict->count - verdict->changed);
    else if (verdict->rounded_count)
        say("The files are the same within the %s: %zu dataset(s), %zu rounded, "
            "largest error %.3g.",
            verdict->has_bounds ? "bounds" : "recorded rounding", verdict->datasets,
            verdict->rounded_count, verdict->largest_error);
    else
        say("The files are the same: %zu dataset(s).", verdict->datasets);
}
