#include "tools/rounding/variable.h"

#include "filters/catalogue.h"
#include "tools/file/attributes.h"
#include "tools/file/dataset_io.h"

/* A marker of the dataset's own complex or array type, such as netCDF's _FillValue. */
static void note_parts(struct h5press_variable *variable, const struct h5press_dataset *dataset,
                       const char *name)
{
    const struct h5press_parts *floats = &dataset->floats;
    SCOPED_ID attribute = H5Aopen(dataset->id, name, H5P_DEFAULT);
    SCOPED_ID type = H5Aget_type(attribute);
    SCOPED_ID space = H5Aget_space(attribute);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    if (count <= 0 || H5Tget_class(type) != H5Tget_class(dataset->type))
        return;
    struct h5press_error ignored; /* copying or comparing the attribute reports it */
    SCOPED uint8_t *values = h5press_calloc((size_t)count, dataset->element_size, &ignored);
    if (!values || H5Aread(attribute, dataset->type, values) < 0)
        return;
    for (size_t i = 0; i < (size_t)count * floats->count; i++) {
        const struct h5press_element *part = &floats->at[i % COUNT_OF(floats->at)];
        double value = h5press_float_at(part, values, i);
        if (value != 0 && value != ieee_value(part->fill, part->size))
            h5press_variable_note_number(variable, name, i, value, false);
    }
}

static void note_attribute(struct h5press_variable *variable, const struct h5press_dataset *dataset,
                           const char *name)
{
    enum h5press_statement statement = h5press_attribute_states(name);
    if (statement == H5PRESS_STATES_NOTHING)
        return;
    if (statement == H5PRESS_STATES_MISSING && dataset->element.kind != H5PRESS_FLOAT)
        note_parts(variable, dataset, name);
    SCOPED_NUMBERS numbers = h5press_read_numbers(dataset->id, name);
    for (size_t i = 0; i < numbers.count; i++)
        h5press_variable_note_number(variable, name, i, numbers.at[i], numbers.is_float32);
    SCOPED_TEXTS texts = {0};
    if (numbers.count == 0)
        h5press_attribute_texts(dataset->id, name, &texts);
    for (size_t i = 0; i < texts.count; i++)
        h5press_variable_note_text(variable, name, texts.at[i]);
}

struct h5press_variable h5press_read_variable(const struct h5press_dataset *dataset)
{
    struct h5press_variable variable = h5press_variable_of(
        dataset->floats, h5press_fill_status(dataset) == H5D_FILL_VALUE_USER_DEFINED);
    SCOPED_TEXTS names = {0};
    bool ordered = false;
    struct h5press_error ignored; /* copying or comparing the attributes reports it */
    if (dataset->floats.count > 0 && !dataset->lacks_attributes)
        h5press_list_attributes(dataset->id, &names, &ordered, &ignored);
    for (size_t i = 0; i < names.count; i++)
        note_attribute(&variable, dataset, names.at[i]);
    return variable;
}

struct h5press_steps h5press_filter_steps(const struct h5press_dataset *dataset)
{
    struct h5press_steps steps = {0};
    struct h5press_error ignored;
    for (unsigned i = 0; dataset->floats.count > 0 && i < dataset->pipeline.count; i++) {
        const struct h5press_stage *stage = &dataset->pipeline.stages[i];
        const struct h5press_filter *filter = h5press_find_filter(stage->id);
        if (!filter || !filter->rounding)
            continue;
        struct h5press_rounding step = filter->rounding(stage->values.at, stage->values.count);
        if (dataset->element.kind != H5PRESS_FLOAT)
            step = h5press_rounding_of_parts(step);
        if (!h5press_changes_nothing(step, dataset->floats.at[0].size) &&
            h5press_rounding_check(step, &ignored))
            h5press_steps_add(&steps, step);
    }
    return steps;
}
