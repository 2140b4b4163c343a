/*
 * The sampled chunks are stacked along their first axis, and written to a file in memory with the
 * planned filters. Going through HDF5 makes the trial the same for every codec.
 */
#include "tools/plan/trial.h"

#include "tools/file/dataset_io.h"
#include "tools/rounding/variable.h"

/* A planned chunk may cut across many large chunks of the input. This bounds what is decoded. */
#define MOST_DECODED (16 * MIB)

struct sample {
    uint8_t *values; /* whole chunks; what lies beyond the dataset's edge is zero */
    size_t chunks;
};

static uint64_t cost_of_reading(const struct h5press_dataset *dataset,
                                const struct h5press_box *box)
{
    if (dataset->layout != H5D_CHUNKED)
        return h5press_shape_bytes(dataset, box->count);
    return saturating_product(h5press_count_tiles(box, dataset->chunk),
                              h5press_shape_bytes(dataset, dataset->chunk));
}

static bool take_sample(const struct h5press_dataset *dataset,
                        const struct h5press_dataset_plan *plan, size_t most_chunks,
                        struct sample *sample, struct h5press_error *error)
{
    SCOPED_TILES tiles = {.whole = &dataset->whole, .shape = plan->chunk};
    if (!h5press_mark_written(dataset, &tiles, error))
        return false;
    uint64_t written = h5press_tiles_size(&tiles);
    uint64_t wanted = min_u64(written, most_chunks);
    sample->values = h5press_calloc(wanted, plan->chunk_bytes, error);
    if (!sample->values)
        return false;
    uint64_t allowance = MOST_DECODED;
    for (uint64_t i = 0; i < wanted; i++) {
        uint64_t pick = (uint64_t)((double)i / (double)wanted * (double)written);
        struct h5press_box box = h5press_tiles_at(&tiles, pick);
        uint64_t cost = cost_of_reading(dataset, &box);
        if (cost > allowance)
            break;
        allowance -= cost;
        SCOPED uint8_t *part = h5press_read_new_box(dataset, &box, error);
        if (!part)
            return false;
        struct h5press_box chunk = box;
        memcpy(chunk.count, plan->chunk, sizeof chunk.count);
        h5press_box_copy(sample->values + sample->chunks * plan->chunk_bytes, &chunk, part, &box,
                         &box, dataset->element_size);
        sample->chunks++;
    }
    return true;
}

static bool measure(hid_t file, hid_t type, const struct h5press_dataset_plan *plan,
                    const struct sample *sample, uint64_t *stored, struct h5press_error *error)
{
    struct h5press_dataset_plan codec_only = *plan;
    codec_only.filter_rounds = false;
    codec_only.fletcher32 = false; /* which costs the same with the codec and without */
    SCOPED_ID dcpl = H5Pcreate(H5P_DATASET_CREATE);
    if (!h5press_apply_plan(&codec_only, dcpl, error))
        return false;
    hsize_t shape[H5PRESS_RANK_LIMIT];
    memcpy(shape, plan->chunk, sizeof shape);
    shape[0] *= sample->chunks;
    SCOPED_ID space = H5Screate_simple(plan->whole.rank, shape, NULL);
    SCOPED_ID dataset = H5Dcreate_anon(file, type, space, dcpl, H5P_DEFAULT);
    const char *what = "cannot compress a sample";
    if (!h5press_ok(dataset, what, error) ||
        !h5press_ok(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, sample->values), what,
                    error))
        return false;
    *stored = H5Dget_storage_size(dataset);
    return true;
}

static bool measure_sample(hid_t file, const struct h5press_dataset *dataset,
                           const struct h5press_dataset_plan *plan, struct sample *sample,
                           struct h5press_trial_sizes *sizes, struct h5press_error *error)
{
    SCOPED_ID type = H5Tcopy(dataset->type); /* the original may be committed to the input */
    if (!measure(file, type, plan, sample, &sizes->exact, error))
        return false;
    sizes->raw = sample->chunks * plan->chunk_bytes;
    sizes->rounded = sizes->exact;
    if (!h5press_plan_rounds(plan))
        return true;
    struct h5press_variable variable = h5press_read_variable(dataset);
    for (size_t at = 0; at < sizes->raw; at += plan->chunk_bytes)
        h5press_round_values(&variable, plan->rounding, sample->values + at, plan->chunk_bytes);
    return measure(file, type, plan, sample, &sizes->rounded, error);
}

bool h5press_try_plan(hid_t *file, const struct h5press_dataset *dataset,
                      const struct h5press_dataset_plan *plan, size_t most_chunks,
                      struct h5press_trial_sizes *sizes, struct h5press_error *error)
{
    *sizes = (struct h5press_trial_sizes){0};
    if (*file < 0)
        *file = h5press_create_in_memory(H5P_DEFAULT, 64 * KIB, error);
    if (*file < 0)
        return false;
    struct sample sample = {0};
    bool ok = take_sample(dataset, plan, most_chunks, &sample, error);
    if (ok && sample.chunks > 0)
        ok = measure_sample(*file, dataset, plan, &sample, sizes, error);
    free(sample.values);
    return ok;
}
