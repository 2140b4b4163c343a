#include "tools/file/classic/libnetcdf.h"

#include "common/os/os.h"

#include <string.h>

struct h5press_libnetcdf h5press_nc;

bool h5press_load_libnetcdf(struct h5press_error *error)
{
    static const struct {
        const char *name;
        void *pointer_variable;
    } functions[] = {
        {"nc_initialize", &h5press_nc.initialize}, {"nc__open", &h5press_nc._open},
        {"nc_open_mem", &h5press_nc.open_mem},     {"nc_close", &h5press_nc.close},
        {"nc_strerror", &h5press_nc.strerror},     {"nc_inq", &h5press_nc.inq},
        {"nc_inq_dim", &h5press_nc.inq_dim},       {"nc_inq_varndims", &h5press_nc.inq_varndims},
        {"nc_inq_var", &h5press_nc.inq_var},       {"nc_inq_attname", &h5press_nc.inq_attname},
        {"nc_inq_att", &h5press_nc.inq_att},       {"nc_get_att", &h5press_nc.get_att},
        {"nc_get_vara", &h5press_nc.get_vara},
    };
    static bool is_loaded;
    if (is_loaded)
        return true;
    const char *reason = "";
    struct h5press_library *library = h5press_os_library_load(LIBNETCDF_PATH, &reason);
    if (!library)
        return h5press_fail(error, "it is a netCDF-3 file, and libnetcdf cannot be loaded: %s",
                            reason);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *address = h5press_os_symbol(library, functions[i].name);
        if (!address)
            return h5press_fail(error, "it is a netCDF-3 file, and %s lacks %s", LIBNETCDF_PATH,
                                functions[i].name);
        memcpy(functions[i].pointer_variable, &address, sizeof address);
    }
    is_loaded = true;
    return true;
}

bool h5press_nc_ok(int status, const char *what, struct h5press_error *error)
{
    return status == NC_NOERR || h5press_fail(error, "%s: %s", what, h5press_nc.strerror(status));
}
