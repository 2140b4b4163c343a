/*
 * The other files that a file takes data from, through virtual datasets, external links and
 * external storage, and where HDF5 finds each of them.
 *
 * An unlimited virtual dataset takes its current shape from the sources that are found. A faithful
 * copy in another folder can thus have another shape, which says nothing about the copy itself.
 */
#pragma once

#include "tools/file/inventory.h"
#include "tools/links/source_list.h"

/*
 * Lists what the inventory's file would depend on if it were opened as `path`, which need not
 * exist. Sources of sources are included, as far as a reader can reach them; what several owners
 * reach in this way is listed for the first. A "%b" series gives its members up to the first gap,
 * or its first member as not found. `sources` starts zeroed, and must be freed either way.
 */
bool h5press_list_sources(const struct h5press_inventory *inventory, const char *path,
                          enum h5press_working_folder working_folder,
                          struct h5press_sources *sources, struct h5press_error *error);
