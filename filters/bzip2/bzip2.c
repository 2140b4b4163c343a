/* bzip2: one standard stream, under the registered id. Stored values: [level]. */
#include "common/codec/filter.h"

#include <bzlib.h>
#include <limits.h>

enum { FILTER_ID = 307, MIN_LEVEL = 1, MAX_LEVEL = 9, DEFAULT_LEVEL = 9 };

/* The arguments for libbz2's verbosity, work factor and low-memory mode. */
enum { QUIET = 0, USUAL_EFFORT = 0, FULL_MEMORY = 0 };

static bool read_level(const unsigned *values, size_t count, int *level,
                       struct h5press_error *error)
{
    *level = count ? (int)values[0] : DEFAULT_LEVEL;
    return h5press_check_level(*level, MIN_LEVEL, MAX_LEVEL, error);
}

static bool configure(const struct h5press_chunk_form *form, struct h5press_values *values,
                      struct h5press_error *error)
{
    (void)form;
    int level = 0;
    if (!read_level(values->at, values->count, &level, error))
        return false;
    /* netCDF and PyTables both need it stored. */
    *values = (struct h5press_values){1, {(unsigned)level}};
    return true;
}

/* From libbz2's manual. */
static size_t bound(size_t size)
{
    return size + size / 100 + 600;
}

static bool refuse_memory(const struct h5press_call *call)
{
    return h5press_fail_because(H5PRESS_CAUSE_MEMORY, call->error, "out of memory in libbz2");
}

static bool encode(const struct h5press_call *call, const uint8_t *in, size_t size, uint8_t *out,
                   size_t *out_size)
{
    int level = 0;
    if (!read_level(call->values, call->count, &level, call->error))
        return false;
    unsigned length = (unsigned)min_u64(*out_size, UINT_MAX);
    int status = BZ2_bzBuffToBuffCompress((char *)out, &length, (char *)in, (unsigned)size, level,
                                          QUIET, USUAL_EFFORT);
    *out_size = length;
    if (status == BZ_MEM_ERROR)
        return refuse_memory(call);
    return status == BZ_OK || h5press_fail(call->error, "libbz2 failed with error %d", status);
}

/* A stream starts with a signature and its level as a digit. It does not record its size. */
static bool estimate(const struct h5press_call *call, const uint8_t *in, size_t size,
                     struct h5press_estimate *result)
{
    static const uint8_t signature[] = {'B', 'Z', 'h'};
    bool is_signed = size > sizeof signature && memcmp(in, signature, sizeof signature) == 0;
    int level = is_signed ? in[sizeof signature] - '0' : 0;
    if (level < MIN_LEVEL || level > MAX_LEVEL || size > UINT_MAX)
        return h5press_fail(call->error, "damaged chunk: it is not a bzip2 stream");
    *result = (struct h5press_estimate){0, false};
    return true;
}

static bool open_stream(const struct h5press_call *call, bz_stream *stream, const uint8_t *in,
                        size_t size)
{
    *stream = (bz_stream){.next_in = (char *)in, .avail_in = (unsigned)size};
    return BZ2_bzDecompressInit(stream, QUIET, FULL_MEMORY) == BZ_OK || refuse_memory(call);
}

/* Decodes until the stream ends or `out` is full. *out_size is the room, and then the length. */
static enum h5press_outcome read_stream(const struct h5press_call *call, bz_stream *stream,
                                        uint8_t *out, size_t *out_size)
{
    unsigned room = (unsigned)min_u64(*out_size, UINT_MAX);
    stream->next_out = (char *)out;
    stream->avail_out = room;
    int status = BZ2_bzDecompress(stream);
    *out_size = room - stream->avail_out;
    if (status == BZ_STREAM_END)
        return H5PRESS_DECODED;
    if (status == BZ_OK && stream->avail_out == 0)
        return H5PRESS_NO_ROOM;
    if (status == BZ_MEM_ERROR)
        refuse_memory(call);
    else
        h5press_set_error(call->error, "damaged chunk: the bzip2 stream is %s",
                          status == BZ_OK ? "cut short" : "invalid, or fails its checksum");
    return H5PRESS_FAILED;
}

static enum h5press_outcome decode(const struct h5press_call *call, const uint8_t *in, size_t size,
                                   uint8_t *out, size_t *out_size)
{
    bz_stream stream;
    if (!open_stream(call, &stream, in, size))
        return H5PRESS_FAILED;
    enum h5press_outcome outcome = read_stream(call, &stream, out, out_size);
    BZ2_bzDecompressEnd(&stream);
    return outcome;
}

static bool measure(const struct h5press_call *call, const uint8_t *in, size_t size,
                    uint64_t *decoded)
{
    uint8_t sink[32 * KIB];
    bz_stream stream;
    if (!open_stream(call, &stream, in, size))
        return false;
    enum h5press_outcome outcome = H5PRESS_NO_ROOM;
    *decoded = 0;
    while (outcome == H5PRESS_NO_ROOM && *decoded <= H5PRESS_MAX_CHUNK) {
        size_t length = sizeof sink;
        outcome = read_stream(call, &stream, sink, &length);
        *decoded += length;
    }
    BZ2_bzDecompressEnd(&stream);
    return outcome != H5PRESS_FAILED;
}

static const struct h5press_recipe recipes[] = {
    {"bzip2", MIN_LEVEL, MAX_LEVEL, DEFAULT_LEVEL, .aliases = {"bz2", "bzip"},
     .wants_shuffle = true, .is_not_compared = true},
};

const struct h5press_filter h5press_bzip2_filter = {
    .id = FILTER_ID,
    .name = "bzip2", /* PyTables knows the filter by this name, not by its id */
    .recipes = recipes,
    .recipe_count = COUNT_OF(recipes),
    .configure = configure,
    .bound = bound,
    .encode = encode,
    .estimate = estimate,
    .decode = decode,
    .measure = measure,
};
