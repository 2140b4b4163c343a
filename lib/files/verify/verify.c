#include "lib/files/verify/verify.h"

#include "lib/files/model/attributes.h"
#include "lib/files/model/dependencies.h"
#include "lib/files/model/markers.h"
#include "lib/files/repack/output.h"

#include <stdarg.h>
#include <stdio.h>

void h5press_verdict_free(struct h5press_verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++)
        free(verdict->differences[i].text);
    free(verdict->differences);
}

bool h5press_differs(const struct h5press_verifier *verifier, const char *format, ...)
{
    struct h5press_verdict *verdict = verifier->verdict;
    if (!h5press_grow(&verdict->differences, verdict->count, sizeof *verdict->differences,
                      verifier->error))
        return false;
    struct h5press_difference *difference = &verdict->differences[verdict->count];
    difference->path = verifier->pairing.a->objects[verifier->object].path;
    va_list arguments;
    va_start(arguments, format);
    bool ok = vasprintf(&difference->text, format, arguments) >= 0;
    va_end(arguments);
    verdict->count += ok;
    return ok || h5press_fail(verifier->error, "out of memory");
}

static int compare_links(const void *a, const void *b)
{
    return strcmp(((const struct h5press_link *)a)->name, ((const struct h5press_link *)b)->name);
}

static struct h5press_link *links_by_name(const struct h5press_inventory *inventory,
                                          const struct h5press_object *group,
                                          struct h5press_error *error)
{
    struct h5press_link *links = h5press_calloc(group->link_count, sizeof *links, error);
    for (size_t i = 0; links && i < group->link_count; i++)
        links[i] = inventory->links[group->first_link + i];
    if (links)
        qsort(links, group->link_count, sizeof *links, compare_links);
    return links;
}

/* Hard links must pair objects one to one. */
static bool pair_link(const struct h5press_verifier *verifier, const struct h5press_link *a,
                      const struct h5press_link *b, bool *taken)
{
    const struct h5press_pairing *pairing = &verifier->pairing;
    if (a->type != b->type)
        return h5press_differs(verifier, "'%s' is another kind of link", a->name);
    if (a->type != H5L_TYPE_HARD)
        return (a->value_size == b->value_size && memcmp(a->value, b->value, a->value_size) == 0) ||
               h5press_differs(verifier, "link '%s' has another target", a->name);
    if (pairing->a->objects[a->target].type != pairing->b->objects[b->target].type)
        return h5press_differs(verifier, "'%s' is another kind of object", a->name);
    if (pairing->partner[a->target] == H5PRESS_NO_OBJECT && !taken[b->target]) {
        pairing->partner[a->target] = b->target;
        taken[b->target] = true;
    }
    return pairing->partner[a->target] == b->target ||
           h5press_differs(verifier, "'%s' does not share its object with the same links", a->name);
}

static bool pair_group(const struct h5press_verifier *verifier, bool *taken)
{
    const struct h5press_pairing *pairing = &verifier->pairing;
    const struct h5press_object *a = &pairing->a->objects[verifier->object];
    const struct h5press_object *b = &pairing->b->objects[pairing->partner[verifier->object]];
    SCOPED struct h5press_link *links_a = links_by_name(pairing->a, a, verifier->error);
    SCOPED struct h5press_link *links_b = links_by_name(pairing->b, b, verifier->error);
    size_t before = verifier->verdict->count;
    bool ok = links_a && links_b;
    for (size_t i = 0, j = 0; ok && (i < a->link_count || j < b->link_count);) {
        int order = i == a->link_count   ? 1
                    : j == b->link_count ? -1
                                         : compare_links(&links_a[i], &links_b[j]);
        if (order < 0)
            ok = h5press_differs(verifier, "'%s' is only in the first file", links_a[i++].name);
        else if (order > 0)
            ok = h5press_differs(verifier, "'%s' is only in the second file", links_b[j++].name);
        else
            ok = pair_link(verifier, &links_a[i++], &links_b[j++], taken);
    }
    if (!ok || verifier->verdict->count > before || !a->links_ordered || !b->links_ordered)
        return ok;
    for (size_t i = 0; i < a->link_count; i++)
        if (compare_links(&pairing->a->links[a->first_link + i],
                          &pairing->b->links[b->first_link + i]))
            return h5press_differs(verifier, "the links were created in another order");
    return true;
}

static bool same_shape(hid_t a, hid_t b)
{
    hsize_t extents[4][H5S_MAX_RANK] = {{0}};
    return H5Sget_simple_extent_type(a) == H5Sget_simple_extent_type(b) &&
           H5Sget_simple_extent_dims(a, extents[0], extents[1]) ==
               H5Sget_simple_extent_dims(b, extents[2], extents[3]) &&
           memcmp(extents[0], extents[2], 2 * sizeof *extents) == 0;
}

static bool verify_attribute(const struct h5press_verifier *verifier, hid_t object_a,
                             hid_t object_b, const char *name)
{
    if (H5Aexists(object_b, name) <= 0)
        return h5press_differs(verifier, "attribute '%s' is only in the first file", name);
    SCOPED_ATTRIBUTE a = {0};
    SCOPED_ATTRIBUTE b = {0};
    if (!h5press_attribute_read(object_a, name, &a, verifier->error) ||
        !h5press_attribute_read(object_b, name, &b, verifier->error))
        return h5press_fail(verifier->error, "attribute '%s': %s", name, verifier->error->text);
    if (H5Tequal(a.type, b.type) <= 0 || !same_shape(a.space, b.space))
        return h5press_differs(verifier, "attribute '%s' has another type or shape", name);
    SCOPED_TREE tree = h5press_type_tree(a.type, verifier->error);
    return tree && (h5press_first_difference(tree, a.values, b.values, a.count,
                                             &verifier->pairing) == a.count ||
                    h5press_differs(verifier, "attribute '%s' has other values", name));
}

/* Lists the attributes but for the records of rounding, which are not part of the content. */
static bool list_content(hid_t object, struct h5press_names *names, bool *ordered,
                         struct h5press_error *error)
{
    if (!h5press_list_attributes(object, names, ordered, error))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++) {
        if (strcmp(names->at[i], h5press_rounding_attribute(H5PRESS_ROUND_DIGITS)) == 0 ||
            strcmp(names->at[i], h5press_rounding_attribute(H5PRESS_ROUND_BITS)) == 0)
            free(names->at[i]);
        else
            names->at[kept++] = names->at[i];
    }
    names->count = kept;
    return true;
}

static bool verify_attributes(const struct h5press_verifier *verifier, hid_t a, hid_t b)
{
    SCOPED_NAMES names_a = {0};
    SCOPED_NAMES names_b = {0};
    bool ordered_a = false;
    bool ordered_b = false;
    size_t before = verifier->verdict->count;
    bool ok = list_content(a, &names_a, &ordered_a, verifier->error) &&
              list_content(b, &names_b, &ordered_b, verifier->error);
    for (size_t i = 0; ok && i < names_a.count; i++)
        ok = verify_attribute(verifier, a, b, names_a.at[i]);
    for (size_t i = 0; ok && i < names_b.count; i++)
        ok = H5Aexists(a, names_b.at[i]) > 0 ||
             h5press_differs(verifier, "attribute '%s' is only in the second file", names_b.at[i]);
    if (!ok || verifier->verdict->count > before || !ordered_a || !ordered_b)
        return ok;
    for (size_t i = 0; i < names_a.count && i < names_b.count; i++)
        if (strcmp(names_a.at[i], names_b.at[i]) != 0)
            return h5press_differs(verifier, "the attributes were created in another order");
    return true;
}

static bool same_place(const struct h5press_open_dataset *a, const struct h5press_open_dataset *b,
                       size_t i)
{
    const struct h5press_place places[2] = {h5press_place(a, i), h5press_place(b, i)};
    bool same = true;
    for (int part = 0; a->layout == H5D_VIRTUAL && part < 2; part++) {
        hid_t (*get)(hid_t, size_t) = part ? H5Pget_virtual_srcspace : H5Pget_virtual_vspace;
        SCOPED_ID space_a = get(a->dcpl, i);
        SCOPED_ID space_b = get(b->dcpl, i);
        same &= h5press_same_selection(space_a, space_b);
    }
    return same && memcmp(&places[0], &places[1], sizeof *places) == 0;
}

static bool verify_dataset(const struct h5press_verifier *verifier, const char *path_a,
                           const char *path_b)
{
    SCOPED_DATASET a = {0};
    SCOPED_DATASET b = {0};
    if (!h5press_dataset_open(verifier->pairing.a->file, path_a, &a, verifier->error) ||
        !h5press_dataset_open(verifier->pairing.b->file, path_b, &b, verifier->error))
        return false;
    verifier->verdict->datasets++;
    if (H5Tequal(a.type, b.type) <= 0)
        return h5press_differs(verifier, "the types differ");
    if (!same_shape(a.space, b.space))
        return h5press_differs(verifier, "the shapes or maximum shapes differ");
    if (H5Tcommitted(a.type) != H5Tcommitted(b.type))
        return h5press_differs(verifier, "the type is committed in only one file");
    bool same = (a.layout == H5D_VIRTUAL) == (b.layout == H5D_VIRTUAL) &&
                h5press_count_places(&a) == h5press_count_places(&b);
    for (size_t i = 0; same && i < h5press_count_places(&a); i++)
        same = same_place(&a, &b, i);
    return same ? h5press_verify_values(verifier, &a, &b)
                : h5press_differs(verifier, "the virtual or external sources differ");
}

static bool verify_object(const struct h5press_verifier *verifier)
{
    const struct h5press_pairing *pairing = &verifier->pairing;
    const struct h5press_object *object = &pairing->a->objects[verifier->object];
    const char *path_b = pairing->b->objects[pairing->partner[verifier->object]].path;
    SCOPED_ID a = H5Oopen(pairing->a->file, object->path, H5P_DEFAULT);
    if (!h5press_ok(a, "cannot open it", verifier->error))
        return false;
    SCOPED_ID b = H5Oopen(pairing->b->file, path_b, H5P_DEFAULT);
    if (!h5press_ok(b, "cannot open it", verifier->error) || !verify_attributes(verifier, a, b))
        return false;
    SCOPED char *comment_a = h5press_comment(a);
    SCOPED char *comment_b = h5press_comment(b);
    if (strcmp(comment_a ? comment_a : "", comment_b ? comment_b : "") != 0 &&
        !h5press_differs(verifier, "the comments differ"))
        return false;
    if (object->type == H5O_TYPE_NAMED_DATATYPE)
        return H5Tequal(a, b) > 0 || h5press_differs(verifier, "the types differ");
    return object->type != H5O_TYPE_DATASET || verify_dataset(verifier, object->path, path_b);
}

static bool same_user_block(hid_t a, hid_t b)
{
    uint64_t size = h5press_user_block_of(a);
    FILE *streams[2] = {h5press_open_bytes(a), h5press_open_bytes(b)};
    bool same = size == h5press_user_block_of(b) && streams[0] && streams[1];
    for (uint64_t i = 0; same && i < size; i++)
        same = getc(streams[0]) == getc(streams[1]);
    for (size_t side = 0; side < 2; side++)
        if (streams[side])
            fclose(streams[side]);
    return same;
}

static uint64_t total_bytes(const struct h5press_inventory *inventory)
{
    struct h5press_error ignored;
    uint64_t total = 0;
    for (size_t i = 0; i < inventory->count; i++) {
        SCOPED_DATASET dataset = {0};
        if (inventory->objects[i].type == H5O_TYPE_DATASET &&
            h5press_dataset_open(inventory->file, inventory->objects[i].path, &dataset, &ignored) &&
            !dataset.is_elsewhere)
            total += h5press_dataset_bytes(&dataset);
    }
    return total;
}

bool h5press_verify(const struct h5press_inventory *a, const struct h5press_inventory *b,
                    const struct h5press_dataset_plan *plans, struct h5press_resources *resources,
                    struct h5press_verdict *verdict, struct h5press_error *error)
{
    SCOPED size_t *partner = h5press_calloc(a->count, sizeof *partner, error);
    SCOPED bool *taken = h5press_calloc(b->count, sizeof *taken, error);
    if (!partner || !taken)
        return false;
    for (size_t i = 1; i < a->count; i++)
        partner[i] = H5PRESS_NO_OBJECT;
    taken[0] = true;
    if (!plans && resources->progress)
        resources->total_bytes = total_bytes(a);
    h5press_begin_phase(resources, "verifying");

    struct h5press_verifier verifier = {{a, b, partner}, plans, resources, verdict, 0, error};
    if (!same_user_block(a->file, b->file) && !h5press_differs(&verifier, "the user blocks differ"))
        return false;
    /* All objects are paired first, since a reference may point at any of them. */
    for (int pass = 0; pass < 2; pass++)
        for (verifier.object = 0; verifier.object < a->count; verifier.object++)
            if (partner[verifier.object] != H5PRESS_NO_OBJECT &&
                !(pass == 0 ? pair_group(&verifier, taken) : verify_object(&verifier)))
                return h5press_blame(&a->objects[verifier.object], error);
    return true;
}
