/* What a filter is: a descriptor over a codec. Nothing here knows HDF5's functions. */
#pragma once

#include "common/codec/element.h"
#include "common/codec/error.h"
#include "common/codec/members.h"
#include "common/codec/recipe.h"
#include "common/codec/workspace.h"

/* The ids that code outside a filter's own folder refers to. A new filter need not be here. */
enum h5press_filter_id {
    H5PRESS_ID_GZIP = 1,
    H5PRESS_ID_SHUFFLE = 2,
    H5PRESS_ID_FLETCHER32 = 3,
    H5PRESS_ID_SZIP = 4,
    H5PRESS_ID_NBIT = 5,
    H5PRESS_ID_SCALEOFFSET = 6,
    H5PRESS_ID_ZSTD = 32015,
    H5PRESS_ID_BITROUND = 32032,
    H5PRESS_ID_DEFLATE = 48501,
    H5PRESS_ID_QUANTIZE = 48502,
    H5PRESS_ID_PASSTHROUGH = 48503,
    H5PRESS_ID_PREDICT = 48504,
};

enum { H5PRESS_RANK_LIMIT = 32 }; /* HDF5's own */

enum { H5PRESS_NAME_BYTES = 48 }; /* of a filter's name, as far as messages show it */

/* A chunk decodes to less than 4 GiB. */
#define H5PRESS_MAX_CHUNK ((size_t)UINT32_MAX)
/* The most that this build handles: a few times a chunk's size must fit a size_t of 32 bits too. */
#define H5PRESS_MAX_BUFFER (SIZE_MAX / 4 < H5PRESS_MAX_CHUNK ? SIZE_MAX / 4 : H5PRESS_MAX_CHUNK)

/* What every chunk of a dataset is like when it reaches one filter's place in the pipeline. */
struct h5press_chunk_form {
    struct h5press_element element;
    struct h5press_members members; /* of an opaque element */
    size_t item_bytes;              /* of one item, if the element is an array; otherwise 0 */
    int rank;
    uint64_t chunk[H5PRESS_RANK_LIMIT];
    size_t chunk_bytes;
    bool size_is_exact;  /* the filter will see exactly chunk_bytes bytes */
    bool is_array;       /* those bytes start with the elements, perhaps shuffled */
    int rounding_hazard; /* id of the first filter ahead that rounding would break, or 0 */
    char hazard_name[H5PRESS_NAME_BYTES];
};

/* One run of a codec over one chunk. */
struct h5press_call {
    const unsigned *values; /* the stored values: from a file, so not to be trusted */
    size_t count;
    struct h5press_workspace *workspace;
    struct h5press_error *error;
};

/* What can be told of a chunk's decoded size before decoding it. */
struct h5press_estimate {
    size_t bytes; /* 0 if nothing */
    bool exact;
};

enum h5press_outcome { H5PRESS_DECODED, H5PRESS_NO_ROOM, H5PRESS_FAILED };

/*
 * Functions that return bool return true on success and otherwise set the error. Each direction
 * works either in place or from one buffer to another; with neither, the bytes stay as they are.
 */
struct h5press_filter {
    int id;
    const char *name; /* as HDF5 stores it, such as "h5press zstd" */

    /* Its names for --codec and the codec interface. Only a filter with encode() can have any. */
    const struct h5press_recipe *recipes;
    size_t recipe_count;

    bool needs_values; /* a chunk cannot be read without the stored values */

    /* The rounding that the values ask for. NULL for a filter that never changes a value; any other
     * depends on configure() having seen the type. */
    struct h5press_rounding (*rounding)(const unsigned *values, size_t count);

    /* Checks the user's values and turns them into the stored ones. What follows the user's
     * values may be left over from another dataset, and is overwritten. */
    bool (*configure)(const struct h5press_chunk_form *form, struct h5press_values *values,
                      struct h5press_error *error);

    /* These must not change the data when they fail. Decoding may shorten it. */
    bool (*encode_in_place)(const struct h5press_call *call, uint8_t *data, size_t size);
    bool (*decode_in_place)(const struct h5press_call *call, const uint8_t *data, size_t *size);

    /* encode() gets bound(size) bytes at `out`, and that number in *out_size. It always encodes,
     * even noise: HDF5 keeps a stale filter mask when a chunk is rewritten at the same size, so
     * skipping the filter can give wrong data later. */
    size_t (*bound)(size_t size);
    bool (*encode)(const struct h5press_call *call, const uint8_t *in, size_t size, uint8_t *out,
                   size_t *out_size);

    /* Allocates nothing, and refuses an exact size that the stored bytes cannot produce. */
    bool (*estimate)(const struct h5press_call *call, const uint8_t *in, size_t size,
                     struct h5press_estimate *estimate);
    /* Runs after estimate(). *out_size is the room on entry and the length on return. */
    enum h5press_outcome (*decode)(const struct h5press_call *call, const uint8_t *in, size_t size,
                                   uint8_t *out, size_t *out_size);
    /* Finds the decoded size, keeping no output; it may stop once past H5PRESS_MAX_CHUNK.
     * Needed only if an estimate can be inexact. */
    bool (*measure)(const struct h5press_call *call, const uint8_t *in, size_t size,
                    uint64_t *decoded);

    /* Runs after estimate(). Sets the element, members, rank and chunk, if the format has them. */
    bool (*peek)(const struct h5press_call *call, const uint8_t *in, size_t size,
                 struct h5press_chunk_form *form);
};

/* Refuses a level outside `least` to `most`. */
bool h5press_check_level(int level, int least, int most, struct h5press_error *error);

/* For configure(): refuses to round floats at a place in the pipeline where that is unsafe. */
bool h5press_check_rounding_order(const struct h5press_chunk_form *form,
                                  struct h5press_rounding rounding, struct h5press_error *error);

/*
 * For configure(): takes the fill from the stored values of the dataset that is being copied, if
 * the copy shows none. nccopy turns filling off, which hides _FillValue from a filter. NCO creates
 * a variable with netCDF's default fill, and copies the attribute later.
 */
void h5press_inherit_fill(struct h5press_element *element, const struct h5press_element *earlier);

/* A filter's name without the leading "h5press ". */
const char *h5press_short_name(const char *name);
