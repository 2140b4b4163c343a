#include "lib/files/model/markers.h"

#include "common/ieee.h"
#include "lib/files/model/attributes.h"

#include <math.h>

/* What netCDF's readers take for missing in a float variable with no _FillValue. */
#define NETCDF_DEFAULT_FILL 9.9692099683868690e+36

const char *h5press_rounding_attribute(enum h5press_rounding_kind kind)
{
    return kind == H5PRESS_ROUND_DIGITS ? "least_significant_digit"
                                        : "_QuantizeBitRoundNumberOfSignificantBits";
}

static double as_element(double value, size_t size)
{
    return ieee_value(ieee_bits(value, size), size);
}

static bool survives(struct h5press_rounding rounding, double value, size_t size)
{
    struct h5press_element element = {
        .kind = H5PRESS_FLOAT, .size = size, .big_endian = HOST_IS_BIG_ENDIAN};
    uint8_t bytes[8];
    store_native(bytes, ieee_bits(value, size), size);
    h5press_round_chunk(rounding, &element, bytes, size);
    return load_native(bytes, size) == ieee_bits(value, size);
}

struct h5press_markers h5press_find_markers(const struct h5press_open_dataset *dataset,
                                            struct h5press_rounding rounding)
{
    const struct h5press_element *element = &dataset->element;
    struct h5press_markers markers = {.valid = {-INFINITY, INFINITY}};
    double *values = markers.values;
    size_t count = h5press_attribute_numbers(dataset->id, "_FillValue", values, 1);
    H5D_fill_time_t fill_time = H5D_FILL_TIME_IFSET;
    H5Pget_fill_time(dataset->dcpl, &fill_time);
    if (count == 0 && fill_time == H5D_FILL_TIME_NEVER &&
        !survives(rounding, NETCDF_DEFAULT_FILL, element->size))
        values[count++] = NETCDF_DEFAULT_FILL;
    count += h5press_attribute_numbers(dataset->id, "missing_value", values + count,
                                       COUNT_OF(markers.values) - count);
    SCOPED_NAMES texts = {0};
    h5press_attribute_texts(dataset->id, "missing_value", &texts);
    if (texts.count > 0) /* then there were no numbers, so there is room */
        values[count++] = strtod(texts.at[0], NULL);
    for (size_t i = 0; i < count; i++) {
        double value = as_element(values[i], element->size);
        if (isfinite(value) &&
            !(element->has_fill && value == ieee_value(element->fill, element->size)))
            values[markers.count++] = value;
    }
    markers.any = markers.count > 0;

    h5press_attribute_numbers(dataset->id, "valid_range", markers.valid, 2);
    h5press_attribute_numbers(dataset->id, "valid_min", &markers.valid[0], 1);
    h5press_attribute_numbers(dataset->id, "valid_max", &markers.valid[1], 1);
    for (size_t i = 0; i < 2; i++) {
        markers.valid[i] = as_element(markers.valid[i], element->size);
        markers.any |= isfinite(markers.valid[i]);
    }
    return markers;
}

bool h5press_is_missing(const struct h5press_markers *markers, double value)
{
    bool missing = value < markers->valid[0] || value > markers->valid[1];
    for (size_t i = 0; i < markers->count; i++)
        missing |= value == markers->values[i];
    return missing;
}

void h5press_round_values(const struct h5press_open_dataset *dataset,
                          struct h5press_rounding rounding, const struct h5press_markers *markers,
                          uint8_t *values, size_t count)
{
    const struct h5press_element *element = &dataset->element;
    size_t size = element->size;
    if (!markers->any) {
        h5press_round_chunk(rounding, element, values, count * size);
        return;
    }
    enum { STRIP = 1024 };
    uint8_t before[STRIP * 8];
    uint8_t after[STRIP * 8];
    for (size_t first = 0; first < count; first += STRIP) {
        size_t length = min_u64(STRIP, count - first);
        h5press_elements_load(element, values, count * size, first, length, before);
        h5press_round_native(rounding, element, after, before, length);
        for (size_t at = 0; at < length * size; at += size)
            if (h5press_is_missing(markers, ieee_load(before + at, size)) ||
                h5press_is_missing(markers, ieee_load(after + at, size)))
                memcpy(after + at, before + at, size);
        h5press_elements_store(element, values, count * size, first, length, after);
    }
}
