#include "tools/plan/cmip7.h"

#include "lib/units.h"
#include "tools/file/attributes.h"
#include "tools/file/netcdf.h"
#include "tools/plan/plan.h"
#include "tools/plan/plan_steps.h"

#define LEAST_CHUNK (4 * MIB)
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

static bool meets_rule(const struct h5press_dataset *dataset, const hsize_t *chunk,
                       enum h5press_cmip7_role role)
{
    uint64_t bytes = h5press_shape_bytes(dataset, chunk);
    return h5press_count_tiles(&dataset->whole, chunk) <= 1 ||
           (role == CMIP7_DATA && bytes >= LEAST_CHUNK - min_u64(LEAST_CHUNK, bytes / chunk[0]));
}

/* A length that divides the axis leaves no partial chunk, and is worth up to a half more. */
static uint64_t length_from(uint64_t least, uint64_t axis_length)
{
    for (uint64_t length = least; length <= least + least / 2; length++)
        if (axis_length % length == 0)
            return length;
    return min_u64(least, axis_length);
}

/* Along the first axis, as cmip7repack does, and along the next ones if that is not enough. */
static void lengthen(const struct h5press_dataset *dataset, hsize_t *chunk)
{
    for (int axis = 0; axis < dataset->whole.rank && !meets_rule(dataset, chunk, CMIP7_DATA);
         axis++) {
        uint64_t step = h5press_shape_bytes(dataset, chunk) / chunk[axis];
        uint64_t least = axis == 0 ? LEAST_CHUNK / step : divide_up(LEAST_CHUNK, step);
        chunk[axis] = length_from(least, dataset->whole.count[axis]);
    }
}

/* Lengths without a PATH are meant for the data, though they may name time's axis. */
static bool sets_chunks(const struct h5press_subject *subject, enum h5press_cmip7_role role)
{
    const struct h5press_rule *rule = subject->chunks_rule;
    if (h5press_rule_gives_lengths(rule))
        return h5press_rule_has_path(rule)
                   ? subject->plan->note != REASON_OTHER_DIMENSIONS
                   : role == CMIP7_DATA && subject->plan->took_general_lengths;
    return rule && rule->chunks.kind == CHUNKS_KEEP && subject->dataset->layout == H5D_CHUNKED;
}

bool h5press_plan_cmip7_chunks(const struct h5press_subject *subject, struct h5press_error *error)
{
    enum h5press_cmip7_role role = subject->cmip7_role;
    const struct h5press_dataset *dataset = subject->dataset;
    hsize_t *chunk = subject->plan->chunk;
    if (role == CMIP7_OTHER || !subject->plan->chunked)
        return true;
    if (!sets_chunks(subject, role)) {
        if (role == CMIP7_DATA)
            lengthen(dataset, chunk);
        for (int axis = 0; role == CMIP7_TIME && axis < dataset->whole.rank; axis++)
            chunk[axis] = max_u64(1, dataset->whole.count[axis]);
        return true;
    }
    if (meets_rule(dataset, chunk, role))
        return true;
    if (role == CMIP7_TIME)
        return h5press_refuse(subject->chunks_rule,
                              "--cmip7 needs time and its bounds in one chunk each", error);
    SCOPED char *reason =
        h5press_format("--cmip7 needs one chunk or chunks of %s, and these have %s",
                       SIZE(LEAST_CHUNK), SIZE(h5press_shape_bytes(dataset, chunk)));
    return h5press_refuse(subject->chunks_rule, reason, error);
}
