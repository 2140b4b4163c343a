#include "tools/file/classic/skeleton_attributes.h"

#include "tools/file/classic/bookkeeping.h"

hid_t h5press_nc_hdf5_type(nc_type type, size_t length)
{
    const hid_t types[] = {[NC_BYTE] = H5T_NATIVE_INT8,    [NC_CHAR] = H5T_C_S1,
                           [NC_SHORT] = H5T_NATIVE_INT16,  [NC_INT] = H5T_NATIVE_INT32,
                           [NC_FLOAT] = H5T_NATIVE_FLOAT,  [NC_DOUBLE] = H5T_NATIVE_DOUBLE,
                           [NC_UBYTE] = H5T_NATIVE_UINT8,  [NC_USHORT] = H5T_NATIVE_UINT16,
                           [NC_UINT] = H5T_NATIVE_UINT32,  [NC_INT64] = H5T_NATIVE_INT64,
                           [NC_UINT64] = H5T_NATIVE_UINT64};
    hid_t copy = H5Tcopy(types[type]);
    if (type == NC_CHAR)
        H5Tset_size(copy, max_u64(1, length));
    return copy;
}

bool h5press_skeleton_put(hid_t object, const char *name, hid_t type, int64_t length,
                          const void *values, struct h5press_error *error)
{
    SCOPED_ID space = length > 0 ? H5Screate_simple(1, (hsize_t[]){(hsize_t)length}, NULL)
                                 : H5Screate(length == H5PRESS_SCALAR ? H5S_SCALAR : H5S_NULL);
    SCOPED_ID attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    return h5press_ok(attribute, name, error) &&
           (length == 0 || h5press_ok(H5Awrite(attribute, type, values), name, error));
}

bool h5press_skeleton_put_text(hid_t object, const char *name, const char *text, size_t length,
                               struct h5press_error *error)
{
    SCOPED_ID type = h5press_nc_hdf5_type(NC_CHAR, length);
    return h5press_skeleton_put(object, name, type, length > 0 ? H5PRESS_SCALAR : 0, text, error);
}

static bool put_attribute(hid_t object, const struct h5press_nc_attribute *attribute,
                          struct h5press_error *error)
{
    if (attribute->type == NC_CHAR)
        return h5press_skeleton_put_text(object, attribute->name, attribute->values,
                                         attribute->length, error);
    SCOPED_ID type = h5press_nc_hdf5_type(attribute->type, 1);
    return h5press_skeleton_put(object, attribute->name, type, (int64_t)attribute->length,
                                attribute->values, error);
}

bool h5press_skeleton_put_attributes(hid_t object, const struct h5press_nc_attributes *list,
                                     struct h5press_error *error)
{
    for (size_t i = 0; i < list->count; i++) {
        const char *name = list->at[i].name;
        /* Old tools copied this one from netCDF-4 files, and it can go back as it is. */
        bool is_provenance = strcmp(name, H5PRESS_NC_PROVENANCE) == 0;
        if (h5press_is_reserved_attribute(name) && !is_provenance)
            return h5press_fail(error,
                                "netCDF-4 reserves the attribute name '%s'; rename it first with "
                                "ncrename -a",
                                name);
        if (!put_attribute(object, &list->at[i], error))
            return false;
    }
    return true;
}
