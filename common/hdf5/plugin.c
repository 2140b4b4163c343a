/* The two entry points of a plugin. Compiled once per filter, with its name in H5PRESS_PLUGIN. */
#include "common/hdf5/adapter.h"

#include <H5PLpublic.h>

/* The second step expands the macro to the name. */
#define PLUGIN(NAME) PLUGIN_NAMED(NAME)
#define PLUGIN_NAMED(NAME)                                                                         \
    H5PRESS_DEFINE_CLASS(NAME)                                                                     \
    __attribute__((constructor)) static void on_load(void)                                         \
    {                                                                                              \
        plugin_class = NAME##_class();                                                             \
    }

static H5Z_class2_t plugin_class;

PLUGIN(H5PRESS_PLUGIN)

H5PRESS_EXPORT H5PL_type_t H5PLget_plugin_type(void);
H5PRESS_EXPORT const void *H5PLget_plugin_info(void);

H5PL_type_t H5PLget_plugin_type(void)
{
    return H5PL_TYPE_FILTER;
}

const void *H5PLget_plugin_info(void)
{
    return &plugin_class;
}
