#include "tools/file/h5.h"

#include "lib/api.h"
#include "lib/io/pipeline.h"

#include <stdatomic.h>

void h5press_release_id(const hid_t *id)
{
    if (*id > 0)
        H5Idec_ref(*id);
}

bool h5press_close(hid_t *id, struct h5press_error *error)
{
    hid_t closing = *id;
    *id = H5I_INVALID_HID;
    return h5press_ok(H5Idec_ref(closing), "cannot write", error);
}

const struct h5press_host *h5press_linked_host(void)
{
    static const char somewhere_in_this_program = 0;
    return h5press_host_near(&somewhere_in_this_program);
}

bool h5press_ok(int64_t status, const char *what, struct h5press_error *error)
{
    if (status >= 0)
        return true;
    h5press_fail_hdf5(h5press_linked_host(), error, what);
    /* Each structure has its own message, such as "bad version number for layout message". */
    if (strstr(error->text, "version number") || strstr(error->text, "bad version"))
        h5press_set_error(error, "%s. " H5PRESS_NEWER_FORMAT, error->text);
    return false;
}

hid_t h5press_create_in_memory(hid_t fcpl, size_t increment, struct h5press_error *error)
{
    /* HDF5 tells files in memory apart by name. */
    static atomic_uint created;
    SCOPED char *name = h5press_format("h5press file in memory %u", created++);
    SCOPED_ID fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(fapl, increment, false);
    H5Pset_libver_bounds(fapl, H5F_LIBVER_V18, H5F_LIBVER_LATEST);
    hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, fcpl, fapl);
    h5press_ok(file, "cannot make a file in memory", error);
    return file;
}

bool h5press_object_facts(hid_t location, const char *name, struct h5press_object_facts *facts)
{
    const unsigned wanted = H5O_INFO_BASIC | H5O_INFO_NUM_ATTRS;
#if H5_VERSION_GE(1, 12, 0)
    H5O_info2_t info;
    if (H5Oget_info_by_name3(location, name, &info, wanted, H5P_DEFAULT) < 0 ||
        H5VLnative_token_to_addr(location, info.token, &facts->address) < 0)
        return false;
#else
    H5O_info_t info;
    if (H5Oget_info_by_name2(location, name, &info, wanted, H5P_DEFAULT) < 0)
        return false;
    facts->address = info.addr;
#endif
    facts->type = info.type;
    facts->attribute_count = (size_t)info.num_attrs;
    return true;
}

struct h5press_metadata h5press_metadata_of(hid_t file, const char *path)
{
#if H5_VERSION_GE(1, 12, 0)
    H5O_native_info_t info;
    if (H5Oget_native_info_by_name(file, path, &info, H5O_NATIVE_INFO_ALL, H5P_DEFAULT) < 0)
        return (struct h5press_metadata){0};
#else
    H5O_info_t info;
    if (H5Oget_info_by_name2(file, path, &info, H5O_INFO_HDR | H5O_INFO_META_SIZE, H5P_DEFAULT) < 0)
        return (struct h5press_metadata){0};
#endif
    uint64_t bytes = info.hdr.space.total + info.meta_size.obj.index_size +
                     info.meta_size.obj.heap_size + info.meta_size.attr.index_size +
                     info.meta_size.attr.heap_size;
    return (struct h5press_metadata){bytes, info.meta_size.obj.index_size,
                                     info.meta_size.obj.heap_size == 0};
}

void h5press_reclaim(hid_t type, size_t count, void *values)
{
    if (!values || !h5press_type_has_pointers(h5press_linked_host(), type))
        return;
    SCOPED_ID space = H5Screate_simple(1, (hsize_t[]){count}, NULL);
#if H5_VERSION_GE(1, 12, 0)
    H5Treclaim(type, space, H5P_DEFAULT, values);
#else
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, values);
#endif
}
