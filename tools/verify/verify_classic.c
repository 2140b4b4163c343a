#include "tools/verify/verify_steps.h"

#include "tools/file/netcdf.h"

static bool verify_skeleton(const struct h5press_inventory *inventory, struct h5press_error *error)
{
    const struct h5press_classic *classic = h5press_classic_behind(inventory->file);
    return !classic || h5press_classic_check_skeleton(classic, error);
}

bool h5press_verify_skeletons(const struct h5press_verifier *verifier)
{
    return verify_skeleton(verifier->pairing.a, verifier->error) &&
           verify_skeleton(verifier->pairing.b, verifier->error);
}

bool h5press_compares_as_netcdf(const struct h5press_verifier *verifier)
{
    if (verifier->roundings)
        return false; /* our own copy, which must match in every detail */
    return h5press_classic_behind(verifier->pairing.a->file) ||
           h5press_classic_behind(verifier->pairing.b->file);
}

/* The name of the group's next link that is not a bare dimension, or NULL. */
static const char *next_variable(const struct h5press_inventory *inventory,
                                 const struct h5press_object *group, size_t *next)
{
    while (*next < group->link_count) {
        const struct h5press_link *link = &inventory->links[group->first_link + (*next)++];
        if (link->target == H5PRESS_NO_OBJECT)
            return link->name;
        SCOPED_ID object =
            H5Oopen(inventory->file, inventory->objects[link->target].path, H5P_DEFAULT);
        if (!h5press_is_bare_dimension(object))
            return link->name;
    }
    return NULL;
}

bool h5press_same_variable_order(const struct h5press_pairing *pairing,
                                 const struct h5press_object *a, const struct h5press_object *b)
{
    for (size_t next_a = 0, next_b = 0;;) {
        const char *first = next_variable(pairing->a, a, &next_a);
        const char *second = next_variable(pairing->b, b, &next_b);
        if (!first || !second)
            return first == second;
        if (strcmp(first, second) != 0)
            return false;
    }
}
