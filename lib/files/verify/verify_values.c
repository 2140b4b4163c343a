#include "lib/files/verify/verify.h"

#include "common/ieee.h"
#include "lib/files/model/attributes.h"
#include "lib/files/model/markers.h"

#include <float.h>
#include <math.h>

/* The error that rounding may have made: so much, plus so much of the value. */
struct tolerance {
    double absolute;
    double relative;
};

struct comparison {
    const struct h5press_verifier *verifier;
    const struct h5press_open_dataset *a;
    const struct h5press_open_dataset *b;
    const struct h5press_type_tree *tree;
    struct tolerance tolerance;
    struct h5press_markers markers;
    double largest_error;
    bool differs;
};

static void allow(struct tolerance *tolerance, enum h5press_rounding_kind kind, double precision)
{
    struct h5press_error ignored;
    if (!(fabs(precision) < 1000) ||
        !h5press_rounding_check((struct h5press_rounding){kind, (int)precision}, &ignored))
        return;
    if (kind == H5PRESS_ROUND_DIGITS)
        tolerance->absolute =
            fmax(tolerance->absolute, ldexp(0.5, -h5press_log2_scale((int)precision)));
    if (kind == H5PRESS_ROUND_BITS)
        tolerance->relative = fmax(tolerance->relative, ldexp(0.5, -(int)precision));
}

static void allow_recorded(struct tolerance *tolerance, const struct h5press_open_dataset *dataset)
{
    for (enum h5press_rounding_kind kind = H5PRESS_ROUND_DIGITS; kind <= H5PRESS_ROUND_BITS;
         kind++) {
        double precision = 0;
        if (h5press_attribute_numbers(dataset->id, h5press_rounding_attribute(kind), &precision, 1))
            allow(tolerance, kind, precision);
    }
    for (unsigned i = 0; i < dataset->pipeline.count; i++) {
        const struct h5press_stage *stage = &dataset->pipeline.stages[i];
        const unsigned *values = stage->values.at;
        if (stage->id == H5PRESS_ID_QUANTIZE || stage->id == H5PRESS_ID_BITROUND)
            allow(tolerance,
                  stage->id == H5PRESS_ID_QUANTIZE ? H5PRESS_ROUND_DIGITS : H5PRESS_ROUND_BITS,
                  (int)values[0]);
        else if (stage->id == H5PRESS_ID_PREDICT && values[0] <= H5PRESS_ROUND_BITS)
            allow(tolerance, (enum h5press_rounding_kind)values[0], (int)values[1]);
    }
}

/* Rounding neither makes nor removes a special or missing value. */
static inline bool is_within(struct comparison *comparison, double a, double b)
{
    const struct h5press_element *element = &comparison->a->element;
    double fill = element->has_fill ? ieee_value(element->fill, element->size) : NAN;
    double magnitude = fmax(fmax(fabs(a), fabs(b)), element->size == 4 ? FLT_MIN : DBL_MIN);
    double error = fabs(a - b);
    if (!isfinite(error) ||
        error > comparison->tolerance.absolute + comparison->tolerance.relative * magnitude ||
        a == fill || b == fill ||
        (comparison->markers.any && h5press_is_missing(&comparison->markers, a) !=
                                        h5press_is_missing(&comparison->markers, b)))
        return false;
    comparison->largest_error =
        error > comparison->largest_error ? error : comparison->largest_error;
    return true;
}

static size_t first_beyond_tolerance(struct comparison *comparison, const uint8_t *a,
                                     const uint8_t *b, size_t count)
{
    enum { STRIP = 1024 };
    const struct h5press_element *element = &comparison->a->element;
    size_t size = element->size;
    uint8_t native[2][STRIP * 8];
    for (size_t first = 0; first < count; first += STRIP) {
        size_t length = min_u64(STRIP, count - first);
        h5press_elements_load(element, a, count * size, first, length, native[0]);
        h5press_elements_load(element, b, count * size, first, length, native[1]);
        for (size_t at = 0; at < length * size; at += size)
            if (!is_within(comparison, ieee_load(native[0] + at, size),
                           ieee_load(native[1] + at, size)) &&
                memcmp(native[0] + at, native[1] + at, size) != 0)
                return first + at / size;
    }
    return count;
}

static bool report(struct comparison *comparison, const struct h5press_block *block, size_t index)
{
    const struct h5press_element *element = &comparison->a->element;
    hsize_t position[H5PRESS_RANK_LIMIT];
    size_t rest = index;
    for (int axis = block->box.rank - 1; axis >= 0; rest /= block->box.count[axis--])
        position[axis] = block->box.start[axis] + rest % block->box.count[axis];
    struct h5press_extents_text where = h5press_format_extents(block->box.rank, position, ", ");
    if (element->kind != H5PRESS_FLOAT)
        return h5press_differs(comparison->verifier, "the values differ at [%s]", where.text);
    uint8_t pair[2][8];
    h5press_elements_load(element, block->values, 0, index, 1, pair[0]);
    h5press_elements_load(element, block->spare, 0, index, 1, pair[1]);
    int digits = element->size == 4 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    return h5press_differs(comparison->verifier, "the values differ at [%s]: %.*g and %.*g",
                           where.text, digits, ieee_load(pair[0], element->size), digits,
                           ieee_load(pair[1], element->size));
}

/* Stops the walk at the first difference. */
static bool compare_block(void *context, const struct h5press_block *block,
                          struct h5press_error *error)
{
    struct comparison *comparison = context;
    const struct h5press_open_dataset *b = comparison->b;
    size_t count = h5press_volume(block->box.rank, block->box.count);
    memset(block->spare, 0, count * b->element_size);
    bool ok = h5press_move_box(b, &block->box, block->spare, false, block->threads, error);
    size_t index = count;
    if (ok && (comparison->tolerance.absolute > 0 || comparison->tolerance.relative > 0))
        index = first_beyond_tolerance(comparison, block->values, block->spare, count);
    else if (ok)
        index = h5press_first_difference(comparison->tree, block->values, block->spare, count,
                                         &comparison->verifier->pairing);
    if (index < count)
        comparison->differs = report(comparison, block, index);
    h5press_reclaim(b->type, count, block->spare);
    return ok && index == count;
}

/* The fill values stand for everything that neither file has written. */
static bool verify_fill(const struct comparison *comparison)
{
    const struct h5press_verifier *verifier = comparison->verifier;
    bool is_set = false;
    SCOPED uint8_t *a = h5press_read_fill(comparison->a, &is_set, verifier->error);
    SCOPED uint8_t *b = h5press_read_fill(comparison->b, &is_set, verifier->error);
    bool ok = a && b &&
              (h5press_first_difference(comparison->tree, a, b, 1, &verifier->pairing) == 1 ||
               h5press_differs(verifier, "the fill values differ"));
    h5press_reclaim(comparison->a->type, 1, a);
    h5press_reclaim(comparison->b->type, 1, b);
    return ok;
}

bool h5press_verify_values(const struct h5press_verifier *verifier,
                           const struct h5press_open_dataset *a,
                           const struct h5press_open_dataset *b)
{
    struct h5press_error *error = verifier->error;
    SCOPED_TREE tree = h5press_type_tree(a->type, error);
    struct comparison comparison = {.verifier = verifier, .a = a, .b = b, .tree = tree};
    if (a->element.kind == H5PRESS_FLOAT && verifier->plans) {
        struct h5press_rounding rounding = verifier->plans[verifier->object].rounding;
        allow(&comparison.tolerance, rounding.kind, rounding.precision);
        comparison.markers = h5press_find_markers(a, rounding);
    } else if (a->element.kind == H5PRESS_FLOAT) {
        allow_recorded(&comparison.tolerance, a);
        allow_recorded(&comparison.tolerance, b);
        comparison.markers = h5press_find_markers(a, (struct h5press_rounding){0});
        /* Other writers' rounding may cross the ends of the valid range. */
        comparison.markers.valid[0] = -INFINITY;
        comparison.markers.valid[1] = INFINITY;
    }
    SCOPED_TILES tiles = {.whole = &a->whole, .shape = b->chunk};
    struct h5press_walk walk = {a, &tiles, true, compare_block, &comparison};
    bool ok = tree && h5press_check_decodable(a, error) && h5press_check_decodable(b, error) &&
              verify_fill(&comparison) && h5press_mark_written(a, &tiles, error) &&
              h5press_mark_written(b, &tiles, error) &&
              (h5press_walk(&walk, verifier->resources, error) || comparison.differs);
    verifier->verdict->changed += comparison.differs;
    verifier->verdict->rounded += comparison.largest_error > 0 && !comparison.differs;
    verifier->verdict->largest_error =
        fmax(verifier->verdict->largest_error, comparison.largest_error);
    return ok;
}
