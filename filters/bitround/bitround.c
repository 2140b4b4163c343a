/*
 * bitround: keeps the leading mantissa bits of floats, under the registered id.
 *
 * Stored: [bits, element bytes, has fill, fill low, fill high, form]. Other plugins share the first
 * five, which cannot say that the floats are big-endian or shuffled. So for such data the element
 * bytes are 0, which no plugin rounds, and the form, our own value, tells the rest.
 */
#include "common/codec/filter.h"
#include "common/codec/heap_ids.h"

#include <stdatomic.h>

enum { BITS, ELEMENT_BYTES, HAS_FILL, FILL_LOW, FILL_HIGH, FORM, STORED_VALUES };

/*
 * The form is a layout's base plus flags. NCO hands a variable's last stored value, alone, to the
 * variables that it copies next. Layout 2's form is then 56 to 63 bits, more than any float has.
 */
enum { FORM_BIG_ENDIAN = 1, FORM_SHUFFLED = 2, FORM_FLOAT64 = 4, FORM_FLAGS = 7 };
enum { FORM_LAYOUT_1 = 256, FORM_LAYOUT_2 = 56 };

static struct h5press_rounding rounding_of(const unsigned *values, size_t count)
{
    if (count <= BITS)
        return H5PRESS_NO_ROUNDING;
    return (struct h5press_rounding){H5PRESS_ROUND_BITS, (int)values[BITS]};
}

/* Returns false for an unknown layout. The kind is opaque unless the values describe floats. */
static bool read_element(const unsigned *values, size_t count, struct h5press_element *element)
{
    *element = (struct h5press_element){.kind = H5PRESS_OPAQUE, .size = 1};
    if (count <= FILL_HIGH)
        return true;
    unsigned form = count > FORM ? values[FORM] : FORM_LAYOUT_1;
    unsigned layout = form & ~(unsigned)FORM_FLAGS;
    size_t size = values[ELEMENT_BYTES];
    if (layout == FORM_LAYOUT_2 && (form & (FORM_BIG_ENDIAN | FORM_SHUFFLED)))
        size = form & FORM_FLOAT64 ? sizeof(double) : sizeof(float);
    if (size != sizeof(float) && size != sizeof(double))
        return true;
    uint64_t fill_high = size == sizeof(double) ? values[FILL_HIGH] : 0;
    *element = (struct h5press_element){
        .kind = H5PRESS_FLOAT,
        .size = size,
        .big_endian = form & FORM_BIG_ENDIAN,
        .shuffled = form & FORM_SHUFFLED,
        .has_fill = values[HAS_FILL],
        .fill = values[HAS_FILL] ? values[FILL_LOW] | fill_high << 32 : 0,
    };
    return layout == FORM_LAYOUT_1 || layout == FORM_LAYOUT_2;
}

static void write_element(const struct h5press_element *element, unsigned *values)
{
    bool others_can_round = !element->big_endian && !element->shuffled;
    values[ELEMENT_BYTES] = others_can_round ? (unsigned)element->size : 0;
    values[HAS_FILL] = element->has_fill;
    values[FILL_LOW] = (uint32_t)element->fill;
    values[FILL_HIGH] = (uint32_t)(element->fill >> 32);
    values[FORM] = FORM_LAYOUT_2 | (element->big_endian ? FORM_BIG_ENDIAN : 0) |
                   (element->shuffled ? FORM_SHUFFLED : 0) |
                   (element->size == sizeof(double) ? FORM_FLOAT64 : 0);
}

/*
 * NCO copies a variable with the five values that other plugins store, and then hands the last of
 * them, alone, to the next variables. That is mostly 0, and would leave them no mantissa bit.
 */
static bool is_left_over(const struct h5press_values *values)
{
    static atomic_bool has_seen_five;
    static atomic_uint last_of_five;
    if (values->count == FILL_HIGH + 1) {
        last_of_five = values->at[FILL_HIGH];
        has_seen_five = true;
    }
    return values->count == 1 && has_seen_five && values->at[BITS] == last_of_five;
}

static bool configure(const struct h5press_chunk_form *form, struct h5press_values *values,
                      struct h5press_error *error)
{
    if (values->count == 0)
        return h5press_fail(error, "the bits are missing; give the number of mantissa bits to "
                                   "keep as the first value");
    if (is_left_over(values))
        values->at[BITS] = FORM_LAYOUT_2;
    struct h5press_rounding rounding = rounding_of(values->at, values->count);
    if (!h5press_rounding_check(rounding, error) ||
        !h5press_check_rounding_order(form, rounding, error))
        return false;
    /* Other types store 0 element bytes, so that no plugin takes them for floats. */
    struct h5press_element element = {.size = 0};
    if (form->element.kind == H5PRESS_FLOAT)
        element = form->element;
    struct h5press_element earlier;
    if (read_element(values->at, values->count, &earlier))
        h5press_inherit_fill(&element, &earlier);
    write_element(&element, values->at);
    values->count = STORED_VALUES;
    return true;
}

static bool encode(const struct h5press_call *call, uint8_t *data, size_t size)
{
    struct h5press_element element;
    if (!read_element(call->values, call->count, &element))
        return h5press_fail(call->error, "unknown sixth stored value %u; upgrade h5press",
                            call->values[FORM]);
    if (element.kind != H5PRESS_FLOAT)
        return true;
    struct h5press_rounding rounding = rounding_of(call->values, call->count);
    if (!h5press_rounding_check(rounding, call->error))
        return false;
    if (!h5press_holds_heap_ids(&element, data, size))
        h5press_round_chunk(rounding, &element, data, size);
    return true;
}

const struct h5press_filter h5press_bitround_filter = {
    .id = H5PRESS_ID_BITROUND,
    .name = "h5press bitround",
    .rounding = rounding_of,
    .configure = configure,
    .encode_in_place = encode,
};
