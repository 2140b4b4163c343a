/* Which datasets of a file must not be rounded or re-chunked, by the conventions that it follows.
 */
#pragma once

#include "lib/rules/reasons.h"
#include "tools/file/inventory.h"

/*
 * One reason for each object and then one for each link, to be freed; NULL on failure. A link's is
 * set only if it leads out of the file. It is quicker to ask only for those that fix the chunks.
 */
enum h5press_reason *h5press_find_protections(const struct h5press_inventory *inventory,
                                              bool only_chunks, struct h5press_error *error);

/* Protects the datasets of this file that protected virtual datasets show. */
void h5press_protect_virtual_sources(const struct h5press_inventory *inventory,
                                     enum h5press_reason *reasons);

/* Whether a virtual dataset declares missing values in a way that its source does not. */
bool h5press_adds_missing_values(hid_t virtual, hid_t file, const char *source);
