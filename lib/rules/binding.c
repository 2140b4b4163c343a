/*
 * The rules as the Python package calls them, in _rules.py. The two are built together, so this is
 * no public interface. A variable holds no pointers, and the package keeps it as plain bytes.
 */
#include "common/codec/fpenv.h"
#include "lib/rules/conventions.h"
#include "lib/rules/decide.h"

#include <math.h>
#include <stdio.h>

struct node_entry {
    size_t parent;
    int is_group;
    const char *name;
    size_t text_count;
    const char *const *attributes; /* the name for each text */
    const char *const *texts;
    enum h5press_reason reason;
};

struct request {
    struct h5press_rounding rounding;
    double share_of_range;
    enum h5press_aim aim;
    int predict_level; /* 0 if any codec may store the values */
    enum h5press_reason convention;
    int rank;
    const uint64_t *shape;
    struct h5press_blocks blocks;
};

/* What follows is declared where it is defined, as no C code calls it. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

H5PRESS_EXPORT bool h5press_rules_apply_conventions(struct node_entry *nodes, size_t count)
{
    struct h5press_outline outline = {0};
    for (size_t i = 0; i < count; i++) {
        h5press_outline_add_node(&outline, nodes[i].parent, nodes[i].is_group);
        for (size_t j = 0; j < nodes[i].text_count; j++)
            h5press_outline_add_text(&outline, nodes[i].attributes[j], nodes[i].texts[j]);
        if (i > 0)
            h5press_outline_add_member(&outline, nodes[i].parent, nodes[i].name, i);
    }
    bool ok = h5press_apply_conventions(&outline);
    for (size_t i = 0; ok && i < count; i++)
        nodes[i].reason = outline.nodes[i].reason;
    h5press_outline_free(&outline);
    return ok;
}

H5PRESS_EXPORT const char *h5press_rules_reason_text(enum h5press_reason reason)
{
    return h5press_reason_text(reason);
}

H5PRESS_EXPORT bool h5press_rules_describe_others(enum h5press_reason reason)
{
    return h5press_is_firm(reason);
}

H5PRESS_EXPORT size_t h5press_rules_variable_bytes(void)
{
    return sizeof(struct h5press_variable);
}

/* An element is `parts` floats of `size` bytes, in this machine's byte order. */
H5PRESS_EXPORT void h5press_rules_start(struct h5press_variable *variable, size_t parts,
                                        size_t size)
{
    struct h5press_element part = {H5PRESS_FLOAT, size, HOST_IS_BIG_ENDIAN, false, false, 0};
    *variable =
        h5press_variable_of((struct h5press_parts){.count = parts, .at = {part, part}}, false);
}

H5PRESS_EXPORT void h5press_rules_note(struct h5press_variable *variable, const char *name,
                                       const char *text, size_t index, double number,
                                       bool is_float32)
{
    if (text)
        h5press_variable_note_text(variable, name, text);
    else
        h5press_variable_note_number(variable, name, index, number, is_float32);
}

H5PRESS_EXPORT enum h5press_statement h5press_rules_statement(const char *name)
{
    return h5press_attribute_states(name);
}

/* NaN past the last. */
H5PRESS_EXPORT double h5press_rules_marker(const struct h5press_variable *variable, size_t index)
{
    return index < variable->marker_count ? variable->markers[index].low : NAN;
}

H5PRESS_EXPORT void h5press_rules_survey(struct h5press_survey *survey, const uint8_t *values,
                                         int rank, const uint64_t *shape)
{
    struct h5press_block block = {values, rank, {0}};
    memcpy(block.shape, shape, (size_t)rank * sizeof *shape);
    h5press_survey_add(survey, &block);
}

H5PRESS_EXPORT void h5press_rules_add_to_ends(const struct h5press_variable *variable,
                                              const uint8_t *values, size_t bytes,
                                              struct h5press_ends *ends)
{
    h5press_add_data_to_ends(variable, values, bytes, ends);
}

H5PRESS_EXPORT bool h5press_rules_decide(const struct h5press_variable *variable,
                                         const struct request *request,
                                         struct h5press_decision *decision,
                                         struct h5press_error *error)
{
    static const char predict[] = "predict";
    struct h5press_case subject = {.variable = variable,
                                   .has_parts = variable->floats.count > 1,
                                   .rank = request->rank,
                                   .shape = request->shape,
                                   .convention = request->convention,
                                   .blocks = request->blocks};
    struct h5press_wish wish = {request->rounding, request->share_of_range, request->aim, {0}};
    if (request->predict_level > 0 &&
        !(h5press_find_compression(predict, strlen(predict), &wish.codec, error) &&
          h5press_set_level(&wish.codec, request->predict_level, error)))
        return false;
    return h5press_decide(&subject, &wish, decision, error);
}

H5PRESS_EXPORT void h5press_rules_round(const struct h5press_variable *variable,
                                        const struct h5press_rounding *rounding, uint8_t *values,
                                        size_t bytes)
{
    h5press_fpenv saved = h5press_fpenv_enter();
    h5press_round_values(variable, *rounding, values, bytes);
    h5press_fpenv_leave(saved);
}

H5PRESS_EXPORT bool h5press_rules_outdates(const struct h5press_variable *variable,
                                           const struct h5press_rounding *rounding,
                                           const char *name, bool is_text)
{
    return h5press_outdates(&variable->record, *rounding, name, is_text);
}

H5PRESS_EXPORT double h5press_rules_restate(const struct h5press_variable *variable,
                                            const struct h5press_rounding *rounding,
                                            const uint8_t *rounded, size_t bytes, double extreme)
{
    struct h5press_ends ends = {0};
    h5press_add_data_to_ends(variable, rounded, bytes, &ends);
    return h5press_restate_extreme(variable, *rounding, &ends, extreme);
}

/* The text of the record with one more step, or of the error, goes to `result`. */
H5PRESS_EXPORT bool h5press_rules_record(const struct h5press_variable *variable,
                                         const struct h5press_rounding *rounding,
                                         struct h5press_error *result)
{
    struct h5press_record record = variable ? variable->record : (struct h5press_record){0};
    if (!h5press_record_extend(&record, *rounding, result))
        return false;
    snprintf(result->text, sizeof result->text, "%s", h5press_format_steps(&record.steps).text);
    return true;
}
