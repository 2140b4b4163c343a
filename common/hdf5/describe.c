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
static void note_earlier_filter(struct h5press_chunk_form *form, int id)
{
    bool first_shuffle = id == H5PRESS_ID_SHUFFLE && !form->element.shuffled;
    bool rounds = id == H5PRESS_ID_QUANTIZE || id == H5PRESS_ID_BITROUND;
    if (id == H5PRESS_ID_PASSTHROUGH)
        return;
    if (first_shuffle) {
        form->element.shuffled = true;
        return;
    }
    if (!form->rounding_hazard)
        form->rounding_hazard = id;
    if (!rounds && id != H5PRESS_ID_SHUFFLE)
        form->size_is_exact = false;
    /* A checksum appended before any shuffle only makes the array's buffer longer. */
    if (!rounds && (id != H5PRESS_ID_FLETCHER32 || form->element.shuffled))
        form->is_array = false;
}

bool h5press_describe_chunk_form(const struct h5press_host *host, hid_t dcpl, hid_t type,
                                 hid_t chunk_space, int id, struct h5press_chunk_form *form,
                                 struct h5press_stage *stage, struct h5press_error *error)
{
    hsize_t chunk[H5PRESS_RANK_LIMIT];
    *form = (struct h5press_chunk_form){.size_is_exact = true, .is_array = true};
    form->rank = host->H5Sget_simple_extent_dims(chunk_space, chunk, NULL);
    if (form->rank < 0 || !h5press_describe_element(host, dcpl, type, &form->element) ||
        !h5press_describe_members(host, dcpl, type, &form->members))
        return h5press_fail(error, "cannot read the dataset's type, chunk shape or fill value");

    form->item_bytes = item_bytes_of(host, type);
    for (int axis = 0; axis < form->rank; axis++)
        form->chunk[axis] = chunk[axis];
    if (!h5press_set_chunk_bytes(form, host->H5Tget_size(type), error))
        return false;

    int stages = host->H5Pget_nfilters(dcpl);
    for (int i = 0; i < stages && h5press_describe_stage(host, dcpl, (unsigned)i, stage); i++) {
        if (stage->id == id)
            return true;
        if (!form->rounding_hazard)
            host->H5Pget_filter2(dcpl, (unsigned)i, NULL, NULL, NULL, sizeof form->hazard_name,
                                 form->hazard_name, NULL);
        note_earlier_filter(form, stage->id);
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
