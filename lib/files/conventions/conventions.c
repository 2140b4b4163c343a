/*
 * Each convention is shown every group, and every other object that has attributes. It protects
 * that object or others that it refers to. To add a convention, write its file and give it a line
 * in the table below.
 */
#include "lib/files/conventions/conventions.h"

#include "lib/files/conventions/visit.h"

/* Of two reasons of the same rank, the first to be given is the one reported. */
static const struct {
    void (*visit)(const struct h5press_visit *visit);
    enum h5press_protection_level highest;
} conventions[] = {
    {h5press_visit_pytables, PROTECTION_REQUIRED},
    {h5press_visit_cf, PROTECTION_ADVISED},
    {h5press_visit_nexus, PROTECTION_ADVISED},
    {h5press_visit_hdf_eos, PROTECTION_ADVISED},
};

struct h5press_protection *h5press_find_protections(const struct h5press_inventory *inventory,
                                                    enum h5press_protection_level least,
                                                    struct h5press_error *error)
{
    struct h5press_protection *protections =
        h5press_calloc(inventory->count + inventory->link_count, sizeof *protections, error);
    if (!protections)
        return NULL;
    for (size_t i = 0; i < inventory->count; i++) {
        const struct h5press_object *object = &inventory->objects[i];
        /* Opening every dataset takes time. One says nothing without attributes, and only groups
         * lead to what is required. */
        if (object->type != H5O_TYPE_GROUP &&
            (least == PROTECTION_REQUIRED || !object->has_attributes))
            continue;
        SCOPED_ID id = H5Oopen(inventory->file, object->path, H5P_DEFAULT);
        struct h5press_visit visit = {inventory, protections, i, object, id};
        for (size_t j = 0; id >= 0 && j < COUNT_OF(conventions); j++)
            if (conventions[j].highest >= least)
                conventions[j].visit(&visit);
    }
    if (least == PROTECTION_REQUIRED)
        return protections;
    /* A name is the weakest evidence, so it comes after all that the file declares. */
    h5press_protect_common_names(inventory, protections);
    h5press_protect_virtual_sources(inventory, protections);
    return protections;
}
