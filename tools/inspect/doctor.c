#include "tools/inspect/doctor.h"

#include "common/os/os.h"
#include "tools/base/paths.h"
#include "tools/file/dataset.h"
#include "tools/file/plugin_path.h"
#include "tools/links/graph.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

/* HDF5's way through the folders. */
struct search {
    struct h5press_diagnosis *diagnosis;
    const char *ended_at; /* the folder or file at which HDF5 has stopped, or NULL */
};

static const struct h5press_plugin *provider(const struct h5press_diagnosis *diagnosis, int id)
{
    for (size_t i = 0; i < diagnosis->plugin_count; i++)
        if (diagnosis->plugins[i].id == id && !diagnosis->plugins[i].problem)
            return &diagnosis->plugins[i];
    return NULL;
}

/* Sets the plugin's id and name, and returns any problem. The library stays loaded, as in HDF5. */
static char *examine(struct h5press_plugin *plugin)
{
    const char *reason = NULL;
    struct h5press_library *library = h5press_os_library_load(plugin->path, &reason);
    if (!library)
        return h5press_format("it does not load: %s", reason);
    H5PL_type_t (*get_type)(void) = NULL;
    const void *(*get_info)(void) = NULL;
    *(void **)&get_type = h5press_os_symbol(library, "H5PLget_plugin_type");
    *(void **)&get_info = h5press_os_symbol(library, "H5PLget_plugin_info");
    bool is_filter = get_type && get_info && get_type() == H5PL_TYPE_FILTER;
    const H5Z_class2_t *class = is_filter ? get_info() : NULL;
    if (!class)
        return h5press_format("it is not a filter plugin");
    plugin->id = class->id;
    plugin->name = h5press_format("%s", class->name ? class->name : "");

    char other[H5PRESS_MAX_PATH];
    void *its_hdf5 = h5press_os_symbol(library, "H5open");
    bool has_other_hdf5 = its_hdf5 && its_hdf5 != h5press_os_global_symbol("H5open");
    if (!has_other_hdf5 || !h5press_os_path_at(its_hdf5, other))
        return NULL;
    return h5press_format(
        "it is linked to another HDF5, %s, and works only in programs that use that one", other);
}

/* The problem of the plugin that was found last, or NULL. */
static char *judge(struct search *search, struct h5press_plugin *plugin)
{
    struct stat status;
    if (strncmp(h5press_base_name(plugin->path), "lib", strlen("lib")) != 0)
        return h5press_format("HDF5 only looks at files named lib*.so");
    if (stat(plugin->path, &status) != 0) {
        /* Whichever plugins it hides today, the order of a folder's files can change. */
        search->diagnosis->healthy = false;
        if (!search->ended_at)
            search->ended_at = plugin->path;
        return h5press_format(
            "it is a link that leads to no file (%s); HDF5 stops searching at it, so remove it",
            strerror(errno));
    }
    char *problem = examine(plugin);
    if (problem)
        return problem;
    if (search->ended_at)
        return h5press_format("the search ends before it, at %s", search->ended_at);
    const struct h5press_plugin *first = provider(search->diagnosis, plugin->id);
    return first == plugin ? NULL : h5press_format("%s comes first, with the same id", first->path);
}

static void add_plugin(struct search *search, size_t folder, const char *name)
{
    struct h5press_diagnosis *diagnosis = search->diagnosis;
    h5press_make_room(&diagnosis->plugins, diagnosis->plugin_count, sizeof *diagnosis->plugins);
    struct h5press_plugin *plugin = &diagnosis->plugins[diagnosis->plugin_count++];
    *plugin = (struct h5press_plugin){.folder = folder, .id = -1};
    plugin->path = h5press_format("%s/%s", diagnosis->folders[folder].path, name);
    plugin->problem = judge(search, plugin);
}

static void search_folder(struct search *search, size_t index, bool is_last)
{
    struct h5press_search_folder *folder = &search->diagnosis->folders[index];
    DIR *listing = opendir(folder->path); /* in the order that HDF5 sees */
    if (!listing) {
        /* Other programs may have an older HDF5 than this one. */
        const char *advice = is_last ? ""
                                     : "; " H5PRESS_MISSING_FOLDER_EFFECT
                                       ", so remove it from HDF5_PLUGIN_PATH";
        folder->problem = h5press_format("%s%s", strerror(errno), advice);
        if (!is_last)
            search->diagnosis->healthy = false;
        if (!search->ended_at)
            search->ended_at = folder->path;
        return;
    }
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        if (strstr(entry->d_name, ".so") || strstr(entry->d_name, ".dylib"))
            add_plugin(search, index, entry->d_name);
    closedir(listing);
}

static void search_folders(struct h5press_diagnosis *diagnosis)
{
    struct search search = {diagnosis, NULL};
    diagnosis->folder_count = h5press_count_plugin_folders();
    diagnosis->folders = h5press_allocate(diagnosis->folder_count, sizeof *diagnosis->folders);
    for (unsigned i = 0; i < diagnosis->folder_count; i++) {
        char path[H5PRESS_MAX_PATH] = "";
        H5PLget(i, path, sizeof path);
        diagnosis->folders[i].path = h5press_format("%s", path);
        search_folder(&search, i, i + 1 == diagnosis->folder_count);
        if (!H5PRESS_SEARCH_GIVES_UP)
            search.ended_at = NULL;
    }
}

static const char *provider_name(const struct h5press_diagnosis *diagnosis, int id)
{
    if (id < H5Z_FILTER_RESERVED && H5Zfilter_avail(id) > 0)
        return "built in";
    const struct h5press_plugin *plugin = provider(diagnosis, id);
    return plugin && !diagnosis->disabled ? plugin->path : NULL;
}

/* `file` is NULL for a dataset of the file that is examined. */
static void add_needs(struct h5press_diagnosis *diagnosis, const char *file, const char *path,
                      const struct h5press_dataset *dataset)
{
    for (unsigned stage = 0; stage < dataset->pipeline.count; stage++) {
        int id = dataset->pipeline.stages[stage].id;
        size_t i = 0;
        while (i < diagnosis->need_count && diagnosis->needs[i].id != id)
            i++;
        if (i < diagnosis->need_count) {
            diagnosis->needs[i].datasets++;
            continue;
        }
        h5press_make_room(&diagnosis->needs, i, sizeof *diagnosis->needs);
        struct h5press_filter_need *need = &diagnosis->needs[diagnosis->need_count++];
        *need = (struct h5press_filter_need){
            .id = id,
            .name = h5press_format("%s", h5press_stage_name(dataset, stage).text),
            .dataset = h5press_format("%s", path),
            .file = file ? h5press_format("%s", file) : NULL,
            .datasets = 1,
            .provider = provider_name(diagnosis, id)};
        if (!need->provider)
            diagnosis->healthy = false;
    }
}

static bool add_own_needs(struct h5press_diagnosis *diagnosis,
                          const struct h5press_inventory *inventory, struct h5press_error *error)
{
    for (size_t i = 0; i < inventory->count; i++) {
        const struct h5press_object *object = &inventory->objects[i];
        if (object->type != H5O_TYPE_DATASET)
            continue;
        SCOPED_DATASET dataset = {0};
        if (!h5press_dataset_open(inventory->file, object->path, &dataset, error))
            return h5press_blame(object, error);
        add_needs(diagnosis, NULL, object->path, &dataset);
    }
    return true;
}

static bool add_linked_needs(struct h5press_diagnosis *diagnosis,
                             const struct h5press_inventory *inventory, const char *file,
                             struct h5press_error *error)
{
    SCOPED_GRAPH graph = {0};
    if (!h5press_build_graph(inventory, (struct h5press_reader){file, H5PRESS_WORK_HERE, NULL},
                             &graph, error))
        return false;
    for (size_t i = 0; i < graph.source_count; i++) {
        const struct h5press_source *source = &graph.sources[i];
        const char *reason = h5press_source_problem(source);
        if (reason && source->kind != H5PRESS_SOURCE_STORAGE) /* raw values have no filters */
            h5press_warn(&diagnosis->unchecked, "%s takes data from '%s', which %s", source->owner,
                         source->name, reason);
    }
    for (size_t i = 0; i < graph.reached_count; i++) {
        const struct h5press_reached *reached = &graph.reached[i];
        SCOPED_DATASET dataset = {0};
        if (!reached->is_dataset)
            continue;
        if (h5press_open_node(&graph, graph.first_reached + i, &dataset, error))
            add_needs(diagnosis, reached->file, reached->path, &dataset);
        else
            h5press_warn(&diagnosis->unchecked, "%s in %s: %s", reached->path, reached->file,
                         error->text);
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
    search_folders(diagnosis);
    if (!file)
        return true;
    SCOPED_INVENTORY inventory = {0};
    return h5press_inventory_open(file, &inventory, error) &&
           add_own_needs(diagnosis, &inventory, error) &&
           add_linked_needs(diagnosis, &inventory, file, error);
}
