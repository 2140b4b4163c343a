#include "lib/files/model/precision.h"

#include "common/ieee.h"
#include "lib/files/model/attributes.h"
#include "lib/files/model/record.h"

/* Spelt as h5press_same_attribute_name() compares them: NCO has netCDF's without the underscore. */
static const char *const precision_names[] = {
    "quantization",
    "quantizationnsb",
    "quantizationnsd",
    "quantizationmaximumrelativeerror",
    "quantizebitgroomnumberofsignificantdigits",
    "quantizebitroundnumberofsignificantbits",
    "quantizebitsetnumberofsignificantdigits",
    "quantizebitshavenumberofsignificantdigits",
    "quantizebitgroomroundnumberofsignificantdigits",
    "quantizebruteforcenumberofsignificantdigits",
    "quantizedigitroundnumberofsignificantdigits",
    "quantizegranularbitroundnumberofsignificantdigits",
    "quantizehalfshavenumberofsignificantdigits",
    "numberofsignificantbits",
    "numberofsignificantdigits",
};

static const char *const extreme_names[] = {"actualrange", "actualmin", "actualmax", "datamin",
                                            "datamax"};

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (h5press_same_attribute_name(name, names[i]))
            return true;
    return false;
}

enum h5press_statement h5press_attribute_states(const char *name)
{
    if (h5press_record_writes(name))
        return H5PRESS_STATES_RECORD;
    if (is_among(name, precision_names, COUNT_OF(precision_names)))
        return H5PRESS_STATES_PRECISION;
    if (is_among(name, extreme_names, COUNT_OF(extreme_names)))
        return H5PRESS_STATES_EXTREMES;
    return H5PRESS_STATES_OTHER;
}

bool h5press_can_round_extremes(hid_t dataset, const char *name)
{
    double first = 0;
    return h5press_attribute_numbers(dataset, name, &first, 1) > 0;
}

double h5press_round_extreme(const struct h5press_open_dataset *dataset,
                             struct h5press_rounding rounding, double extreme)
{
    const struct h5press_element *element = &dataset->floats.at[0];
    double scale = 1;
    double offset = 0;
    h5press_attribute_numbers(dataset->id, "scale_factor", &scale, 1);
    h5press_attribute_numbers(dataset->id, "add_offset", &offset, 1);
    uint64_t stored = ieee_bits((extreme - offset) / scale, element->size);

    uint8_t bytes[sizeof(double)];
    (element->big_endian ? store_be : store_le)(bytes, stored, element->size);
    struct h5press_markers markers = h5press_find_markers(dataset, rounding);
    h5press_round_floats_of(dataset, rounding, &markers, bytes, 1);
    uint64_t rounded = (element->big_endian ? load_be : load_le)(bytes, element->size);
    return rounded == stored ? extreme : ieee_value(rounded, element->size) * scale + offset;
}
