/* Which datasets must not be rounded or re-chunked, by the conventions that files follow. */
#pragma once

#include "lib/files/conventions/protection.h"
#include "lib/files/model/inventory.h"

/*
 * One entry for each object and then one for each link, to be freed; NULL on failure. A link's
 * entry is set only if it leads out of the file. `least` is the lowest level that the caller needs:
 * conventions that cannot reach it are not consulted.
 */
struct h5press_protection *h5press_find_protections(const struct h5press_inventory *inventory,
                                                    enum h5press_protection_level least,
                                                    struct h5press_error *error);

/* Whether a virtual dataset declares missing values in a way that its source does not. */
bool h5press_adds_missing_values(hid_t virtual, hid_t file, const char *source);
