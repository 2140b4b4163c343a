#include "tools/verify/verify_steps.h"

#include "tools/file/attributes.h"
#include "tools/file/netcdf.h"
#include "tools/rounding/provenance.h"

static int compare_links(const void *a, const void *b)
{
    return strcmp(((const struct h5press_link *)a)->name, ((const struct h5press_link *)b)->name);
}

static struct h5press_link *links_by_name(const struct h5press_inventory *inventory,
                                          const struct h5press_object *group)
{
    struct h5press_link *links = h5press_allocate(group->link_count, sizeof *links);
    for (size_t i = 0; i < group->link_count; i++)
        links[i] = inventory->links[group->first_link + i];
    qsort(links, group->link_count, sizeof *links, compare_links);
    return links;
}

/* Hard links must pair objects one to one. */
static void pair_link(const struct h5press_verifier *verifier, const struct h5press_link *a,
                      const struct h5press_link *b, bool *taken)
{
    const struct h5press_pairing *pairing = &verifier->pairing;
    if (a->type == b->type && a->encoding != b->encoding && !h5press_is_ascii(a->name))
        h5press_differs(verifier, "the name '%s' has another character set", a->name);
    if (a->type != b->type) {
        h5press_differs(verifier, "'%s' is another kind of link", a->name);
    } else if (a->type != H5L_TYPE_HARD) {
        if (a->value_size != b->value_size || memcmp(a->value, b->value, a->value_size) != 0)
            h5press_differs(verifier, "link '%s' has another target", a->name);
    } else if (pairing->a->objects[a->target].type != pairing->b->objects[b->target].type) {
        h5press_differs(verifier, "'%s' is another kind of object", a->name);
    } else if (pairing->partner[a->target] == H5PRESS_NO_OBJECT && !taken[b->target]) {
        pairing->partner[a->target] = b->target;
        taken[b->target] = true;
    } else if (pairing->partner[a->target] != b->target) {
        h5press_differs(verifier, "'%s' does not share its object with the same links", a->name);
    }
}

/* The name of the group's next link, or NULL. To netCDF, a bare dimension is none. */
static const char *next_name(const struct h5press_inventory *inventory,
                             const struct h5press_object *group, bool as_netcdf, size_t *next)
{
    while (*next < group->link_count) {
        const struct h5press_link *link = &inventory->links[group->first_link + (*next)++];
        if (!as_netcdf || link->target == H5PRESS_NO_OBJECT)
            return link->name;
        SCOPED_ID object =
            H5Oopen(inventory->file, inventory->objects[link->target].path, H5P_DEFAULT);
        if (!h5press_is_bare_dimension(object))
            return link->name;
    }
    return NULL;
}

static bool same_order(const struct h5press_pairing *pairing, const struct h5press_object *a,
                       const struct h5press_object *b, bool as_netcdf)
{
    for (size_t next_a = 0, next_b = 0;;) {
        const char *first = next_name(pairing->a, a, as_netcdf, &next_a);
        const char *second = next_name(pairing->b, b, as_netcdf, &next_b);
        if (!first || !second)
            return first == second;
        if (strcmp(first, second) != 0)
            return false;
    }
}

/* A group without the CF container that rounding adds as the root's last link, if `other` lacks it.
 */
static struct h5press_object group_to_compare(const struct h5press_verifier *verifier,
                                              const struct h5press_inventory *inventory,
                                              size_t index, const struct h5press_inventory *other)
{
    struct h5press_object group = inventory->objects[index];
    if (index != 0 || group.link_count == 0 || !h5press_accepts_rounding(verifier))
        return group;
    const char *last = inventory->links[group.first_link + group.link_count - 1].name;
    if (h5press_is_our_container(inventory->file, last) &&
        H5Lexists(other->file, last, H5P_DEFAULT) == 0)
        group.link_count--;
    return group;
}

void h5press_verify_links(const struct h5press_verifier *verifier, bool *taken)
{
    const struct h5press_pairing *pairing = &verifier->pairing;
    struct h5press_object group_a =
        group_to_compare(verifier, pairing->a, verifier->object, pairing->b);
    struct h5press_object group_b =
        group_to_compare(verifier, pairing->b, pairing->partner[verifier->object], pairing->a);
    const struct h5press_object *a = &group_a;
    const struct h5press_object *b = &group_b;
    SCOPED struct h5press_link *links_a = links_by_name(pairing->a, a);
    SCOPED struct h5press_link *links_b = links_by_name(pairing->b, b);

    size_t differences_before = verifier->verdict->count;
    for (size_t i = 0, j = 0; i < a->link_count || j < b->link_count;) {
        int order = i < a->link_count ? -1 : 1;
        if (i < a->link_count && j < b->link_count)
            order = compare_links(&links_a[i], &links_b[j]);
        if (order < 0)
            h5press_differs(verifier, "'%s' is only in the first file", links_a[i++].name);
        else if (order > 0)
            h5press_differs(verifier, "'%s' is only in the second file", links_b[j++].name);
        else
            pair_link(verifier, &links_a[i++], &links_b[j++], taken);
    }
    if (verifier->verdict->count > differences_before)
        return;
    bool as_netcdf = h5press_compares_as_netcdf(verifier);
    if (as_netcdf && !same_order(pairing, a, b, true))
        h5press_differs(verifier, "the variables are in another order");
    if (!as_netcdf && a->links_ordered && b->links_ordered && !same_order(pairing, a, b, false))
        h5press_differs(verifier, "the links were created in another order");
}
