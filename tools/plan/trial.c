#include "tools/plan/trial.h"

#include "common/os/process.h"
#include "tools/stream/sampler.h"

/* A planned chunk may cut across many large chunks of the input. This bounds what is decoded. */
#define MOST_DECODED (16 * MIB)

bool h5press_try_specimen(hid_t *file, const struct h5press_specimen *specimen,
                          struct h5press_cost *cost, struct h5press_error *error)
{
    if (*file < 0 && (*file = h5press_create_in_memory(H5P_DEFAULT, 4 * MIB, error)) < 0)
        return false;
    hid_t type = specimen->type;
    /* Without a cache, the filters run within the calls that are timed. */
    SCOPED_ID dapl = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(dapl, 0, 0, 1);
    SCOPED_ID space = H5Screate_simple(specimen->rank, specimen->shape, NULL);
    SCOPED_ID dataset = H5Dcreate_anon(*file, type, space, specimen->dcpl, dapl);
    const char *what = "cannot compress a sample";
    double start = h5press_os_seconds();
    if (!h5press_ok(dataset, what, error) ||
        !h5press_ok(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, specimen->values), what,
                    error))
        return false;
    double middle = h5press_os_seconds();
    if (specimen->read_back &&
        !h5press_ok(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, specimen->read_back),
                    "cannot decompress a sample", error))
        return false;
    cost->reading += h5press_os_seconds() - middle;
    cost->writing += middle - start;
    cost->stored += H5Dget_storage_size(dataset);
    return true;
}

bool h5press_try_gzip(const uint8_t *values, size_t bytes, size_t element_size, int level,
                      bool shuffles, uint64_t *stored, struct h5press_error *error)
{
    struct h5press_pipeline pipeline = {.count = 2};
    pipeline.stages[0].id = H5PRESS_ID_SHUFFLE;
    pipeline.stages[0].values.at[0] = (unsigned)element_size;
    pipeline.stages[1].id = H5PRESS_ID_GZIP;
    pipeline.stages[1].values.at[0] = (unsigned)level;
    pipeline.stages[0].values.count = pipeline.stages[1].values.count = 1;
    uint32_t skipped_stages = shuffles ? 0 : 1;
    struct h5press_buffer buffer = {
        .data = h5press_calloc(1, bytes, error), .size = bytes, .capacity = bytes};
    if (!buffer.data)
        return false;
    memcpy(buffer.data, values, bytes);
    bool ok = h5press_pipeline_run(&pipeline, H5PRESS_ENCODE, skipped_stages, &buffer, error);
    *stored += buffer.size;
    free(buffer.data);
    return ok;
}

static uint64_t cost_of_reading(const struct h5press_dataset *dataset,
                                const struct h5press_box *box)
{
    if (dataset->layout != H5D_CHUNKED)
        return h5press_shape_bytes(dataset, box->count);
    return saturating_product(h5press_count_tiles(box, dataset->chunk),
                              h5press_shape_bytes(dataset, dataset->chunk));
}

/* The sampled chunks are stacked along their first axis, with zeros beyond the dataset's edge. */
bool h5press_try_plan(hid_t *file, const struct h5press_dataset *dataset,
                      const struct h5press_variable *variable,
                      const struct h5press_dataset_plan *plan, size_t most_chunks,
                      struct h5press_trial_sizes *sizes, struct h5press_error *error)
{
    SCOPED_SAMPLER sampler = {0};
    if (!h5press_sampler_open(&sampler, dataset, plan->chunk, error))
        return false;
    *sizes = (struct h5press_trial_sizes){0};
    uint64_t wanted = min_u64(sampler.count, most_chunks);
    SCOPED uint8_t *values = h5press_calloc(wanted, plan->chunk_bytes, error);
    if (!values)
        return false;
    for (uint64_t i = 0, allowance = MOST_DECODED; i < wanted; i++) {
        uint64_t pick = h5press_sampler_pick(&sampler, (double)i, wanted);
        struct h5press_box chunk = h5press_tiles_at(&sampler.tiles, pick);
        uint64_t decoded = cost_of_reading(dataset, &chunk);
        if (decoded > allowance)
            break;
        allowance -= decoded;
        if (!h5press_sampler_read(&sampler, pick, error))
            return false;
        memcpy(chunk.count, plan->chunk, sizeof chunk.count);
        h5press_box_copy(values + sizes->raw, &chunk, sampler.values, &sampler.box, &sampler.box,
                         dataset->element_size);
        if (h5press_plan_rounds(plan))
            h5press_round_values(variable, plan->rounding, values + sizes->raw, plan->chunk_bytes);
        sizes->raw += plan->chunk_bytes;
    }
    if (sizes->raw == 0)
        return true;
    if (plan->codec.recipe == h5press_default_compression().recipe) {
        for (uint64_t at = 0; at < sizes->raw; at += plan->chunk_bytes)
            if (!h5press_try_gzip(values + at, plan->chunk_bytes, dataset->element_size,
                                  plan->codec.level, !plan->skips_shuffle, &sizes->stored, error))
                return false;
        return true;
    }

    struct h5press_dataset_plan codec_only = *plan;
    codec_only.filter_rounds = false;
    codec_only.fletcher32 = false; /* which costs the same with the codec and without */
    SCOPED_ID dcpl = H5Pcreate(H5P_DATASET_CREATE);
    SCOPED_ID type = H5Tcopy(dataset->type); /* the original may be committed to the input */
    sampler.shape[0] *= sizes->raw / plan->chunk_bytes;
    struct h5press_specimen specimen = {type, dcpl, plan->whole.rank, sampler.shape, values, NULL};
    struct h5press_cost cost = {0};
    bool ok = h5press_apply_plan(&codec_only, dcpl, error) &&
              h5press_try_specimen(file, &specimen, &cost, error);
    sizes->stored = cost.stored;
    return ok;
}
