/* Which datasets must not be rounded or re-chunked, by the conventions that files follow. */
#pragma once

#include "lib/files/conventions/protection.h"
#include "lib/files/model/inventory.h"

/*
 * One entry for each object, to be freed; NULL on failure. `least` is the lowest level that the
 * caller needs: conventions that cannot reach it are not consulted.
 */
struct h5press_protection *h5press_find_protections(const struct h5press_inventory *inventory,
                                                    enum h5press_protection_level least,
                                                    struct h5press_error *error);
