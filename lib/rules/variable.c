#include "lib/rules/variable.h"

#include "common/ieee.h"
#include "lib/rules/numbers.h"
#include "lib/rules/words.h"

#include <math.h>

/* NCO spells netCDF's records of precision without the underscore, so it matches too. */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a long list takes several lines */
static const char *const names_by_statement[] = {
    [H5PRESS_STATES_MISSING] =
        "fillvalue fillval fill missingvalue missingvalues missing missingdata fmissingvalue "
        "codemissingvalue nodata nodatavalue badvalue badvaluescaled",
    [H5PRESS_STATES_CODE] = "undetect flagvalues",
    [H5PRESS_STATES_VALID_MIN] = "validmin validminimum",
    [H5PRESS_STATES_VALID_MAX] = "validmax validmaximum",
    [H5PRESS_STATES_VALID_RANGE] = "validrange",
    [H5PRESS_STATES_PRECISION] =
        "quantization quantizationnsb quantizationnsd quantizationmaximumrelativeerror "
        "quantizebitgroomnumberofsignificantdigits quantizebitroundnumberofsignificantbits "
        "quantizebitsetnumberofsignificantdigits quantizebitshavenumberofsignificantdigits "
        "quantizebitgroomroundnumberofsignificantdigits "
        "quantizebruteforcenumberofsignificantdigits quantizedigitroundnumberofsignificantdigits "
        "quantizegranularbitroundnumberofsignificantdigits "
        "quantizehalfshavenumberofsignificantdigits numberofsignificantbits "
        "numberofsignificantdigits",
    [H5PRESS_STATES_EXTREMES] = "actualrange actualmin actualmax datamin datamax",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

enum h5press_statement h5press_attribute_states(const char *name)
{
    if (h5press_record_replaces(name))
        return H5PRESS_STATES_RECORD;
    if (strcmp(name, "scale_factor") == 0)
        return H5PRESS_STATES_SCALE;
    if (strcmp(name, "add_offset") == 0)
        return H5PRESS_STATES_OFFSET;
    for (size_t i = 0; i < COUNT_OF(names_by_statement); i++)
        if (names_by_statement[i] && h5press_is_one_of(name, names_by_statement[i]))
            return (enum h5press_statement)i;
    return H5PRESS_STATES_NOTHING;
}

bool h5press_outdates(const struct h5press_record *earlier, struct h5press_rounding rounding,
                      const char *name, bool is_text)
{
    if (rounding.kind == H5PRESS_ROUND_NONE)
        return strcmp(name, H5PRESS_RECORD_ATTRIBUTE) == 0;
    enum h5press_statement statement = h5press_attribute_states(name);
    if (statement == H5PRESS_STATES_PRECISION)
        return !h5press_steps_cover(&earlier->steps, rounding);
    return statement == H5PRESS_STATES_RECORD || (statement == H5PRESS_STATES_EXTREMES && is_text);
}

struct h5press_variable h5press_variable_of(struct h5press_parts floats, bool zero_is_fill)
{
    return (struct h5press_variable){
        .floats = floats, .zero_is_fill = zero_is_fill, .valid = {-INFINITY, INFINITY}, .scale = 1};
}

static size_t size_of(const struct h5press_variable *variable)
{
    return variable->floats.at[0].size;
}

static bool is_fill(const struct h5press_variable *variable, size_t index, double value)
{
    const struct h5press_element *part =
        &variable->floats.at[index % COUNT_OF(variable->floats.at)];
    return part->has_fill && value == ieee_value(part->fill, part->size);
}

/* The elements that a number in an attribute may stand for. */
static struct h5press_interval readings(double number, bool is_float32, size_t size)
{
    double value = ieee_value(ieee_bits(number, size), size);
    if (!is_float32 || size == sizeof(float) || !isfinite(value))
        return (struct h5press_interval){value, value};
    double below = nextafterf((float)value, -INFINITY);
    double above = nextafterf((float)value, INFINITY);
    return (struct h5press_interval){(value + below) / 2, (value + above) / 2};
}

static void add_marker(struct h5press_variable *variable, struct h5press_interval marker)
{
    bool is_the_fill = is_fill(variable, 0, marker.low) && is_fill(variable, 1, marker.high);
    bool is_known =
        h5press_is_marker(variable, marker.low) && h5press_is_marker(variable, marker.high);
    if (!isfinite(marker.low) || is_the_fill || is_known)
        return;
    if (variable->marker_count < H5PRESS_MAX_MARKERS) {
        variable->markers[variable->marker_count++] = marker;
        return;
    }
    /* Protecting too much costs only size. */
    struct h5press_interval *last = &variable->markers[H5PRESS_MAX_MARKERS - 1];
    *last = (struct h5press_interval){fmin(last->low, marker.low), fmax(last->high, marker.high)};
}

/* A number that means the same as text and as a number. */
static void note_limit(struct h5press_variable *variable, enum h5press_statement statement,
                       size_t index, struct h5press_interval read)
{
    bool is_range = statement == H5PRESS_STATES_VALID_RANGE;
    if (statement == H5PRESS_STATES_MISSING || statement == H5PRESS_STATES_CODE)
        add_marker(variable, read);
    /* The valid range is what is valid by every reading. */
    if (index == 0 && (is_range || statement == H5PRESS_STATES_VALID_MIN))
        variable->valid.low = fmax(variable->valid.low, read.high);
    if (is_range ? index == 1 : index == 0 && statement == H5PRESS_STATES_VALID_MAX)
        variable->valid.high = fmin(variable->valid.high, read.low);
}

static enum h5press_statement note_name(struct h5press_variable *variable, const char *name)
{
    enum h5press_statement statement = h5press_attribute_states(name);
    variable->states_extremes |= statement == H5PRESS_STATES_EXTREMES;
    return statement;
}

void h5press_variable_note_number(struct h5press_variable *variable, const char *name, size_t index,
                                  double number, bool is_float32)
{
    enum h5press_statement statement = note_name(variable, name);
    note_limit(variable, statement, index, readings(number, is_float32, size_of(variable)));
    if (index > 0)
        return;
    if (statement == H5PRESS_STATES_SCALE)
        variable->scale = number;
    if (statement == H5PRESS_STATES_OFFSET)
        variable->offset = number;
    h5press_record_note_number(&variable->record, name, number);
}

/* The numbers are those at the start of a text such as "-999.9" or "0, 100". */
void h5press_variable_note_text(struct h5press_variable *variable, const char *name,
                                const char *text)
{
    enum h5press_statement statement = note_name(variable, name);
    h5press_record_note_text(&variable->record, name, text);
    /* The second string of a valid range is its upper end. */
    size_t index = statement == H5PRESS_STATES_VALID_RANGE && variable->has_range_text;
    variable->has_range_text |= statement == H5PRESS_STATES_VALID_RANGE;
    for (const char *end = NULL;; text = end, index++) {
        text += strspn(text, " \t,;[(");
        double number = h5press_read_number(text, &end);
        if (end == text)
            return;
        note_limit(variable, statement, index, readings(number, false, size_of(variable)));
    }
}

bool h5press_has_markers(const struct h5press_variable *variable)
{
    return variable->marker_count > 0 || isfinite(variable->valid.low) ||
           isfinite(variable->valid.high);
}

bool h5press_is_marker(const struct h5press_variable *variable, double value)
{
    for (size_t i = 0; i < variable->marker_count; i++)
        if (value >= variable->markers[i].low && value <= variable->markers[i].high)
            return true;
    return false;
}

bool h5press_is_missing(const struct h5press_variable *variable, double value)
{
    return value < variable->valid.low || value > variable->valid.high ||
           h5press_is_marker(variable, value);
}

bool h5press_is_data(const struct h5press_variable *variable, size_t index, double value)
{
    if (!isfinite(value) || value == NETCDF_DEFAULT_FILL || is_fill(variable, index, value))
        return false;
    bool has_own_fill = variable->floats.at[index % COUNT_OF(variable->floats.at)].has_fill;
    return !(value == 0 && variable->zero_is_fill && !has_own_fill) &&
           !h5press_is_missing(variable, value);
}

void h5press_round_declared(const struct h5press_variable *variable,
                            const struct h5press_guarded *guarded, uint8_t *elements, size_t bytes)
{
    if (!h5press_has_markers(variable)) {
        h5press_round_guarded_parts(guarded, &variable->floats, elements, bytes);
        return;
    }
    const struct h5press_element *element = &variable->floats.at[0];
    size_t size = element->size;
    uint8_t before[H5PRESS_STRIP_BYTES];
    uint8_t after[H5PRESS_STRIP_BYTES];
    for (size_t first = 0; first < bytes; first += H5PRESS_STRIP_BYTES) {
        size_t length = min_u64(H5PRESS_STRIP_BYTES, bytes - first);
        uint8_t *strip = elements + first;
        h5press_elements_load(element, strip, length, 0, length / size, before);
        h5press_round_guarded_parts(guarded, &variable->floats, strip, length);
        h5press_elements_load(element, strip, length, 0, length / size, after);
        for (size_t at = 0; at < length; at += size)
            if (h5press_is_missing(variable, ieee_load(before + at, size)) ||
                h5press_is_missing(variable, ieee_load(after + at, size)))
                memcpy(after + at, before + at, size);
        h5press_elements_store(element, strip, length, 0, length / size, after);
    }
}

void h5press_round_values(const struct h5press_variable *variable, struct h5press_rounding rounding,
                          uint8_t *elements, size_t bytes)
{
    struct h5press_guarded guarded =
        h5press_guard(rounding, &variable->floats.at[0], elements, bytes);
    h5press_round_declared(variable, &guarded, elements, bytes);
}

void h5press_add_data_to_ends(const struct h5press_variable *variable, const uint8_t *elements,
                              size_t bytes, struct h5press_ends *ends)
{
    size_t size = size_of(variable);
    EACH_STRIP(strip, &variable->floats.at[0], elements, bytes / size)
    {
        for (size_t i = 0; i < strip.count; i++) {
            double value = ieee_load(strip.values + i * size, size);
            if (!h5press_is_between_ends(ends, value) && h5press_is_data(variable, i, value))
                h5press_ends_add(ends, value);
        }
    }
}

double h5press_restate_extreme(const struct h5press_variable *variable,
                               struct h5press_rounding rounding, const struct h5press_ends *rounded,
                               double extreme)
{
    size_t size = size_of(variable);
    double before =
        ieee_value(ieee_bits((extreme - variable->offset) / variable->scale, size), size);
    double after = h5press_round_number(rounding, before, size);
    if (after == before || !h5press_is_data(variable, 0, before) ||
        !h5press_is_data(variable, 0, after))
        return extreme;
    /* It may be spared in one chunk and rounded in another. Whichever is further out counts. */
    for (size_t i = 0; rounded && i < rounded->length * H5PRESS_SIDES; i++) {
        enum h5press_side side = i % H5PRESS_SIDES;
        double value = h5press_on_side(side, rounded->at[side][i / H5PRESS_SIDES]);
        if (value == before)
            return extreme;
        if (value == after)
            break;
    }
    return after * variable->scale + variable->offset;
}
