#include "tools/file/user_links.h"

static hid_t lead_nowhere(const char *name, hid_t group, const void *value, size_t size, hid_t lapl,
                          hid_t dxpl)
{
    (void)name, (void)group, (void)value, (void)size, (void)lapl, (void)dxpl;
    return H5I_INVALID_HID;
}

static ssize_t give_value(const char *name, const void *value, size_t size, void *buffer,
                          size_t room)
{
    (void)name;
    if (buffer && size > 0)
        memcpy(buffer, value, min_u64(size, room));
    return (ssize_t)size;
}

bool h5press_admit_user_links(struct h5press_error *error)
{
    for (int id = H5L_TYPE_EXTERNAL + 1; id <= H5L_TYPE_MAX; id++) {
        const H5L_class_t class = {.version = H5L_LINK_CLASS_T_VERS,
                                   .id = (H5L_type_t)id,
                                   .comment = "kept as it is",
                                   .trav_func = lead_nowhere,
                                   .query_func = give_value};
        if (H5Lis_registered(class.id) <= 0 &&
            !h5press_ok(H5Lregister(&class), "cannot register user-defined links", error))
            return false;
    }
    return true;
}
