/* Takes the place of this whole folder in a build without libnetcdf. No skeleton ever exists. */
#include "tools/file/classic/classic.h"

hid_t h5press_classic_open(const char *path, struct h5press_error *error)
{
    (void)path;
    h5press_set_error(error, "it is a netCDF-3 file, and this h5press was built without "
                             "libnetcdf. Install that (libnetcdf-dev) and build again, or "
                             "convert the file first with nccopy -k nc4");
    return H5I_INVALID_HID;
}

void h5press_classic_prepare(void)
{
}

void h5press_classic_close(hid_t file)
{
    (void)file;
}

const struct h5press_classic_facts *h5press_classic_behind(hid_t file)
{
    (void)file;
    return NULL;
}

const struct h5press_classic_variable *h5press_classic_variable(hid_t file, const char *path)
{
    (void)file, (void)path;
    return NULL;
}

bool h5press_classic_read(const struct h5press_classic_variable *variable,
                          const struct h5press_box *box, void *values, struct h5press_error *error)
{
    (void)variable, (void)box, (void)values, (void)error;
    return false;
}

bool h5press_classic_check_skeleton(hid_t file, struct h5press_error *error)
{
    (void)file, (void)error;
    return true;
}
