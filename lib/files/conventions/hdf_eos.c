/*
 * HDF-EOS5. Not to be rounded, since they place each measurement on the Earth and in time:
 *  - a swath's "Geolocation Fields", whatever their names;
 *  - a grid's XDim and YDim.
 */
#include "lib/files/conventions/visit.h"
#include "lib/files/model/paths.h"

static bool is_grid_axis(const char *name)
{
    static const char *const names[] = {"XDim", "YDim", NULL};
    return h5press_is_one_of(name, names);
}

void h5press_visit_hdf_eos(const struct h5press_visit *visit)
{
    /* Converters to netCDF replace the space. */
    static const char *const groups[] = {"Geolocation Fields", "Geolocation_Fields", NULL};
    static const struct h5press_protection geolocation = {PROTECTION_ADVISED,
                                                          "it is an HDF-EOS geolocation field"};

    if (h5press_is_one_of(h5press_base_name(visit->object->path), groups))
        h5press_protect_contents(visit, geolocation);
    h5press_protect_members(visit, is_grid_axis, geolocation.reason);
}
