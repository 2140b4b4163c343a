/*
 * A data file's own comparison cannot tell which of its values a master takes for missing. So the
 * datasets that the master needs exact are read once more, with the master's attributes at hand.
 */
#include "tools/folders/master_verify.h"

#include "tools/base/paths.h"
#include "tools/file/dataset_io.h"
#include "tools/folders/master.h"
#include "tools/stream/rounding.h"
#include "tools/verify/verdict.h"

struct check {
    const char *root_a;
    const char *root_b;
    struct h5press_resources resources;
    struct h5press_verdict *verdict;
    struct h5press_texts *warnings;
};

struct comparison {
    const struct h5press_dataset *b;
    const struct h5press_variable *test; /* the master's; NULL if it has only a link */
    bool has_changed;
    bool missing_has_changed;
};

static bool compare_batch(void *context, const struct h5press_batch *batch,
                          struct h5press_error *error)
{
    struct comparison *comparison = context;
    const struct h5press_element *element = &comparison->b->floats.at[0];
    size_t count = h5press_volume(batch->box.rank, batch->box.count);
    if (!h5press_read_box(comparison->b, &batch->box, batch->spare, batch->threads, error))
        return false;
    if (memcmp(batch->values, batch->spare, count * element->size) == 0)
        return true;
    comparison->has_changed = true;
    for (size_t i = 0; comparison->test && i < count; i++)
        if (h5press_is_data(comparison->test, 0, h5press_float_at(element, batch->values, i)) !=
            h5press_is_data(comparison->test, 0, h5press_float_at(element, batch->spare, i)))
            comparison->missing_has_changed = true;
    return true;
}

static bool can_be_rounded_copy(const struct h5press_dataset *a, const struct h5press_dataset *b)
{
    if (a->is_elsewhere || b->is_elsewhere || a->floats.count != 1)
        return false;
    return H5Tequal(a->type, b->type) > 0 && H5Sextent_equal(a->space, b->space) > 0;
}

/* A dataset that the second folder lacks is left to the comparison of the data file itself. */
static bool compare_values(struct check *check, const struct h5press_exact_need *need,
                           const char *file_b, struct comparison *comparison,
                           struct h5press_error *error)
{
    struct h5press_error ignored;
    SCOPED_ID id_a = H5Fopen(need->file, H5F_ACC_RDONLY, H5P_DEFAULT);
    SCOPED_ID id_b = H5Fopen(file_b, H5F_ACC_RDONLY, H5P_DEFAULT);
    SCOPED_DATASET a = {0};
    SCOPED_DATASET b = {0};
    bool are_open = h5press_dataset_open(id_a, need->path, &a, &ignored) &&
                    h5press_dataset_open(id_b, need->path, &b, &ignored);
    if (!are_open || !can_be_rounded_copy(&a, &b))
        return true;
    comparison->b = &b;
    SCOPED_TILES tiles = {.whole = &a.whole, .shape = b.chunk};
    struct h5press_walk walk = {&a, &tiles, true, compare_batch, comparison};
    bool ok =
        h5press_mark_written(&a, &tiles, error) && h5press_walk(&walk, &check->resources, error);
    comparison->b = NULL;
    return ok;
}

static bool check_need(void *context, const struct h5press_exact_need *need,
                       struct h5press_error *error)
{
    struct check *check = context;
    const char *below_root = need->file + strlen(check->root_a);
    below_root += strspn(below_root, "/");
    struct h5press_variable test;
    struct comparison comparison = {0};
    if (need->virtual && need->virtual->floats.count == 1) {
        test = h5press_read_variable(need->virtual);
        comparison.test = &test;
    }
    SCOPED char *file_b = h5press_join(check->root_b, below_root);
    if (!file_b || !compare_values(check, need, file_b, &comparison, error))
        return false;
    if (comparison.missing_has_changed) {
        SCOPED char *text =
            h5press_format("rounding has changed which of its values are missing, in %s of %s",
                           need->path, below_root);
        return text && h5press_note_difference(check->verdict, need->owner, text, error);
    }
    if (!comparison.has_changed || !need->reason)
        return true;
    return (h5press_warn(check->warnings,
                         "%s: %s, but its values are those of %s in %s, which are rounded",
                         need->owner, need->reason, need->path, below_root),
            true);
}

bool h5press_verify_master(const char *root_a, const char *root_b, const char *path,
                           const struct h5press_resources *resources,
                           struct h5press_verdict *verdict, struct h5press_texts *warnings,
                           struct h5press_error *error)
{
    SCOPED char *input = h5press_join(root_a, path);
    SCOPED_INVENTORY inventory = {0};
    SCOPED_SOURCES sources = {0};
    if (!input || !h5press_inventory_open(input, &inventory, error) ||
        !h5press_list_sources(&inventory, input, H5PRESS_WORK_BESIDE, &sources, error))
        return false;
    struct check check = {root_a, root_b, *resources, verdict, warnings};
    check.resources.progress = NULL;
    struct h5press_master master = {root_a, input, &inventory};
    return h5press_visit_exact_needs(&master, &sources, check_need, &check, error);
}
