#include "lib/files/model/dependencies.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

size_t h5press_count_places(const struct h5press_open_dataset *dataset)
{
    size_t count = 0;
    if (dataset->layout != H5D_VIRTUAL)
        return (size_t)H5Pget_external_count(dataset->dcpl);
    H5Pget_virtual_count(dataset->dcpl, &count);
    return count;
}

struct h5press_place h5press_place(const struct h5press_open_dataset *dataset, size_t index)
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

bool h5press_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

struct check {
    const char *input;
    const char *output;
    struct h5press_names *warnings;
    bool warned; /* of the current object */
};

static void beside(const char *file, const char *name, char path[PATH_MAX])
{
    const char *slash = *name == '/' ? NULL : strrchr(file, '/');
    snprintf(path, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - file) : 0, file, name);
}

/* HDF5 looks for a relative name beside the file, and in the working folder. */
static bool check_name(struct check *check, const char *owner, const char *name,
                       struct h5press_error *error)
{
    char before[PATH_MAX];
    char after[PATH_MAX];
    if (strcmp(name, ".") == 0)
        return true;
    beside(check->input, name, before);
    beside(check->output, name, after);
    if (h5press_same_file(before, check->output) || h5press_same_file(name, check->output))
        return h5press_fail(error, "%s: it takes data from %s, which must not be replaced", owner,
                            check->output);
    if (check->warned || access(before, F_OK) != 0 || h5press_same_file(before, after))
        return true;
    check->warned = true;
    return h5press_warn(check->warnings, error,
                        "%s takes data from '%s', which is beside the input but not beside "
                        "the output; put it there too, or that data will read as missing",
                        owner, name);
}

static bool check_object(struct check *check, const struct h5press_inventory *inventory,
                         const struct h5press_object *object, struct h5press_error *error)
{
    check->warned = false;
    for (size_t i = 0; i < object->link_count; i++) {
        const struct h5press_link *link = &inventory->links[object->first_link + i];
        const char *file = NULL;
        if (link->type == H5L_TYPE_EXTERNAL &&
            H5Lunpack_elink_val(link->value, link->value_size, NULL, &file, NULL) >= 0 &&
            !check_name(check, link->name, file, error))
            return false;
    }
    if (object->type != H5O_TYPE_DATASET)
        return true;
    SCOPED_DATASET dataset = {0};
    if (!h5press_dataset_open(inventory->file, object->path, &dataset, error))
        return h5press_blame(object, error);
    for (size_t i = 0; i < h5press_count_places(&dataset); i++)
        if (!check_name(check, object->path, h5press_place(&dataset, i).file, error))
            return false;
    return true;
}

bool h5press_check_dependencies(const struct h5press_inventory *inventory, const char *input,
                                const char *output, struct h5press_names *warnings,
                                struct h5press_error *error)
{
    struct check check = {input, output, warnings, false};
    for (size_t i = 0; i < inventory->count; i++)
        if (!check_object(&check, inventory, &inventory->objects[i], error))
            return false;
    return true;
}
