#include "tools/repack/copy_types.h"

void h5press_copied_types_close(struct h5press_copied_types *types)
{
    for (size_t i = 0; i < types->count; i++) {
        h5press_release_id(&types->at[i].copy);
        h5press_release_id(&types->at[i].unlinked_source);
    }
    free(types->at);
}

hid_t h5press_type_in_copy(const struct h5press_copy *copy, struct h5press_copied_types *types,
                           hid_t type, struct h5press_error *error)
{
    struct h5press_object_facts facts;
    if (H5Tcommitted(type) <= 0 || !h5press_object_facts(type, ".", &facts))
        return type;
    for (size_t i = 0; i < types->count; i++)
        if (types->at[i].address == facts.address)
            return types->at[i].copy;
    if (!h5press_grow(&types->at, types->count, sizeof *types->at, error))
        return H5I_INVALID_HID;
    struct h5press_copied_type *copied = &types->at[types->count++];
    *copied = (struct h5press_copied_type){facts.address, H5Tcopy(type), H5I_INVALID_HID};
    if (h5press_object_at(copy->from, facts.address) == H5PRESS_NO_OBJECT && H5Iinc_ref(type) > 0)
        copied->unlinked_source = type;
    SCOPED_ID old = H5Tget_create_plist(type);
    SCOPED_ID tcpl = H5Pcreate(H5P_DATATYPE_CREATE);
    h5press_copy_object_properties(old, tcpl, false);
    return h5press_ok(H5Tcommit_anon(copy->to, copied->copy, tcpl, H5P_DEFAULT),
                      "cannot commit a type", error)
               ? copied->copy
               : H5I_INVALID_HID;
}
