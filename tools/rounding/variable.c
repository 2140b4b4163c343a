#include "tools/rounding/variable.h"

#include "tools/file/attributes.h"
#include "tools/file/dataset_io.h"

/* Smaller chunks are surveyed several at a time. */
#define SMALLEST_BLOCK (256 * KIB)

/* A marker of the dataset's own complex or array type, such as netCDF's _FillValue. */
static void note_parts(struct h5press_variable *variable,
                       const struct h5press_open_dataset *dataset, const char *name)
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

static void note_attribute(struct h5press_variable *variable,
                           const struct h5press_open_dataset *dataset, const char *name)
{
    enum h5press_statement statement = h5press_attribute_states(name);
    if (statement == H5PRESS_STATES_NOTHING)
        return;
    if (statement == H5PRESS_STATES_MISSING && dataset->element.kind != H5PRESS_FLOAT)
        note_parts(variable, dataset, name);
    SCOPED_NUMBERS numbers = h5press_read_numbers(dataset->id, name);
    for (size_t i = 0; i < numbers.count; i++)
        h5press_variable_note_number(variable, name, i, numbers.at[i], numbers.is_float32);
    SCOPED_NAMES texts = {0};
    if (numbers.count == 0)
        h5press_attribute_texts(dataset->id, name, &texts);
    for (size_t i = 0; i < texts.count; i++)
        h5press_variable_note_text(variable, name, texts.at[i]);
}

struct h5press_variable h5press_read_variable(const struct h5press_open_dataset *dataset)
{
    struct h5press_variable variable = h5press_variable_of(
        dataset->floats, h5press_fill_status(dataset) == H5D_FILL_VALUE_USER_DEFINED);
    SCOPED_NAMES names = {0};
    bool ordered = false;
    struct h5press_error ignored; /* copying or comparing the attributes reports it */
    if (dataset->floats.count > 0)
        h5press_list_attributes(dataset->id, &names, &ordered, &ignored);
    for (size_t i = 0; i < names.count; i++)
        note_attribute(&variable, dataset, names.at[i]);
    return variable;
}

struct h5press_steps h5press_filter_steps(const struct h5press_open_dataset *dataset)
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

static size_t element_bytes(const struct h5press_variable *variable)
{
    return variable->floats.count * variable->floats.at[0].size;
}

bool h5press_round_batch(const struct h5press_variable *variable, struct h5press_rounding rounding,
                         const hsize_t *tile_shape, const struct h5press_box *box, uint8_t *values,
                         struct h5press_error *error)
{
    size_t size = element_bytes(variable);
    SCOPED uint8_t *apart = NULL;
    struct h5press_box tile;
    for (bool more = h5press_first_tile(box, tile_shape, &tile); more;
         more = h5press_next_tile(box, &tile)) {
        struct h5press_box part = h5press_box_intersect(box, &tile);
        size_t bytes = h5press_volume(part.rank, part.count) * size;
        if (h5press_box_is_run(box, &part)) {
            h5press_round_values(variable, rounding, values + h5press_box_offset(box, &part) * size,
                                 bytes);
            continue;
        }
        if (!apart && !(apart = h5press_calloc(h5press_volume(box->rank, tile_shape), size, error)))
            return false;
        h5press_box_copy(apart, &part, values, box, &part, size);
        h5press_round_values(variable, rounding, apart, bytes);
        h5press_box_copy(values, box, apart, &part, &part, size);
    }
    return true;
}

static bool find_blocks(struct h5press_block_reader *reader)
{
    const struct h5press_open_dataset *dataset = reader->dataset;
    if (reader->tiles.whole)
        return true;
    memcpy(reader->shape, dataset->chunk, sizeof reader->shape);
    for (int axis = dataset->whole.rank - 1; axis >= 0; axis--) {
        uint64_t fitting = SMALLEST_BLOCK / h5press_shape_bytes(dataset, reader->shape);
        uint64_t chunks = divide_up(dataset->whole.count[axis], reader->shape[axis]);
        reader->shape[axis] *= max_u64(1, min_u64(fitting, chunks));
    }
    reader->tiles = (struct h5press_tiles){.whole = &dataset->whole, .shape = reader->shape};
    return h5press_mark_written(dataset, &reader->tiles, reader->error);
}

static bool count_blocks(void *context, uint64_t *blocks, uint64_t *bytes)
{
    struct h5press_block_reader *reader = context;
    if (!find_blocks(reader))
        return false;
    *blocks = h5press_tiles_size(&reader->tiles);
    *bytes = h5press_shape_bytes(reader->dataset, reader->shape);
    return true;
}

static bool survey_block(void *context, uint64_t index, struct h5press_survey *survey)
{
    const struct h5press_block_reader *reader = context;
    struct h5press_box box = h5press_tiles_at(&reader->tiles, index);
    SCOPED uint8_t *values = h5press_read_new_box(reader->dataset, &box, reader->error);
    struct h5press_block block = {values, box.rank, {0}};
    for (int axis = 0; axis < box.rank; axis++)
        block.shape[axis] = box.count[axis];
    if (values)
        h5press_survey_add(survey, &block);
    return values != NULL;
}

static bool add_to_ends(void *context, const struct h5press_batch *batch,
                        struct h5press_error *error)
{
    (void)error;
    const struct h5press_block_reader *reader = context;
    h5press_add_data_to_ends(reader->variable, batch->values,
                             h5press_shape_bytes(reader->dataset, batch->box.count), reader->ends);
    return true;
}

static bool find_ends(void *context, struct h5press_ends *ends)
{
    struct h5press_block_reader *reader = context;
    const struct h5press_open_dataset *dataset = reader->dataset;
    reader->ends = ends;
    SCOPED_TILES chunks = {.whole = &dataset->whole, .shape = dataset->chunk};
    if (!h5press_mark_written(dataset, &chunks, reader->error))
        return false;
    struct h5press_resources unreported = *reader->resources;
    unreported.progress = NULL;
    struct h5press_walk walk = {dataset, &chunks, false, add_to_ends, reader};
    if (chunks.all)
        return h5press_walk(&walk, &unreported, reader->error);
    /* A walk's batches would take in the gaps between written chunks, which hold no data. */
    for (uint64_t i = 0; i < chunks.count; i++) {
        struct h5press_batch batch = {.box = h5press_tiles_at(&chunks, i)};
        SCOPED uint8_t *values = h5press_read_new_box(dataset, &batch.box, reader->error);
        batch.values = values;
        if (!values)
            return false;
        add_to_ends(reader, &batch, reader->error);
    }
    return true;
}

struct h5press_blocks h5press_blocks_of(struct h5press_block_reader *reader)
{
    return (struct h5press_blocks){reader, count_blocks, survey_block, find_ends};
}

void h5press_block_reader_free(struct h5press_block_reader *reader)
{
    h5press_tiles_free(&reader->tiles);
}
