#include "common/hdf5/describe_number.h"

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
