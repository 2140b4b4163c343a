#include "tools/verify/verify_steps.h"

#include "tools/file/attributes.h"
#include "tools/file/classic/bookkeeping.h"
#include "tools/rounding/provenance.h"

/* Whether an attribute such as actual_range holds the original's values, rounded or spared. */
static bool has_rounded_extremes(const struct h5press_restated *restated, const char *name)
{
    const struct h5press_claims *claims = restated->claims;
    const struct h5press_steps *steps = claims->added.count > 0 ? &claims->added : &claims->steps;
    SCOPED_NUMBERS before = h5press_read_numbers(restated->original->id, name);
    SCOPED_NUMBERS after = h5press_read_numbers(restated->rounded->id, name);
    if (h5press_attribute_states(name) != H5PRESS_STATES_EXTREMES || before.count == 0 ||
        before.count != after.count)
        return false;
    for (size_t i = 0; i < before.count; i++) {
        double expected = before.at[i];
        for (size_t step = 0; step < steps->count; step++)
            expected = h5press_restate_extreme(restated->variable, steps->at[step], NULL, expected);
        if (!(fabs(after.at[i] - before.at[i]) <= restated->bound) && after.at[i] != before.at[i] &&
            !h5press_holds_number(&after, i, expected))
            return false;
    }
    return true;
}

static bool same_name_encoding(const char *name, hid_t a, hid_t b)
{
    H5A_info_t info_a;
    H5A_info_t info_b;
    if (h5press_is_ascii(name) || H5Aget_info(a, &info_a) < 0 || H5Aget_info(b, &info_b) < 0)
        return true;
    return info_a.cset == info_b.cset;
}

static bool verify_attribute(const struct h5press_verifier *verifier, hid_t object_a,
                             hid_t object_b, const char *name,
                             const struct h5press_restated *restated)
{
    SCOPED_ATTRIBUTE a = {0};
    SCOPED_ATTRIBUTE b = {0};
    if (!h5press_attribute_read(object_a, name, &a, verifier->error) ||
        !h5press_attribute_read(object_b, name, &b, verifier->error))
        return h5press_fail(verifier->error, "attribute '%s': %s", name, verifier->error->text);
    SCOPED_TREE tree = h5press_type_tree(a.type, verifier->error);
    if (!tree)
        return false;
    const char *types = h5press_type_difference(a.type, b.type, &verifier->pairing);
    if (types || !h5press_same_shape(a.space, b.space, false) ||
        !h5press_same_maximum_shape(a.space, b.space))
        h5press_differs(verifier, "attribute '%s' has another type or shape: %s", name,
                        types ? types : "the shapes differ");
    else if (!same_name_encoding(name, a.id, b.id))
        h5press_differs(verifier, "the name of attribute '%s' has another character set", name);
    else if (h5press_first_difference(tree, a.values, b.values, a.count, &verifier->pairing) <
                 a.count &&
             !(restated && has_rounded_extremes(restated, name)))
        h5press_differs(verifier, "attribute '%s' has other values", name);
    return true;
}

/* Whether rounding rewrites or removes the attribute, so that it need not be the same. */
static bool goes_with_rounding(const struct h5press_restated *restated, const char *name)
{
    if (restated->claims->records == H5PRESS_RECORDS_SPELT_OUT && !restated->claims->is_bounded)
        return strcmp(name, H5PRESS_RECORD_ATTRIBUTE) == 0;
    switch (h5press_attribute_states(name)) {
    case H5PRESS_STATES_RECORD:
    case H5PRESS_STATES_PRECISION:
        return true;
    case H5PRESS_STATES_EXTREMES:
        return H5Aexists(restated->rounded->id, name) <= 0 &&
               !h5press_has_numbers(restated->original->id, name);
    default:
        return false;
    }
}

/* Whether an attribute of one root is the other's, and what rounding adds to it. */
static bool root_tells_of_rounding(const struct h5press_verifier *verifier, const char *name)
{
    bool is_history = strcmp(name, H5PRESS_HISTORY) == 0;
    if (verifier->object != 0 || !h5press_accepts_rounding(verifier) ||
        (!is_history && strcmp(name, H5PRESS_COORDINATES) != 0))
        return false;
    hid_t file_a = verifier->pairing.a->file;
    hid_t file_b = verifier->pairing.b->file;
    SCOPED char *a = h5press_read_root_text(file_a, name);
    SCOPED char *b = h5press_read_root_text(file_b, name);
    if (!a || !b)
        return false;
    return is_history
               ? h5press_history_continues(b, a) || h5press_history_continues(a, b)
               : h5press_lists_container(file_b, b, a) || h5press_lists_container(file_a, a, b);
}

static bool list_to_compare(const struct h5press_verifier *verifier, hid_t object,
                            const struct h5press_restated *restated, struct h5press_texts *names,
                            bool *ordered)
{
    if (!h5press_list_attributes(object, names, ordered, verifier->error))
        return false;
    bool as_netcdf = h5press_compares_as_netcdf(verifier);
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++) {
        bool is_hidden = as_netcdf && h5press_is_reserved_attribute(names->at[i]);
        if (is_hidden || root_tells_of_rounding(verifier, names->at[i]) ||
            (restated && goes_with_rounding(restated, names->at[i])))
            free(names->at[i]);
        else
            names->at[kept++] = names->at[i];
    }
    names->count = kept;
    return true;
}

/* Of netCDF-4's hidden attributes, these tell a variable's dimensions and their order. */
static bool verify_dimensions(const struct h5press_verifier *verifier, hid_t a, hid_t b)
{
    static const struct {
        const char *name;
        bool is_optional; /* some writers leave it out */
    } telling[] = {
        {"DIMENSION_LIST", false}, {"_Netcdf4Coordinates", true}, {"_Netcdf4Dimid", true}};
    for (size_t i = 0; i < COUNT_OF(telling); i++) {
        bool in_a = H5Aexists(a, telling[i].name) > 0;
        bool in_b = H5Aexists(b, telling[i].name) > 0;
        if (in_a != in_b && !telling[i].is_optional) {
            h5press_differs(verifier, "the dimensions differ");
            break;
        }
        if (in_a && in_b && !verify_attribute(verifier, a, b, telling[i].name, NULL))
            return false;
    }
    return true;
}

bool h5press_verify_attributes(const struct h5press_verifier *verifier, hid_t a, hid_t b,
                               const struct h5press_restated *restated)
{
    SCOPED_TEXTS names_a = {0};
    SCOPED_TEXTS names_b = {0};
    bool ordered_a = false;
    bool ordered_b = false;
    SCOPED char *comment_a = h5press_comment(a);
    SCOPED char *comment_b = h5press_comment(b);
    if (strcmp(comment_a ? comment_a : "", comment_b ? comment_b : "") != 0)
        h5press_differs(verifier, "the comments differ");
    if (!list_to_compare(verifier, a, restated, &names_a, &ordered_a) ||
        !list_to_compare(verifier, b, restated, &names_b, &ordered_b))
        return false;

    if (h5press_compares_as_netcdf(verifier) && !verify_dimensions(verifier, a, b))
        return false;

    size_t differences_before = verifier->verdict->count;
    for (size_t i = 0; i < names_a.count; i++)
        if (H5Aexists(b, names_a.at[i]) <= 0)
            h5press_differs(verifier, "attribute '%s' is only in the first file", names_a.at[i]);
        else if (!verify_attribute(verifier, a, b, names_a.at[i], restated))
            return false;
    for (size_t i = 0; i < names_b.count; i++)
        if (H5Aexists(a, names_b.at[i]) <= 0)
            h5press_differs(verifier, "attribute '%s' is only in the second file", names_b.at[i]);

    bool has_order = verifier->verdict->count == differences_before && ordered_a && ordered_b;
    bool is_reordered = false;
    for (size_t i = 0; has_order && i < names_a.count && i < names_b.count; i++)
        is_reordered |= strcmp(names_a.at[i], names_b.at[i]) != 0;
    if (is_reordered)
        h5press_differs(verifier, "the attributes were created in another order");
    return true;
}
