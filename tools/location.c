#include "tools/location.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define PRELOAD "/libh5press_preload.so"

static const char *beside_command(const char *relative, char resolved[PATH_MAX])
{
    char command[PATH_MAX];
    char path[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", command))
        return NULL;
    snprintf(path, sizeof path, "%s/%s", dirname(command), relative);
    return realpath(path, resolved);
}

const char *own_plugin_folder(void)
{
    static char path[PATH_MAX];
    return beside_command(BIN_TO_PLUGINS, path) ? path : beside_command("../plugins", path);
}

const char *own_preload_library(void)
{
    static char path[PATH_MAX];
    return beside_command(BIN_TO_LIBRARIES PRELOAD, path) ? path
                                                          : beside_command("../lib" PRELOAD, path);
}
