#include "tools/verify/verify_steps.h"

static const char *string_difference(hid_t a, hid_t b);

static const char *member_difference(hid_t a, hid_t b)
{
    const char *difference = NULL;
    for (int i = 0; !difference && i < H5Tget_nmembers(a); i++) {
        char *name = H5Tget_member_name(a, (unsigned)i);
        int j = name ? H5Tget_member_index(b, name) : -1;
        H5free_memory(name);
        if (j < 0)
            return NULL;
        SCOPED_ID member_a = H5Tget_member_type(a, (unsigned)i);
        SCOPED_ID member_b = H5Tget_member_type(b, (unsigned)j);
        difference = string_difference(member_a, member_b);
    }
    return difference;
}

/* H5Tequal overlooks these in strings of variable length, at any depth. */
static const char *string_difference(hid_t a, hid_t b)
{
    H5T_class_t class = H5Tget_class(a);
    if (class != H5Tget_class(b))
        return NULL;
    if (class == H5T_COMPOUND)
        return member_difference(a, b);
    if (class == H5T_ARRAY || class == H5T_VLEN) {
        SCOPED_ID base_a = H5Tget_super(a);
        SCOPED_ID base_b = H5Tget_super(b);
        return string_difference(base_a, base_b);
    }
    if (class != H5T_STRING)
        return NULL;
    if (H5Tget_cset(a) != H5Tget_cset(b))
        return "the strings have another character set";
    return H5Tget_strpad(a) != H5Tget_strpad(b) ? "the strings have another padding" : NULL;
}

static size_t committed_object(hid_t type, const struct h5press_inventory *inventory)
{
    struct h5press_object_facts facts;
    return h5press_object_facts(type, ".", &facts) ? h5press_object_at(inventory, facts.address)
                                                   : H5PRESS_NO_OBJECT;
}

/* Types that no link leads to have no identity to compare. */
static bool same_committed_type(hid_t a, hid_t b, const struct h5press_pairing *pairing)
{
    size_t object_a = committed_object(a, pairing->a);
    size_t object_b = committed_object(b, pairing->b);
    if (object_a == H5PRESS_NO_OBJECT || object_b == H5PRESS_NO_OBJECT)
        return object_a == object_b;
    return pairing->partner[object_a] == object_b;
}

const char *h5press_type_difference(hid_t a, hid_t b, const struct h5press_pairing *pairing)
{
    const char *strings = string_difference(a, b);
    if (strings)
        return strings;
    if (H5Tequal(a, b) <= 0)
        return "the types differ";
    bool is_committed = H5Tcommitted(a) > 0;
    if (is_committed != (H5Tcommitted(b) > 0))
        return "the type is committed in only one file";
    if (is_committed && !same_committed_type(a, b, pairing))
        return "the type is another committed type";
    return NULL;
}

bool h5press_same_shape(hid_t a, hid_t b, bool sources_set_length)
{
    hsize_t shape_a[H5S_MAX_RANK];
    hsize_t shape_b[H5S_MAX_RANK];
    hsize_t most_a[H5S_MAX_RANK];
    int rank = H5Sget_simple_extent_dims(a, shape_a, most_a);
    if (H5Sget_simple_extent_type(a) != H5Sget_simple_extent_type(b) ||
        H5Sget_simple_extent_dims(b, shape_b, NULL) != rank)
        return false;
    for (int axis = 0; axis < rank; axis++) {
        bool may_differ = sources_set_length && most_a[axis] == H5S_UNLIMITED;
        if (shape_a[axis] != shape_b[axis] && !may_differ)
            return false;
    }
    return true;
}

bool h5press_same_maximum_shape(hid_t a, hid_t b)
{
    hsize_t most_a[H5S_MAX_RANK] = {0};
    hsize_t most_b[H5S_MAX_RANK] = {0};
    return H5Sget_simple_extent_dims(a, NULL, most_a) ==
               H5Sget_simple_extent_dims(b, NULL, most_b) &&
           memcmp(most_a, most_b, sizeof most_a) == 0;
}
