/*
 * A virtual dataset holds no values: it shows those of its sources. So what protects it must
 * protect the sources that lie in the same file, and their sources in turn.
 */
#include "tools/base/paths.h"
#include "tools/links/dependencies.h"
#include "tools/links/source_search.h"
#include "tools/rounding/conventions.h"
#include "tools/rounding/variable.h"

/* "." is the usual name for the file itself, but a writer may also spell the name out. */
static bool is_this_file(const struct h5press_inventory *inventory, const char *name)
{
    char own[PATH_MAX] = "";
    H5Fget_name(inventory->file, own, sizeof own);
    return strcmp(name, ".") == 0 || strcmp(h5press_base_name(name), h5press_base_name(own)) == 0;
}

static bool has_other_attributes(hid_t virtual, hid_t file, const char *source)
{
    static const char *const markers[] = {"_FillValue", "missing_value", "valid_range", "valid_min",
                                          "valid_max"};
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (H5Aexists(virtual, markers[i]) > 0 &&
            H5Aexists_by_name(file, source, markers[i], H5P_DEFAULT) <= 0)
            return true;
    return false;
}

static bool has_other_markers(hid_t virtual, hid_t file, const char *source_path)
{
    struct h5press_error ignored; /* what does not open is not rounded */
    SCOPED_DATASET source = {0};
    if (!h5press_dataset_open(file, source_path, &source, &ignored) || source.floats.count == 0)
        return false;
    /* The source's values, with the virtual dataset's attributes. */
    struct h5press_dataset shown = source;
    shown.id = virtual;
    struct h5press_variable needed = h5press_read_variable(&shown);
    struct h5press_variable kept = h5press_read_variable(&source);
    for (size_t i = 0; i < needed.marker_count; i++)
        if (!h5press_is_missing(&kept, needed.markers[i].low) ||
            !h5press_is_missing(&kept, needed.markers[i].high))
            return true;
    return needed.valid.low > kept.valid.low || needed.valid.high < kept.valid.high;
}

/* Rounding keeps the missing values that a dataset declares itself, and knows of no others. */
bool h5press_adds_missing_values(hid_t virtual, hid_t file, const char *source)
{
    return has_other_attributes(virtual, file, source) || has_other_markers(virtual, file, source);
}

/* Returns whether any source was not protected before. */
static bool protect_sources(const struct h5press_inventory *inventory, enum h5press_reason *reasons,
                            size_t index, hid_t virtual, const char *pattern)
{
    bool changed = false;
    bool is_series = false;
    for (size_t block = 0; block == 0 || is_series; block++) {
        struct h5press_error ignored;
        SCOPED char *path = h5press_expand_source_name(pattern, block, &is_series, &ignored);
        size_t source = path ? h5press_object_named(inventory, path) : H5PRESS_NO_OBJECT;
        if (source == H5PRESS_NO_OBJECT)
            break;
        if (reasons[source] != REASON_NONE && reasons[source] != REASON_MESH_IF_LIST)
            continue;
        if (reasons[index] != REASON_NONE && reasons[index] != REASON_MESH_IF_LIST)
            reasons[source] = REASON_SHOWN_AS_EXACT;
        else if (h5press_adds_missing_values(virtual, inventory->file, path))
            reasons[source] = REASON_MARKED_ELSEWHERE;
        else
            continue;
        changed = true;
    }
    return changed;
}

static bool visit_dataset(const struct h5press_inventory *inventory, enum h5press_reason *reasons,
                          size_t index)
{
    const struct h5press_object *object = &inventory->objects[index];
    struct h5press_error ignored; /* planning reports a dataset that does not open */
    SCOPED_DATASET dataset = {0};
    if (!h5press_dataset_open(inventory->file, object->path, &dataset, &ignored) ||
        dataset.layout != H5D_VIRTUAL)
        return false;
    bool changed = false;
    for (size_t i = 0, count = h5press_count_places(&dataset); i < count; i++) {
        struct h5press_place place = h5press_place(&dataset, i);
        if (is_this_file(inventory, place.file))
            changed |= protect_sources(inventory, reasons, index, dataset.id, place.dataset);
    }
    return changed;
}

void h5press_protect_virtual_sources(const struct h5press_inventory *inventory,
                                     enum h5press_reason *reasons)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < inventory->count; i++)
            if (h5press_may_be_elsewhere(inventory, i))
                changed |= visit_dataset(inventory, reasons, i);
    }
}
