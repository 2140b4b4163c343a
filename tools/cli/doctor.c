#include "tools/inspect/doctor.h"
#include "tools/base/paths.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/location.h"
#include "tools/cli/print.h"
#include "tools/file/filter_packages.h"
#include "tools/file/plugin_path.h"

#define TEXT(number) #number
#define VERSION_TEXT(major, minor, release) TEXT(major) "." TEXT(minor) "." TEXT(release)
#define HDF5_VERSION VERSION_TEXT(H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE)

static void report_json(const struct h5press_diagnosis *diagnosis)
{
    json_t *folders = json_array();
    json_t *plugins = json_array();
    json_t *needs = json_array();
    for (size_t i = 0; i < diagnosis->folder_count; i++)
        json_array_append_new(folders,
                              json_pack("{so so}", "path", json_text(diagnosis->folders[i].path),
                                        "problem", json_text(diagnosis->folders[i].problem)));
    for (size_t i = 0; i < diagnosis->plugin_count; i++) {
        const struct h5press_plugin *plugin = &diagnosis->plugins[i];
        json_array_append_new(
            plugins, json_pack("{so so so so}", "path", json_text(plugin->path), "id",
                               plugin->id < 0 ? json_null() : json_integer(plugin->id), "name",
                               json_text(plugin->name), "problem", json_text(plugin->problem)));
    }
    for (size_t i = 0; i < diagnosis->need_count; i++) {
        const struct h5press_filter_need *need = &diagnosis->needs[i];
        json_array_append_new(
            needs,
            json_pack("{si so so so sI so so}", "id", need->id, "name", json_text(need->name),
                      "first_dataset", json_text(need->dataset), "first_file",
                      json_text(need->file), "datasets", (json_int_t)need->datasets, "provider",
                      json_text(need->provider), "where_to_get",
                      json_text(need->provider ? NULL : h5press_where_to_get(need->id))));
    }
    print_json(json_pack("{sb ss so so so so so so so}", "healthy", diagnosis->healthy, "hdf5",
                         HDF5_VERSION, "plugin_path", json_text(getenv("HDF5_PLUGIN_PATH")),
                         "h5press_plugins", json_text(own_plugin_folder()), "disabled",
                         json_text(diagnosis->disabled), "folders", folders, "plugins", plugins,
                         "needs", needs, "unchecked", json_names(&diagnosis->unchecked)));
}

static void print_folder(const struct h5press_diagnosis *diagnosis, size_t index)
{
    const struct h5press_search_folder *folder = &diagnosis->folders[index];
    say("%s: %s", folder->path, folder->problem ? folder->problem : "searched");
    for (size_t i = 0; i < diagnosis->plugin_count; i++) {
        const struct h5press_plugin *plugin = &diagnosis->plugins[i];
        const char *name = h5press_base_name(plugin->path);
        if (plugin->folder == index && plugin->problem)
            say("  %s is not used: %s", name, plugin->problem);
        else if (plugin->folder == index)
            say("  %s loads: filter %d (%s)", name, plugin->id, plugin->name);
    }
}

static void report_text(const struct h5press_diagnosis *diagnosis)
{
    const char *variable = getenv("HDF5_PLUGIN_PATH");
    say("HDF5 %s. HDF5_PLUGIN_PATH is %s.", HDF5_VERSION,
        variable ? variable : "not set, so the default folder applies");
    if (diagnosis->disabled)
        say("%s.", diagnosis->disabled);
    for (size_t i = 0; i < diagnosis->folder_count; i++)
        print_folder(diagnosis, i);
    for (size_t i = 0; i < diagnosis->need_count; i++) {
        const struct h5press_filter_need *need = &diagnosis->needs[i];
        say("The file needs filter %d (%s) for %zu dataset(s), first %s%s%s: %s", need->id,
            need->name, need->datasets, need->dataset, need->file ? " in " : "",
            need->file ? need->file : "", need->provider ? need->provider : "MISSING");
        if (!need->provider)
            say("  To get %s: %s.", need->name, h5press_where_to_get(need->id));
    }
    if (h5press_extra_plugin_folder())
        say("h5press itself also searches %s. Other programs do so only if it is in "
            "HDF5_PLUGIN_PATH.",
            h5press_extra_plugin_folder());
    for (size_t i = 0; i < diagnosis->unchecked.count; i++)
        say("Not checked: %s.", diagnosis->unchecked.at[i]);
    bool has_ours = false;
    for (size_t i = 0; i < diagnosis->plugin_count; i++)
        if (diagnosis->plugins[i].id == H5PRESS_ID_PREDICT)
            has_ours = true;
    if (!has_ours && own_plugin_folder())
        say("The h5press plugins are not on the path: %s.", plugin_advice());
}

int command_doctor(int argc, const char **argv)
{
    static int json;
    const struct poptOption options[] = {JSON_FLAG(&json), POPT_TABLEEND};
    const struct syntax syntax = {
        .operands = "[OPTION...] [FILE]",
        .least = 0,
        .most = 1,
        .description =
            "Explain which filter plugins other programs load from where, and which ones\n"
            "FILE needs. The exit status is 1 if one is missing, or the search is broken.",
        .example = "h5press doctor data.h5",
        .options = options,
    };
    const struct arguments *arguments = parse_arguments(argc, argv, &syntax);

    struct h5press_error error;
    static struct h5press_diagnosis diagnosis;
    if (!h5press_diagnose(arguments->count ? arguments->operands[0] : NULL, &diagnosis, &error))
        return complain("%s", error.text);
    if (json)
        report_json(&diagnosis);
    else
        report_text(&diagnosis);
    return diagnosis.healthy ? EXIT_SUCCESS : EXIT_FAILURE;
}
