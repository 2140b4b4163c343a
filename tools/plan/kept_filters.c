#include "tools/plan/kept_filters.h"

#include "lib/h5press.h"

/* All that H5Pget_filter2() gives. Only nbit has more, and works them out for each dataset. */
enum { MOST_VALUES = 256 };

struct filter {
    H5Z_filter_t id;
    unsigned flags;
    size_t count;
    unsigned values[MOST_VALUES];
};

static struct filter filter_at(const struct h5press_dataset *dataset, unsigned index)
{
    struct filter filter = {.count = MOST_VALUES};
    filter.id = H5Pget_filter2(dataset->dcpl, index, &filter.flags, &filter.count, filter.values, 0,
                               NULL, NULL);
    filter.count = min_u64(filter.count, MOST_VALUES);
    return filter;
}

static bool can_round(int id)
{
    return id == H5PRESS_ID_NBIT || id == H5PRESS_ID_SCALEOFFSET || id == H5PRESS_ID_BITROUND ||
           id == H5PRESS_ID_QUANTIZE || id == H5PRESS_ID_PREDICT;
}

struct h5press_kept_filters h5press_keep_filters(const struct h5press_dataset *dataset)
{
    const struct h5press_pipeline *pipeline = &dataset->pipeline;
    struct h5press_kept_filters kept = {.is_chosen = true,
                                        .any = pipeline->count > 0,
                                        .may_lose = !h5press_pipeline_is_known(pipeline)};
    for (unsigned i = 0; i < pipeline->count; i++) {
        kept.need_plugin |= pipeline->stages[i].id >= H5Z_FILTER_RESERVED;
        kept.may_lose |= can_round(pipeline->stages[i].id);
    }
    return kept;
}

/*
 * bitshuffle puts its version and the element size before the user's values. Left there alone,
 * those of versions 0.2 and 0.3 would ask for LZ4 and zstd.
 */
static size_t count_reserved_values(const struct filter *filter)
{
    enum { BITSHUFFLE_RESERVED = 3 };
    return filter->id == H5PRESS_FILTER_BITSHUFFLE ? min_u64(filter->count, BITSHUFFLE_RESERVED)
                                                   : 0;
}

bool h5press_copy_filters(const struct h5press_dataset *dataset, hid_t dcpl,
                          struct h5press_error *error)
{
    for (unsigned i = 0; i < dataset->pipeline.count; i++) {
        struct filter filter = filter_at(dataset, i);
        size_t first = count_reserved_values(&filter);
        if (!h5press_ok(H5Pset_filter(dcpl, filter.id, filter.flags, filter.count - first,
                                      filter.values + first),
                        "cannot set the filters", error))
            return false;
    }
    return true;
}

/* Old versions of HDF5 left litter in the values that scaleoffset does not read. */
static struct filter without_litter(struct filter filter)
{
    enum { CLASS = 3, ELEMENT_SIZE = 4, INTEGER_SIGN = 5, HAS_FILL = 7, FILL = 8, FLOAT_CLASS = 1 };
    if (filter.id != H5PRESS_ID_SCALEOFFSET)
        return filter;
    if (filter.values[CLASS] == FLOAT_CLASS)
        filter.values[INTEGER_SIGN] = 0;
    size_t fill_bytes = filter.values[HAS_FILL] ? filter.values[ELEMENT_SIZE] : 0;
    for (size_t i = FILL + divide_up(fill_bytes, sizeof *filter.values); i < filter.count; i++)
        filter.values[i] = 0;
    return filter;
}

/* A filter may rewrite its values when a dataset is created. */
static bool have_same_filters(const struct h5press_dataset *a, const struct h5press_dataset *b)
{
    if (a->pipeline.count != b->pipeline.count)
        return false;
    for (unsigned i = 0; i < a->pipeline.count; i++) {
        struct filter first = without_litter(filter_at(a, i));
        struct filter second = without_litter(filter_at(b, i));
        if (first.id != second.id || first.count != second.count ||
            memcmp(first.values, second.values, sizeof first.values) != 0)
            return false;
    }
    return true;
}

static bool filters_edge_chunks(const struct h5press_dataset *dataset)
{
    unsigned options = 0;
    H5Pget_chunk_opts(dataset->dcpl, &options);
    return !(options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS);
}

bool h5press_chunks_are_alike(const struct h5press_dataset *a, const struct h5press_dataset *b)
{
    if (memcmp(a->chunk, b->chunk, (size_t)a->whole.rank * sizeof *a->chunk) != 0)
        return false;
    return have_same_filters(a, b) && filters_edge_chunks(a) && filters_edge_chunks(b);
}

/* The values of these follow from the type's size at most, in every version of HDF5. */
static bool has_only_plain_filters(const struct h5press_dataset *dataset)
{
    for (unsigned i = 0; i < dataset->pipeline.count; i++) {
        const struct h5press_stage *stage = &dataset->pipeline.stages[i];
        bool is_usual_shuffle =
            stage->id == H5PRESS_ID_SHUFFLE && stage->values.at[0] == dataset->element_size;
        if (stage->id != H5PRESS_ID_GZIP && stage->id != H5PRESS_ID_FLETCHER32 && !is_usual_shuffle)
            return false;
    }
    return true;
}

bool h5press_copy_would_be_alike(hid_t *trial_file, const struct h5press_dataset *dataset)
{
    if (has_only_plain_filters(dataset))
        return filters_edge_chunks(dataset);
    struct h5press_error ignored;
    if (*trial_file < 0)
        *trial_file = h5press_create_in_memory(H5P_DEFAULT, 4 * MIB, &ignored);
    SCOPED_ID type = H5Tcopy(dataset->type); /* the original may be committed to the input */
    SCOPED_ID dcpl = H5Pcopy(dataset->dcpl);
    H5Pset_alloc_time(dcpl, H5D_ALLOC_TIME_INCR);
    SCOPED_DATASET copy = {
        .id = H5Dcreate_anon(*trial_file, type, dataset->space, dcpl, H5P_DEFAULT)};
    return h5press_dataset_describe(&copy, &ignored) && h5press_chunks_are_alike(dataset, &copy);
}
