#include "tools/verify/verify.h"

#include "tools/base/paths.h"
#include "tools/file/file_format.h"
#include "tools/verify/verify_steps.h"

static bool verify_object(const struct h5press_verifier *verifier)
{
    const struct h5press_pairing *pairing = &verifier->pairing;
    const struct h5press_object *object = &pairing->a->objects[verifier->object];
    if (object->type == H5O_TYPE_DATASET)
        return h5press_verify_dataset(verifier);
    const char *path_b = pairing->b->objects[pairing->partner[verifier->object]].path;
    SCOPED_ID a = H5Oopen(pairing->a->file, object->path, H5P_DEFAULT);
    if (!h5press_ok(a, "cannot open it", verifier->error))
        return false;
    SCOPED_ID b = H5Oopen(pairing->b->file, path_b, H5P_DEFAULT);
    if (!h5press_ok(b, "cannot open it", verifier->error) ||
        !h5press_verify_attributes(verifier, a, b, NULL))
        return false;
    bool is_type = object->type == H5O_TYPE_NAMED_DATATYPE;
    const char *difference = is_type ? h5press_type_difference(a, b, pairing) : NULL;
    if (difference)
        h5press_differs(verifier, "%s", difference);
    return true;
}

static bool same_user_block(hid_t a, hid_t b)
{
    uint64_t size = h5press_user_block_of(a);
    FILE *streams[2] = {h5press_open_bytes(a), h5press_open_bytes(b)};
    bool same = size == h5press_user_block_of(b) && streams[0] && streams[1];
    same = same && h5press_same_bytes(streams[0], streams[1], size);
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

bool h5press_verify_inventories(struct h5press_verifier verifier)
{
    const struct h5press_inventory *a = verifier.pairing.a;
    const struct h5press_inventory *b = verifier.pairing.b;
    SCOPED size_t *partner = h5press_allocate(a->count, sizeof *partner);
    SCOPED bool *taken = h5press_allocate(b->count, sizeof *taken);
    for (size_t i = 1; i < a->count; i++)
        partner[i] = H5PRESS_NO_OBJECT;
    taken[0] = true; /* the roots are partners */
    verifier.pairing.partner = partner;
    const struct h5press_leeway *leeway = verifier.leeway;
    SCOPED struct h5press_bound *bounds = h5press_allocate(a->count, sizeof *bounds);
    if (leeway->find_bounds &&
        !leeway->find_bounds(leeway->context, a, leeway->is_one_of_many || verifier.is_source,
                             bounds, verifier.error))
        return false;
    verifier.bounds = bounds;
    verifier.verdict->has_bounds = leeway->find_bounds != NULL;
    if (!verifier.roundings && verifier.resources->progress)
        verifier.resources->total_bytes = total_bytes(a);
    h5press_begin_phase(verifier.resources, "verifying");

    if (!h5press_classic_check_skeleton(a->file, verifier.error) ||
        !h5press_classic_check_skeleton(b->file, verifier.error))
        return false;
    if (!same_user_block(a->file, b->file))
        h5press_differs(&verifier, "the user blocks differ");
    /* All objects are paired first, since a reference may point at any of them. */
    for (verifier.object = 0; verifier.object < a->count; verifier.object++)
        if (partner[verifier.object] != H5PRESS_NO_OBJECT)
            h5press_verify_links(&verifier, taken);
    for (verifier.object = 0; verifier.object < a->count; verifier.object++)
        if (partner[verifier.object] != H5PRESS_NO_OBJECT && !verify_object(&verifier))
            return h5press_blame(&a->objects[verifier.object], verifier.error);
    h5press_settle_records(verifier.verdict);
    return true;
}

bool h5press_verify(const struct h5press_inventory *a, const struct h5press_inventory *b,
                    const struct h5press_rounding *roundings, struct h5press_resources *resources,
                    struct h5press_verdict *verdict, struct h5press_error *error)
{
    return h5press_verify_inventories(
        (struct h5press_verifier){.pairing = {a, b, NULL},
                                  .roundings = roundings,
                                  .leeway = &(struct h5press_leeway){0},
                                  .resources = resources,
                                  .verdict = verdict,
                                  .error = error});
}

bool h5press_verify_files(const char *path_a, const char *path_b,
                          const struct h5press_leeway *leeway, struct h5press_resources *resources,
                          struct h5press_verdict *verdict, struct h5press_error *error)
{
    SCOPED_INVENTORY a = {0};
    SCOPED_INVENTORY b = {0};
    if (!h5press_inventory_open(path_a, &a, error) || !h5press_inventory_open(path_b, &b, error))
        return false;
    struct h5press_verifier verifier = {.pairing = {&a, &b, NULL},
                                        .leeway = leeway,
                                        .resources = resources,
                                        .verdict = verdict,
                                        .error = error};
    return h5press_verify_inventories(verifier) &&
           h5press_verify_sources(&verifier, path_a, path_b);
}

bool h5press_compares_as_netcdf(const struct h5press_verifier *verifier)
{
    if (verifier->roundings)
        return false; /* our own copy, which must match in every detail */
    return h5press_classic_behind(verifier->pairing.a->file) ||
           h5press_classic_behind(verifier->pairing.b->file);
}
