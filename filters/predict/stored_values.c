/*
 * Layout 2: [mode, precision, level, element (3), form, shape..., members..., 0]
 * Layout 1: [mode, precision, 1,     element (3), size is exact, rank, shape...]
 *
 * The seventh value tells them apart. Layout 2 ends with 0 because NCO hands a variable's last
 * stored value, alone, to the variables that it copies next, and 0 alone means lossless.
 *
 * An element with members has no fill of its own, so their list starts in the fill's two values.
 */
#include "filters/predict/stored_values.h"

#include "filters/predict/stored_members.h"

enum { MODE, PRECISION, LEVEL, ELEMENT, FORM = ELEMENT + H5PRESS_ELEMENT_VALUES, SHAPE };
enum { LAYOUT_1_IS_EXACT = FORM, LAYOUT_1_RANK, LAYOUT_1_SHAPE };

/* The fields of the form value. */
enum {
    FORM_RANK_MASK = 0xF,
    FORM_IS_EXACT = 0x10,
    FORM_HAS_MEMBERS = 0x20,
    FORM_FIELDS = FORM_RANK_MASK | FORM_IS_EXACT | FORM_HAS_MEMBERS,
    FORM_LAYOUT_2 = 2 << 8,
};

enum {
    CLOSING_VALUES = 1,
    FILL = ELEMENT + 1,
    FILL_VALUES = FORM - FILL,
    SHAPE_AND_MEMBERS = H5PRESS_MAX_VALUES - SHAPE - CLOSING_VALUES + FILL_VALUES,
    FEWEST_AXES = 2, /* that members may leave of the shape: a row, and the rows */
};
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

/*
 * A lossless dataset's precision tells how its values were rounded before they were written: up to
 * MOST_GRID_BITS it counts mantissa bits, and beyond that it is an error bound. It only helps the
 * encoder to find their grid, so it may well be wrong.
 */
enum { MOST_GRID_BITS = 64 };

static struct h5press_rounding read_grid(const unsigned *values, size_t count)
{
    if (count <= PRECISION || values[MODE] != H5PRESS_ROUND_NONE || values[PRECISION] == 0)
        return H5PRESS_NO_ROUNDING;
    struct h5press_error ignored;
    struct h5press_rounding grid = {values[PRECISION] <= MOST_GRID_BITS ? H5PRESS_ROUND_BITS
                                                                        : H5PRESS_ROUND_ERROR,
                                    (int)values[PRECISION]};
    return h5press_rounding_check(grid, &ignored) ? grid : H5PRESS_NO_ROUNDING;
}

void h5press_predict_tell_grid(struct h5press_values *values, struct h5press_rounding grid)
{
    if (grid.kind == H5PRESS_ROUND_DIGITS)
        grid = h5press_rounding_within(h5press_step_near(grid, 0, sizeof(double)) / 2);
    values->at[PRECISION] = (unsigned)grid.precision;
}

bool h5press_predict_read_settings(const unsigned *values, size_t count,
                                   struct predict_settings *settings, struct h5press_error *error)
{
    unsigned level = count > LEVEL && values[LEVEL] != 0 ? values[LEVEL] : LEVEL_FAST;
    if (level > LEVEL_SMALL)
        return h5press_fail(error, "level %d is unknown; use 1 (fast) or 2 (small)", (int)level);
    settings->level = (enum predict_level)level;
    settings->grid = read_grid(values, count);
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
    size_t fewest = SHAPE + array->rank + CLOSING_VALUES;
    size_t most = form & FORM_HAS_MEMBERS ? H5PRESS_MAX_VALUES : fewest;
    return (form & ~(unsigned)FORM_FIELDS) == FORM_LAYOUT_2 && count >= fewest && count <= most &&
           read_shape(&values[SHAPE], array);
}

static bool read_element(const unsigned *values, struct h5press_element *element)
{
    const unsigned without_fill[H5PRESS_ELEMENT_VALUES] = {values[ELEMENT]};
    if (!(values[FORM] & FORM_HAS_MEMBERS))
        return h5press_element_unpack(element, &values[ELEMENT]);
    return h5press_element_unpack(element, without_fill) && element->kind == H5PRESS_OPAQUE;
}

bool h5press_predict_read_array(const unsigned *values, size_t count, struct predict_array *array)
{
    if (count <= LAYOUT_1_SHAPE || !read_element(values, &array->element))
        return false;
    return values[FORM] <= 1 ? read_layout_1(values, count, array)
                             : read_layout_2(values, count, array);
}

bool h5press_predict_read_members(const unsigned *values, size_t count,
                                  const struct h5press_element *element,
                                  struct h5press_members *members)
{
    struct predict_array array;
    if (element->kind != H5PRESS_OPAQUE || !h5press_predict_read_array(values, count, &array))
        return false;
    if (!(values[FORM] & FORM_HAS_MEMBERS) || array.element.size != element->size)
        return false;
    unsigned list[SHAPE_AND_MEMBERS];
    size_t rest = count - SHAPE - array.rank - CLOSING_VALUES;
    memcpy(list, &values[FILL], FILL_VALUES * sizeof *list);
    memcpy(list + FILL_VALUES, &values[SHAPE + array.rank], rest * sizeof *list);
    h5press_members_unpack(list, FILL_VALUES + rest, element->size, members);
    return members->count > 0;
}

/* What predict will be given: the chunk's elements, or plain bytes if they have been recoded. */
static struct predict_array array_of(const struct h5press_chunk_form *form)
{
    struct predict_array array = {.element = form->element,
                                  .size_is_exact = form->size_is_exact,
                                  .count = 1,
                                  .bytes = form->chunk_bytes};
    for (int axis = 0; axis < form->rank; axis++) {
        append_axis(array.shape, &array.rank, (size_t)form->chunk[axis]);
        array.count *= (size_t)form->chunk[axis];
    }
    if (!form->is_array || array.count * array.element.size != array.bytes) {
        array.element = (struct h5press_element){.size = 1};
        array.count = array.bytes;
        array.rank = 0;
    }
    if (array.rank == 0)
        array.shape[array.rank++] = array.count;
    return array;
}

/*
 * The members to store, for an array that has not been recoded. They have parts only if those are
 * to be rounded, and then inherit their fills as floats do.
 */
static bool choose_members(const struct h5press_chunk_form *form, struct h5press_rounding rounding,
                           const struct h5press_values *old, struct h5press_members *members,
                           struct h5press_error *error)
{
    *members = form->members;
    struct h5press_parts *parts = &members->parts;
    if (h5press_rounding_of_parts(rounding).kind == H5PRESS_ROUND_NONE)
        *parts = (struct h5press_parts){0};
    if (!form->is_array)
        members->count = 0;
    if (parts->count == 0)
        return true;

    struct h5press_members earlier;
    bool shows_fill = parts->at[0].has_fill || parts->at[1].has_fill;
    if (!shows_fill && h5press_predict_read_members(old->at, old->count, &form->element, &earlier))
        for (size_t i = 0; i < COUNT_OF(parts->at); i++)
            h5press_inherit_fill(&parts->at[i], &earlier.parts.at[i]);
    struct h5press_chunk_form floats = *form;
    floats.element = parts->at[0];
    return h5press_check_rounding_order(&floats, rounding, error);
}

/* Packs the members, and takes room for them from the shape if need be. Returns their values. */
static size_t pack_members(const struct h5press_members *members, struct predict_array *array,
                           unsigned list[SHAPE_AND_MEMBERS])
{
    for (;; merge_slowest_axes(array->shape, &array->rank)) {
        size_t room = SHAPE_AND_MEMBERS - array->rank;
        size_t used = h5press_members_pack(members, list, room);
        if (used > 0)
            return used;
        if (array->rank <= FEWEST_AXES)
            return h5press_members_pack_first(members, list, room);
    }
}

/* Adds to values that are complete for an element without members. */
static void store_members(const unsigned *list, size_t used, struct h5press_values *values)
{
    size_t rest = max_u64(used, FILL_VALUES) - FILL_VALUES;
    values->at[FORM] |= FORM_HAS_MEMBERS;
    memcpy(&values->at[FILL], list, FILL_VALUES * sizeof *list);
    memcpy(&values->at[values->count - CLOSING_VALUES], list + FILL_VALUES, rest * sizeof *list);
    values->count += rest;
}

bool h5press_predict_configure(const struct h5press_chunk_form *form, struct h5press_values *values,
                               struct h5press_error *error)
{
    struct predict_settings settings;
    if (!h5press_predict_read_settings(values->at, values->count, &settings, error) ||
        !h5press_check_rounding_order(form, settings.rounding, error))
        return false;
    struct predict_array array = array_of(form);
    struct predict_array earlier;
    if (h5press_predict_read_array(values->at, values->count, &earlier))
        h5press_inherit_fill(&array.element, &earlier.element);
    struct h5press_members members;
    if (!choose_members(form, settings.rounding, values, &members, error))
        return false;
    unsigned list[SHAPE_AND_MEMBERS];
    size_t used = members.count > 0 ? pack_members(&members, &array, list) : 0;

    *values = (struct h5press_values){.count = SHAPE + array.rank + CLOSING_VALUES};
    values->at[MODE] = settings.rounding.kind;
    values->at[PRECISION] = (unsigned)settings.rounding.precision;
    values->at[LEVEL] = settings.level;
    if (settings.grid.kind != H5PRESS_ROUND_NONE)
        h5press_predict_tell_grid(values, settings.grid);
    h5press_element_pack(&array.element, &values->at[ELEMENT]);
    values->at[FORM] = FORM_LAYOUT_2 | (array.size_is_exact ? FORM_IS_EXACT : 0) | array.rank;
    for (unsigned axis = 0; axis < array.rank; axis++)
        values->at[SHAPE + axis] = (unsigned)array.shape[axis];
    if (used > 0)
        store_members(list, used, values);
    return true;
}
