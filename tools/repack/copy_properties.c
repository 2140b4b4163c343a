/*
 * Property lists are built afresh. Those that HDF5 hands out can hold addresses in the old file,
 * such as that of a variable-length fill value, and a copy made with them is unreadable.
 */
#include "tools/repack/copy_steps.h"

void h5press_copy_object_properties(hid_t from, hid_t to, bool is_group)
{
    unsigned order = 0;
    unsigned most_compact = 0;
    unsigned least_dense = 0;
    hbool_t track_times = false;
    if (H5Pget_attr_creation_order(from, &order) >= 0)
        H5Pset_attr_creation_order(to, order);
    if (H5Pget_attr_phase_change(from, &most_compact, &least_dense) >= 0 && most_compact > 0)
        H5Pset_attr_phase_change(to, most_compact, least_dense);
    if (H5Pget_obj_track_times(from, &track_times) >= 0)
        H5Pset_obj_track_times(to, track_times);
    if (is_group && H5Pget_link_creation_order(from, &order) >= 0)
        H5Pset_link_creation_order(to, order);
}

static bool copy_fill(const struct h5press_dataset *source, hid_t dcpl,
                      const struct h5press_translation *translation, struct h5press_error *error)
{
    H5D_fill_value_t status = h5press_fill_status(source);
    H5D_fill_time_t time = H5D_FILL_TIME_IFSET;
    H5Pget_fill_time(source->dcpl, &time);
    H5Pset_fill_time(dcpl, time);
    if (status == H5D_FILL_VALUE_DEFAULT)
        return true;
    bool is_set = status == H5D_FILL_VALUE_USER_DEFINED;
    SCOPED uint8_t *fill = h5press_read_fill(source, error);
    SCOPED_ID type = H5Tcopy(source->type);
    SCOPED_TREE tree = h5press_type_tree(type, error);
    /* MATLAB fills its cell arrays with a reference, whose target it may delete. That is no loss.
     */
    size_t dangling = 0;
    struct h5press_translation of_fill = *translation;
    of_fill.lost = &dangling;
    bool ok = fill && tree && h5press_translate_references(tree, fill, 1, &of_fill, error) &&
              h5press_ok(H5Pset_fill_value(dcpl, type, is_set ? fill : NULL),
                         "cannot set the fill value", error);
    h5press_reclaim(type, 1, fill);
    return ok;
}

static bool copy_external(const struct h5press_dataset *source, hid_t dcpl,
                          struct h5press_error *error)
{
    for (size_t i = 0; i < h5press_count_places(source); i++) {
        struct h5press_place place = h5press_place(source, i);
        if (!h5press_ok(H5Pset_external(dcpl, place.file, place.offset, place.size),
                        "cannot copy the list of external files", error))
            return false;
    }
    return true;
}

hid_t h5press_planned_properties(const struct h5press_dataset *source,
                                 const struct h5press_dataset_plan *plan,
                                 const struct h5press_translation *translation,
                                 struct h5press_error *error)
{
    if (source->layout == H5D_VIRTUAL)
        return H5Pcopy(source->dcpl); /* HDF5 stores the mappings anew */
    SCOPED_ID dcpl = H5Pcreate(H5P_DATASET_CREATE);
    h5press_copy_object_properties(source->dcpl, dcpl, false);
    /* Early allocation is not carried over to chunks: it would write each of them twice. */
    H5D_alloc_time_t allocation = H5D_ALLOC_TIME_DEFAULT;
    if (!plan->chunked && H5Pget_alloc_time(source->dcpl, &allocation) >= 0) {
        H5Pset_layout(dcpl, source->layout);
        H5Pset_alloc_time(dcpl, allocation);
    }
    bool ok = copy_fill(source, dcpl, translation, error) && copy_external(source, dcpl, error) &&
              (!plan->chunked || h5press_apply_plan(plan, dcpl, error));
    if (ok && plan->kept.any)
        ok = h5press_copy_filters(source, dcpl, error);
    if (ok)
        H5Iinc_ref(dcpl);
    return ok ? dcpl : H5I_INVALID_HID;
}

hid_t h5press_type_in_copy(struct h5press_builder *builder, hid_t type, struct h5press_error *error)
{
    struct h5press_object_facts facts;
    if (H5Tcommitted(type) <= 0 || !h5press_object_facts(type, ".", &facts))
        return type;
    for (size_t i = 0; i < builder->type_count; i++)
        if (builder->types[i].address == facts.address)
            return builder->types[i].copy;
    h5press_make_room(&builder->types, builder->type_count, sizeof *builder->types);
    struct h5press_copied_type *copied = &builder->types[builder->type_count++];
    *copied = (struct h5press_copied_type){facts.address, H5Tcopy(type), H5I_INVALID_HID};
    if (h5press_object_at(builder->copy->from, facts.address) == H5PRESS_NO_OBJECT &&
        H5Iinc_ref(type) > 0)
        copied->unlinked_source = type;
    SCOPED_ID old = H5Tget_create_plist(type);
    SCOPED_ID tcpl = H5Pcreate(H5P_DATATYPE_CREATE);
    h5press_copy_object_properties(old, tcpl, false);
    return h5press_ok(H5Tcommit_anon(builder->copy->to, copied->copy, tcpl, H5P_DEFAULT),
                      "cannot commit a type", error)
               ? copied->copy
               : H5I_INVALID_HID;
}
