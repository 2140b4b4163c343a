/*
 * netCDF with the CF and UGRID conventions. Not to be rounded:
 *  - coordinates and their bounds, since programs select, join and regrid by them;
 *  - cell measures and formula terms, whose errors would spread to every variable that uses them;
 *  - flags, which are codes and are compared for equality.
 */
#include "lib/files/conventions/netcdf.h"
#include "lib/files/conventions/visit.h"

#include <strings.h>

static bool has_time_units(hid_t variable)
{
    SCOPED_NAMES units = {0};
    h5press_attribute_texts(variable, "units", &units);
    for (char *letter = units.count > 0 ? units.at[0] : NULL; letter && *letter; letter++)
        if (strncasecmp(letter, " since ", strlen(" since ")) == 0)
            return true;
    return false;
}

static bool says_it_is_a_coordinate(hid_t variable)
{
    static const char *const units[] = {"degrees_north",
                                        "degree_north",
                                        "degrees_N",
                                        "degree_N",
                                        "degreesN",
                                        "degreeN",
                                        "degreesnorth",
                                        "degreenorth",
                                        "degrees north",
                                        "degrees_east",
                                        "degree_east",
                                        "degrees_E",
                                        "degree_E",
                                        "degreesE",
                                        "degreeE",
                                        "degreeseast",
                                        "degreeeast",
                                        "degrees east",
                                        NULL};
    static const char *const standard_names[] = {"latitude",
                                                 "longitude",
                                                 "grid_latitude",
                                                 "grid_longitude",
                                                 "projection_x_coordinate",
                                                 "projection_y_coordinate",
                                                 "time",
                                                 "forecast_period",
                                                 "forecast_reference_time",
                                                 NULL};
    static const char *const axes[] = {"X", "Y", "Z", "T", NULL};
    static const struct {
        const char *attribute;
        const char *const *values;
    } signs[] = {{"units", units}, {"standard_name", standard_names}, {"axis", axes}};

    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (h5press_attribute_is_one_of(variable, signs[i].attribute, signs[i].values))
            return true;
    return h5press_is_dimension_scale(variable) || has_time_units(variable);
}

/* In "area: cell_area volume: cell_volume", only the words after the colons are variables. */
static void protect_terms(const struct h5press_visit *visit, const char *attribute,
                          const char *reason)
{
    static const char separators[] = " \t\n,";
    SCOPED_NAMES texts = {0};
    h5press_attribute_texts(visit->id, attribute, &texts);
    for (size_t i = 0; i < texts.count; i++) {
        char *rest = NULL;
        for (const char *word = strtok_r(texts.at[i], separators, &rest); word;
             word = strtok_r(NULL, separators, &rest)) {
            const char *colon = strchr(word, ':');
            const char *name = colon ? colon + 1 : word;
            if (*name)
                h5press_protect_named(visit, name, reason);
        }
    }
}

void h5press_visit_cf(const struct h5press_visit *visit)
{
    static const char *const coordinate_lists[] = {
        "coordinates",      "node_coordinates",   "edge_coordinates",
        "face_coordinates", "volume_coordinates", "coordinate_interpolation"};
    static const char *const bounds_lists[] = {"bounds", "climatology", "bounds_tie_points"};
    static const struct {
        const char *attribute;
        const char *reason;
    } marks[] = {
        {"flag_values", "it holds flags"},
        {"flag_masks", "it holds flags"},
        {"flag_meanings", "it holds flags"},
        {"cf_role", "it holds identifiers"},
        {"_CoordinateAxisType", H5PRESS_IS_COORDINATE},
    };

    if (says_it_is_a_coordinate(visit->id))
        h5press_protect(visit, visit->index, H5PRESS_IS_COORDINATE);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (H5Aexists(visit->id, marks[i].attribute) > 0)
            h5press_protect(visit, visit->index, marks[i].reason);
    for (size_t i = 0; i < COUNT_OF(coordinate_lists); i++)
        h5press_protect_listed(visit, coordinate_lists[i], H5PRESS_IS_COORDINATE);
    for (size_t i = 0; i < COUNT_OF(bounds_lists); i++)
        h5press_protect_listed(visit, bounds_lists[i], H5PRESS_IS_BOUNDS);
    protect_terms(visit, "grid_mapping", H5PRESS_IS_COORDINATE);
    protect_terms(visit, "formula_terms", "it is a term of a coordinate's formula");
    protect_terms(visit, "cell_measures", "it is a cell measure");
}
