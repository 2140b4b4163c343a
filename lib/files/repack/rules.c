#include "lib/files/repack/rules.h"

#include "lib/files/conventions/netcdf.h"

#include <limits.h>

const char *h5press_option_name(enum h5press_option option)
{
    static const char *const names[OPTION_KINDS] = {"--codec", "--chunks", "--digits", "--bits",
                                                    "--error"};
    return names[option];
}

static bool parse_error_bound(const char *text, struct h5press_rule *rule,
                              struct h5press_error *error)
{
    struct h5press_tolerance tolerance;
    if (!h5press_parse_tolerance(text, &tolerance, error))
        return false;
    rule->share_of_range = tolerance.is_share ? tolerance.amount : 0;
    rule->rounding = h5press_rounding_within(tolerance.amount);
    return h5press_rounding_check(rule->rounding, error);
}

static bool parse_value(const char *text, struct h5press_rule *rule, struct h5press_error *error)
{
    if (rule->option == OPTION_CODEC)
        return h5press_parse_codec(text, &rule->codec, error);
    if (rule->option == OPTION_CHUNKS)
        return h5press_parse_chunks(text, &rule->chunks, error);
    if (rule->option == OPTION_ERROR)
        return parse_error_bound(text, rule, error);
    long long precision = 0;
    if (!h5press_parse_integer(text, INT_MIN, INT_MAX, &precision, error))
        return h5press_fail(error, "'%s' is not a whole number", text);
    rule->rounding = (struct h5press_rounding){
        rule->option == OPTION_DIGITS ? H5PRESS_ROUND_DIGITS : H5PRESS_ROUND_BITS, (int)precision};
    return h5press_rounding_check(rule->rounding, error);
}

/* What follows the last '=' is a whole value, or the last length of a list by name. */
bool h5press_check_rule_syntax(enum h5press_option option, const char *text,
                               struct h5press_error *error)
{
    struct h5press_rule rule = {.option = option};
    const char *equals = strrchr(text, '=');
    return parse_value(equals ? equals + 1 : text, &rule, error);
}

static bool file_has_axis(const struct h5press_inventory *inventory, const char *name)
{
    struct h5press_error ignored;
    for (size_t i = 0; i < inventory->count; i++) {
        SCOPED_DATASET dataset = {0};
        if (inventory->objects[i].type != H5O_TYPE_DATASET ||
            !h5press_dataset_open(inventory->file, inventory->objects[i].path, &dataset, &ignored))
            continue;
        for (int axis = 0; axis < dataset.whole.rank; axis++)
            if (h5press_axis_is_named(inventory, i, &dataset, axis, name))
                return true;
    }
    return false;
}

/* The first of the names that no dataset has as a dimension, or NULL. */
static const char *unknown_axis(const struct h5press_inventory *inventory,
                                const struct h5press_chunks *chunks)
{
    for (int i = 0; chunks->kind == CHUNKS_NAMED && i < chunks->shape.rank; i++)
        if (!file_has_axis(inventory, chunks->names[i]))
            return chunks->names[i];
    return NULL;
}

static bool resolve(const struct h5press_inventory *inventory, struct h5press_rule *rule,
                    struct h5press_error *error)
{
    const char *text = rule->text;
    rule->object = H5PRESS_NO_OBJECT;
    const char *unknown = NULL;
    if (parse_value(text, rule, error)) {
        unknown = unknown_axis(inventory, &rule->chunks);
        if (!unknown)
            return true;
        h5press_set_error(error, "the file has no dimension or dataset '%s'", unknown);
    }
    /* Any '=' may end the path. The longest path is tried first. */
    for (size_t length = strlen(text); length-- > 0;) {
        struct h5press_error ignored;
        if (text[length] != '=' || !parse_value(text + length + 1, rule, &ignored))
            continue;
        SCOPED char *path = strndup(text, length);
        if (!path)
            return h5press_fail(error, "out of memory");
        rule->object = h5press_variable_named(inventory, path);
        if (rule->object != H5PRESS_NO_OBJECT)
            return inventory->objects[rule->object].type == H5O_TYPE_DATASET ||
                   h5press_fail(error, "'%s' is not a dataset", path);
        if (!unknown)
            h5press_set_error(error, "the file has no dataset '%s'", path);
    }
    return false;
}

/* Every kind of rounding sets the same thing. */
static enum h5press_option topic(const struct h5press_rule *rule)
{
    bool rounds = rule->option != OPTION_CODEC && rule->option != OPTION_CHUNKS;
    return rounds ? OPTION_DIGITS : rule->option;
}

/* Resolves rule number `last`, and checks it against those before it. */
static bool resolve_next(const struct h5press_inventory *inventory, struct h5press_rule *rules,
                         size_t last, struct h5press_error *error)
{
    struct h5press_rule *rule = &rules[last];
    const char *name = h5press_option_name(rule->option);
    if (!resolve(inventory, rule, error))
        return h5press_fail(error, "%s %s: %s", name, rule->text, error->text);
    for (const struct h5press_rule *other = rules; other < rule; other++)
        if (topic(other) == topic(rule) && other->object == rule->object)
            return h5press_fail(error, "%s %s and %s %s are for the same data; give one",
                                h5press_option_name(other->option), other->text, name, rule->text);
    return true;
}

struct h5press_rule *h5press_resolve_rules(const struct h5press_inventory *inventory,
                                           const struct h5press_rule *given, size_t count,
                                           struct h5press_error *error)
{
    struct h5press_rule *rules = h5press_calloc(count, sizeof *rules, error);
    for (size_t i = 0; rules && i < count; i++) {
        rules[i].option = given[i].option;
        rules[i].text = given[i].text;
        if (!resolve_next(inventory, rules, i, error)) {
            free(rules);
            return NULL;
        }
    }
    return rules;
}

const struct h5press_rule *h5press_rule_for(const struct h5press_rule *rules, size_t count,
                                            enum h5press_option option, size_t object)
{
    const struct h5press_rule *general = NULL;
    for (size_t i = 0; i < count; i++) {
        if (topic(&rules[i]) == option && rules[i].object == object)
            return &rules[i];
        if (topic(&rules[i]) == option && rules[i].object == H5PRESS_NO_OBJECT)
            general = &rules[i];
    }
    return general;
}

const struct h5press_rule *h5press_general_rounding(const struct h5press_rule *rules, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (topic(&rules[i]) == OPTION_DIGITS && !strchr(rules[i].text, '='))
            return &rules[i];
    return NULL;
}
