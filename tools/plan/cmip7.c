#include "tools/plan/cmip7.h"

#include "tools/file/attributes.h"
#include "tools/file/netcdf.h"

#define CODEC "gzip:4"

static struct h5press_rule standard_codec(void)
{
    struct h5press_rule rule;
    struct h5press_error ignored;
    h5press_parse_general_rule(OPTION_CODEC, CODEC, &rule, &ignored);
    return rule;
}

bool h5press_check_cmip7_choices(const struct h5press_choices *choices, struct h5press_error *error)
{
    for (size_t i = 0; i < choices->rule_count; i++) {
        const struct h5press_rule *rule = &choices->rules[i];
        if (rule->option == OPTION_CODEC && rule->codec.recipe != standard_codec().codec.recipe)
            return h5press_fail(error,
                                "%s--codec %s contradicts it: CMIP7's files have shuffle, gzip and "
                                "fletcher32",
                                rule->origin, rule->text);
    }
    return !choices->round_appends ||
           h5press_fail(error, "--round-appends contradicts it: that filter needs a plugin");
}

/* An attribute's text, to be freed. It is empty if there is none. */
static char *text_at(const struct h5press_inventory *inventory, size_t object, const char *name)
{
    SCOPED_TEXTS texts = {0};
    h5press_attribute_texts_at(inventory->file, inventory->objects[object].path, name, &texts);
    return h5press_format("%s", texts.count ? texts.at[0] : "");
}

static bool give_role(const struct h5press_inventory *inventory, const char *name,
                      enum h5press_cmip7_role role, enum h5press_cmip7_role *roles)
{
    size_t object = h5press_variable_named(inventory, name);
    if (object == H5PRESS_NO_OBJECT || inventory->objects[object].type != H5O_TYPE_DATASET)
        return false;
    roles[object] = role;
    return true;
}

static void find_times(const struct h5press_inventory *inventory, enum h5press_cmip7_role *roles)
{
    static const char *const naming_bounds[] = {"bounds", "climatology"};
    size_t named_time = h5press_variable_named(inventory, "time");
    for (size_t i = 0; i < inventory->count; i++) {
        if (inventory->objects[i].type != H5O_TYPE_DATASET)
            continue;
        SCOPED char *axis = text_at(inventory, i, "axis");
        if (i != named_time && strcmp(axis, "T") != 0)
            continue;
        roles[i] = CMIP7_TIME;
        for (size_t j = 0; j < COUNT_OF(naming_bounds); j++) {
            SCOPED char *bounds = text_at(inventory, i, naming_bounds[j]);
            give_role(inventory, bounds, CMIP7_TIME, roles);
        }
    }
}

enum h5press_cmip7_role *h5press_cmip7_roles(const struct h5press_inventory *inventory,
                                             struct h5press_error *error)
{
    enum h5press_cmip7_role *roles = h5press_allocate(inventory->count, sizeof *roles);
    SCOPED char *name = text_at(inventory, 0, "variable_id");
    if (give_role(inventory, name, CMIP7_DATA, roles)) {
        find_times(inventory, roles);
        return roles;
    }
    if (*name)
        h5press_set_error(
            error, "cannot apply --cmip7: variable_id is '%s', and the file has no such variable",
            name);
    else
        h5press_set_error(error, "cannot apply --cmip7: the file has no global attribute "
                                 "variable_id to name its data variable");
    free(roles);
    return NULL;
}

struct h5press_rule h5press_cmip7_codec(enum h5press_cmip7_role role,
                                        const struct h5press_rule *given)
{
    struct h5press_rule rule = given ? *given : standard_codec();
    /* As under a glob, these are compressed however small they are, unless they cannot be. */
    if (!h5press_rule_has_path(given))
        rule.scope = role == CMIP7_OTHER ? SCOPE_FILE : SCOPE_GLOB;
    return rule;
}
