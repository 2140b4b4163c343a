/* The parts of h5press that belong to this command, in a build tree or installed. NULL if absent.
 */
#pragma once

const char *own_plugin_folder(void);
const char *own_preload_library(void);
