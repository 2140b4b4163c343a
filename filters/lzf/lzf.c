/*
 * lzf: one LZF stream with no header, under h5py's id. Stored values: [filter revision, LZF
 * version, chunk bytes]. The last is only a hint, as an earlier filter may change the size.
 */
#include "filters/lzf/stream.h"

#include <limits.h>
#include <lzf.h>

enum { FILTER_ID = 32000, FILTER_REVISION = 4, FORMAT_VERSION = 0x0105 };
enum { SLOT_REVISION, SLOT_VERSION, SLOT_CHUNK_BYTES, SLOTS };

enum {
    MIN_SEARCHED = 4,   /* liblzf reads past the end of a single byte */
    LIBRARY_SLACK = 16, /* liblzf gives up a few bytes short of the end of its output */
};

static bool configure(const struct h5press_chunk_form *form, struct h5press_values *values,
                      struct h5press_error *error)
{
    (void)error;
    *values = (struct h5press_values){
        SLOTS, {FILTER_REVISION, FORMAT_VERSION, (unsigned)form->chunk_bytes}};
    return true;
}

static size_t bound(size_t size)
{
    return size + size / LZF_MAX_LITERALS + LIBRARY_SLACK;
}

static size_t write_literals(const uint8_t *in, size_t size, uint8_t *out)
{
    size_t length = 0;
    for (size_t done = 0; done < size; done += LZF_MAX_LITERALS) {
        size_t count = min_u64(LZF_MAX_LITERALS, size - done);
        out[length] = (uint8_t)(count - 1);
        memcpy(out + length + 1, in + done, count);
        length += 1 + count;
    }
    return length;
}

static bool encode(const struct h5press_call *call, const uint8_t *in, size_t size, uint8_t *out,
                   size_t *out_size)
{
    (void)call;
    unsigned room = (unsigned)min_u64(*out_size, UINT_MAX);
    size_t length = size < MIN_SEARCHED ? 0 : lzf_compress(in, (unsigned)size, out, room);
    /* h5py stores noise as it is, with the filter masked out. HDF5 would keep that mask if the
     * chunk were rewritten at the same length, so a stream must never be as long as its input. */
    *out_size = length == 0 || length == size ? write_literals(in, size, out) : length;
    return true;
}

static bool estimate(const struct h5press_call *call, const uint8_t *in, size_t size,
                     struct h5press_estimate *result)
{
    if (size == 0 || in[0] >= LZF_MAX_LITERALS)
        return h5press_fail(call->error, "damaged chunk: it is not an LZF stream");
    size_t hint = call->count > SLOT_CHUNK_BYTES ? call->values[SLOT_CHUNK_BYTES] : 0;
    *result = (struct h5press_estimate){min_u64(hint, (uint64_t)size * LZF_MAX_RATIO), false};
    return true;
}

static const struct h5press_recipe recipes[] = {
    {"lzf", .wants_shuffle = true, .is_not_compared = true},
};

const struct h5press_filter h5press_lzf_filter = {
    .id = FILTER_ID,
    .name = "lzf",
    .recipes = recipes,
    .recipe_count = COUNT_OF(recipes),
    .configure = configure,
    .bound = bound,
    .encode = encode,
    .estimate = estimate,
    .decode = h5press_lzf_decode,
    .measure = h5press_lzf_measure,
};
