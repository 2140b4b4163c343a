#include "tools/file/dataset.h"

#include "filters/catalogue.h"
#include "tools/file/filter_packages.h"
#include "tools/file/plugin_path.h"

#include <stdio.h>

enum { POINTERS_IN_SLAB = 64 };

static void choose_slab(struct h5press_dataset *dataset)
{
    uint64_t room = dataset->has_pointers ? POINTERS_IN_SLAB : MIB / dataset->element_size;
    for (int axis = dataset->whole.rank - 1; axis >= 0; axis--) {
        dataset->chunk[axis] = max_u64(1, min_u64(dataset->whole.count[axis], room));
        room /= dataset->chunk[axis];
    }
}

bool h5press_dataset_describe(struct h5press_dataset *dataset, struct h5press_error *error)
{
    const struct h5press_host *host = h5press_linked_host();
    const char *what = "cannot open the dataset";
    if (!h5press_ok(dataset->id, what, error) ||
        !h5press_ok(dataset->type = H5Dget_type(dataset->id), what, error) ||
        !h5press_ok(dataset->space = H5Dget_space(dataset->id), what, error) ||
        !h5press_ok(dataset->dcpl = H5Dget_create_plist(dataset->id), what, error))
        return false;
    struct h5press_members members;
    if (!h5press_describe_element(host, dataset->dcpl, dataset->type, &dataset->element) ||
        !h5press_describe_members(host, dataset->dcpl, dataset->type, &members) ||
        !h5press_pipeline_read(host, dataset->dcpl, &dataset->pipeline))
        return h5press_ok(-1, what, error);
    dataset->floats = h5press_floats_of(&dataset->element, &members);
    dataset->layout = H5Pget_layout(dataset->dcpl);
    dataset->is_elsewhere =
        dataset->layout == H5D_VIRTUAL || H5Pget_external_count(dataset->dcpl) > 0;
    dataset->has_pointers = h5press_type_has_pointers(host, dataset->type);
    dataset->element_size = H5Tget_size(dataset->type);
    int rank = H5Sget_simple_extent_dims(dataset->space, dataset->whole.count, dataset->max_shape);
    dataset->whole.rank = rank;
    dataset->elements = H5Sget_simple_extent_type(dataset->space) == H5S_NULL
                            ? 0
                            : h5press_volume(rank, dataset->whole.count);
    if (dataset->layout != H5D_CHUNKED)
        choose_slab(dataset);
    return h5press_ok(rank, what, error) &&
           (dataset->layout != H5D_CHUNKED ||
            h5press_ok(H5Pget_chunk(dataset->dcpl, rank, dataset->chunk), what, error));
}

bool h5press_dataset_open(hid_t file, const char *path, struct h5press_dataset *dataset,
                          struct h5press_error *error)
{
    dataset->classic = h5press_classic_variable(file, path);
    dataset->id = H5Dopen2(file, path, H5P_DEFAULT);
    return h5press_dataset_describe(dataset, error);
}

bool h5press_dataset_open_listed(const struct h5press_inventory *inventory, size_t index,
                                 const struct h5press_resources *resources,
                                 struct h5press_dataset *dataset, struct h5press_error *error)
{
    dataset->kept_chunks = &inventory->objects[index].chunks;
    dataset->resources = resources;
    dataset->lacks_attributes = inventory->objects[index].attribute_count == 0;
    return h5press_dataset_open(inventory->file, inventory->objects[index].path, dataset, error);
}

void h5press_dataset_close(struct h5press_dataset *dataset)
{
    h5press_release_id(&dataset->dcpl);
    h5press_release_id(&dataset->space);
    h5press_release_id(&dataset->type);
    h5press_release_id(&dataset->id);
    dataset->id = dataset->type = dataset->space = dataset->dcpl = H5I_INVALID_HID;
}

bool h5press_may_be_elsewhere(const struct h5press_inventory *inventory, size_t index)
{
    struct h5press_object *object = &inventory->objects[index];
    if (object->type != H5O_TYPE_DATASET || object->is_known_to_be_here)
        return false;
    /* A dataset has a heap of its own only for its mappings, or the names of its external files. */
    object->is_known_to_be_here = h5press_metadata_of(inventory->file, object->path).has_no_heap;
    return !object->is_known_to_be_here;
}

struct h5press_extents_text h5press_format_shape(const struct h5press_dataset *dataset)
{
    if (dataset->whole.rank > 0)
        return h5press_format_extents(dataset->whole.rank, dataset->whole.count, "x");
    return dataset->elements ? (struct h5press_extents_text){"scalar"}
                             : (struct h5press_extents_text){"null"};
}

uint64_t h5press_shape_bytes(const struct h5press_dataset *dataset, const hsize_t *shape)
{
    return saturating_product(h5press_volume(dataset->whole.rank, shape), dataset->element_size);
}

uint64_t h5press_dataset_bytes(const struct h5press_dataset *dataset)
{
    return saturating_product(dataset->elements, dataset->element_size);
}

uint64_t h5press_stored_bytes(const struct h5press_dataset *dataset)
{
    if (dataset->classic)
        return h5press_dataset_bytes(dataset);
    /* HDF5 would go through the whole index again, which may have an entry for every place. */
    const struct h5press_chunk_list *chunks = dataset->kept_chunks;
    if (chunks && chunks->is_known && !chunks->all)
        return chunks->stored_bytes;
    return dataset->is_elsewhere ? 0 : H5Dget_storage_size(dataset->id);
}

const struct h5press_stage *h5press_find_stage(const struct h5press_dataset *dataset, int id)
{
    for (unsigned i = 0; i < dataset->pipeline.count; i++)
        if (dataset->pipeline.stages[i].id == id)
            return &dataset->pipeline.stages[i];
    return NULL;
}

struct h5press_stage_name h5press_stage_name(const struct h5press_dataset *dataset, unsigned index)
{
    struct h5press_stage_name name = {""};
    int id = dataset->pipeline.stages[index].id;
    const char *known = h5press_filter_name(id);
    if (!known)
        known = h5press_registered_name(id);
    if (!known)
        H5Pget_filter2(dataset->dcpl, index, NULL, NULL, NULL, sizeof name.text, name.text, NULL);
    if (known || !name.text[0])
        snprintf(name.text, sizeof name.text, "%s", known ? known : "unnamed");
    return name;
}

bool h5press_check_decodable(const struct h5press_dataset *dataset, struct h5press_error *error)
{
    for (unsigned i = 0; i < dataset->pipeline.count; i++) {
        int id = dataset->pipeline.stages[i].id;
        if (H5Zfilter_avail(id) <= 0)
            return h5press_fail(error,
                                "it needs filter %d (%s), and no plugin for that was found; %s. %s",
                                id, h5press_stage_name(dataset, i).text, h5press_where_to_get(id),
                                h5press_describe_search().text);
    }
    return true;
}

H5D_fill_value_t h5press_fill_status(const struct h5press_dataset *dataset)
{
    H5D_fill_value_t status = H5D_FILL_VALUE_DEFAULT;
    H5Pfill_value_defined(dataset->dcpl, &status);
    return status;
}

uint8_t *h5press_read_fill(const struct h5press_dataset *dataset, struct h5press_error *error)
{
    bool is_set = h5press_fill_status(dataset) == H5D_FILL_VALUE_USER_DEFINED;
    uint8_t *fill = h5press_calloc(1, dataset->element_size, error);
    if (fill && is_set &&
        !h5press_ok(H5Pget_fill_value(dataset->dcpl, dataset->type, fill),
                    "cannot read the fill value", error)) {
        free(fill);
        return NULL;
    }
    return fill;
}

bool h5press_fills_gaps(const struct h5press_dataset *dataset)
{
    H5D_fill_time_t time = H5D_FILL_TIME_NEVER;
    H5Pget_fill_time(dataset->dcpl, &time);
    return time != H5D_FILL_TIME_NEVER && h5press_fill_status(dataset) != H5D_FILL_VALUE_UNDEFINED;
}

uint64_t h5press_stored_chunk_bytes(const struct h5press_dataset *dataset, const hsize_t *start)
{
    for (int axis = 0; axis < dataset->whole.rank; axis++)
        if (start[axis] >= dataset->whole.count[axis])
            return 0;
    if (dataset->classic || dataset->layout != H5D_CHUNKED)
        return h5press_stored_bytes(dataset);
    hsize_t bytes = 0;
    return H5Dget_chunk_storage_size(dataset->id, start, &bytes) >= 0 ? bytes : 0;
}

size_t h5press_count_places(const struct h5press_dataset *dataset)
{
    size_t count = 0;
    if (dataset->layout != H5D_VIRTUAL)
        return (size_t)H5Pget_external_count(dataset->dcpl);
    H5Pget_virtual_count(dataset->dcpl, &count);
    return count;
}

struct h5press_place h5press_place(const struct h5press_dataset *dataset, size_t index)
{
    struct h5press_place place = {.size = 0};
    if (dataset->layout == H5D_VIRTUAL) {
        H5Pget_virtual_filename(dataset->dcpl, index, place.file, PATH_MAX - 1);
        H5Pget_virtual_dsetname(dataset->dcpl, index, place.dataset, PATH_MAX - 1);
    } else {
        H5Pget_external(dataset->dcpl, (unsigned)index, PATH_MAX - 1, place.file, &place.offset,
                        &place.size);
    }
    return place;
}
