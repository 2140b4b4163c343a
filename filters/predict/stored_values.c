/*
 * Layout 2: [mode, precision, level, element (3), form, shape..., 0]
 * Layout 1: [mode, precision, 1,     element (3), size is exact, rank, shape...]
 *
 * The seventh value tells them apart. Layout 2 ends with 0 because NCO hands a variable's last
 * stored value, alone, to the variables that it copies next, and 0 alone means lossless.
 */
#include "filters/predict/stored_values.h"

enum { MODE, PRECISION, LEVEL, ELEMENT, FORM = ELEMENT + H5PRESS_ELEMENT_VALUES, SHAPE };
enum { LAYOUT_1_IS_EXACT = FORM, LAYOUT_1_RANK, LAYOUT_1_SHAPE };

/* The fields of the form value. */
enum {
    FORM_RANK_MASK = 0xF,
    FORM_IS_EXACT = 0x10,
    FORM_LAYOUT_2 = 2 << 8,
};

enum { CLOSING_VALUES = 1 };
_Static_assert(SHAPE + MAX_AXES + CLOSING_VALUES <= H5PRESS_MAX_VALUES, "the shape must fit");

static const char *const precision_of_mode[] = {
    [H5PRESS_ROUND_DIGITS] = "the number of digits",
    [H5PRESS_ROUND_BITS] = "the number of mantissa bits",
    [H5PRESS_ROUND_ERROR] = "the error bound, as the bits of a float32,",
};

static bool read_rounding(const unsigned *values, size_t count, struct h5press_rounding *rounding,
                          struct h5press_error *error)
{
    unsigned mode = count > MODE ? values[MODE] : H5PRESS_ROUND_NONE;
    if (mode >= COUNT_OF(precision_of_mode))
        return h5press_fail(error,
                            "mode %d is unknown; use 0 (lossless), 1 (decimal places), 2 "
                            "(mantissa bits) or 3 (absolute error)",
                            (int)mode);
    if (mode != H5PRESS_ROUND_NONE && count <= PRECISION)
        return h5press_fail(error, "the precision is missing; mode %u needs %s as the second value",
                            mode, precision_of_mode[mode]);
    *rounding = (struct h5press_rounding){(enum h5press_rounding_kind)mode,
                                          mode ? (int)values[PRECISION] : 0};
    return h5press_rounding_check(*rounding, error);
}

bool h5press_predict_read_settings(const unsigned *values, size_t count,
                                   struct predict_settings *settings, struct h5press_error *error)
{
    unsigned level = count > LEVEL && values[LEVEL] != 0 ? values[LEVEL] : LEVEL_FAST;
    if (level > LEVEL_SMALL)
        return h5press_fail(error, "level %d is unknown; use 1 (fast) or 2 (small)", (int)level);
    settings->level = (enum predict_level)level;
    return read_rounding(values, count, &settings->rounding, error);
}

struct h5press_values h5press_predict_user_values(int level, struct h5press_rounding rounding)
{
    return (struct h5press_values){ELEMENT,
                                   {[MODE] = rounding.kind,
                                    [PRECISION] = (unsigned)rounding.precision,
                                    [LEVEL] = (unsigned)level}};
}

struct h5press_rounding h5press_predict_rounding(const unsigned *values, size_t count)
{
    struct h5press_error ignored;
    struct h5press_rounding rounding;
    return read_rounding(values, count, &rounding, &ignored) ? rounding : H5PRESS_NO_ROUNDING;
}

static bool read_shape(const unsigned *shape, struct predict_array *array)
{
    uint64_t bytes = array->element.size;
    if (array->rank < 1 || array->rank > MAX_AXES)
        return false;
    for (unsigned axis = 0; axis < array->rank; axis++) {
        array->shape[axis] = shape[axis];
        bytes *= shape[axis];
        if (bytes == 0 || bytes > H5PRESS_MAX_CHUNK)
            return false;
    }
    array->bytes = (size_t)bytes;
    array->count = array->bytes / array->element.size;
    return true;
}

static bool read_layout_1(const unsigned *values, size_t count, struct predict_array *array)
{
    array->size_is_exact = values[LAYOUT_1_IS_EXACT];
    array->rank = values[LAYOUT_1_RANK];
    return values[LEVEL] == LEVEL_FAST && count - LAYOUT_1_SHAPE == array->rank &&
           read_shape(&values[LAYOUT_1_SHAPE], array);
}

static bool read_layout_2(const unsigned *values, size_t count, struct predict_array *array)
{
    unsigned form = values[FORM];
    array->size_is_exact = form & FORM_IS_EXACT;
    array->rank = form & FORM_RANK_MASK;
    return (form & ~(unsigned)(FORM_RANK_MASK | FORM_IS_EXACT)) == FORM_LAYOUT_2 &&
           count == SHAPE + array->rank + CLOSING_VALUES && read_shape(&values[SHAPE], array);
}

bool h5press_predict_read_array(const unsigned *values, size_t count, struct predict_array *array)
{
    if (count <= LAYOUT_1_SHAPE || !h5press_element_unpack(&array->element, &values[ELEMENT]))
        return false;
    return values[FORM] <= 1 ? read_layout_1(values, count, array)
                             : read_layout_2(values, count, array);
}

/* Axes of length 1 are dropped, and the slowest are merged if there are too many. */
static void simplify_shape(const struct h5press_dataset *dataset, struct predict_array *array)
{
    array->rank = 0;
    array->count = 1;
    for (int axis = 0; axis < dataset->rank; axis++) {
        if (dataset->chunk[axis] < 2)
            continue;
        if (array->rank == MAX_AXES) {
            array->shape[1] *= array->shape[0];
            array->rank--;
            memmove(array->shape, array->shape + 1, array->rank * sizeof *array->shape);
        }
        array->shape[array->rank++] = (size_t)dataset->chunk[axis];
        array->count *= (size_t)dataset->chunk[axis];
    }
}

/* What predict will be given: the dataset's elements, or plain bytes if they have been recoded. */
static struct predict_array array_of(const struct h5press_dataset *dataset)
{
    struct predict_array array = {.element = dataset->element,
                                  .size_is_exact = dataset->size_is_exact,
                                  .bytes = dataset->chunk_bytes};
    simplify_shape(dataset, &array);
    if (!dataset->is_array || array.count * array.element.size != array.bytes) {
        array.element = (struct h5press_element){.size = 1};
        array.count = array.bytes;
        array.rank = 0;
    }
    if (array.rank == 0)
        array.shape[array.rank++] = array.count;
    return array;
}

bool h5press_predict_configure(const struct h5press_dataset *dataset, struct h5press_values *values,
                               struct h5press_error *error)
{
    struct predict_settings settings;
    if (!h5press_predict_read_settings(values->at, values->count, &settings, error) ||
        !h5press_check_rounding_order(dataset, settings.rounding, error))
        return false;
    struct predict_array array = array_of(dataset);
    struct predict_array earlier;
    if (h5press_predict_read_array(values->at, values->count, &earlier))
        h5press_inherit_fill(&array.element, &earlier.element);

    *values = (struct h5press_values){.count = SHAPE + array.rank + CLOSING_VALUES};
    values->at[MODE] = settings.rounding.kind;
    values->at[PRECISION] = (unsigned)settings.rounding.precision;
    values->at[LEVEL] = settings.level;
    h5press_element_pack(&array.element, &values->at[ELEMENT]);
    values->at[FORM] = FORM_LAYOUT_2 | (array.size_is_exact ? FORM_IS_EXACT : 0) | array.rank;
    for (unsigned axis = 0; axis < array.rank; axis++)
        values->at[SHAPE + axis] = (unsigned)array.shape[axis];
    return true;
}
