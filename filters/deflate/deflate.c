/* deflate: a plain zlib stream. Stored values: [level, version, chunk bytes, size is exact]. */
#include "filters/deflate/stream.h"

enum { LEVEL, VERSION, CHUNK_BYTES, IS_EXACT, STORED_VALUES };
enum { DEFAULT_LEVEL = 4, LAYOUT_VERSION = 1 };

static bool read_level(const unsigned *values, size_t count, unsigned *level,
                       struct h5press_error *error)
{
    *level = count > LEVEL ? values[LEVEL] : DEFAULT_LEVEL;
    return h5press_check_level((int)*level, 0, H5PRESS_DEFLATE_MAX_LEVEL, error);
}

static bool configure(const struct h5press_chunk_form *form, struct h5press_values *values,
                      struct h5press_error *error)
{
    unsigned level = 0;
    if (!read_level(values->at, values->count, &level, error))
        return false;
    *values = (struct h5press_values){
        STORED_VALUES, {level, LAYOUT_VERSION, (unsigned)form->chunk_bytes, form->size_is_exact}};
    return true;
}

static struct h5press_estimate stored_size(const struct h5press_call *call)
{
    if (call->count < STORED_VALUES || call->values[VERSION] != LAYOUT_VERSION)
        return (struct h5press_estimate){0, false};
    return (struct h5press_estimate){call->values[CHUNK_BYTES], call->values[IS_EXACT] == 1};
}

static bool encode(const struct h5press_call *call, const uint8_t *in, size_t size, uint8_t *out,
                   size_t *out_size)
{
    /* Where HDF5 skips set_local, the values can be another dataset's. Reading would refuse such
     * a chunk; failing here makes HDF5 store it unfiltered. */
    struct h5press_estimate stored = stored_size(call);
    if (stored.exact && stored.bytes != size)
        return h5press_fail(call->error, "got %zu bytes, but the stored values are for %zu", size,
                            stored.bytes);
    unsigned level = 0;
    return read_level(call->values, call->count, &level, call->error) &&
           h5press_deflate_encode(call, level, in, size, out, out_size);
}

static bool estimate(const struct h5press_call *call, const uint8_t *in, size_t size,
                     struct h5press_estimate *result)
{
    (void)in;
    uint64_t most = (uint64_t)size * H5PRESS_DEFLATE_MAX_RATIO;
    *result = stored_size(call);
    if (result->exact && result->bytes > most)
        return h5press_fail(call->error, "damaged chunk: %zu stored bytes cannot hold %zu", size,
                            result->bytes);
    result->bytes = min_u64(result->bytes, most);
    return true;
}

static const struct h5press_recipe recipes[] = {
    {"deflate", 0, H5PRESS_DEFLATE_MAX_LEVEL, DEFAULT_LEVEL, .wants_shuffle = true,
     .is_not_compared = true},
};

const struct h5press_filter h5press_deflate_filter = {
    .id = H5PRESS_ID_DEFLATE,
    .name = "h5press deflate",
    .recipes = recipes,
    .recipe_count = COUNT_OF(recipes),
    .configure = configure,
    .bound = h5press_deflate_bound,
    .encode = encode,
    .estimate = estimate,
    .decode = h5press_deflate_decode,
    .measure = h5press_deflate_measure,
};
