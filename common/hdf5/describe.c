#include "common/hdf5/describe.h"

#include "common/codec/steps.h"

bool h5press_describe_stage(const struct h5press_host *host, hid_t dcpl, unsigned index,
                            struct h5press_stage *stage)
{
    *stage = (struct h5press_stage){.values.count = H5PRESS_MAX_VALUES};
    stage->id = host->H5Pget_filter2(dcpl, index, &stage->flags, &stage->values.count,
                                     stage->values.at, 0, NULL, NULL);
    stage->values.count = min_u64(stage->values.count, H5PRESS_MAX_VALUES);
    return stage->id >= 0;
}

/* HDF5 also has floats of the same sizes with other fields, as used with nbit. */
static bool is_ieee(const struct h5press_host *host, hid_t type)
{
    static const char *const names[] = {"H5T_IEEE_F32LE_g", "H5T_IEEE_F64LE_g", "H5T_IEEE_F32BE_g",
                                        "H5T_IEEE_F64BE_g"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (host->H5Tequal(type, h5press_host_id(host, names[i])) > 0)
            return true;
    return false;
}

struct h5press_element h5press_describe_number(const struct h5press_host *host, hid_t type)
{
    size_t size = host->H5Tget_size(type);
    H5T_class_t class = host->H5Tget_class(type);
    struct h5press_element element = {.size = size <= H5PRESS_MAX_ELEMENT_SIZE ? size : 1};
    bool has_sign = class == H5T_INTEGER || class == H5T_ENUM;
    bool is_integer = (has_sign || class == H5T_BITFIELD) && size <= sizeof(uint64_t);
    if (class == H5T_FLOAT ? !is_ieee(host, type) : !is_integer)
        return element;
    H5T_order_t order = host->H5Tget_order(type);
    if (order != H5T_ORDER_LE && order != H5T_ORDER_BE)
        return element;
    element.big_endian = order == H5T_ORDER_BE;
    if (class == H5T_FLOAT)
        element.kind = H5PRESS_FLOAT;
    else if (has_sign && host->H5Tget_sign(type) != H5T_SGN_NONE)
        element.kind = H5PRESS_SIGNED;
    else
        element.kind = H5PRESS_UNSIGNED;
    return element;
}

bool h5press_describe_element(const struct h5press_host *host, hid_t dcpl, hid_t type,
                              struct h5press_element *element)
{
    *element = h5press_describe_number(host, type);
    if (element->kind == H5PRESS_OPAQUE)
        return element->size > 0;

    H5D_fill_value_t defined;
    _Alignas(8) uint8_t fill[8] = {0};
    if (host->H5Pfill_value_defined(dcpl, &defined) < 0 ||
        (defined == H5D_FILL_VALUE_USER_DEFINED && host->H5Pget_fill_value(dcpl, type, fill) < 0))
        return false;
    h5press_element_set_fill(element, fill);
    return true;
}

static size_t item_bytes_of(const struct h5press_host *host, hid_t type)
{
    if (host->H5Tget_class(type) != H5T_ARRAY || !host->H5Tget_super || !host->H5Tclose)
        return 0;
    hid_t item = host->H5Tget_super(type);
    if (item < 0)
        return 0;
    size_t bytes = host->H5Tget_size(item);
    host->H5Tclose(item);
    return bytes;
}

/* Accounts for one filter that runs before ours. A plugin has no descriptor but its own, so it
 * knows by id the few that leave an array an array, and takes any other to recode it. */
static void note_earlier_filter(struct h5press_chunk_form *dataset, int id)
{
    bool first_shuffle = id == H5PRESS_ID_SHUFFLE && !dataset->element.shuffled;
    bool rounds = id == H5PRESS_ID_QUANTIZE || id == H5PRESS_ID_BITROUND;
    if (id == H5PRESS_ID_PASSTHROUGH)
        return;
    if (first_shuffle) {
        dataset->element.shuffled = true;
        return;
    }
    if (!dataset->rounding_hazard)
        dataset->rounding_hazard = id;
    if (!rounds && id != H5PRESS_ID_SHUFFLE)
        dataset->size_is_exact = false;
    /* A checksum appended before any shuffle only makes the array's buffer longer. */
    if (!rounds && (id != H5PRESS_ID_FLETCHER32 || dataset->element.shuffled))
        dataset->is_array = false;
}

bool h5press_describe_dataset(const struct h5press_host *host, hid_t dcpl, hid_t type,
                              hid_t chunk_space, int id, struct h5press_chunk_form *dataset,
                              struct h5press_stage *stage, struct h5press_error *error)
{
    hsize_t chunk[H5PRESS_RANK_LIMIT];
    *dataset = (struct h5press_chunk_form){.size_is_exact = true, .is_array = true};
    dataset->rank = host->H5Sget_simple_extent_dims(chunk_space, chunk, NULL);
    if (dataset->rank < 0 || !h5press_describe_element(host, dcpl, type, &dataset->element) ||
        !h5press_describe_members(host, dcpl, type, &dataset->members))
        return h5press_fail(error, "cannot read the dataset's type, chunk shape or fill value");

    dataset->item_bytes = item_bytes_of(host, type);
    for (int axis = 0; axis < dataset->rank; axis++)
        dataset->chunk[axis] = chunk[axis];
    if (!h5press_set_chunk_bytes(dataset, host->H5Tget_size(type), error))
        return false;

    int stages = host->H5Pget_nfilters(dcpl);
    for (int i = 0; i < stages && h5press_describe_stage(host, dcpl, (unsigned)i, stage); i++) {
        if (stage->id == id)
            return true;
        if (!dataset->rounding_hazard)
            host->H5Pget_filter2(dcpl, (unsigned)i, NULL, NULL, NULL, sizeof dataset->hazard_name,
                                 dataset->hazard_name, NULL);
        note_earlier_filter(dataset, stage->id);
    }
    return h5press_fail(error, "cannot read the dataset's filter pipeline");
}

/* Takes over `type`. */
static bool part_has_pointers(const struct h5press_host *host, hid_t type)
{
    bool found = type < 0 || h5press_type_has_pointers(host, type);
    if (type >= 0)
        host->H5Tclose(type);
    return found;
}

/* H5Tdetect_class misses variable-length strings inside other types. */
bool h5press_type_has_pointers(const struct h5press_host *host, hid_t type)
{
    switch (host->H5Tget_class(type)) {
    case H5T_VLEN:
    case H5T_REFERENCE:
        return true;
    case H5T_STRING:
        return host->H5Tis_variable_str(type) != 0;
    case H5T_ARRAY:
        return part_has_pointers(host, host->H5Tget_super(type));
    case H5T_COMPOUND:
        for (int member = host->H5Tget_nmembers(type) - 1; member >= 0; member--)
            if (part_has_pointers(host, host->H5Tget_member_type(type, (unsigned)member)))
                return true;
        return false;
    default:
        return false;
    }
}
