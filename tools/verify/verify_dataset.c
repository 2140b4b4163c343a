#include "tools/verify/verify_steps.h"

static bool same_mapping(hid_t a, hid_t b, size_t index)
{
    SCOPED_ID target_a = H5Pget_virtual_vspace(a, index);
    SCOPED_ID target_b = H5Pget_virtual_vspace(b, index);
    SCOPED_ID source_a = H5Pget_virtual_srcspace(a, index);
    SCOPED_ID source_b = H5Pget_virtual_srcspace(b, index);
    return h5press_same_selection(target_a, target_b) && h5press_same_selection(source_a, source_b);
}

static bool same_places(const struct h5press_dataset *a, const struct h5press_dataset *b)
{
    bool is_virtual = a->layout == H5D_VIRTUAL;
    size_t count = h5press_count_places(a);
    if (is_virtual != (b->layout == H5D_VIRTUAL) || count != h5press_count_places(b))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct h5press_place places[2] = {h5press_place(a, i), h5press_place(b, i)};
        if (memcmp(&places[0], &places[1], sizeof *places) != 0 ||
            (is_virtual && !same_mapping(a->dcpl, b->dcpl, i)))
            return false;
    }
    return true;
}

/* Reports how the types, shapes and sources differ. Returns whether the values can be compared. */
static bool verify_form(const struct h5press_verifier *verifier, const struct h5press_dataset *a,
                        const struct h5press_dataset *b)
{
    size_t differences_before = verifier->verdict->count;
    const char *types = h5press_type_difference(a->type, b->type, &verifier->pairing);
    if (types)
        h5press_differs(verifier, "%s", types);
    else if (!h5press_same_shape(a->space, b->space, a->layout == H5D_VIRTUAL))
        h5press_differs(verifier, "the shapes differ: %s and %s", h5press_format_shape(a).text,
                        h5press_format_shape(b).text);
    else if (!same_places(a, b))
        h5press_differs(verifier, "the virtual or external sources differ");
    bool is_comparable = verifier->verdict->count == differences_before;
    if (is_comparable && !h5press_same_maximum_shape(a->space, b->space))
        h5press_differs(verifier, "the maximum shapes differ: [%s] and [%s]",
                        h5press_format_extents(a->whole.rank, a->max_shape, ", ").text,
                        h5press_format_extents(b->whole.rank, b->max_shape, ", ").text);
    return is_comparable;
}

/* Writers such as h5py choose between the two times that do fill by the layout, which may differ.
 */
static bool same_fill_time(const struct h5press_dataset *a, const struct h5press_dataset *b)
{
    H5D_fill_time_t time_a = H5D_FILL_TIME_IFSET;
    H5D_fill_time_t time_b = H5D_FILL_TIME_IFSET;
    H5Pget_fill_time(a->dcpl, &time_a);
    H5Pget_fill_time(b->dcpl, &time_b);
    bool both_fill = time_a != H5D_FILL_TIME_NEVER && time_b != H5D_FILL_TIME_NEVER;
    return time_a == time_b || (both_fill && a->layout != b->layout);
}

/* The fill stands for everything that neither file has written. */
static bool verify_fill(const struct h5press_verifier *verifier, const struct h5press_dataset *a,
                        const struct h5press_dataset *b)
{
    if (h5press_compares_as_netcdf(verifier))
        return true; /* netCDF-3 has every value written, and _FillValue is an attribute */
    if (!same_fill_time(a, b))
        h5press_differs(verifier, "the fill times differ");
    SCOPED_TREE tree = h5press_type_tree(a->type, verifier->error);
    SCOPED uint8_t *fill_a = h5press_read_fill(a, verifier->error);
    SCOPED uint8_t *fill_b = h5press_read_fill(b, verifier->error);
    bool ok = tree && fill_a && fill_b;
    if (ok && ((h5press_fill_status(a) == H5D_FILL_VALUE_UNDEFINED) !=
                   (h5press_fill_status(b) == H5D_FILL_VALUE_UNDEFINED) ||
               h5press_first_difference(tree, fill_a, fill_b, 1, &verifier->pairing) == 0))
        h5press_differs(verifier, "the fill values differ");
    h5press_reclaim(a->type, 1, fill_a);
    h5press_reclaim(b->type, 1, fill_b);
    return ok;
}

/*
 * Records may differ only where one dataset was rounded from the other. If no value differs, the
 * first has lost its record, or the second claims a rounding that was not done, unless its values
 * were round already.
 */
static bool records_fit_values(const struct h5press_claims *claims,
                               const struct h5press_value_findings *findings)
{
    if (claims->records != H5PRESS_RECORDS_CONTINUE)
        return claims->records != H5PRESS_RECORDS_CONFLICT;
    if (findings->differ || findings->errors.largest > 0)
        return true;
    return !claims->first_is_rounded && !findings->some_unrounded;
}

static void report_records(const struct h5press_verifier *verifier,
                           const struct h5press_record records[2])
{
    if ((records[0].is_own && !records[1].is_own) || records[1].steps.count == 0)
        h5press_differs(verifier,
                        "the rounding record '%s' is only in the first file; if the second "
                        "is the original, give that first",
                        h5press_format_steps(&records[0].steps).text);
    else
        h5press_differs(verifier, "the rounding records differ: '%s' and '%s'",
                        h5press_format_steps(&records[0].steps).text,
                        h5press_format_steps(&records[1].steps).text);
}

/* The first dataset is the original. What either records of a rounding counts for nothing. */
static bool verify_within_bound(const struct h5press_verifier *verifier,
                                const struct h5press_dataset *a, const struct h5press_dataset *b,
                                struct h5press_paired *paired)
{
    const struct h5press_bound *bound = &verifier->bounds[verifier->object];
    const struct h5press_variable variable = h5press_read_variable(a);
    const struct h5press_claims claims = {.is_bounded = true};
    struct h5press_value_findings findings = {0};
    if (!h5press_verify_values(verifier, a, b, &variable, &claims, &findings))
        return false;
    double scale = fabs(variable.scale);
    double limit = bound->amount;
    if (bound->is_share) {
        struct h5press_interval range = h5press_range_of_data(&findings.errors.ends);
        /* Halved first, as the whole range may be past the largest double. */
        limit *= fmax(range.high / 2 - range.low / 2, 0) * 2 * scale;
    }
    double largest = findings.errors.largest * scale;
    bool is_within = !findings.differ && largest <= limit;
    if (!findings.differ && !is_within)
        h5press_differs(verifier, "the largest error is %.9g, above the bound of %.9g", largest,
                        limit);
    verifier->verdict->changed += !is_within;
    if (!findings.differ && isfinite(largest))
        h5press_set_errors(&paired->loss, &findings.errors);
    if (!findings.differ && largest > 0 && is_within)
        h5press_steps_add(&paired->rounding, h5press_rounding_within(limit));
    struct h5press_restated restated = {&claims, &variable, a, b,
                                        findings.differ ? INFINITY : limit};
    return h5press_verify_attributes(verifier, a->id, b->id, &restated) &&
           verify_fill(verifier, a, b);
}

/* Sources are compared as files of their own, where a bound finds a dataset by its path there. */
static bool check_bound_reaches(const struct h5press_verifier *verifier,
                                const struct h5press_dataset *a)
{
    const char *path = verifier->pairing.a->objects[verifier->object].path;
    for (size_t i = 0; a->layout == H5D_VIRTUAL && i < h5press_count_places(a); i++) {
        const struct h5press_place place = h5press_place(a, i);
        if (strcmp(place.dataset + strspn(place.dataset, "/"), path + 1) != 0)
            return h5press_fail(verifier->error,
                                "it is virtual, so give the bound without a PATH, or for '%s' in "
                                "its sources' folder",
                                place.dataset);
    }
    return true;
}

static bool verify_contents(const struct h5press_verifier *verifier,
                            const struct h5press_dataset *a, const struct h5press_dataset *b,
                            struct h5press_paired *paired)
{
    const struct h5press_bound *bound = &verifier->bounds[verifier->object];
    if (bound->is_named && !check_bound_reaches(verifier, a))
        return false;
    if (bound->amount > 0 && a->floats.count > 0 && !a->is_elsewhere)
        return verify_within_bound(verifier, a, b, paired);
    const struct h5press_variable variable = h5press_read_variable(a);
    const struct h5press_record records[] = {variable.record, h5press_read_variable(b).record};
    const struct h5press_rounding *planned =
        verifier->roundings ? &verifier->roundings[verifier->object] : NULL;
    struct h5press_claims claims =
        h5press_find_claims(planned, verifier->leeway->exact, a, b, records);
    struct h5press_restated restated = {&claims, &variable, claims.first_is_rounded ? b : a,
                                        claims.first_is_rounded ? a : b, 0};
    bool records_differ = claims.records != H5PRESS_RECORDS_SAME;
    if (!h5press_verify_attributes(verifier, a->id, b->id, records_differ ? &restated : NULL) ||
        !verify_fill(verifier, a, b))
        return false;
    struct h5press_value_findings findings = {0};
    if (!a->is_elsewhere && !h5press_verify_values(verifier, a, b, &variable, &claims, &findings))
        return false;
    struct h5press_verdict *verdict = verifier->verdict;
    verdict->changed += findings.differ;
    if (!findings.differ)
        h5press_set_errors(&paired->loss, &findings.errors);
    if (!records_fit_values(&claims, &findings)) {
        report_records(verifier, records);
        verdict->differences[verdict->count - 1].unless_second_is_original =
            claims.first_is_rounded && !findings.some_unrounded;
        return true;
    }
    if (findings.differ)
        return true;
    verdict->second_is_original |= claims.first_is_rounded && findings.errors.largest > 0;
    if (records_differ || findings.errors.largest > 0)
        paired->rounding = claims.steps.count > 0 ? claims.steps : claims.shared;
    return true;
}

bool h5press_verify_dataset(const struct h5press_verifier *verifier)
{
    const struct h5press_pairing *pairing = &verifier->pairing;
    size_t partner = pairing->partner[verifier->object];
    SCOPED_DATASET a = {0};
    SCOPED_DATASET b = {0};
    if (!h5press_dataset_open_listed(pairing->a, verifier->object, verifier->resources, &a,
                                     verifier->error) ||
        !h5press_dataset_open_listed(pairing->b, partner, verifier->resources, &b, verifier->error))
        return false;
    verifier->verdict->datasets++;
    struct h5press_paired paired = {.path = pairing->a->objects[verifier->object].path};
    h5press_set_errors_unknown(&paired.loss);
    bool ok = verify_form(verifier, &a, &b) ? verify_contents(verifier, &a, &b, &paired)
                                            : h5press_verify_attributes(verifier, a.id, b.id, NULL);
    if (!ok)
        return false;
    /* Only now, as this costs less once the chunks are listed. */
    paired.loss.bytes_before = h5press_stored_bytes(&a);
    paired.loss.bytes_after = h5press_stored_bytes(&b);
    h5press_note_paired(verifier->verdict, &paired);
    return true;
}
