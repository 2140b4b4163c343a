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

bool h5press_parse_general_rule(enum h5press_option option, const char *text,
                                struct h5press_rule *rule, struct h5press_error *error)
{
    *rule = (struct h5press_rule){.option = option, .text = text, .origin = ""};
    return parse_value(text, rule, error);
}

/* Paths and names of dimensions may hold '=', so any may end the PATH. The longest comes first. */
bool h5press_parse_rule(enum h5press_option option, const char *text, const char *origin,
                        struct h5press_rule *rule, struct h5press_error *error)
{
    struct h5press_rule *last = NULL;
    const struct h5press_rule blank = {.option = option, .text = text, .origin = origin};
    *rule = blank;
    if (parse_value(text, rule, error))
        last = rule;
    for (size_t length = strlen(text); length-- > 0;) {
        struct h5press_rule reading = blank;
        if (text[length] != '=')
            continue;
        if (!parse_value(text + length + 1, &reading, error)) {
            if (!last)
                return false;
            continue;
        }
        reading.path = h5press_format("%.*s", (int)length, text);
        reading.is_glob = strpbrk(reading.path, "*?[") != NULL;
        struct h5press_rule *place = last ? h5press_allocate(1, sizeof *place) : rule;
        *place = reading;
        if (last)
            last->next_reading = place;
        last = place;
    }
    return last != NULL;
}

/* The first of the names that no dataset has as a dimension, or NULL. Counts those that one has. */
static const char *unknown_axis(const struct h5press_inventory *inventory,
                                const struct h5press_chunks *chunks, int *known)
{
    const char *unknown = NULL;
    for (int i = 0; chunks->kind == CHUNKS_NAMED && i < chunks->shape.rank; i++) {
        if (h5press_file_has_axis(inventory, chunks->names[i]))
            ++*known;
        else if (!unknown)
            unknown = chunks->names[i];
    }
    return unknown;
}

/* As in a shell, * and ? stay within a group. With ** anywhere in the pattern, they do not. */
static bool glob_fits(const struct h5press_rule *rule, const struct h5press_object *object)
{
    if (object->type != H5O_TYPE_DATASET)
        return false;
    const char *pattern = rule->path;
    SCOPED char *path = h5press_netcdf_path(object->path);
    int flags = strstr(pattern, "**") ? 0 : FNM_PATHNAME;
    bool starts_at_slash = pattern[0] == '/' || strncmp(pattern, "**", 2) == 0;
    return fnmatch(pattern, starts_at_slash ? path : path + 1, flags) == 0;
}

/* A name beats a pattern. */
static enum h5press_scope scope_of_path(const struct h5press_inventory *inventory,
                                        struct h5press_rule *rule)
{
    rule->object = h5press_variable_named(inventory, rule->path);
    if (rule->object != H5PRESS_NO_OBJECT)
        return SCOPE_DATASET;
    for (size_t i = 0; rule->is_glob && i < inventory->count; i++)
        if (glob_fits(rule, &inventory->objects[i]))
            return SCOPE_GLOB;
    return SCOPE_NOTHING;
}

static bool resolve(const struct h5press_inventory *inventory, const struct h5press_rule *given,
                    bool may_be_absent, struct h5press_rule *rule, struct h5press_error *error)
{
    int known_axes = 0;
    const char *unknown = given->path ? NULL : unknown_axis(inventory, &given->chunks, &known_axes);
    if (unknown)
        h5press_set_error(error, "the file has no dimension or dataset '%s'", unknown);
    for (const struct h5press_rule *reading = unknown ? given->next_reading : given; reading;
         reading = reading->next_reading) {
        *rule = *reading;
        rule->scope = rule->path ? scope_of_path(inventory, rule) : SCOPE_FILE;
        if (rule->scope == SCOPE_DATASET &&
            inventory->objects[rule->object].type != H5O_TYPE_DATASET)
            return h5press_fail(error, "'%s' is not a dataset", rule->path);
        if (rule->scope != SCOPE_NOTHING)
            return true;
        if (!unknown)
            h5press_set_error(error, "the file has no dataset '%s'", rule->path);
    }
    *rule = *given;
    rule->scope = known_axes > 0 ? SCOPE_FILE : SCOPE_NOTHING;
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
        return strcmp(a->path, b->path) == 0;
    return a->scope == SCOPE_FILE || (a->scope == SCOPE_DATASET && a->object == b->object);
}

static bool refuse_pair(const struct h5press_rule *a, const struct h5press_rule *b,
                        struct h5press_error *error)
{
    return h5press_fail(error, "%s%s %s and %s%s %s are for the same data; give one", a->origin,
                        h5press_option_name(a->option), a->text, b->origin,
                        h5press_option_name(b->option), b->text);
}

/* To HDF5, slashes and the name "." ahead of a name mean nothing. */
static const char *skip_to_name(const char *path)
{
    while (path[0] == '/' || (path[0] == '.' && (path[1] == '/' || !path[1])))
        path++;
    return path;
}

static bool same_names(const char *a, const char *b)
{
    a = skip_to_name(a);
    b = skip_to_name(b);
    size_t length = strcspn(a, "/");
    if (length != strcspn(b, "/") || strncmp(a, b, length) != 0)
        return false;
    return length == 0 || same_names(a + length, b + length);
}

static bool select_alike(const struct h5press_rule *a, const struct h5press_rule *b)
{
    a = !a->path && a->next_reading ? a->next_reading : a;
    b = !b->path && b->next_reading ? b->next_reading : b;
    if (!a->path || !b->path)
        return a->path == b->path;
    return a->is_glob ? strcmp(a->path, b->path) == 0 : same_names(a->path, b->path);
}

bool h5press_check_rules_agree(const struct h5press_rule *rules, size_t count,
                               struct h5press_error *error)
{
    for (size_t index = 0; index < count; index++) {
        const struct h5press_rule *rule = &rules[index];
        for (const struct h5press_rule *other = rules; other < rule; other++)
            if (topic(other) == topic(rule) && select_alike(other, rule))
                return refuse_pair(other, rule, error);
    }
    return true;
}

struct h5press_rule *h5press_resolve_rules(const struct h5press_inventory *inventory,
                                           const struct h5press_rule *given, size_t count,
                                           bool may_be_absent, struct h5press_error *error)
{
    struct h5press_rule *rules = h5press_allocate(count, sizeof *rules);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = resolve(inventory, &given[i], may_be_absent, &rules[i], error) ||
             h5press_fail(error, "%s%s %s: %s", given[i].origin,
                          h5press_option_name(given[i].option), given[i].text, error->text);
        for (size_t other = 0; ok && other < i; other++)
            ok = !clash(&rules[other], &rules[i]) || refuse_pair(&rules[other], &rules[i], error);
    }
    if (ok)
        return rules;
    free(rules);
    return NULL;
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
        if (topic(&rules[i]) == OPTION_DIGITS && !rules[i].path)
            return &rules[i];
    return NULL;
}
