/* What each dataset has saved and lost, as repack and verify both report it. */
#include "tools/cli/reports.h"

#include "tools/cli/table.h"

enum { MOST_EXACT_ROWS = 40 };

static json_t *json_measure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

void add_loss_json(json_t *entry, const struct h5press_loss *loss)
{
    json_object_set_new(entry, "bytes_before",
                        loss ? json_integer((json_int_t)loss->bytes_before) : json_null());
    json_object_set_new(entry, "bytes_after",
                        loss ? json_integer((json_int_t)loss->bytes_after) : json_null());
    json_object_set_new(entry, "largest_error", json_measure(loss ? loss->largest_error : NAN));
    json_object_set_new(entry, "rms_error", json_measure(loss ? loss->rms_error : NAN));
    json_object_set_new(entry, "mean_error", json_measure(loss ? loss->mean_error : NAN));
    json_object_set_new(entry, "became_zero",
                        loss && !isnan(loss->mean_error) ? json_integer((json_int_t)loss->new_zeros)
                                                         : json_null());
    json_object_set_new(entry, "error_share_of_range",
                        json_measure(loss ? loss->share_of_range : NAN));
}

static void add_measure(struct table *table, double value, const char *unit)
{
    if (isfinite(value))
        add_cell(table, "%.3g%s", value, unit);
    else
        add_cell(table, "-");
}

static void add_row(struct table *table, const struct h5press_paired *dataset)
{
    const struct h5press_loss *loss = &dataset->loss;
    add_cell(table, "%s", dataset->path);
    add_cell(table, "%s", SIZE(loss->bytes_before));
    add_cell(table, "%s", SIZE(loss->bytes_after));
    if (dataset->rounding.count > 0)
        add_cell(table, "%s", h5press_format_steps(&dataset->rounding).text);
    else /* one that differs has no claim, whatever it records */
        add_cell(table, "%s", isnan(loss->largest_error) ? "-" : "none");
    add_measure(table, loss->largest_error, "");
    add_measure(table, loss->rms_error, "");
    add_measure(table, 100 * loss->share_of_range, "%");
    add_measure(table, loss->mean_error, "");
    if (isnan(loss->mean_error))
        add_cell(table, "-");
    else
        add_cell(table, "%llu", (unsigned long long)loss->new_zeros);
}

static size_t count_exact(const struct h5press_paired *datasets, size_t count, uint64_t least_bytes)
{
    size_t exact = 0;
    for (size_t i = 0; i < count; i++)
        exact += datasets[i].rounding.count == 0 && datasets[i].loss.bytes_before >= least_bytes;
    return exact;
}

void print_losses(const struct h5press_paired *datasets, size_t count)
{
    static const char *const headings[] = {"dataset",  "before",        "after",
                                           "rounding", "largest error", "RMS error",
                                           "of range", "mean error",    "became 0"};
    uint64_t least_bytes = 1;
    while (count_exact(datasets, count, least_bytes) > MOST_EXACT_ROWS)
        least_bytes *= 2;
    struct table table = {.alignments = "lrrlrrrrr"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        add_cell(&table, "%s", headings[i]);
    for (size_t i = 0; i < count; i++)
        if (datasets[i].rounding.count > 0 || datasets[i].loss.bytes_before >= least_bytes)
            add_row(&table, &datasets[i]);
    if (table.cells.count == COUNT_OF(headings))
        h5press_texts_free(&table.cells);
    else
        print_table(&table);
    size_t left_out = count_exact(datasets, count, 1) - count_exact(datasets, count, least_bytes);
    if (left_out > 0)
        say("%zu exact dataset(s) below %s are not shown; --json lists them.", left_out,
            SIZE(least_bytes));
}
