#include "tools/file/inventory.h"

#include "tools/base/memory.h"
#include "tools/file/input.h"

enum { FIRST_SLOT_COUNT = 64, MAX_DEPTH = 1000, MAX_BLAMED_PATH = 300 };

/* The slot that holds the object at `address`, or the empty one that would. */
static size_t *find_slot(const struct h5press_inventory *inventory, haddr_t address)
{
    /* Addresses come in even strides. Multiplying by 2^64 / the golden ratio scatters them. */
    size_t slot = (size_t)(address * UINT64_C(0x9E3779B97F4A7C15) >> 32);
    for (;; slot++) {
        size_t *index = &inventory->by_address[slot % inventory->slot_count];
        if (*index == H5PRESS_NO_OBJECT || inventory->objects[*index].address == address)
            return index;
    }
}

static void make_room_for_object(struct h5press_inventory *inventory)
{
    h5press_make_room(&inventory->objects, inventory->count, sizeof *inventory->objects);
    if (2 * inventory->count < inventory->slot_count)
        return;
    size_t slot_count = max_u64(FIRST_SLOT_COUNT, 2 * inventory->slot_count);
    size_t *slots = h5press_allocate(slot_count, sizeof *slots);
    for (size_t i = 0; i < slot_count; i++)
        slots[i] = H5PRESS_NO_OBJECT;
    free(inventory->by_address);
    inventory->by_address = slots;
    inventory->slot_count = slot_count;
    for (size_t i = 0; i < inventory->count; i++)
        *find_slot(inventory, inventory->objects[i].address) = i;
}

size_t h5press_object_at(const struct h5press_inventory *inventory, haddr_t address)
{
    return inventory->slot_count ? *find_slot(inventory, address) : H5PRESS_NO_OBJECT;
}

static herr_t refuse_external(const char *parent_file, const char *parent_group,
                              const char *child_file, const char *child_object, unsigned *flags,
                              hid_t fapl, void *data)
{
    (void)parent_file, (void)parent_group, (void)child_file, (void)child_object;
    (void)flags, (void)fapl, (void)data;
    return -1;
}

size_t h5press_object_named(const struct h5press_inventory *inventory, const char *path)
{
    SCOPED_ID lapl = H5Pcreate(H5P_LINK_ACCESS);
    H5Pset_elink_cb(lapl, refuse_external, NULL);
    SCOPED_ID object = H5Oopen(inventory->file, path, lapl);
    struct h5press_object_facts facts;
    return object >= 0 && h5press_object_facts(object, ".", &facts)
               ? h5press_object_at(inventory, facts.address)
               : H5PRESS_NO_OBJECT;
}

bool h5press_blame(const struct h5press_object *object, struct h5press_error *error)
{
    /* A long path keeps its end, so that the cause still fits. */
    size_t cut = strlen(object->path) - min_u64(strlen(object->path), MAX_BLAMED_PATH);
    return h5press_fail(error, "%s%s: %s", cut ? "..." : "", object->path + cut, error->text);
}

/* Returns the index of the object, adding it if it is new. */
static size_t add_object(struct h5press_inventory *inventory, hid_t group, const char *parent,
                         const char *name, unsigned depth, struct h5press_error *error)
{
    struct h5press_object_facts facts;
    if (!h5press_object_facts(group, *name ? name : "/", &facts)) {
        h5press_ok(-1, name, error);
        return H5PRESS_NO_OBJECT;
    }
    size_t index = h5press_object_at(inventory, facts.address);
    if (index != H5PRESS_NO_OBJECT)
        return index;
    if (depth > MAX_DEPTH) {
        h5press_set_error(error, "groups are nested more than %d deep, which is past the limit",
                          MAX_DEPTH);
        return H5PRESS_NO_OBJECT;
    }
    make_room_for_object(inventory);
    char *path = h5press_format("%s/%s", depth > 1 ? parent : "", name);
    *find_slot(inventory, facts.address) = inventory->count;
    inventory->objects[inventory->count] =
        (struct h5press_object){.path = path,
                                .type = facts.type,
                                .address = facts.address,
                                .depth = depth,
                                .attribute_count = facts.attribute_count};
    return inventory->count++;
}

struct listing {
    struct h5press_inventory *inventory;
    size_t group;
    struct h5press_error *error;
};

static herr_t add_link(hid_t group, const char *name, const H5L_info_t *info, void *context)
{
    const struct listing *listing = context;
    struct h5press_inventory *inventory = listing->inventory;
    struct h5press_error *error = listing->error;
    h5press_make_room(&inventory->links, inventory->link_count, sizeof *inventory->links);
    struct h5press_link *link = &inventory->links[inventory->link_count++];
    *link = (struct h5press_link){h5press_format("%s", name), info->type, info->cset,
                                  H5PRESS_NO_OBJECT,          NULL,       0};
    if (info->type == H5L_TYPE_HARD) {
        const struct h5press_object *parent = &inventory->objects[listing->group];
        size_t known = inventory->count;
        link->target = add_object(inventory, group, parent->path, name, parent->depth + 1, error);
        if (link->target == known)
            inventory->objects[known].parent = listing->group;
        return link->target != H5PRESS_NO_OBJECT ? H5_ITER_CONT : H5_ITER_STOP;
    }
    link->value_size = info->u.val_size;
    link->value = h5press_allocate(link->value_size + 1, 1);
    herr_t status = H5Lget_val(group, name, link->value, link->value_size, H5P_DEFAULT);
    return h5press_ok(status, name, error) ? H5_ITER_CONT : H5_ITER_STOP;
}

static bool list_group(struct h5press_inventory *inventory, size_t index,
                       struct h5press_error *error)
{
    SCOPED_ID group = H5Gopen2(inventory->file, inventory->objects[index].path, H5P_DEFAULT);
    if (!h5press_ok(group, "cannot open the group", error))
        return false;
    SCOPED_ID gcpl = H5Gget_create_plist(group);
    unsigned order = 0;
    H5Pget_link_creation_order(gcpl, &order);
    size_t first = inventory->link_count;
    struct listing listing = {inventory, index, error};
    herr_t status = H5Literate(group, order ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, NULL,
                               add_link, &listing);
    struct h5press_object *object = &inventory->objects[index];
    object->links_ordered = order != 0;
    object->first_link = first;
    object->link_count = inventory->link_count - first;
    return h5press_ok(status, "cannot list the group", error) && status == H5_ITER_CONT;
}

bool h5press_inventory_open(const char *path, struct h5press_inventory *inventory,
                            struct h5press_error *error)
{
    inventory->file = h5press_open_input(path, error);
    if (inventory->file < 0 ||
        add_object(inventory, inventory->file, "", "", 0, error) == H5PRESS_NO_OBJECT)
        return false;
    for (size_t i = 0; i < inventory->count; i++)
        if (inventory->objects[i].type == H5O_TYPE_GROUP && !list_group(inventory, i, error))
            return h5press_blame(&inventory->objects[i], error);
    return true;
}

void h5press_inventory_close(struct h5press_inventory *inventory)
{
    for (size_t i = 0; i < inventory->count; i++) {
        free(inventory->objects[i].path);
        free(inventory->objects[i].chunks.numbers);
    }
    for (size_t i = 0; i < inventory->link_count; i++) {
        free(inventory->links[i].name);
        free(inventory->links[i].value);
    }
    free(inventory->objects);
    free(inventory->links);
    free(inventory->by_address);
    h5press_close_input(inventory->file);
    *inventory = (struct h5press_inventory){0};
}
