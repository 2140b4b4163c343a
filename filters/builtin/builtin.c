#include "filters/builtin/builtin.h"

#include "common/kernels/fletcher32.h"
#include "common/kernels/shuffle.h"
#include "filters/deflate/stream.h"

enum { CHECKSUM_BYTES = 4, MAX_GZIP_LEVEL = 9 };

static bool gzip_encode(const struct h5press_call *call, const uint8_t *in, size_t size,
                        uint8_t *out, size_t *out_size)
{
    if (call->count != 1 || call->values[0] > MAX_GZIP_LEVEL)
        return h5press_fail(call->error, "it needs one value, a level from 0 to 9");
    return h5press_deflate_encode(call, call->values[0], in, size, out, out_size);
}

static bool size_is_unknown(const struct h5press_call *call, const uint8_t *in, size_t size,
                            struct h5press_estimate *estimate)
{
    (void)call;
    (void)in;
    (void)size;
    *estimate = (struct h5press_estimate){0, false};
    return true;
}

static const struct h5press_recipe recipes[] = {
    {"gzip", .max_level = MAX_GZIP_LEVEL, .default_level = 4, .wants_shuffle = true,
     .needs_no_plugin = true},
};

const struct h5press_filter h5press_gzip_filter = {
    .id = H5PRESS_ID_GZIP,
    .name = "gzip",
    .recipes = recipes,
    .recipe_count = COUNT_OF(recipes),
    .bound = h5press_deflate_bound,
    .encode = gzip_encode,
    .estimate = size_is_unknown,
    .decode = h5press_deflate_decode,
    .measure = h5press_deflate_measure,
};

/* Old HDF5 gives no size for variable-length data, and counts on the filter failing then. */
static bool has_element_size(const struct h5press_call *call)
{
    return (call->count == 1 && call->values[0] != 0) ||
           h5press_fail(call->error, "it needs one value, the element size");
}

static size_t shuffle_bound(size_t size)
{
    return size;
}

static bool shuffle_encode(const struct h5press_call *call, const uint8_t *in, size_t size,
                           uint8_t *out, size_t *out_size)
{
    if (!has_element_size(call))
        return false;
    h5press_shuffle(out, in, size, call->values[0]);
    *out_size = size;
    return true;
}

static bool shuffle_estimate(const struct h5press_call *call, const uint8_t *in, size_t size,
                             struct h5press_estimate *estimate)
{
    (void)in;
    *estimate = (struct h5press_estimate){size, true};
    return has_element_size(call);
}

static enum h5press_outcome shuffle_decode(const struct h5press_call *call, const uint8_t *in,
                                           size_t size, uint8_t *out, size_t *out_size)
{
    h5press_unshuffle(out, in, size, call->values[0]);
    *out_size = size;
    return H5PRESS_DECODED;
}

const struct h5press_filter h5press_shuffle_filter = {
    .id = H5PRESS_ID_SHUFFLE,
    .name = "shuffle",
    .bound = shuffle_bound,
    .encode = shuffle_encode,
    .estimate = shuffle_estimate,
    .decode = shuffle_decode,
};

static size_t fletcher32_bound(size_t size)
{
    return size + CHECKSUM_BYTES;
}

static bool fletcher32_encode(const struct h5press_call *call, const uint8_t *in, size_t size,
                              uint8_t *out, size_t *out_size)
{
    (void)call;
    memcpy(out, in, size);
    store_le(out + size, h5press_fletcher32(in, size), CHECKSUM_BYTES);
    *out_size = size + CHECKSUM_BYTES;
    return true;
}

static bool fletcher32_strip(const struct h5press_call *call, const uint8_t *data, size_t *size)
{
    (void)data;
    if (*size <= CHECKSUM_BYTES)
        return h5press_fail(call->error, "damaged chunk: only %zu bytes", *size);
    *size -= CHECKSUM_BYTES;
    return true;
}

static bool fletcher32_check(const struct h5press_call *call, const uint8_t *data, size_t *size)
{
    size_t length = *size;
    if (!fletcher32_strip(call, data, &length))
        return false;
    uint32_t sum = h5press_fletcher32(data, length);
    uint64_t stored = load_le(data + length, CHECKSUM_BYTES);
    /* HDF5 before 1.6.3 stored each half with its bytes swapped, and HDF5 still accepts that. */
    if (stored != sum && stored != ((sum & 0x00FF00FF) << 8 | (sum >> 8 & 0x00FF00FF)))
        return h5press_fail(call->error, "damaged chunk: the checksum does not match");
    *size = length;
    return true;
}

const struct h5press_filter h5press_fletcher32_filter = {
    .id = H5PRESS_ID_FLETCHER32,
    .name = "fletcher32",
    .bound = fletcher32_bound,
    .encode = fletcher32_encode,
    .decode_in_place = fletcher32_check,
};

const struct h5press_filter h5press_fletcher32_unchecked_filter = {
    .id = H5PRESS_ID_FLETCHER32,
    .name = "fletcher32",
    .bound = fletcher32_bound,
    .encode = fletcher32_encode,
    .decode_in_place = fletcher32_strip,
};
