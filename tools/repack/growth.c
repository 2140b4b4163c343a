/*
 * Why an output is larger than its input. Each dataset's values and metadata are compared in the
 * two files, and what they gained is put down to a cause. What no dataset accounts for belongs to
 * the file: its pages, or its own structures.
 */
#include "tools/repack/repack.h"

#include "lib/units.h"

enum cause {
    ROUNDING,
    NO_CODEC,
    WEAKER_CODEC,
    DROPPED_PLUGIN,
    SMALL_CHUNKS,
    PADDED_CHUNKS,
    NOISE,
    INDEXES,
    PAGES,
    STRUCTURE,
    CAUSES
};

static const struct {
    const char *what;
    const char *advice;
} explanations[CAUSES] = {
    [ROUNDING] = {"rounded values that compress less well than the input's did",
                  "Values that are already short, as on a decimal grid, get longer on a finer "
                  "binary one; try no rounding, or a coarser one"},
    [NO_CODEC] = {"values that were compressed and now are not", "Try --codec gzip or predict"},
    [WEAKER_CODEC] = {"values that the input's filters and chunks compressed better",
                      "Try --codec keep, or a higher level; 'h5press compare' shows the ratios"},
    [DROPPED_PLUGIN] = {"values that a plugin compressed better",
                        "That is the price of a file that more programs can read"},
    [SMALL_CHUNKS] = {"chunks too small to compress well", "Try --chunks auto, or longer chunks"},
    [PADDED_CHUNKS] = {"chunks that reach beyond the values written",
                       "Try --chunks keep, or lengths that divide the shape"},
    [NOISE] = {"values that do not compress", "Try --codec none, or round with --digits or --bits"},
    [INDEXES] = {"chunk indexes", "Try --chunks auto, or --codec none for data without chunks"},
    [PAGES] = {"unused space in pages", "Try a smaller --page-size, or no paging"},
    [STRUCTURE] = {"the file's own structures, such as headers and attributes",
                   "There is too little here to compress; try keeping the input"},
};

struct tally {
    int64_t bytes;
    int64_t largest_share;
    const char *largest_path; /* NULL if no dataset has a share */
};

static void add(struct tally *tally, int64_t bytes, const char *path)
{
    tally->bytes += bytes;
    if (bytes > tally->largest_share) {
        tally->largest_share = bytes;
        tally->largest_path = path;
    }
}

static enum cause why_values_grew(const struct h5press_dataset_plan *plan)
{
    bool was_compressed = h5press_had_codec(plan);
    if (!h5press_plan_encodes(plan))
        return was_compressed ? NO_CODEC : PADDED_CHUNKS;
    bool has_smaller_chunks = plan->chunk_bytes < plan->input_chunk_bytes;
    if (has_smaller_chunks && plan->chunk_bytes < 4 * KIB)
        return SMALL_CHUNKS;
    if (!was_compressed)
        return NOISE;
    return h5press_plan_rounds(plan) ? ROUNDING : WEAKER_CODEC;
}

/* Returns the bytes that the dataset gained, which are negative if it shrank. */
static int64_t tally_dataset(const struct h5press_repack_result *result, hid_t output, size_t index,
                             const struct h5press_loss *sizes, struct tally tallies[CAUSES])
{
    const char *path = result->inventory.objects[index].path;
    const struct h5press_dataset_plan *plan = &result->plans[index];
    int64_t values = (int64_t)sizes->bytes_after - (int64_t)sizes->bytes_before;
    int64_t metadata = (int64_t)h5press_metadata_of(output, path).bytes -
                       (int64_t)h5press_metadata_of(result->inventory.file, path).bytes;
    if (values > 0)
        add(&tallies[why_values_grew(plan)], values, path);
    bool has_many_chunks = plan->chunked && plan->bytes > plan->chunk_bytes;
    if (metadata > 0)
        add(&tallies[has_many_chunks ? INDEXES : STRUCTURE], metadata, path);
    return values + metadata;
}

void h5press_warn_of_growth(struct h5press_repack_result *result, hid_t output)
{
    struct tally tallies[CAUSES] = {{0}};
    uint64_t gained = result->output_bytes - result->input_bytes;
    int64_t unexplained = (int64_t)gained;
    for (size_t i = 0, dataset = 0; i < result->inventory.count; i++)
        if (result->inventory.objects[i].type == H5O_TYPE_DATASET)
            unexplained -=
                tally_dataset(result, output, i, &result->verdict.paired[dataset++].loss, tallies);
    tallies[result->space.page_size ? PAGES : STRUCTURE].bytes += unexplained;

    size_t cause = 0;
    for (size_t i = 1; i < CAUSES; i++)
        if (tallies[i].bytes > tallies[cause].bytes)
            cause = i;
    const char *path = tallies[cause].largest_path;
    if (cause == WEAKER_CODEC &&
        h5press_gains_readers(&result->inventory, result->plans, result->plugin_need))
        cause = DROPPED_PLUGIN;
    h5press_warn(&result->warnings,
                 "the output is %s larger than the input. The main cause is %s%s%.300s. %s",
                 SIZE(gained), explanations[cause].what, path ? ", most of all in " : "",
                 path ? path : "", explanations[cause].advice);
}
