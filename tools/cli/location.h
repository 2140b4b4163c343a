/* The parts of h5press that belong to this command, in a build tree or installed. */
#pragma once

/* Absolute paths in static memory, or NULL if that part is absent. */
const char *own_plugin_folder(void);
const char *own_library(const char *name);

/* How another program comes to find the plugins, as a phrase in static memory. */
const char *plugin_advice(void);
