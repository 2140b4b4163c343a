#include "lib/files/model/markers.h"

#include "common/ieee.h"
#include "lib/files/model/attributes.h"

#include <float.h>
#include <math.h>

enum meaning { MISSING, VALID_MIN, VALID_MAX, VALID_RANGE };

/* Spelt as h5press_same_attribute_name() compares them, so "fillvalue" is also _FillValue. */
static const struct {
    const char *name;
    enum meaning meaning;
} marker_names[] = {
    {"fillvalue", MISSING},      {"fillval", MISSING},        {"fill", MISSING},
    {"missingvalue", MISSING},   {"missingvalues", MISSING},  {"missing", MISSING},
    {"missingdata", MISSING},    {"fmissingvalue", MISSING},  {"codemissingvalue", MISSING},
    {"nodata", MISSING},         {"nodatavalue", MISSING},    {"undetect", MISSING},
    {"badvalue", MISSING},       {"badvaluescaled", MISSING}, {"flagvalues", MISSING},
    {"validmin", VALID_MIN},     {"validminimum", VALID_MIN}, {"validmax", VALID_MAX},
    {"validmaximum", VALID_MAX}, {"validrange", VALID_RANGE},
};

static double as_element(double value, size_t size)
{
    return ieee_value(ieee_bits(value, size), size);
}

/* NaN, which equals nothing, if HDF5 has none, or it is zero, or not that of every part. */
static double hdf5_fill(const struct h5press_parts *floats)
{
    const struct h5press_element *first = &floats->at[0];
    bool is_shared = first->has_fill && first->fill == floats->at[1].fill;
    return is_shared ? ieee_value(first->fill, first->size) : NAN;
}

double h5press_round_number(struct h5press_rounding rounding, double value, size_t size)
{
    struct h5press_element element = {
        .kind = H5PRESS_FLOAT, .size = size, .big_endian = HOST_IS_BIG_ENDIAN};
    uint8_t bytes[sizeof(double)];
    store_native(bytes, ieee_bits(value, size), size);
    h5press_round_chunk(rounding, &element, bytes, size);
    return ieee_load(bytes, size);
}

/* The elements that a number in an attribute may stand for. */
static struct h5press_interval readings(double number, bool is_float32, size_t element_size)
{
    double value = as_element(number, element_size);
    if (!is_float32 || element_size == sizeof(float) || !isfinite(value))
        return (struct h5press_interval){value, value};
    double below = nextafterf((float)value, -INFINITY);
    double above = nextafterf((float)value, INFINITY);
    return (struct h5press_interval){(value + below) / 2, (value + above) / 2};
}

static void add_marker(struct h5press_markers *markers, struct h5press_interval marker,
                       const struct h5press_parts *floats)
{
    bool is_one_value = marker.low == marker.high;
    if (isnan(marker.low) ||
        (is_one_value && (isinf(marker.low) || marker.low == hdf5_fill(floats))))
        return; /* every rounding keeps these */
    if (markers->count < H5PRESS_MAX_MARKERS) {
        markers->at[markers->count++] = marker;
        return;
    }
    /* Protecting too much costs only size. */
    struct h5press_interval *last = &markers->at[H5PRESS_MAX_MARKERS - 1];
    *last = (struct h5press_interval){fmin(last->low, marker.low), fmax(last->high, marker.high)};
}

/* A marker of the dataset's own complex or array type, such as netCDF's _FillValue. */
static void add_attribute_parts(struct h5press_markers *markers,
                                const struct h5press_open_dataset *dataset, const char *name)
{
    const struct h5press_parts *floats = &dataset->floats;
    SCOPED_ID attribute = H5Aopen(dataset->id, name, H5P_DEFAULT);
    SCOPED_ID type = H5Aget_type(attribute);
    SCOPED_ID space = H5Aget_space(attribute);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    if (count <= 0 || H5Tget_class(type) != H5Tget_class(dataset->type))
        return;
    struct h5press_error ignored; /* copying or comparing the attribute reports it */
    SCOPED uint8_t *values = h5press_calloc((size_t)count, dataset->element_size, &ignored);
    if (!values || H5Aread(attribute, dataset->type, values) < 0)
        return;
    for (size_t i = 0; i < (size_t)count * floats->count; i++) {
        const struct h5press_element *part = &floats->at[i % COUNT_OF(floats->at)];
        struct h5press_element marker = *part;
        h5press_element_set_fill(&marker, values + i * part->size);
        double value = ieee_value(marker.fill, part->size);
        if (marker.has_fill && marker.fill != part->fill && !h5press_is_marker(markers, value))
            add_marker(markers, (struct h5press_interval){value, value}, floats);
    }
}

static void add_attribute(struct h5press_markers *markers,
                          const struct h5press_open_dataset *dataset, const char *name,
                          enum meaning meaning)
{
    if (meaning == MISSING && dataset->element.kind != H5PRESS_FLOAT)
        add_attribute_parts(markers, dataset, name);
    SCOPED_NUMBERS numbers = h5press_read_numbers(dataset->id, name);
    for (size_t i = 0; i < numbers.count; i++) {
        struct h5press_interval read =
            readings(numbers.at[i], numbers.is_float32, dataset->floats.at[0].size);
        /* The valid range is what is valid by every reading. */
        if (meaning == MISSING)
            add_marker(markers, read, &dataset->floats);
        else if (i == 0 && meaning != VALID_MAX)
            markers->valid.low = fmax(markers->valid.low, read.high);
        else if (i == 0 || (i == 1 && meaning == VALID_RANGE))
            markers->valid.high = fmin(markers->valid.high, read.low);
    }
}

static bool has_default_fill(const struct h5press_open_dataset *dataset)
{
    return H5Aexists(dataset->id, "_FillValue") <= 0;
}

struct h5press_markers h5press_find_markers(const struct h5press_open_dataset *dataset,
                                            struct h5press_rounding rounding)
{
    struct h5press_markers markers = {.valid = {-INFINITY, INFINITY}};
    SCOPED_NAMES names = {0};
    bool ordered = false;
    struct h5press_error ignored; /* copying or comparing the attributes reports it */
    h5press_list_attributes(dataset->id, &names, &ordered, &ignored);
    for (size_t i = 0; i < names.count; i++)
        for (size_t known = 0; known < COUNT_OF(marker_names); known++)
            if (h5press_same_attribute_name(names.at[i], marker_names[known].name))
                add_attribute(&markers, dataset, names.at[i], marker_names[known].meaning);

    /* Under NC_NOFILL, HDF5 does not know netCDF's default fill. */
    H5D_fill_time_t fill_time = H5D_FILL_TIME_IFSET;
    H5Pget_fill_time(dataset->dcpl, &fill_time);
    double fill = NETCDF_DEFAULT_FILL;
    if (fill_time == H5D_FILL_TIME_NEVER && has_default_fill(dataset) &&
        h5press_round_number(rounding, fill, dataset->floats.at[0].size) != fill)
        add_marker(&markers, (struct h5press_interval){fill, fill}, &dataset->floats);

    markers.any = markers.count > 0 || isfinite(markers.valid.low) || isfinite(markers.valid.high);
    return markers;
}

bool h5press_is_marker(const struct h5press_markers *markers, double value)
{
    for (size_t i = 0; i < markers->count; i++)
        if (value >= markers->at[i].low && value <= markers->at[i].high)
            return true;
    return false;
}

bool h5press_is_missing(const struct h5press_markers *markers, double value)
{
    return value < markers->valid.low || value > markers->valid.high ||
           h5press_is_marker(markers, value);
}

void h5press_round_floats_of(const struct h5press_open_dataset *dataset,
                             struct h5press_rounding rounding,
                             const struct h5press_markers *markers, uint8_t *floats, size_t count)
{
    const struct h5press_element *element = &dataset->floats.at[0];
    size_t size = element->size;
    if (!markers->any) {
        h5press_round_parts(rounding, &dataset->floats, floats, count * size);
        return;
    }
    enum { STRIP = 1024 };
    uint8_t before[STRIP * sizeof(double)];
    uint8_t after[STRIP * sizeof(double)];
    for (size_t first = 0; first < count; first += STRIP) {
        size_t length = min_u64(STRIP, count - first);
        h5press_elements_load(element, floats, count * size, first, length, before);
        h5press_round_parts(rounding, &dataset->floats, floats + first * size, length * size);
        h5press_elements_load(element, floats, count * size, first, length, after);
        for (size_t at = 0; at < length * size; at += size)
            if (h5press_is_missing(markers, ieee_load(before + at, size)) ||
                h5press_is_missing(markers, ieee_load(after + at, size)))
                memcpy(after + at, before + at, size);
        h5press_elements_store(element, floats, count * size, first, length, after);
    }
}

void h5press_round_values(const struct h5press_open_dataset *dataset,
                          struct h5press_rounding rounding, const struct h5press_markers *markers,
                          uint8_t *values, size_t count)
{
    h5press_round_floats_of(dataset, rounding, markers, values, count * dataset->floats.count);
}

/*
 * netCDF4-python computes around(x * scale) / scale for all that is not masked, and xarray hands it
 * the markers unmasked. That changes nothing where neighbouring floats are a step or more apart,
 * unless the product overflows the variable's type.
 */
static bool is_untouched_by_digits(double value, int digits, size_t size)
{
    double scaled = ldexp(fabs(value), h5press_log2_scale(digits));
    double whole_from = ldexp(1, (int)ieee_mantissa_bits(size));
    double largest = size == sizeof(float) ? FLT_MAX : DBL_MAX;
    return !isfinite(value) || (scaled > whole_from && scaled <= largest);
}

bool h5press_netcdf_digits_are_harmless(const struct h5press_open_dataset *dataset, int digits)
{
    size_t size = dataset->floats.at[0].size;
    struct h5press_markers markers = h5press_find_markers(dataset, H5PRESS_NO_ROUNDING);
    const double others[] = {markers.valid.low, markers.valid.high, hdf5_fill(&dataset->floats),
                             has_default_fill(dataset) ? NETCDF_DEFAULT_FILL : NAN};
    bool harmless = dataset->element.kind == H5PRESS_FLOAT; /* it knows no parts */
    for (size_t i = 0; i < COUNT_OF(others); i++)
        harmless &= is_untouched_by_digits(others[i], digits, size);
    for (size_t i = 0; i < markers.count; i++)
        harmless &= is_untouched_by_digits(markers.at[i].low, digits, size) &&
                    is_untouched_by_digits(markers.at[i].high, digits, size);
    return harmless;
}

/*
 * netCDF-C skips HDF5's fill value and no other marker, and lets other values round onto the fill.
 * nccopy, NCO and cdo carry the attribute to a copy that has no such fill, and there it skips only
 * its default one. So any other finite fill comes to harm.
 * With no bits left it turns NaN into zero, and with more than the type has it ruins every value.
 */
bool h5press_netcdf_bits_are_harmless(const struct h5press_open_dataset *dataset, int bits)
{
    size_t size = dataset->floats.at[0].size;
    if (dataset->element.kind != H5PRESS_FLOAT || bits == 0 ||
        bits >= (int)ieee_mantissa_bits(size))
        return false;
    struct h5press_rounding rounding = {H5PRESS_ROUND_BITS, bits};
    double fill = hdf5_fill(&dataset->floats);
    if (isfinite(fill) && fill != NETCDF_DEFAULT_FILL)
        return false;
    return !h5press_find_markers(dataset, rounding).any;
}
