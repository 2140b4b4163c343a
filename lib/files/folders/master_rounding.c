/*
 * A data file is repacked on its own, perhaps by another shard, and nothing in it tells that a
 * master takes one of its datasets for an axis, or some of its values for missing. Only the master
 * knows. So the master's repack plans such a data file too, and fails if the plan would do harm.
 */
#include "lib/files/folders/master_rounding.h"

#include "common/ieee.h"
#include "lib/files/conventions/conventions.h"
#include "lib/files/model/dependencies.h"
#include "lib/files/repack/plan.h"

#define ONLY_MASTER_HAS_MARKERS "only the master declares its missing values"

struct check {
    const struct h5press_inventory *inventory;
    const struct h5press_master *master;
    const struct h5press_sources *sources;
    const struct h5press_names *mirrored;
    const struct h5press_protection *protections;
    /* The data file that was planned last. A master often names one many times in a row. */
    const char *planned_file;
    struct h5press_inventory planned;
    struct h5press_dataset_plan *plans;
};

static void forget_plans(struct check *check)
{
    h5press_inventory_close(&check->planned);
    free(check->plans);
    check->plans = NULL;
}

/* False for a file that cannot be planned. Its own repack fails then, and says why. */
static bool plan_file(struct check *check, const char *file)
{
    if (file == check->planned_file)
        return check->plans != NULL;
    forget_plans(check);
    check->planned_file = file;
    struct h5press_error ignored;
    struct h5press_choices choices = *check->master->choices;
    struct h5press_resources resources = *check->master->resources;
    choices.paths_may_be_absent = true;
    choices.destination = check->master->input_root;
    resources.progress = NULL;
    if (h5press_inventory_open(file, &check->planned, &ignored))
        check->plans = h5press_plan(&check->planned, &choices, &resources, &ignored);
    return check->plans != NULL;
}

/* The mirrored file that holds the object, or NULL. */
static const char *file_of(const struct check *check, hid_t object)
{
    char name[PATH_MAX] = "";
    H5Fget_name(object, name, sizeof name);
    for (size_t i = 0; i < check->mirrored->count; i++)
        if (h5press_same_file(name, check->mirrored->at[i]))
            return check->mirrored->at[i];
    return NULL;
}

/* `owner` is the master's name for the data that `path` in `file` leads to. */
static bool check_stays_exact(struct check *check, hid_t file, const char *path, const char *owner,
                              const char *reason, struct h5press_error *error)
{
    SCOPED_ID dataset = H5Dopen2(file, path, H5P_DEFAULT);
    SCOPED_ID type = dataset >= 0 ? H5Dget_type(dataset) : H5I_INVALID_HID;
    const char *holder = H5Tget_class(type) == H5T_FLOAT ? file_of(check, dataset) : NULL;
    if (!holder || !plan_file(check, holder))
        return true;
    char own_path[PATH_MAX] = "";
    H5Iget_name(dataset, own_path, sizeof own_path);
    size_t index = h5press_object_named(&check->planned, own_path);
    if (index == H5PRESS_NO_OBJECT || !check->plans[index].took_general_rounding)
        return true;
    return h5press_fail(error,
                        "%s: %s, but its values are those of %s in %s, which these options round; "
                        "add --bits %s=%u to keep them exact, and run again",
                        owner, reason, own_path, holder, own_path,
                        ieee_mantissa_bits(sizeof(double)));
}

static bool check_links(struct check *check, const struct h5press_object *group,
                        struct h5press_error *error)
{
    const struct h5press_inventory *inventory = check->inventory;
    for (size_t i = group->first_link; i < group->first_link + group->link_count; i++) {
        const char *reason = check->protections[inventory->count + i].reason;
        if (!reason)
            continue;
        SCOPED char *path = h5press_new_text(error, "%s/%s", group->depth ? group->path : "",
                                             inventory->links[i].name);
        if (!path || !check_stays_exact(check, inventory->file, path, path, reason, error))
            return false;
    }
    return true;
}

/* The file that a virtual dataset finds under that name, open; or an invalid id. */
static hid_t open_source(const struct check *check, char *owner, char *name)
{
    if (strcmp(name, ".") == 0)
        return H5Freopen(check->inventory->file);
    const struct h5press_source like = {H5PRESS_SOURCE_VIRTUAL, owner, "", .name = name};
    const struct h5press_source *source = h5press_matching_source(check->sources, &like);
    return source && source->found ? H5Fopen(source->found, H5F_ACC_RDONLY, H5P_DEFAULT)
                                   : H5I_INVALID_HID;
}

/* A mapping with "%b" in a name is followed up to its first gap. */
static bool check_mapping(struct check *check, size_t index, hid_t virtual,
                          const struct h5press_place *place, struct h5press_error *error)
{
    char *owner = check->inventory->objects[index].path;
    bool is_series = false;
    for (size_t block = 0; block == 0 || is_series; block++) {
        SCOPED char *name = h5press_expand_source_name(place->file, block, &is_series, error);
        SCOPED char *path = h5press_expand_source_name(place->dataset, block, &is_series, error);
        if (!name || !path)
            return false;
        SCOPED_ID file = open_source(check, owner, name);
        if (H5Oexists_by_name(file, path, H5P_DEFAULT) <= 0)
            break;
        const char *reason = check->protections[index].reason;
        if (!reason && h5press_adds_missing_values(virtual, file, path))
            reason = ONLY_MASTER_HAS_MARKERS;
        if (reason && !check_stays_exact(check, file, path, owner, reason, error))
            return false;
    }
    return true;
}

static bool check_dataset(struct check *check, size_t index, struct h5press_error *error)
{
    const struct h5press_inventory *inventory = check->inventory;
    struct h5press_error ignored; /* planning reports a dataset that does not open */
    SCOPED_DATASET dataset = {0};
    if (!h5press_dataset_open(inventory->file, inventory->objects[index].path, &dataset, &ignored))
        return true;
    if (dataset.layout != H5D_VIRTUAL || H5Tget_class(dataset.type) != H5T_FLOAT)
        return true;
    for (size_t i = 0, count = h5press_count_places(&dataset); i < count; i++) {
        struct h5press_place place = h5press_place(&dataset, i);
        if (!check_mapping(check, index, dataset.id, &place, error))
            return false;
    }
    return true;
}

bool h5press_check_master_rounding(const struct h5press_inventory *inventory,
                                   const struct h5press_master *master,
                                   const struct h5press_sources *sources,
                                   const struct h5press_names *mirrored,
                                   struct h5press_error *error)
{
    const struct h5press_choices *choices = master->choices;
    if (mirrored->count == 0 || !h5press_general_rounding(choices->rules, choices->rule_count))
        return true;
    SCOPED struct h5press_protection *protections =
        h5press_find_protections(inventory, PROTECTION_ADVISED, error);
    struct check check = {inventory, master, sources, mirrored, .protections = protections};
    bool ok = protections != NULL;
    for (size_t i = 0; ok && i < inventory->count; i++)
        ok = inventory->objects[i].type == H5O_TYPE_DATASET
                 ? check_dataset(&check, i, error)
                 : check_links(&check, &inventory->objects[i], error);
    forget_plans(&check);
    return ok;
}
