#include "tools/cli/location.h"

#include "common/os/os.h"
#include "tools/base/paths.h"

#include <stdio.h>

static const char *beside_command(const char *relative, char resolved[H5PRESS_MAX_PATH])
{
    char command[H5PRESS_MAX_PATH];
    if (!h5press_os_program_path(command))
        return NULL;
    SCOPED char *folder = h5press_folder_of(command);
    SCOPED char *path = h5press_join(folder, relative);
    return h5press_os_real_path(path, resolved) ? resolved : NULL;
}

const char *own_plugin_folder(void)
{
    static char path[H5PRESS_MAX_PATH];
    return beside_command(BIN_TO_PLUGINS, path) ? path : beside_command("../plugins", path);
}

const char *own_library(const char *name)
{
    static const char *const folders[] = {BIN_TO_LIBRARIES, "../lib"};
    static char path[H5PRESS_MAX_PATH];
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        SCOPED char *relative = h5press_format("%s/%s", folders[i], name);
        if (beside_command(relative, path))
            return path;
    }
    return NULL;
}

const char *plugin_advice(void)
{
    static char advice[H5PRESS_MAX_PATH + 64];
    const char *folder = own_plugin_folder();
    snprintf(advice, sizeof advice, "add %s to HDF5_PLUGIN_PATH, or use 'h5press run'",
             folder ? folder : "their folder");
    return advice;
}
