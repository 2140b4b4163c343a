/*
 * Where no codec is named, a sample decides between gzip with shuffle, gzip without, and the
 * filters that the dataset has.
 */
#include "lib/rules/decide.h"
#include "tools/file/dataset_io.h"
#include "tools/plan/plan_steps.h"
#include "tools/plan/trial.h"
#include "tools/stream/sampler.h"

#include <math.h>

/* Shuffle is judged on strips of the sample: an eighth of the dataset, within these limits. */
#define LONGEST_STRIP (64 * KIB)
#define LEAST_IN_STRIPS (32 * KIB) /* or a quarter of a small dataset */
#define MOST_IN_STRIPS (512 * KIB)
/* The present filters are judged on whole chunks: likewise. */
#define LEAST_IN_CHUNKS (256 * KIB)
#define MOST_DECODED (16 * MIB)

enum { PARTS = 8, FEWEST_TILES = 4, MOST_TILES = 64, STRIPS_FOR_ONE_TRIED_FIRST = 4 };
enum { CHECKSUM_BYTES = 4, COPIES_OF_A_CHUNK = 5 };

/* A smaller gain may be the sample's error, and would make files of one series differ by chance. */
static const double clear_gain = 0.03;
/* Shuffle usually wins. If it saves this share of a few strips' size, the rest are not tried. */
static const double wide_lead = 0.06;

struct sample {
    uint8_t *values; /* tile after tile */
    uint64_t bytes;
    uint64_t tiles;
    uint64_t written_tiles; /* of the whole dataset */
    uint64_t stored;        /* what the tiles take in the input, if they are its chunks */
};

static void free_sample(struct sample *sample)
{
    free(sample->values);
}

static uint64_t part_of(const struct h5press_dataset_plan *plan, uint64_t least, uint64_t most)
{
    return min_u64(max_u64(plan->bytes / PARTS, least), most);
}

static uint64_t bytes_in_strips(const struct h5press_dataset_plan *plan)
{
    uint64_t least = min_u64(max_u64(plan->bytes / 4, H5PRESS_TINY), LEAST_IN_STRIPS);
    return part_of(plan, least, MOST_IN_STRIPS);
}

/* Whether a copy would take the stored chunks as they are, so that no value is encoded again. */
static bool can_keep_filters(const struct h5press_subject *subject)
{
    const struct h5press_dataset *dataset = subject->dataset;
    return h5press_had_codec(subject->plan) && !h5press_plan_rounds(subject->plan) &&
           !h5press_changes_chunks(subject) && !h5press_keep_filters(dataset).need_plugin &&
           !h5press_has_nbit_hazard(dataset) &&
           h5press_copy_would_be_alike(subject->trial_file, dataset);
}

/* A strip's worth of a planned chunk, within one chunk of the input. */
static void choose_piece(const struct h5press_subject *subject, hsize_t *shape)
{
    const struct h5press_dataset *dataset = subject->dataset;
    bool is_decoded = dataset->pipeline.count > 0;
    uint64_t room = max_u64(1, LONGEST_STRIP / dataset->element_size);
    for (int axis = dataset->whole.rank - 1; axis >= 0; axis--) {
        uint64_t most = is_decoded ? dataset->chunk[axis] : dataset->whole.count[axis];
        shape[axis] = max_u64(1, min_u64(min_u64(subject->plan->chunk[axis], most), room));
        room /= shape[axis];
    }
}

/* How many tiles to read. None if even one would take too much memory, or time for a mere piece. */
static uint64_t count_affordable(const struct h5press_subject *subject, uint64_t tile_bytes,
                                 bool whole_chunks)
{
    const struct h5press_dataset_plan *plan = subject->plan;
    uint64_t decoded = plan->input_filters ? plan->input_chunk_bytes : tile_bytes;
    if (decoded > subject->resources->memory / COPIES_OF_A_CHUNK)
        return 0;
    uint64_t wanted =
        whole_chunks ? part_of(plan, LEAST_IN_CHUNKS, MOST_DECODED) : bytes_in_strips(plan);
    uint64_t tiles = min_u64(max_u64(divide_up(wanted, tile_bytes), FEWEST_TILES), MOST_TILES);
    uint64_t allowance = min_u64(MOST_DECODED, subject->resources->memory / COPIES_OF_A_CHUNK);
    return min_u64(tiles, max_u64(allowance / decoded, whole_chunks));
}

static bool take_sample(const struct h5press_subject *subject, bool whole_chunks,
                        struct sample *sample, struct h5press_error *error)
{
    const struct h5press_dataset *dataset = subject->dataset;
    hsize_t shape[H5PRESS_RANK_LIMIT];
    memcpy(shape, dataset->chunk, sizeof shape);
    if (!whole_chunks)
        choose_piece(subject, shape);
    uint64_t tile_bytes = h5press_shape_bytes(dataset, shape);
    SCOPED_SAMPLER sampler = {0};
    if (!h5press_sampler_open(&sampler, dataset, shape, error))
        return false;
    sample->written_tiles = sampler.count;
    sample->tiles = min_u64(sampler.count, count_affordable(subject, tile_bytes, whole_chunks));
    if (sample->tiles == 0)
        return true;
    sample->values = h5press_calloc(sample->tiles, tile_bytes, error);
    if (!sample->values)
        return false;
    for (uint64_t i = 0; i < sample->tiles; i++) {
        double place = (double)i + h5press_place_in_part(i, 0.5);
        if (!h5press_sampler_read(&sampler, h5press_sampler_pick(&sampler, place, sample->tiles),
                                  error))
            return false;
        struct h5press_box tile = sampler.box;
        if (whole_chunks) {
            memcpy(tile.count, shape, sizeof shape);
            sample->stored += h5press_stored_chunk_bytes(dataset, tile.start);
        }
        uint8_t *values = sample->values + sample->bytes;
        uint64_t bytes = h5press_shape_bytes(dataset, tile.count);
        h5press_box_copy(values, &tile, sampler.values, &sampler.box, &sampler.box,
                         dataset->element_size);
        if (h5press_plan_rounds(subject->plan))
            h5press_round_values(subject->variable, subject->plan->rounding, values, bytes);
        sample->bytes += bytes;
    }
    return true;
}

/* Compresses `count` strips of `length` bytes, spread evenly over the sample, each by itself. */
static bool compress_strips(const struct h5press_subject *subject, const struct sample *sample,
                            uint64_t count, uint64_t length, bool shuffles, uint64_t *stored,
                            struct h5press_error *error)
{
    uint64_t places = sample->bytes / length;
    *stored = 0;
    for (uint64_t i = 0; i < count; i++) {
        const uint8_t *strip = sample->values + (2 * i + 1) * places / (2 * count) * length;
        if (!h5press_try_gzip(strip, length, subject->dataset->element_size,
                              subject->plan->codec.level, shuffles, stored, error))
            return false;
    }
    return true;
}

/* What is left of the strips' size, with shuffle and without. */
struct shares {
    double shuffled;
    double plain;
};

static bool try_shuffle(const struct h5press_subject *subject, const struct sample *sample,
                        uint64_t count, uint64_t length, struct shares *shares,
                        struct h5press_error *error)
{
    uint64_t shuffled = 0;
    uint64_t plain = UINT64_MAX;
    if (!compress_strips(subject, sample, count, length, true, &shuffled, error) ||
        (subject->dataset->element_size > 1 &&
         !compress_strips(subject, sample, count, length, false, &plain, error)))
        return false;
    double raw = (double)(count * length);
    *shares = (struct shares){(double)shuffled / raw, (double)plain / raw};
    return true;
}

static bool choose_shuffle(const struct h5press_subject *subject, const struct sample *sample,
                           double *share, struct h5press_error *error)
{
    struct h5press_dataset_plan *plan = subject->plan;
    size_t size = subject->dataset->element_size;
    uint64_t wanted = min_u64(bytes_in_strips(plan), sample->bytes);
    uint64_t length = min_u64(min_u64(plan->chunk_bytes, LONGEST_STRIP), wanted);
    length = max_u64(length / size, 1) * size;
    uint64_t count = max_u64(wanted / length, 1);
    uint64_t few = size > 1 ? divide_up(count, STRIPS_FOR_ONE_TRIED_FIRST) : count;
    struct shares shares;
    if (!try_shuffle(subject, sample, few, length, &shares, error))
        return false;
    bool is_settled = few == count || shares.plain - shares.shuffled > wide_lead;
    if (!is_settled && !try_shuffle(subject, sample, count, length, &shares, error))
        return false;
    plan->skips_shuffle = shares.plain < (1 - clear_gain) * shares.shuffled;
    *share = plan->skips_shuffle ? shares.plain : shares.shuffled;
    return true;
}

/* The sample is of whole chunks. Unless it has them all, the gain must be clear. */
static bool try_against_present(const struct h5press_subject *subject, const struct sample *sample,
                                bool *gains, struct h5press_error *error)
{
    const struct h5press_dataset_plan *plan = subject->plan;
    uint64_t stored = 0;
    if (!compress_strips(subject, sample, sample->tiles, plan->chunk_bytes, !plan->skips_shuffle,
                         &stored, error))
        return false;
    stored = min_u64(stored, plan->chunk_bytes < H5PRESS_TINY ? sample->bytes : UINT64_MAX);
    stored += plan->fletcher32 ? sample->tiles * CHECKSUM_BYTES : 0;
    double scale = (double)sample->written_tiles / (double)sample->tiles;
    double saved = scale * ((double)sample->stored - (double)stored);
    double present =
        fmax(scale * (double)sample->stored, (double)h5press_stored_bytes(subject->dataset));
    double doubt = sample->tiles < sample->written_tiles ? clear_gain * present : 0;
    *gains = saved > H5PRESS_DESCRIPTION_BYTES + doubt;
    return true;
}

bool h5press_plan_default_filters(const struct h5press_subject *subject, double *share,
                                  struct h5press_error *error)
{
    struct h5press_dataset_plan *plan = subject->plan;
    bool can_keep = can_keep_filters(subject);
    __attribute__((cleanup(free_sample))) struct sample sample = {0};
    if (!take_sample(subject, can_keep, &sample, error))
        return false;
    bool gains = false;
    if (sample.tiles > 0 && (!choose_shuffle(subject, &sample, share, error) ||
                             (can_keep && !try_against_present(subject, &sample, &gains, error))))
        return false;
    if (can_keep && !gains) {
        plan->kept = h5press_keep_filters(subject->dataset);
        plan->codec = (struct h5press_compression){0};
        plan->fletcher32 = plan->skips_shuffle = false;
    }
    return true;
}
