/* What the file of a convention has to work with. For this folder only. */
#pragma once

#include "lib/files/conventions/protection.h"
#include "lib/files/model/attributes.h"
#include "lib/files/model/inventory.h"

/* One open object of a file. */
struct h5press_visit {
    const struct h5press_inventory *inventory;
    struct h5press_protection *protections; /* of all objects, and then of all links */
    size_t index;
    const struct h5press_object *object;
    hid_t id;
};

void h5press_visit_cf(const struct h5press_visit *visit);
void h5press_visit_nexus(const struct h5press_visit *visit);
void h5press_visit_hdf_eos(const struct h5press_visit *visit);
void h5press_visit_pytables(const struct h5press_visit *visit);

/* After all visits: protects the datasets that are named as places or times. */
void h5press_protect_common_names(const struct h5press_inventory *inventory,
                                  struct h5press_protection *protections);

/* Last of all: protects the datasets of this file that protected virtual datasets show. */
void h5press_protect_virtual_sources(const struct h5press_inventory *inventory,
                                     struct h5press_protection *protections);

/* Gives a dataset PROTECTION_ADVISED. Does nothing for other objects, or H5PRESS_NO_OBJECT. */
void h5press_protect(const struct h5press_visit *visit, size_t index, const char *reason);

/* The same for the variable that the visited object means by `name`: an absolute path, or one
 * that is tried from the object's group and then from each group above. It may hold "..". */
void h5press_protect_named(const struct h5press_visit *visit, const char *name, const char *reason);

/* The same for each word in a text attribute of the visited object. */
void h5press_protect_listed(const struct h5press_visit *visit, const char *attribute,
                            const char *reason);

/* The same for each member of the visited group for whose name `matches` is true. */
void h5press_protect_members(const struct h5press_visit *visit, bool (*matches)(const char *name),
                             const char *reason);

/* Protects everything in the visited group, at any depth. */
void h5press_protect_contents(const struct h5press_visit *visit,
                              struct h5press_protection protection);

/* The lists of these two end with NULL. Letter case is ignored. */
bool h5press_is_one_of(const char *text, const char *const *list);
bool h5press_attribute_is_one_of(hid_t object, const char *attribute, const char *const *list);
