/*
 * NeXus. Not to be rounded:
 *  - the axes of a signal, which are its coordinates;
 *  - the instrument's geometry, from which every pixel's angle and distance is computed.
 */
#include "lib/files/conventions/visit.h"

#define AXIS "it is a NeXus axis"
#define GEOMETRY "it describes a NeXus instrument's geometry"

/* An attribute AXISNAME_indices declares an axis, whether or not `axes` lists it. */
static void protect_indexed_axes(const struct h5press_visit *visit)
{
    static const char suffix[] = "_indices";
    struct h5press_error ignored;
    SCOPED_NAMES names = {0};
    bool ordered = false;
    h5press_list_attributes(visit->id, &names, &ordered, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        char *last_word = strrchr(names.at[i], '_');
        if (last_word && strcmp(last_word, suffix) == 0) {
            *last_word = '\0';
            h5press_protect_named(visit, names.at[i], AXIS);
        }
    }
}

static bool is_pixel_position(const char *name)
{
    static const char *const names[] = {"x_pixel_offset",
                                        "y_pixel_offset",
                                        "z_pixel_offset",
                                        "polar_angle",
                                        "azimuthal_angle",
                                        "distance",
                                        NULL};
    return h5press_is_one_of(name, names);
}

void h5press_visit_nexus(const struct h5press_visit *visit)
{
    static const char *const geometry_classes[] = {
        "NXtransformations", "NXgeometry", "NXoff_geometry", "NXcylindrical_geometry", NULL};
    static const char *const detector_classes[] = {"NXdetector", NULL};

    h5press_protect_listed(visit, "axes", AXIS);
    if (H5Aexists(visit->id, "axis") > 0) /* older files number each axis */
        h5press_protect(visit, visit->index, AXIS);
    if (H5Aexists(visit->id, "transformation_type") > 0)
        h5press_protect(visit, visit->index, GEOMETRY);
    if (H5Aexists(visit->id, "NX_class") <= 0)
        return;
    protect_indexed_axes(visit);
    if (h5press_attribute_is_one_of(visit->id, "NX_class", geometry_classes))
        h5press_protect_contents(visit, (struct h5press_protection){PROTECTION_ADVISED, GEOMETRY});
    if (h5press_attribute_is_one_of(visit->id, "NX_class", detector_classes))
        h5press_protect_members(visit, is_pixel_position, GEOMETRY);
}
