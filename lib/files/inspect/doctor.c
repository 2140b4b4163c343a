#include "lib/files/inspect/doctor.h"

#include "common/os/os.h"
#include "lib/files/model/dataset.h"
#include "lib/files/model/inventory.h"
#include "lib/files/model/plugin_path.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 1, 2))) static char *text(const char *format, ...)
{
    char *result = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&result, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : result;
}

static const struct h5press_plugin *provider(const struct h5press_diagnosis *diagnosis, int id)
{
    for (size_t i = 0; i < diagnosis->plugin_count; i++)
        if (diagnosis->plugins[i].id == id && !diagnosis->plugins[i].problem)
            return &diagnosis->plugins[i];
    return NULL;
}

/* Sets the plugin's id and name, and returns its problem. The library stays loaded, as in HDF5. */
static char *examine(struct h5press_plugin *plugin)
{
    const char *reason = NULL;
    struct h5press_library *handle = h5press_os_library_load(plugin->path, &reason);
    if (!handle)
        return text("it does not load: %s", reason);
    H5PL_type_t (*get_type)(void) = NULL;
    const void *(*get_info)(void) = NULL;
    *(void **)&get_type = h5press_os_symbol(handle, "H5PLget_plugin_type");
    *(void **)&get_info = h5press_os_symbol(handle, "H5PLget_plugin_info");
    const H5Z_class2_t *class =
        get_type && get_info && get_type() == H5PL_TYPE_FILTER ? get_info() : NULL;
    if (!class)
        return text("it is not a filter plugin");
    plugin->id = class->id;
    plugin->name = text("%s", class->name ? class->name : "");
    char other[H5PRESS_MAX_PATH];
    void *its_hdf5 = h5press_os_symbol(handle, "H5open");
    if (its_hdf5 && its_hdf5 != h5press_os_global_symbol("H5open") &&
        h5press_os_path_at(its_hdf5, other))
        return text(
            "it is linked to another HDF5, %s, and works only in programs that use that one",
            other);
    return NULL;
}

static bool add_plugin(struct h5press_diagnosis *diagnosis, size_t folder, const char *name,
                       const char *blocked_by, struct h5press_error *error)
{
    if (!h5press_grow(&diagnosis->plugins, diagnosis->plugin_count, sizeof *diagnosis->plugins,
                      error))
        return false;
    struct h5press_plugin plugin = {text("%s/%s", diagnosis->folders[folder].path, name), folder,
                                    -1, NULL, NULL};
    if (!plugin.path)
        return h5press_fail(error, "out of memory");
    plugin.problem = strncmp(name, "lib", 3) == 0 ? examine(&plugin)
                                                  : text("HDF5 only looks at files named lib*.so");
    const struct h5press_plugin *earlier = provider(diagnosis, plugin.id);
    if (!plugin.problem && blocked_by)
        plugin.problem = text("the search ends before it, at %s", blocked_by);
    else if (!plugin.problem && earlier)
        plugin.problem = text("%s comes first, with the same id", earlier->path);
    diagnosis->plugins[diagnosis->plugin_count++] = plugin;
    return true;
}

static bool search(struct h5press_diagnosis *diagnosis, struct h5press_error *error)
{
    const char *blocked_by = NULL;
    unsigned count = h5press_count_plugin_folders();
    diagnosis->folders = h5press_calloc(count, sizeof *diagnosis->folders, error);
    bool ok = diagnosis->folders;
    for (unsigned i = 0; ok && i < count; i++) {
        char path[PATH_MAX] = "";
        H5PLget(i, path, sizeof path);
        struct h5press_search_folder *folder = &diagnosis->folders[diagnosis->folder_count++];
        folder->path = text("%s", path);
        DIR *listing = opendir(path); /* in the order that HDF5 sees */
        if (!listing) {
            bool hides = i + 1 < count;
            folder->problem = text("%s%s", strerror(errno),
                                   hides ? "; " STOPS ", so remove it from HDF5_PLUGIN_PATH" : "");
            diagnosis->healthy &= !hides;
            if (!blocked_by && !H5_VERSION_GE(1, 12, 0))
                blocked_by = folder->path;
            continue;
        }
        for (const struct dirent *entry = NULL; ok && (entry = readdir(listing));)
            if (strstr(entry->d_name, ".so"))
                ok = add_plugin(diagnosis, i, entry->d_name, blocked_by, error);
        closedir(listing);
    }
    return ok;
}

static bool add_needs(struct h5press_diagnosis *diagnosis, const char *path,
                      const struct h5press_open_dataset *dataset, struct h5press_error *error)
{
    for (unsigned stage = 0; stage < dataset->pipeline.count; stage++) {
        int id = dataset->pipeline.stages[stage].id;
        size_t i = 0;
        while (i < diagnosis->need_count && diagnosis->needs[i].id != id)
            i++;
        if (i == diagnosis->need_count) {
            if (!h5press_grow(&diagnosis->needs, i, sizeof *diagnosis->needs, error))
                return false;
            const struct h5press_plugin *plugin =
                diagnosis->disabled ? NULL : provider(diagnosis, id);
            bool built_in = id < H5Z_FILTER_RESERVED && H5Zfilter_avail(id) > 0;
            diagnosis->needs[diagnosis->need_count++] = (struct h5press_need){
                id, text("%s", h5press_stage_name(dataset, stage).text), text("%s", path), 0,
                built_in ? "built in"
                : plugin ? plugin->path
                         : NULL};
            diagnosis->healthy &= built_in || plugin;
        }
        diagnosis->needs[i].datasets++;
    }
    return true;
}

bool h5press_diagnose(const char *file, struct h5press_diagnosis *diagnosis,
                      struct h5press_error *error)
{
    unsigned state = 0;
    H5PLget_loading_state(&state);
    if (!(state & H5PL_FILTER_PLUGIN))
        diagnosis->disabled = "HDF5_PLUGIN_PRELOAD is '::', which switches all plugins off";
    diagnosis->healthy = !diagnosis->disabled;
    SCOPED_INVENTORY inventory = {0};
    if (!search(diagnosis, error) || (file && !h5press_inventory_open(file, &inventory, error)))
        return false;
    for (size_t i = 0; i < inventory.count; i++) {
        const struct h5press_object *object = &inventory.objects[i];
        SCOPED_DATASET dataset = {0};
        if (object->type == H5O_TYPE_DATASET &&
            !(h5press_dataset_open(inventory.file, object->path, &dataset, error) &&
              add_needs(diagnosis, object->path, &dataset, error)))
            return h5press_blame(object, error);
    }
    return true;
}

void h5press_diagnosis_free(struct h5press_diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->folder_count; i++) {
        free(diagnosis->folders[i].path);
        free(diagnosis->folders[i].problem);
    }
    for (size_t i = 0; i < diagnosis->plugin_count; i++) {
        free(diagnosis->plugins[i].path);
        free(diagnosis->plugins[i].name);
        free(diagnosis->plugins[i].problem);
    }
    for (size_t i = 0; i < diagnosis->need_count; i++) {
        free(diagnosis->needs[i].name);
        free(diagnosis->needs[i].dataset);
    }
    free(diagnosis->folders);
    free(diagnosis->plugins);
    free(diagnosis->needs);
}
