#include "tools/file/plugin_path.h"

#include "common/os/os.h"
#include "tools/base/paths.h"

#include <unistd.h>

unsigned h5press_count_plugin_folders(void)
{
    unsigned count = 0;
    H5PLsize(&count);
    return count;
}

const char *h5press_extra_plugin_folder(void)
{
    const char *folder = getenv("H5PRESS_EXTRA_PLUGINS");
    return folder && h5press_is_folder(folder) ? folder : NULL;
}

void h5press_search_extra_folder(void)
{
    const char *folder = h5press_extra_plugin_folder();
    if (!folder)
        return;
    for (unsigned i = 0; H5PRESS_SEARCH_GIVES_UP && i < h5press_count_plugin_folders(); i++) {
        char path[H5PRESS_MAX_PATH] = "";
        H5PLget(i, path, sizeof path);
        if (access(path, R_OK) != 0) {
            H5PLinsert(folder, i);
            return;
        }
    }
    H5PLappend(folder);
}

bool h5press_is_searched_by_default(const char *folder)
{
    if (getenv("HDF5_PLUGIN_PATH") && !h5press_same_file(folder, H5_DEFAULT_PLUGINDIR))
        return false;
    for (unsigned i = 0; i < h5press_count_plugin_folders(); i++) {
        char path[H5PRESS_MAX_PATH] = "";
        H5PLget(i, path, sizeof path);
        if (h5press_same_file(path, folder))
            return true;
    }
    return false;
}

static void append(struct h5press_search_description *description, const char *text)
{
    size_t used = strlen(description->text);
    snprintf(description->text + used, sizeof description->text - used, "%s", text);
}

struct h5press_search_description h5press_describe_search(void)
{
    struct h5press_search_description description = {"Folders searched:"};
    unsigned count = h5press_count_plugin_folders();
    for (unsigned i = 0; i < count; i++) {
        char path[H5PRESS_MAX_PATH] = "";
        H5PLget(i, path, sizeof path);
        append(&description, i == 0 ? " " : ", ");
        append(&description, path);
        if (access(path, R_OK) == 0)
            continue;
        bool hides_others = H5PRESS_SEARCH_GIVES_UP && i + 1 < count;
        append(&description,
               hides_others ? " (missing; " H5PRESS_MISSING_FOLDER_EFFECT ")" : " (missing)");
    }
    return description;
}
