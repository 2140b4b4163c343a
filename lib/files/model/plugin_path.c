#include "lib/files/model/plugin_path.h"

#include <limits.h>
#include <unistd.h>

unsigned h5press_count_plugin_folders(void)
{
    unsigned count = 0;
    H5PLsize(&count);
    return count;
}

struct h5press_error h5press_describe_search(void)
{
    struct h5press_error list = {"Folders searched:"};
    for (unsigned i = 0; i < h5press_count_plugin_folders(); i++) {
        char path[PATH_MAX] = "";
        H5PLget(i, path, sizeof path);
        const char *remark = access(path, R_OK) == 0                  ? ""
                             : i + 1 < h5press_count_plugin_folders() ? " (missing; " STOPS ")"
                                                                      : " (missing)";
        h5press_set_error(&list, "%s%s %s%s", list.text, i ? "," : "", path, remark);
    }
    return list;
}
