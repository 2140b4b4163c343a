/*
 * blosc: one Blosc 1 chunk, under the registered id. Only c-blosc's context functions are called,
 * which share no state between threads and read no environment variable.
 */
#include "filters/blosc/header.h"

#include <blosc.h>

enum { FILTER_ID = 32001, FILTER_REVISION = 2 };

/* The stored values. The user gives the last three, behind four that are overwritten. */
enum {
    SLOT_REVISION,
    SLOT_VERSION,
    SLOT_ELEMENT_BYTES,
    SLOT_CHUNK_BYTES,
    SLOT_LEVEL,
    SLOT_SHUFFLE,
    SLOT_COMPRESSOR,
    SLOTS,
};

enum { STORING_LEVEL = 0, MAX_LEVEL = 9, DEFAULT_LEVEL = 5 };
enum { AUTOMATIC_BLOCKS = 0, ONE_THREAD = 1 };

struct settings {
    unsigned level;
    unsigned shuffle;
    unsigned compressor;
    const char *compressor_name;
};

static bool read_settings(const unsigned *values, size_t count, struct settings *settings,
                          struct h5press_error *error)
{
    *settings = (struct settings){
        .level = count > SLOT_LEVEL ? values[SLOT_LEVEL] : DEFAULT_LEVEL,
        .shuffle = count > SLOT_SHUFFLE ? values[SLOT_SHUFFLE] : BLOSC_SHUFFLE,
        .compressor = count > SLOT_COMPRESSOR ? values[SLOT_COMPRESSOR] : BLOSC_BLOSCLZ,
    };
    if (!h5press_check_level((int)settings->level, STORING_LEVEL, MAX_LEVEL, error))
        return false;
    if (settings->shuffle > BLOSC_BITSHUFFLE)
        return h5press_fail(error, "shuffle %d is unknown; use 0 (none), 1 (bytes) or 2 (bits)",
                            (int)settings->shuffle);
    if (settings->compressor > BLOSC_ZSTD)
        return h5press_fail(error,
                            "compressor %d is unknown; use 0 (blosclz), 1 (lz4), 2 (lz4hc), "
                            "3 (snappy), 4 (zlib) or 5 (zstd)",
                            (int)settings->compressor);
    if (blosc_compcode_to_compname((int)settings->compressor, &settings->compressor_name) < 0)
        return h5press_fail(error, "this c-blosc was built without %s; use another compressor",
                            settings->compressor_name);
    return true;
}

static bool check_size(size_t size, struct h5press_error *error)
{
    return size <= BLOSC_MAX_BUFFERSIZE ||
           h5press_fail(error, "a chunk must be below 2 GiB; choose smaller chunks");
}

static unsigned shuffled_bytes(size_t element_bytes)
{
    return element_bytes == 0 || element_bytes > BLOSC_MAX_TYPESIZE ? 1 : (unsigned)element_bytes;
}

/* All seven are stored, as netCDF and PyTables fail on a dataset with fewer. */
static bool configure(const struct h5press_chunk_form *form, struct h5press_values *values,
                      struct h5press_error *error)
{
    struct settings settings;
    if (!read_settings(values->at, values->count, &settings, error) ||
        !check_size(form->chunk_bytes, error))
        return false;
    size_t element_bytes = form->item_bytes ? form->item_bytes : form->element.size;
    *values = (struct h5press_values){
        SLOTS,
        {FILTER_REVISION, BLOSC_VERSION_FORMAT, shuffled_bytes(element_bytes),
         (unsigned)form->chunk_bytes, settings.level, settings.shuffle, settings.compressor},
    };
    return true;
}

static size_t bound(size_t size)
{
    return size + BLOSC_MAX_OVERHEAD;
}

static int compress(struct settings settings, size_t element_bytes, const uint8_t *in, size_t size,
                    uint8_t *out)
{
    return blosc_compress_ctx((int)settings.level, (int)settings.shuffle, element_bytes, size, in,
                              out, bound(size), settings.compressor_name, AUTOMATIC_BLOCKS,
                              ONE_THREAD);
}

static bool encode(const struct h5press_call *call, const uint8_t *in, size_t size, uint8_t *out,
                   size_t *out_size)
{
    struct settings settings;
    if (!read_settings(call->values, call->count, &settings, call->error) ||
        !check_size(size, call->error))
        return false;
    size_t element_bytes =
        shuffled_bytes(call->count > SLOT_ELEMENT_BYTES ? call->values[SLOT_ELEMENT_BYTES] : 1);
    int length = compress(settings, element_bytes, in, size, out);
    /* Other plugins store noise as it is, with the filter masked out. HDF5 would keep that mask if
     * the chunk were rewritten at the same length, so ours must never be as long as its input. */
    if (length == (int)size) {
        settings.level = STORING_LEVEL;
        length = compress(settings, element_bytes, in, size, out);
    }
    if (length <= 0)
        return h5press_fail(call->error, "c-blosc failed with error %d", length);
    *out_size = (size_t)length;
    return true;
}

static bool estimate(const struct h5press_call *call, const uint8_t *in, size_t size,
                     struct h5press_estimate *result)
{
    result->exact = true;
    return h5press_blosc_check_header(in, size, &result->bytes, call->error);
}

static enum h5press_outcome decode(const struct h5press_call *call, const uint8_t *in, size_t size,
                                   uint8_t *out, size_t *out_size)
{
    size_t bytes = 0;
    if (!h5press_blosc_check_header(in, size, &bytes, call->error))
        return H5PRESS_FAILED;
    if (bytes > *out_size)
        return H5PRESS_NO_ROOM;
    *out_size = bytes;
    if (blosc_decompress_ctx(in, out, bytes, ONE_THREAD) == (int)bytes)
        return H5PRESS_DECODED;
    h5press_set_error(call->error, "damaged chunk: its blocks do not decode to %zu bytes", bytes);
    return H5PRESS_FAILED;
}

/* Defines the values() of the recipe for one compressor, behind Blosc's own byte shuffle. */
#define DEFINE_VALUES(function, compressor)                                                        \
    static struct h5press_values function(int level, struct h5press_rounding rounding)             \
    {                                                                                              \
        (void)rounding;                                                                            \
        return (struct h5press_values){                                                            \
            SLOTS, {[SLOT_LEVEL] = (unsigned)level, BLOSC_SHUFFLE, (compressor)}};                 \
    }

DEFINE_VALUES(with_lz4, BLOSC_LZ4)
DEFINE_VALUES(with_lz4hc, BLOSC_LZ4HC)
DEFINE_VALUES(with_blosclz, BLOSC_BLOSCLZ)
DEFINE_VALUES(with_zlib, BLOSC_ZLIB)
DEFINE_VALUES(with_zstd, BLOSC_ZSTD)

#define LEVELS STORING_LEVEL, MAX_LEVEL, DEFAULT_LEVEL

static const struct h5press_recipe recipes[] = {
    {"blosc-lz4", LEVELS, .aliases = {"blosc"}, .is_not_compared = true, .values = with_lz4},
    {"blosc-lz4hc", LEVELS, .is_not_compared = true, .values = with_lz4hc},
    {"blosc-blosclz", LEVELS, .aliases = {"blosclz", "blosc-lz"}, .is_not_compared = true,
     .values = with_blosclz},
    {"blosc-zlib", LEVELS, .is_not_compared = true, .values = with_zlib},
    {"blosc-zstd", LEVELS, .is_not_compared = true, .values = with_zstd},
};

const struct h5press_filter h5press_blosc_filter = {
    .id = FILTER_ID,
    .name = "blosc", /* PyTables knows the filter by this name, not by its id */
    .recipes = recipes,
    .recipe_count = COUNT_OF(recipes),
    .configure = configure,
    .bound = bound,
    .encode = encode,
    .estimate = estimate,
    .decode = decode,
};
