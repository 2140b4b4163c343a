#include "tools/plan/rules.h"

#include "tools/file/netcdf.h"

#include <fnmatch.h>
#include <limits.h>
#include <strings.h>

const char *h5press_option_name(enum h5press_option option)
{
    static const char *const names[OPTION_KINDS] = {
        "--codec", "--chunks", "--digits", "--bits", "--error", "--significant", "--keep"};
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

/* With as many bits as a scale for those digits has, no value is off by half of its last digit. */
static bool parse_significant(const char *text, struct h5press_rule *rule,
                              struct h5press_error *error)
{
    enum { MOST_DIGITS = 19 };
    long long digits = 0;
    if (!h5press_parse_integer(text, 1, MOST_DIGITS, &digits, error))
        return false;
    rule->rounding = (struct h5press_rounding){H5PRESS_ROUND_BITS, h5press_log2_scale((int)digits)};
    return true;
}

static bool parse_value(const char *text, struct h5press_rule *rule, struct h5press_error *error)
{
    if (rule->option == OPTION_CODEC) {
        rule->codec = (struct h5press_compression){0};
        rule->keeps_filters = strcasecmp(text, "keep") == 0;
        return rule->keeps_filters || h5press_parse_codec(text, &rule->codec, error);
    }
    if (rule->option == OPTION_CHUNKS)
        return h5press_parse_chunks(text, &rule->chunks, error);
    if (rule->option == OPTION_ERROR)
        return parse_error_bound(text, rule, error);
    if (rule->option == OPTION_SIGNIFICANT)
        return parse_significant(text, rule, error);
    if (rule->option == OPTION_KEEP) {
        rule->rounding = (struct h5press_rounding){H5PRESS_ROUND_BITS, 0};
        return h5press_parse_share(text, &rule->share_of_information, error);
    }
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

/* The first of the names that no dataset has as a dimension, or NULL. Counts those that one has. */
static const char *unknown_axis(const struct h5press_inventory *inventory,
                                const struct h5press_chunks *chunks, int *known)
{
    const char *unknown = NULL;
    for (int i = 0; chunks->kind == CHUNKS_NAMED && i < chunks->shape.rank; i++) {
        if (file_has_axis(inventory, chunks->names[i]))
            ++*known;
        else if (!unknown)
            unknown = chunks->names[i];
    }
    return unknown;
}

/* As in a shell, * and ? stay within a group. With ** anywhere in the pattern, they do not. */
static bool glob_fits(const struct h5press_rule *rule, const struct h5press_object *object)
{
    SCOPED char *pattern = strndup(rule->text, rule->path_length);
    SCOPED char *path = h5press_netcdf_path(object->path);
    if (!pattern || !path || object->type != H5O_TYPE_DATASET)
        return false;
    int flags = strstr(pattern, "**") ? 0 : FNM_PATHNAME;
    bool starts_at_slash = pattern[0] == '/' || strncmp(pattern, "**", 2) == 0;
    return fnmatch(pattern, starts_at_slash ? path : path + 1, flags) == 0;
}

/* Sets the scope for the PATH that is the text's first `length` bytes. A name beats a pattern. */
static bool resolve_path(const struct h5press_inventory *inventory, struct h5press_rule *rule,
                         size_t length, struct h5press_error *error)
{
    SCOPED char *path = strndup(rule->text, length);
    if (!path)
        return h5press_fail(error, "out of memory");
    rule->object = h5press_variable_named(inventory, path);
    if (rule->object != H5PRESS_NO_OBJECT) {
        rule->scope = SCOPE_DATASET;
        return inventory->objects[rule->object].type == H5O_TYPE_DATASET ||
               h5press_fail(error, "'%s' is not a dataset", path);
    }
    rule->path_length = length;
    for (size_t i = 0; strpbrk(path, "*?[") && i < inventory->count && !rule->scope; i++)
        if (glob_fits(rule, &inventory->objects[i]))
            rule->scope = SCOPE_GLOB;
    return true;
}

static bool resolve(const struct h5press_inventory *inventory, struct h5press_rule *rule,
                    bool may_be_absent, struct h5press_error *error)
{
    const char *text = rule->text;
    const char *unknown = NULL;
    int known_axes = 0;
    if (parse_value(text, rule, error)) {
        unknown = unknown_axis(inventory, &rule->chunks, &known_axes);
        if (!unknown) {
            rule->scope = SCOPE_FILE;
            return true;
        }
        h5press_set_error(error, "the file has no dimension or dataset '%s'", unknown);
    }
    /* Any '=' may end the path. The longest path is tried first. */
    for (size_t length = strlen(text); length-- > 0;) {
        struct h5press_error ignored;
        if (text[length] != '=' || !parse_value(text + length + 1, rule, &ignored))
            continue;
        if (!resolve_path(inventory, rule, length, error))
            return false;
        if (rule->scope != SCOPE_NOTHING)
            return true;
        if (!unknown)
            h5press_set_error(error, "the file has no dataset '%.*s'", (int)length, text);
    }
    if (may_be_absent && known_axes > 0 && parse_value(text, rule, error))
        rule->scope = SCOPE_FILE;
    return may_be_absent;
}

/* Every kind of rounding sets the same thing. */
static enum h5press_option topic(const struct h5press_rule *rule)
{
    return h5press_rule_rounds(rule) ? OPTION_DIGITS : rule->option;
}

static bool clash(const struct h5press_rule *a, const struct h5press_rule *b)
{
    if (topic(a) != topic(b) || a->scope != b->scope)
        return false;
    if (a->scope == SCOPE_GLOB)
        return a->path_length == b->path_length && strncmp(a->text, b->text, a->path_length) == 0;
    return a->scope == SCOPE_FILE || (a->scope == SCOPE_DATASET && a->object == b->object);
}

static bool refuse_pair(const struct h5press_rule *a, const struct h5press_rule *b,
                        struct h5press_error *error)
{
    return h5press_fail(error, "%s%s %s and %s%s %s are for the same data; give one",
                        h5press_rule_origin(a), h5press_option_name(a->option), a->text,
                        h5press_rule_origin(b), h5press_option_name(b->option), b->text);
}

/* The bytes up to and including the last '='. */
static size_t length_before_value(const struct h5press_rule *rule)
{
    const char *equals = strrchr(rule->text, '=');
    return equals ? (size_t)(equals + 1 - rule->text) : 0;
}

bool h5press_check_rules_agree(const struct h5press_rule *rules, size_t count,
                               struct h5press_error *error)
{
    for (const struct h5press_rule *rule = rules; rule < rules + count; rule++) {
        size_t length = length_before_value(rule);
        for (const struct h5press_rule *other = rules; other < rule; other++)
            if (topic(other) == topic(rule) && length_before_value(other) == length &&
                strncmp(other->text, rule->text, length) == 0)
                return refuse_pair(other, rule, error);
    }
    return true;
}

/* Resolves rule number `last`, and checks it against those before it. */
static bool resolve_next(const struct h5press_inventory *inventory, struct h5press_rule *rules,
                         size_t last, bool may_be_absent, struct h5press_error *error)
{
    struct h5press_rule *rule = &rules[last];
    const char *name = h5press_option_name(rule->option);
    if (!resolve(inventory, rule, may_be_absent, error))
        return h5press_fail(error, "%s%s %s: %s", h5press_rule_origin(rule), name, rule->text,
                            error->text);
    for (const struct h5press_rule *other = rules; other < rule; other++)
        if (clash(other, rule))
            return refuse_pair(other, rule, error);
    return true;
}

struct h5press_rule *h5press_resolve_rules(const struct h5press_inventory *inventory,
                                           const struct h5press_rule *given, size_t count,
                                           bool may_be_absent, struct h5press_error *error)
{
    struct h5press_rule *rules = h5press_calloc(count, sizeof *rules, error);
    for (size_t i = 0; rules && i < count; i++) {
        rules[i].option = given[i].option;
        rules[i].text = given[i].text;
        rules[i].origin = given[i].origin;
        if (!resolve_next(inventory, rules, i, may_be_absent, error)) {
            free(rules);
            return NULL;
        }
    }
    return rules;
}

static bool is_for(const struct h5press_inventory *inventory, const struct h5press_rule *rule,
                   size_t object)
{
    if (rule->scope == SCOPE_GLOB)
        return object != H5PRESS_NO_OBJECT && glob_fits(rule, &inventory->objects[object]);
    return rule->scope == SCOPE_FILE || (rule->scope == SCOPE_DATASET && rule->object == object);
}

const struct h5press_rule *h5press_rule_for(const struct h5press_inventory *inventory,
                                            const struct h5press_rule *rules, size_t count,
                                            enum h5press_option option, size_t object)
{
    const struct h5press_rule *best = NULL;
    for (const struct h5press_rule *rule = rules; rule < rules + count; rule++) {
        bool could_win = topic(rule) == option && (!best || rule->scope >= best->scope);
        if (could_win && is_for(inventory, rule, object))
            best = rule;
    }
    return best;
}

const struct h5press_rule *h5press_general_rounding(const struct h5press_rule *rules, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (topic(&rules[i]) == OPTION_DIGITS && !strchr(rules[i].text, '='))
            return &rules[i];
    return NULL;
}
