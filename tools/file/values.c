#include "tools/file/values.h"

enum node_kind { BYTES, STRING, SEQUENCE, ARRAY, COMPOUND, OBJECT_REFERENCE, REGION_REFERENCE };

struct h5press_type_tree {
    enum node_kind kind;
    size_t size;
    size_t offset; /* in the compound that holds it */
    bool has_references;
    bool has_pointers;
    struct h5press_type_tree *first_child;
    struct h5press_type_tree *next_sibling;
};

void h5press_type_tree_free(struct h5press_type_tree **tree)
{
    while (*tree) {
        struct h5press_type_tree *node = *tree;
        *tree = node->next_sibling;
        h5press_type_tree_free(&node->first_child);
        free(node);
    }
}

/* Takes over `type`. */
static bool add_child(struct h5press_type_tree *parent, hid_t type, size_t offset,
                      struct h5press_error *error)
{
    SCOPED_ID owned = type;
    struct h5press_type_tree *child = h5press_type_tree(owned, error);
    if (!child)
        return false;
    child->offset = offset;
    child->next_sibling = parent->first_child;
    parent->first_child = child;
    parent->has_references |= child->has_references;
    parent->has_pointers |= child->has_pointers;
    return true;
}

static bool fill_node(struct h5press_type_tree *node, hid_t type, struct h5press_error *error)
{
    H5T_class_t class = H5Tget_class(type);
    node->size = H5Tget_size(type);
    if (class == H5T_VLEN || class == H5T_ARRAY) {
        node->kind = class == H5T_VLEN ? SEQUENCE : ARRAY;
        node->has_pointers = class == H5T_VLEN;
        return add_child(node, H5Tget_super(type), 0, error);
    }
    if (class == H5T_COMPOUND) {
        node->kind = COMPOUND;
        for (unsigned i = 0; i < (unsigned)H5Tget_nmembers(type); i++)
            if (!add_child(node, H5Tget_member_type(type, i), H5Tget_member_offset(type, i), error))
                return false;
    } else if (class == H5T_REFERENCE) {
        node->has_references = node->has_pointers = true;
        node->kind = H5Tequal(type, H5T_STD_REF_OBJ) > 0 ? OBJECT_REFERENCE : REGION_REFERENCE;
        if (node->kind == REGION_REFERENCE && H5Tequal(type, H5T_STD_REF_DSETREG) <= 0)
            return h5press_fail(error, "references of HDF5 1.12's kind are not supported");
    } else if (class == H5T_STRING && H5Tis_variable_str(type) > 0) {
        node->kind = STRING;
        node->has_pointers = true;
    }
    return node->size > 0 || h5press_fail(error, "cannot read the datatype");
}

struct h5press_type_tree *h5press_type_tree(hid_t type, struct h5press_error *error)
{
    struct h5press_type_tree *node = h5press_allocate(1, sizeof *node);
    if (!fill_node(node, type, error))
        h5press_type_tree_free(&node);
    return node;
}

/* The object that a reference names, and for a region reference the region. */
static size_t resolve(const struct h5press_type_tree *node, const uint8_t *reference,
                      const struct h5press_inventory *inventory, hid_t *region)
{
    haddr_t address = load_native(reference, sizeof address);
    if (address == 0)
        return H5PRESS_NO_OBJECT;
    if (node->kind == OBJECT_REFERENCE)
        return h5press_object_at(inventory, address);
    struct h5press_object_facts facts;
    SCOPED_ID dataset =
        H5Rdereference2(inventory->file, H5P_DEFAULT, H5R_DATASET_REGION, reference);
    *region = H5Rget_region(inventory->file, H5R_DATASET_REGION, reference);
    return *region >= 0 && h5press_object_facts(dataset, ".", &facts)
               ? h5press_object_at(inventory, facts.address)
               : H5PRESS_NO_OBJECT;
}

static bool translate_reference(const struct h5press_type_tree *node, uint8_t *value,
                                const struct h5press_translation *translation,
                                struct h5press_error *error)
{
    SCOPED_ID region = H5I_INVALID_HID;
    size_t target = resolve(node, value, translation->from, &region);
    if (target == H5PRESS_NO_OBJECT) {
        *translation->lost += load_native(value, sizeof(haddr_t)) != 0;
        memset(value, 0, node->size);
        return true;
    }
    hid_t unlinked = H5I_INVALID_HID;
    if (translation->find_unlinked &&
        !translation->find_unlinked(translation->context, target, &unlinked, error))
        return false;
    /* By its path, since opening the object would take far longer. */
    hid_t location = unlinked >= 0 ? unlinked : translation->to;
    const char *name = unlinked >= 0 ? "." : translation->from->objects[target].path;
    H5R_type_t kind = node->kind == OBJECT_REFERENCE ? H5R_OBJECT : H5R_DATASET_REGION;
    haddr_t fresh[2] = {0, 0}; /* aligned room for either kind */
    if (!h5press_ok(H5Rcreate(fresh, location, name, kind, region), "cannot make a reference",
                    error))
        return false;
    memcpy(value, fresh, node->size);
    return true;
}

static bool translate(const struct h5press_type_tree *node, uint8_t *value,
                      const struct h5press_translation *translation, struct h5press_error *error)
{
    const struct h5press_type_tree *child = node->first_child;
    if (node->kind == ARRAY)
        return h5press_translate_references(child, value, node->size / child->size, translation,
                                            error);
    if (node->kind == SEQUENCE) {
        hvl_t sequence;
        memcpy(&sequence, value, sizeof sequence);
        return h5press_translate_references(child, sequence.p, sequence.len, translation, error);
    }
    if (node->kind == COMPOUND) {
        while (child &&
               h5press_translate_references(child, value + child->offset, 1, translation, error))
            child = child->next_sibling;
        return !child;
    }
    return translate_reference(node, value, translation, error);
}

bool h5press_translate_references(const struct h5press_type_tree *tree, uint8_t *values,
                                  size_t count, const struct h5press_translation *translation,
                                  struct h5press_error *error)
{
    for (size_t i = 0; tree->has_references && i < count; i++)
        if (!translate(tree, values + i * tree->size, translation, error))
            return false;
    return true;
}

/* The selection as a list of numbers: its points, its regular pattern, or its blocks' corners. */
static hsize_t *selection_numbers(hid_t space, size_t *count)
{
    enum { PATTERN_ARRAYS = 4, CORNERS = 2 };
    size_t rank = (size_t)H5Sget_simple_extent_ndims(space);
    hsize_t *list = NULL;
    if (H5Sget_select_type(space) == H5S_SEL_POINTS) {
        hsize_t points = (hsize_t)H5Sget_select_elem_npoints(space);
        *count = points * rank;
        list = h5press_allocate(*count, sizeof *list);
        H5Sget_select_elem_pointlist(space, 0, points, list);
    } else if (H5Sis_regular_hyperslab(space) > 0) {
        *count = PATTERN_ARRAYS * rank;
        list = h5press_allocate(*count, sizeof *list);
        H5Sget_regular_hyperslab(space, list, list + rank, list + 2 * rank, list + 3 * rank);
    } else {
        hsize_t blocks = (hsize_t)H5Sget_select_hyper_nblocks(space);
        *count = blocks * CORNERS * rank;
        list = h5press_allocate(*count, sizeof *list);
        H5Sget_select_hyper_blocklist(space, 0, blocks, list);
    }
    return list;
}

bool h5press_same_selection(hid_t a, hid_t b)
{
    H5S_sel_type kind = H5Sget_select_type(a);
    if (kind != H5Sget_select_type(b))
        return false;
    if (kind != H5S_SEL_POINTS && kind != H5S_SEL_HYPERSLABS)
        return true;
    size_t count_a = 0;
    size_t count_b = 0;
    SCOPED hsize_t *list_a = selection_numbers(a, &count_a);
    SCOPED hsize_t *list_b = selection_numbers(b, &count_b);
    return count_a == count_b && memcmp(list_a, list_b, count_a * sizeof *list_a) == 0;
}

static bool same_reference(const struct h5press_type_tree *node, const uint8_t *a, const uint8_t *b,
                           const struct h5press_pairing *pairing)
{
    SCOPED_ID region_a = H5I_INVALID_HID;
    SCOPED_ID region_b = H5I_INVALID_HID;
    size_t target_a = resolve(node, a, pairing->a, &region_a);
    size_t target_b = resolve(node, b, pairing->b, &region_b);
    if (target_a == H5PRESS_NO_OBJECT || target_b == H5PRESS_NO_OBJECT)
        return target_a == target_b;
    return pairing->partner[target_a] == target_b &&
           (node->kind == OBJECT_REFERENCE || h5press_same_selection(region_a, region_b));
}

static bool same(const struct h5press_type_tree *node, const uint8_t *a, const uint8_t *b,
                 const struct h5press_pairing *pairing)
{
    const struct h5press_type_tree *child = node->first_child;
    const char *texts[2];
    hvl_t sequences[2];
    switch (node->kind) {
    case BYTES:
        return memcmp(a, b, node->size) == 0;
    case STRING:
        memcpy(&texts[0], a, sizeof *texts);
        memcpy(&texts[1], b, sizeof *texts);
        return strcmp(texts[0] ? texts[0] : "", texts[1] ? texts[1] : "") == 0;
    case SEQUENCE:
        memcpy(&sequences[0], a, sizeof *sequences);
        memcpy(&sequences[1], b, sizeof *sequences);
        return sequences[0].len == sequences[1].len &&
               h5press_first_difference(child, sequences[0].p, sequences[1].p, sequences[0].len,
                                        pairing) == sequences[0].len;
    case ARRAY:
        return h5press_first_difference(child, a, b, node->size / child->size, pairing) ==
               node->size / child->size;
    case COMPOUND:
        while (child && same(child, a + child->offset, b + child->offset, pairing))
            child = child->next_sibling;
        return !child;
    default:
        return same_reference(node, a, b, pairing);
    }
}

size_t h5press_first_difference(const struct h5press_type_tree *tree, const uint8_t *a,
                                const uint8_t *b, size_t count,
                                const struct h5press_pairing *pairing)
{
    if (count == 0 || (!tree->has_pointers && memcmp(a, b, count * tree->size) == 0))
        return count;
    size_t i = 0;
    while (i < count && same(tree, a + i * tree->size, b + i * tree->size, pairing))
        i++;
    return i;
}
