#include "tools/stream/rounding.h"

/* Smaller chunks are surveyed several at a time. */
#define SMALLEST_BLOCK (256 * KIB)

bool h5press_round_batch(const struct h5press_variable *variable, struct h5press_rounding rounding,
                         const hsize_t *tile_shape, const struct h5press_box *box, uint8_t *values,
                         struct h5press_error *error)
{
    size_t size = variable->floats.count * variable->floats.at[0].size;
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

static bool count_blocks(void *context, uint64_t *blocks, uint64_t *bytes)
{
    struct h5press_block_reader *reader = context;
    const struct h5press_dataset *dataset = reader->dataset;
    hsize_t shape[H5PRESS_RANK_LIMIT];
    memcpy(shape, dataset->chunk, sizeof shape);
    for (int axis = dataset->whole.rank - 1; axis >= 0; axis--) {
        uint64_t fitting = SMALLEST_BLOCK / h5press_shape_bytes(dataset, shape);
        uint64_t chunks = divide_up(dataset->whole.count[axis], shape[axis]);
        shape[axis] *= max_u64(1, min_u64(fitting, chunks));
    }
    bool ok = reader->sampler->dataset ||
              h5press_sampler_open(reader->sampler, dataset, shape, reader->error);
    *blocks = reader->sampler->count;
    *bytes = h5press_shape_bytes(dataset, shape);
    return ok;
}

static bool survey_block(void *context, uint64_t index, struct h5press_survey *survey)
{
    struct h5press_block_reader *reader = context;
    if (!h5press_sampler_read(reader->sampler, index, reader->error))
        return false;
    struct h5press_block block = {reader->sampler->values, reader->sampler->box.rank, {0}};
    for (int axis = 0; axis < block.rank; axis++)
        block.shape[axis] = reader->sampler->box.count[axis];
    h5press_survey_add(survey, &block);
    return true;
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
    const struct h5press_dataset *dataset = reader->dataset;
    reader->ends = ends;
    SCOPED_SAMPLER chunks = {0};
    if (!h5press_sampler_open(&chunks, dataset, dataset->chunk, reader->error))
        return false;
    struct h5press_resources unreported = *reader->resources;
    unreported.progress = NULL;
    struct h5press_walk walk = {dataset, &chunks.tiles, false, add_to_ends, reader};
    if (chunks.tiles.all)
        return h5press_walk(&walk, &unreported, reader->error);
    /* A walk's batches would take in the gaps between written chunks, which hold no data. */
    for (uint64_t i = 0; i < chunks.count; i++) {
        if (!h5press_sampler_read(&chunks, i, reader->error))
            return false;
        h5press_add_data_to_ends(reader->variable, chunks.values,
                                 h5press_shape_bytes(dataset, chunks.box.count), ends);
    }
    return true;
}

struct h5press_blocks h5press_blocks_of(struct h5press_block_reader *reader)
{
    return (struct h5press_blocks){reader, count_blocks, survey_block, find_ends};
}
