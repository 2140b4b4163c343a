/*
 * Walks a datatype and lists the numbers in it. Whatever else there is, such as strings, padding
 * and references, is left out, and so becomes plain bytes in the gaps between them.
 */
#include "common/hdf5/describe_members.h"

#include "common/hdf5/describe_number.h"

#include <stdlib.h>

enum {
    CLASS_COMPLEX = 11, /* H5T_COMPLEX, which headers before HDF5 2.0 lack */
    MAX_DEPTH = 16,     /* what is nested deeper is plain bytes */
};

/* A program with a static HDF5 may not export these, and then gets no members. */
struct walker {
    const struct h5press_host *host;
    __typeof__(H5Tget_member_offset) *member_offset;
    __typeof__(H5Tget_member_index) *member_index;
    __typeof__(H5Tget_array_dims2) *array_dims;
    bool out_of_memory;
};

static bool find_functions(struct walker *walker)
{
    const struct h5press_host *host = walker->host;
    *(void **)&walker->member_offset = h5press_host_symbol(host, "H5Tget_member_offset");
    *(void **)&walker->member_index = h5press_host_symbol(host, "H5Tget_member_index");
    *(void **)&walker->array_dims = h5press_host_symbol(host, "H5Tget_array_dims2");
    bool has_own = walker->member_offset && walker->member_index && walker->array_dims;
    bool has_members = host->H5Tget_nmembers && host->H5Tget_member_type;
    return has_own && has_members && host->H5Tget_super && host->H5Tclose;
}

static void *allocate(struct walker *walker, size_t count, size_t size)
{
    void *memory = calloc(count, size);
    walker->out_of_memory |= !memory;
    return memory;
}

static void add_type(struct walker *walker, hid_t type, uint64_t offset, unsigned depth,
                     struct h5press_members *members);

/* Takes over `type`, which may be invalid. */
static void add_inner_type(struct walker *walker, hid_t type, uint64_t offset, unsigned depth,
                           struct h5press_members *members)
{
    if (type < 0)
        return;
    if (depth < MAX_DEPTH)
        add_type(walker, type, offset, depth + 1, members);
    walker->host->H5Tclose(type);
}

struct place {
    size_t offset;
    unsigned index;
};

static int by_offset(const void *a, const void *b)
{
    size_t first = ((const struct place *)a)->offset;
    size_t second = ((const struct place *)b)->offset;
    return (first > second) - (first < second);
}

static void add_compound(struct walker *walker, hid_t type, uint64_t offset, unsigned depth,
                         struct h5press_members *members)
{
    int count = walker->host->H5Tget_nmembers(type);
    struct place *places = count > 0 ? allocate(walker, (size_t)count, sizeof *places) : NULL;
    if (!places)
        return;
    for (unsigned i = 0; i < (unsigned)count; i++)
        places[i] = (struct place){walker->member_offset(type, i), i};
    qsort(places, (size_t)count, sizeof *places, by_offset);
    for (int i = 0; i < count; i++)
        add_inner_type(walker, walker->host->H5Tget_member_type(type, places[i].index),
                       offset + places[i].offset, depth, members);
    free(places);
}

/* An array or a native complex number: one type, several times over. */
struct repetition {
    int rank;
    hsize_t shape[H5PRESS_RANK_LIMIT];
    size_t count;
    struct h5press_members item; /* finished */
};

/* For free(). NULL if the items hold no numbers. */
static struct repetition *read_repetition(struct walker *walker, hid_t type, unsigned depth)
{
    const struct h5press_host *host = walker->host;
    struct repetition *items = allocate(walker, 1, sizeof *items);
    if (!items)
        return NULL;
    items->rank = 1;
    items->shape[0] = 2;
    if (host->H5Tget_class(type) == H5T_ARRAY)
        items->rank = walker->array_dims(type, items->shape);
    uint64_t count = items->rank > 0;
    for (int axis = 0; axis < items->rank; axis++)
        count = saturating_product(count, items->shape[axis]);
    size_t size = host->H5Tget_size(type);
    if (count > 0 && count <= size) {
        items->count = (size_t)count;
        add_inner_type(walker, host->H5Tget_super(type), 0, depth, &items->item);
        h5press_members_finish(&items->item, size / items->count, 1);
    }
    if (items->item.count > 0)
        return items;
    free(items);
    return NULL;
}

/* Items of one type make an array. Any others are listed again and again, while there is room. */
static void add_repetition(const struct repetition *items, uint64_t offset,
                           struct h5press_members *members)
{
    const struct h5press_members *item = &items->item;
    if (item->count == 1) {
        struct h5press_run run = item->runs[0];
        for (int axis = items->rank - 1; axis >= 0; axis--)
            h5press_run_repeat(&run, items->shape[axis]);
        h5press_members_add(members, offset, run);
        return;
    }
    for (size_t i = 0; i < items->count * item->count; i++) {
        const struct h5press_run *run = &item->runs[i % item->count];
        if (!h5press_members_add(members, offset, *run))
            return;
        offset += h5press_run_bytes(run);
    }
}

static void add_number(const struct h5press_host *host, hid_t type, uint64_t offset,
                       struct h5press_members *members)
{
    struct h5press_element number = h5press_describe_number(host, type);
    /* float16 and bfloat16 alike are a sign and then a magnitude, which is all that matters. */
    if (host->H5Tget_class(type) == H5T_FLOAT && number.size == H5PRESS_HALF_SIZE) {
        number.kind = H5PRESS_FLOAT;
        number.big_endian = host->H5Tget_order(type) == H5T_ORDER_BE;
    }
    struct h5press_run run = {.kind = number.kind,
                              .big_endian = number.big_endian,
                              .size = (uint32_t)number.size,
                              .count = 1};
    if (run.kind != H5PRESS_OPAQUE)
        h5press_members_add(members, offset, run);
}

static void add_type(struct walker *walker, hid_t type, uint64_t offset, unsigned depth,
                     struct h5press_members *members)
{
    int class = walker->host->H5Tget_class(type);
    if (class == H5T_COMPOUND) {
        add_compound(walker, type, offset, depth, members);
    } else if (class == H5T_ARRAY || class == CLASS_COMPLEX) {
        struct repetition *items = read_repetition(walker, type, depth);
        if (items)
            add_repetition(items, offset, members);
        free(items);
    } else {
        add_number(walker->host, type, offset, members);
    }
}

static bool has_float_member(const struct walker *walker, hid_t compound, const char *name)
{
    const struct h5press_host *host = walker->host;
    int index = walker->member_index(compound, name);
    hid_t member =
        index < 0 ? H5I_INVALID_HID : host->H5Tget_member_type(compound, (unsigned)index);
    if (member < 0)
        return false;
    bool is_float = host->H5Tget_class(member) == H5T_FLOAT;
    host->H5Tclose(member);
    return is_float;
}

/* Whether the type is a float or complex, or an array of those. h5py's complex is {r, i}. */
static bool is_float_or_complex(const struct walker *walker, hid_t type, unsigned depth)
{
    const struct h5press_host *host = walker->host;
    int class = host->H5Tget_class(type);
    if (class == H5T_COMPOUND)
        return host->H5Tget_nmembers(type) == 2 && has_float_member(walker, type, "r") &&
               has_float_member(walker, type, "i");
    if (class != H5T_ARRAY)
        return class == H5T_FLOAT || class == CLASS_COMPLEX;
    hid_t item = depth < MAX_DEPTH ? host->H5Tget_super(type) : H5I_INVALID_HID;
    if (item < 0)
        return false;
    bool result = is_float_or_complex(walker, item, depth + 1);
    host->H5Tclose(item);
    return result;
}

static bool read_fill(struct walker *walker, hid_t dcpl, hid_t type, struct h5press_parts *parts)
{
    const struct h5press_host *host = walker->host;
    H5D_fill_value_t defined;
    if (host->H5Pfill_value_defined(dcpl, &defined) < 0)
        return false;
    if (defined != H5D_FILL_VALUE_USER_DEFINED)
        return true;
    uint8_t *fill = allocate(walker, parts->count, parts->at[0].size);
    bool ok = fill && host->H5Pget_fill_value(dcpl, type, fill) >= 0;
    if (ok)
        h5press_parts_set_fill(parts, fill);
    free(fill);
    return ok;
}

/* An element that is an array of compounds has them as its records. Returns how many. */
static size_t add_element(struct walker *walker, hid_t type, struct h5press_members *members)
{
    if (walker->host->H5Tget_class(type) != H5T_ARRAY) {
        add_type(walker, type, 0, 0, members);
        return 1;
    }
    struct repetition *items = read_repetition(walker, type, 0);
    size_t repeats = 1;
    if (items && items->item.count > 1) {
        *members = items->item;
        repeats = items->count;
    } else if (items) {
        add_repetition(items, 0, members);
    }
    free(items);
    return repeats;
}

bool h5press_describe_members(const struct h5press_host *host, hid_t dcpl, hid_t type,
                              struct h5press_members *members)
{
    *members = (struct h5press_members){0};
    struct walker walker = {.host = host};
    size_t size = host->H5Tget_size(type);
    bool is_number = h5press_describe_number(host, type).kind != H5PRESS_OPAQUE;
    if (is_number || size > H5PRESS_MAX_ELEMENT_SIZE || !find_functions(&walker))
        return true;
    h5press_members_finish(members, size, add_element(&walker, type, members));
    if (is_float_or_complex(&walker, type, 0))
        h5press_members_find_parts(members);
    return !walker.out_of_memory &&
           (members->parts.count == 0 || read_fill(&walker, dcpl, type, &members->parts));
}
