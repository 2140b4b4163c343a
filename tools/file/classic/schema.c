#include "tools/file/classic/schema.h"

#include "tools/base/memory.h"

size_t h5press_nc_type_size(int64_t type)
{
    static const uint8_t sizes[] = {
        [NC_BYTE] = 1,  [NC_CHAR] = 1,   [NC_SHORT] = 2, [NC_INT] = 4,
        [NC_FLOAT] = 4, [NC_DOUBLE] = 8, [NC_UBYTE] = 1, [NC_USHORT] = 2,
        [NC_UINT] = 4,  [NC_INT64] = 8,  [NC_UINT64] = 8};
    return (uint64_t)type < COUNT_OF(sizes) ? sizes[type] : 0;
}

bool h5press_is_record_variable(const struct h5press_schema *schema,
                                const struct h5press_nc_variable *variable)
{
    return variable->rank > 0 && schema->dimensions[variable->dimensions[0]].is_unlimited;
}

static bool read_attribute(int ncid, int owner, int index, struct h5press_nc_attribute *attribute,
                           struct h5press_error *error)
{
    const char *name = attribute->name;
    if (!h5press_nc_ok(h5press_nc.inq_attname(ncid, owner, index, attribute->name),
                       "cannot list the attributes", error))
        return false;
    int status = h5press_nc.inq_att(ncid, owner, name, &attribute->type, &attribute->length);
    if (status == NC_NOERR) {
        attribute->values =
            h5press_allocate(attribute->length, h5press_nc_type_size(attribute->type));
        status = h5press_nc.get_att(ncid, owner, name, attribute->values);
    }
    return h5press_nc_ok(status, "cannot read it", error) ||
           h5press_fail(error, "attribute '%s': %s", name, error->text);
}

static bool read_attributes(int ncid, int owner, int count, struct h5press_nc_attributes *list,
                            struct h5press_error *error)
{
    list->at = h5press_allocate((size_t)count, sizeof *list->at);
    for (int i = 0; i < count; i++)
        if (!read_attribute(ncid, owner, i, &list->at[list->count++], error))
            return false;
    return true;
}

static bool read_variable(int ncid, int id, struct h5press_nc_variable *variable,
                          struct h5press_error *error)
{
    const char *what = "cannot list the variables";
    if (!h5press_nc_ok(h5press_nc.inq_varndims(ncid, id, &variable->rank), what, error))
        return false;
    bool fits = variable->rank <= H5PRESS_RANK_LIMIT;
    int attributes = 0;
    if (!h5press_nc_ok(h5press_nc.inq_var(ncid, id, variable->name, &variable->type, NULL,
                                          fits ? variable->dimensions : NULL, &attributes),
                       what, error))
        return false;
    if (!fits)
        return h5press_fail(error, "variable '%s' has %d dimensions, and netCDF-4 allows %d",
                            variable->name, variable->rank, H5PRESS_RANK_LIMIT);
    return read_attributes(ncid, id, attributes, &variable->attributes, error) ||
           h5press_fail(error, "variable '%s': %s", variable->name, error->text);
}

bool h5press_schema_read(int ncid, struct h5press_schema *schema, struct h5press_error *error)
{
    int dimensions = 0;
    int variables = 0;
    int attributes = 0;
    int unlimited = -1;
    if (!h5press_nc_ok(h5press_nc.inq(ncid, &dimensions, &variables, &attributes, &unlimited),
                       "cannot list its contents", error))
        return false;
    schema->dimensions = h5press_allocate((size_t)dimensions, sizeof *schema->dimensions);
    schema->variables = h5press_allocate((size_t)variables, sizeof *schema->variables);
    for (int id = 0; id < dimensions; id++) {
        struct h5press_nc_dimension *dimension = &schema->dimensions[schema->dimension_count++];
        dimension->is_unlimited = id == unlimited;
        if (!h5press_nc_ok(h5press_nc.inq_dim(ncid, id, dimension->name, &dimension->length),
                           "cannot list the dimensions", error))
            return false;
    }
    for (int id = 0; id < variables; id++)
        if (!read_variable(ncid, id, &schema->variables[schema->variable_count++], error))
            return false;
    /* netCDF-3 can count records that no variable has. netCDF-4 takes the count from the variables.
     */
    bool has_records = false;
    for (size_t i = 0; i < schema->variable_count; i++)
        has_records |= h5press_is_record_variable(schema, &schema->variables[i]);
    if (unlimited >= 0 && !has_records)
        schema->dimensions[unlimited].length = 0;
    return read_attributes(ncid, NC_GLOBAL, attributes, &schema->attributes, error);
}

static void free_attributes(const struct h5press_nc_attributes *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->at[i].values);
    free(list->at);
}

void h5press_schema_free(struct h5press_schema *schema)
{
    for (size_t i = 0; i < schema->variable_count; i++)
        free_attributes(&schema->variables[i].attributes);
    free_attributes(&schema->attributes);
    free(schema->variables);
    free(schema->dimensions);
}

static bool same_attribute(const struct h5press_nc_attribute *a,
                           const struct h5press_nc_attribute *b)
{
    if (strcmp(a->name, b->name) != 0 || a->type != b->type || a->length != b->length)
        return false;
    return memcmp(a->values, b->values, a->length * h5press_nc_type_size(a->type)) == 0;
}

/* The next attribute that users see, or NULL. */
static const struct h5press_nc_attribute *next_shown(const struct h5press_nc_attributes *list,
                                                     size_t *next)
{
    while (*next < list->count) {
        const struct h5press_nc_attribute *attribute = &list->at[(*next)++];
        if (strcmp(attribute->name, H5PRESS_NC_PROVENANCE) != 0)
            return attribute;
    }
    return NULL;
}

static bool attributes_match(const char *owner, const struct h5press_nc_attributes *a,
                             const struct h5press_nc_attributes *b, struct h5press_error *error)
{
    for (size_t next_a = 0, next_b = 0;;) {
        const struct h5press_nc_attribute *first = next_shown(a, &next_a);
        const struct h5press_nc_attribute *second = next_shown(b, &next_b);
        if (!first && !second)
            return true;
        if (!first || !second || !same_attribute(first, second))
            return h5press_fail(error, "attribute '%s:%s'", owner, (first ? first : second)->name);
    }
}

static bool same_dimension(const struct h5press_nc_dimension *a,
                           const struct h5press_nc_dimension *b)
{
    return strcmp(a->name, b->name) == 0 && a->length == b->length &&
           a->is_unlimited == b->is_unlimited;
}

static bool same_variable(const struct h5press_nc_variable *a, const struct h5press_nc_variable *b)
{
    if (strcmp(a->name, b->name) != 0 || a->type != b->type || a->rank != b->rank)
        return false;
    return memcmp(a->dimensions, b->dimensions, (size_t)a->rank * sizeof *a->dimensions) == 0;
}

bool h5press_schemas_match(const struct h5press_schema *a, const struct h5press_schema *b,
                           struct h5press_error *error)
{
    if (a->dimension_count != b->dimension_count || a->variable_count != b->variable_count)
        return h5press_fail(error, "the number of dimensions or variables");
    for (size_t i = 0; i < a->dimension_count; i++)
        if (!same_dimension(&a->dimensions[i], &b->dimensions[i]))
            return h5press_fail(error, "dimension '%s'", a->dimensions[i].name);
    for (size_t i = 0; i < a->variable_count; i++) {
        const struct h5press_nc_variable *variable = &a->variables[i];
        if (!same_variable(variable, &b->variables[i]))
            return h5press_fail(error, "variable '%s'", variable->name);
        if (!attributes_match(variable->name, &variable->attributes, &b->variables[i].attributes,
                              error))
            return false;
    }
    return attributes_match("", &a->attributes, &b->attributes, error);
}
