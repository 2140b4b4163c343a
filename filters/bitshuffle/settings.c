#include "filters/bitshuffle/settings.h"

#include "common/codec/zstd_context.h"
#include "common/kernels/bit_shuffle.h"

/* The stored values start with these... */
enum { MAJOR_VERSION, MINOR_VERSION, ELEMENT_BYTES, RESERVED_VALUES };
/* ...and the user's follow. */
enum { BLOCK_ELEMENTS, COMPRESSOR, LEVEL, USER_VALUES };

/* What the original plugin stores since it has zstd. No reader looks at it. */
enum { OUR_MAJOR_VERSION = 0, OUR_MINOR_VERSION = 4 };

enum { DEFAULT_BLOCK_BYTES = 8192, MIN_DEFAULT_BLOCK_ELEMENTS = 128, CHECKSUM_BYTES = 4 };

size_t h5press_bitshuffle_default_block(size_t element_bytes)
{
    size_t groups = DEFAULT_BLOCK_BYTES / element_bytes / H5PRESS_BIT_GROUP;
    return max_u64(groups * H5PRESS_BIT_GROUP, MIN_DEFAULT_BLOCK_ELEMENTS);
}

static bool compresses(unsigned compressor)
{
    return compressor == BITSHUFFLE_LZ4 || compressor == BITSHUFFLE_ZSTD;
}

static bool is_known(unsigned compressor)
{
    return compressor == BITSHUFFLE_ALONE || compresses(compressor);
}

/* The user's values from position `first` on. Any that is absent is 0. */
static struct h5press_values user_values(const unsigned *values, size_t count, size_t first)
{
    struct h5press_values user = {min_u64(count - first, USER_VALUES), {0}};
    memcpy(user.at, values + first, user.count * sizeof *values);
    return user;
}

static bool check_block(unsigned elements, struct h5press_error *error)
{
    return elements % H5PRESS_BIT_GROUP == 0 ||
           h5press_fail(error, "a block cannot have %u elements; use a multiple of 8, or 0",
                        elements);
}

bool h5press_bitshuffle_settings(const struct h5press_call *call,
                                 struct bitshuffle_settings *settings)
{
    if (call->count < RESERVED_VALUES || call->values[ELEMENT_BYTES] == 0)
        return h5press_fail(call->error, "the filter's values give no element size");
    size_t element_bytes = call->values[ELEMENT_BYTES];
    struct h5press_values user = user_values(call->values, call->count, RESERVED_VALUES);
    unsigned block = user.at[BLOCK_ELEMENTS];
    unsigned compressor = user.at[COMPRESSOR];
    *settings = (struct bitshuffle_settings){
        .element_bytes = element_bytes,
        .block_elements = block ? block : h5press_bitshuffle_default_block(element_bytes),
        /* The original takes any other number for none, and stores such when it re-chunks. */
        .compressor =
            compresses(compressor) ? (enum bitshuffle_compressor)compressor : BITSHUFFLE_ALONE,
        .level = (int)user.at[LEVEL],
    };
    return check_block(block, call->error);
}

/* Other readers take only whole elements, and an earlier filter may leave a part of one. */
static size_t element_bytes_of(const struct h5press_chunk_form *form)
{
    if (form->size_is_exact)
        return form->element.size;
    return form->is_array ? greatest_common_divisor(form->element.size, CHECKSUM_BYTES) : 1;
}

/*
 * Where the user's values start. Re-chunking hands over the stored values, and the original plugin
 * then puts the reserved ones in front once more, so there may be several sets of those. Their
 * element is the dataset's, or the part of it that element_bytes_of() gave.
 */
static size_t find_user_values(const struct h5press_values *values, size_t dataset_element_bytes)
{
    size_t first = 0;
    while (values->count - first > USER_VALUES)
        first += RESERVED_VALUES;
    const unsigned *rest = values->at + first;
    bool is_reserved_set = values->count - first == RESERVED_VALUES &&
                           rest[MAJOR_VERSION] == OUR_MAJOR_VERSION && rest[ELEMENT_BYTES] > 0 &&
                           dataset_element_bytes % rest[ELEMENT_BYTES] == 0;
    return is_reserved_set && !is_known(rest[COMPRESSOR]) ? values->count : first;
}

static bool check_user_values(const struct h5press_values *user, struct h5press_error *error)
{
    unsigned compressor = user->at[COMPRESSOR];
    int level = (int)user->at[LEVEL];
    if (!is_known(compressor))
        return h5press_fail(error, "compressor %u is unknown; use 0 (none), 2 (LZ4) or 3 (zstd)",
                            compressor);
    if (compressor == BITSHUFFLE_ZSTD &&
        !h5press_check_level(level, H5PRESS_ZSTD_MIN_LEVEL, H5PRESS_ZSTD_MAX_LEVEL, error))
        return false;
    return check_block(user->at[BLOCK_ELEMENTS], error);
}

bool h5press_bitshuffle_configure(const struct h5press_chunk_form *form,
                                  struct h5press_values *values, struct h5press_error *error)
{
    size_t element_bytes = element_bytes_of(form);
    struct h5press_values user =
        user_values(values->at, values->count, find_user_values(values, form->element.size));
    if (!check_user_values(&user, error))
        return false;
    /* The original reads zstd's level whether it is stored or not. */
    if (user.at[COMPRESSOR] == BITSHUFFLE_ZSTD && user.count <= LEVEL)
        user.at[user.count++] = H5PRESS_ZSTD_DEFAULT_LEVEL;
    *values = (struct h5press_values){
        RESERVED_VALUES + user.count,
        {OUR_MAJOR_VERSION, OUR_MINOR_VERSION, (unsigned)element_bytes},
    };
    memcpy(values->at + RESERVED_VALUES, user.at, user.count * sizeof *user.at);
    return true;
}
