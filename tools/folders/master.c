/*
 * Nothing in a data file tells that a master takes one of its datasets for an axis, or some of its
 * values for missing. This follows the master's links and mappings to find such datasets.
 */
#include "tools/folders/master.h"

#include "tools/folders/formats.h"
#include "tools/links/dependencies.h"
#include "tools/rounding/conventions.h"

struct search {
    const struct h5press_master *master;
    const struct h5press_sources *sources;
    const enum h5press_reason *protections;
    h5press_need_visitor visit;
    void *context;
    struct h5press_error *error;
};

static bool never_climbs_out(const char *path)
{
    long depth = 0;
    while (*path && depth >= 0) {
        size_t length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", length) == 0)
            depth--;
        else if (strncmp(path, ".", length) != 0)
            depth++;
        path += length + strspn(path + length, "/");
    }
    return depth >= 0;
}

bool h5press_source_is_mirrored(const struct h5press_master *master,
                                const struct h5press_source *source)
{
    bool is_by_absolute_name = source->name[0] == '/' && strcmp(source->name, source->found) == 0;
    if (is_by_absolute_name || source->kind == H5PRESS_SOURCE_STORAGE)
        return false;
    size_t folder_length = (size_t)(h5press_base_name(master->input) - master->input);
    return strncmp(source->found, master->input, folder_length) == 0 &&
           never_climbs_out(source->found + strlen(master->input_root)) &&
           h5press_may_be_data(source->found);
}

/* The mirrored file that holds the object, or NULL. */
static const char *file_of(const struct search *search, hid_t object)
{
    char name[PATH_MAX] = "";
    H5Fget_name(object, name, sizeof name);
    for (size_t i = 0; i < search->sources->count; i++) {
        const struct h5press_source *source = &search->sources->at[i];
        bool is_other_file = source->found && !source->is_listed_file;
        if (is_other_file && h5press_same_file(name, source->found) &&
            h5press_source_is_mirrored(search->master, source))
            return source->found;
    }
    return NULL;
}

/* Completes the need with the dataset that `path` in `file` leads to, and visits it. */
static bool follow(const struct search *search, struct h5press_exact_need need, hid_t file,
                   const char *path)
{
    SCOPED_ID dataset = H5Dopen2(file, path, H5P_DEFAULT);
    SCOPED_ID type = dataset >= 0 ? H5Dget_type(dataset) : H5I_INVALID_HID;
    need.file = H5Tget_class(type) == H5T_FLOAT ? file_of(search, dataset) : NULL;
    if (!need.file)
        return true;
    char own_path[PATH_MAX] = "";
    H5Iget_name(dataset, own_path, sizeof own_path);
    need.path = own_path;
    return search->visit(search->context, &need, search->error);
}

static bool follow_links(const struct search *search, const struct h5press_object *group)
{
    const struct h5press_inventory *inventory = search->master->inventory;
    for (size_t i = group->first_link; i < group->first_link + group->link_count; i++) {
        const char *reason = h5press_reason_text(search->protections[inventory->count + i]);
        if (!reason)
            continue;
        SCOPED char *path =
            h5press_format("%s/%s", group->depth ? group->path : "", inventory->links[i].name);
        struct h5press_exact_need need = {.owner = path, .reason = reason};
        if (!path || !follow(search, need, inventory->file, path))
            return false;
    }
    return true;
}

/* The file that a virtual dataset finds under that name, open; or an invalid id. */
static hid_t open_source(const struct search *search, char *owner, char *name)
{
    if (strcmp(name, ".") == 0)
        return H5Freopen(search->master->inventory->file);
    const struct h5press_source like = {H5PRESS_SOURCE_VIRTUAL, owner, "", .name = name};
    const struct h5press_source *source = h5press_matching_source(search->sources, &like);
    return source && source->found ? H5Fopen(source->found, H5F_ACC_RDONLY, H5P_DEFAULT)
                                   : H5I_INVALID_HID;
}

/* A mapping with "%b" in a name is followed up to its first gap. */
static bool follow_mapping(const struct search *search, size_t index,
                           const struct h5press_dataset *virtual, const struct h5press_place *place)
{
    struct h5press_error *error = search->error;
    char *owner = search->master->inventory->objects[index].path;
    struct h5press_exact_need need = {owner, h5press_reason_text(search->protections[index]),
                                      .virtual = virtual};
    bool is_series = false;
    for (size_t block = 0; block == 0 || is_series; block++) {
        SCOPED char *name = h5press_expand_source_name(place->file, block, &is_series, error);
        SCOPED char *path = h5press_expand_source_name(place->dataset, block, &is_series, error);
        if (!name || !path)
            return false;
        SCOPED_ID file = open_source(search, owner, name);
        if (H5Oexists_by_name(file, path, H5P_DEFAULT) <= 0)
            break;
        bool is_needed = need.reason || h5press_adds_missing_values(virtual->id, file, path);
        if (is_needed && !follow(search, need, file, path))
            return false;
    }
    return true;
}

static bool follow_mappings(const struct search *search, size_t index)
{
    const struct h5press_inventory *inventory = search->master->inventory;
    struct h5press_error ignored; /* planning or comparing reports a dataset that does not open */
    SCOPED_DATASET dataset = {0};
    if (!h5press_dataset_open(inventory->file, inventory->objects[index].path, &dataset, &ignored))
        return true;
    if (dataset.layout != H5D_VIRTUAL || H5Tget_class(dataset.type) != H5T_FLOAT)
        return true;
    for (size_t i = 0, count = h5press_count_places(&dataset); i < count; i++) {
        struct h5press_place place = h5press_place(&dataset, i);
        if (!follow_mapping(search, index, &dataset, &place))
            return false;
    }
    return true;
}

bool h5press_visit_exact_needs(const struct h5press_master *master,
                               const struct h5press_sources *sources, h5press_need_visitor visit,
                               void *context, struct h5press_error *error)
{
    if (sources->count == 0)
        return true;
    const struct h5press_inventory *inventory = master->inventory;
    SCOPED enum h5press_reason *protections = h5press_find_protections(inventory, false, error);
    struct search search = {master, sources, protections, visit, context, error};
    bool ok = protections != NULL;
    for (size_t i = 0; ok && i < inventory->count; i++)
        ok = inventory->objects[i].type == H5O_TYPE_DATASET
                 ? follow_mappings(&search, i)
                 : follow_links(&search, &inventory->objects[i]);
    return ok;
}
