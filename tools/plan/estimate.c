#include "tools/plan/estimate.h"

#include "lib/rules/decide.h"
#include "tools/file/file_format.h"
#include "tools/plan/trial.h"
#include "tools/rounding/variable.h"
#include "tools/stream/sampler.h"

#define SAMPLE_BYTES (8 * MIB)
#define LARGEST_PIECE (2 * MIB)
/* Of the input, for all pieces of a dataset. One piece is read whatever it costs. */
#define MOST_DECODED (128 * MIB)

enum { MOST_PIECES = 64, SUPERBLOCK_BYTES = 96, INDEX_NODE_BYTES = 2600, INDEX_ENTRY_BYTES = 48 };

static uint64_t cost_of_piece(const struct h5press_dataset *dataset, const hsize_t *shape)
{
    hsize_t decoded[H5PRESS_RANK_LIMIT];
    for (int axis = 0; axis < dataset->whole.rank; axis++) {
        hsize_t unit = dataset->layout == H5D_CHUNKED ? dataset->chunk[axis] : 1;
        decoded[axis] = divide_up(shape[axis], unit) * unit;
    }
    return h5press_shape_bytes(dataset, decoded);
}

/* A piece is a planned chunk, cut down if it is large or lies across many chunks of the input. */
static void choose_piece(const struct h5press_dataset *dataset, hsize_t *shape)
{
    int rank = dataset->whole.rank;
    for (int axis = 0; axis < rank; axis++)
        while (shape[axis] > dataset->chunk[axis] && cost_of_piece(dataset, shape) > MOST_DECODED)
            shape[axis] = max_u64(shape[axis] / 2, dataset->chunk[axis]);
    for (int axis = 0; axis < rank; axis++)
        while (shape[axis] > 1 && h5press_shape_bytes(dataset, shape) > LARGEST_PIECE)
            shape[axis] = divide_up(shape[axis], 2);
}

/* What the plan's filters leave of each byte. */
static bool sample_share(hid_t *trial_file, const struct h5press_dataset *dataset,
                         const struct h5press_dataset_plan *plan, double *share,
                         struct h5press_error *error)
{
    struct h5press_dataset_plan piece = *plan;
    piece.filter_rounds = false;
    choose_piece(dataset, piece.chunk);
    SCOPED_SAMPLER sampler = {0};
    if (!h5press_sampler_open(&sampler, dataset, piece.chunk, error))
        return false;
    uint64_t affordable = min_u64(SAMPLE_BYTES / h5press_shape_bytes(dataset, piece.chunk),
                                  MOST_DECODED / cost_of_piece(dataset, piece.chunk));
    uint64_t wanted = min_u64(min_u64(sampler.count, MOST_PIECES), max_u64(affordable, 1));
    struct h5press_variable variable = h5press_read_variable(dataset);
    SCOPED_ID type = H5Tcopy(dataset->type); /* the original may be committed to the input */
    struct h5press_cost cost = {0};
    uint64_t raw = 0;
    for (uint64_t i = 0; i < wanted; i++) {
        double place = (double)i + h5press_place_in_part(i, 0);
        if (!h5press_sampler_read(&sampler, h5press_sampler_pick(&sampler, place, wanted), error))
            return false;
        uint64_t bytes = h5press_shape_bytes(dataset, sampler.box.count);
        if (h5press_plan_rounds(plan))
            h5press_round_values(&variable, plan->rounding, sampler.values, bytes);
        memcpy(piece.chunk, sampler.box.count, sizeof piece.chunk);
        SCOPED_ID dcpl = H5Pcreate(H5P_DATASET_CREATE);
        struct h5press_specimen specimen = {type,        dcpl,           plan->whole.rank,
                                            piece.chunk, sampler.values, NULL};
        if (!h5press_apply_plan(&piece, dcpl, error) ||
            (plan->kept.any && !h5press_copy_filters(dataset, dcpl, error)) ||
            !h5press_try_specimen(trial_file, &specimen, &cost, error))
            return false;
        raw += bytes;
    }
    *share = (double)cost.stored / (double)max_u64(raw, 1);
    return true;
}

bool h5press_estimate_dataset(hid_t *trial_file, const struct h5press_dataset *dataset,
                              const struct h5press_dataset_plan *plan,
                              struct h5press_dataset_size *estimate, struct h5press_error *error)
{
    *estimate = (struct h5press_dataset_size){0};
    if (plan->bytes == 0)
        return true;
    uint64_t stored = h5press_stored_bytes(dataset);
    if (!plan->chunked) {
        estimate->bytes = dataset->has_pointers || stored == 0 ? stored : plan->bytes;
        return true;
    }
    SCOPED_SAMPLER chunks = {0};
    if (!h5press_sampler_open(&chunks, dataset, plan->chunk, error))
        return false;
    estimate->chunks = chunks.count;
    estimate->bytes = saturating_product(chunks.count, plan->chunk_bytes);
    bool stays =
        plan->kept.any && !h5press_plan_rounds(plan) &&
        memcmp(plan->chunk, dataset->chunk, (size_t)plan->whole.rank * sizeof *plan->chunk) == 0;
    if (stays || dataset->has_pointers) {
        estimate->bytes = stored;
    } else if (h5press_plan_encodes(plan)) {
        double share = 0;
        if (!sample_share(trial_file, dataset, plan, &share, error))
            return false;
        estimate->bytes = (uint64_t)(share * (double)min_u64(estimate->bytes, plan->bytes));
    }
    return true;
}

static uint64_t index_bytes(uint64_t chunks)
{
    return chunks ? max_u64(INDEX_NODE_BYTES, chunks * INDEX_ENTRY_BYTES) : 0;
}

bool h5press_estimate_file(const struct h5press_inventory *inventory,
                           const struct h5press_dataset_plan *plans, uint64_t input_bytes,
                           uint64_t page_size, uint64_t *bytes, struct h5press_error *error)
{
    SCOPED_ID trial_file = H5I_INVALID_HID;
    uint64_t values = 0;
    uint64_t metadata = SUPERBLOCK_BYTES + h5press_user_block_of(inventory->file);
    uint64_t indexes_before = 0;
    uint64_t indexes_after = 0;
    uint64_t not_values = input_bytes;
    bool has_heap = false;
    for (size_t i = 0; i < inventory->count; i++) {
        const struct h5press_object *object = &inventory->objects[i];
        metadata += h5press_metadata_of(inventory->file, object->path).bytes;
        if (object->type != H5O_TYPE_DATASET)
            continue;
        SCOPED_DATASET dataset = {0};
        struct h5press_dataset_size estimate;
        if (!h5press_dataset_open_listed(inventory, i, NULL, &dataset, error) ||
            !h5press_estimate_dataset(&trial_file, &dataset, &plans[i], &estimate, error))
            return h5press_blame(object, error);
        hsize_t chunks = 0;
        if (dataset.layout == H5D_CHUNKED && !dataset.classic)
            H5Dget_num_chunks(dataset.id, dataset.space, &chunks);
        indexes_before += index_bytes(chunks);
        indexes_after += index_bytes(estimate.chunks);
        if (dataset.layout == H5D_COMPACT || dataset.is_elsewhere)
            continue;
        values += estimate.bytes;
        not_values -= min_u64(not_values, h5press_stored_bytes(&dataset));
        has_heap |= dataset.has_pointers;
    }
    /* HDF5 does not tell the size of the heaps that hold variable-length values. */
    if (has_heap)
        metadata = max_u64(metadata, not_values);
    metadata += indexes_after;
    metadata -= min_u64(metadata, indexes_before);
    uint64_t unit = max_u64(page_size, 1);
    *bytes = (divide_up(values, unit) + divide_up(metadata, unit)) * unit;
    return true;
}
