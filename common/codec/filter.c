#include "common/codec/filter.h"

const char *h5press_short_name(const char *name)
{
    static const char ours[] = "h5press ";
    return strncmp(name, ours, strlen(ours)) == 0 ? name + strlen(ours) : name;
}

bool h5press_check_level(int level, int least, int most, struct h5press_error *error)
{
    return (level >= least && level <= most) ||
           h5press_fail(error, "level %d is out of range; use %d to %d", level, least, most);
}

bool h5press_check_rounding_order(const struct h5press_chunk_form *form,
                                  struct h5press_rounding rounding, struct h5press_error *error)
{
    int id = form->rounding_hazard;
    if (id == 0 || form->element.kind != H5PRESS_FLOAT ||
        h5press_changes_nothing(rounding, form->element.size))
        return true;
    const char *name = h5press_short_name(form->hazard_name);
    return h5press_fail(error,
                        "cannot round floats after filter %d (%s); put the rounding filter first "
                        "in the pipeline, or after one shuffle or passthrough only",
                        id, *name ? name : "another plugin");
}

/* The bits of NC_FILL_FLOAT and NC_FILL_DOUBLE, which netCDF sets until it is given a fill. */
#define NETCDF_DEFAULT_FILL_32 UINT64_C(0x7CF00000)
#define NETCDF_DEFAULT_FILL_64 UINT64_C(0x479E000000000000)

static bool shows_own_fill(const struct h5press_element *element)
{
    uint64_t netcdf_default =
        element->size == sizeof(float) ? NETCDF_DEFAULT_FILL_32 : NETCDF_DEFAULT_FILL_64;
    return element->has_fill &&
           !(element->kind == H5PRESS_FLOAT && element->fill == netcdf_default);
}

void h5press_inherit_fill(struct h5press_element *element, const struct h5press_element *earlier)
{
    bool same_type = element->kind == earlier->kind && element->size == earlier->size;
    if (same_type && !shows_own_fill(element) && earlier->has_fill) {
        element->has_fill = true;
        element->fill = earlier->fill;
    }
}
