/*
 * Elements with members, through the codec interface. Input: a type, which may be invalid, a count
 * of elements, settings, and edits to the values. They must come back, within the error bound if
 * there is one. Then more edits damage the stored chunk.
 */
#include "common/ieee.h"
#include "lib/h5press_codec.h"
#include "tests/fuzz/predict_checks.h"

enum { MOST_MEMBERS = 96, MOST_BYTES = 32 * KIB };
enum { SHUFFLED = 1, AT_LEVEL_2 = 2, ROUNDED = 4, HAS_FILL = 8, WITH_VECTORS = 16 };
static const double error_bound = 0.25;

/* Reads a member that starts near *end, which it moves to the member's own end. */
static h5press_member read_member(struct reader *in, size_t *end)
{
    enum { SIZE_CHOICES = 17, LENGTH_CHOICES = 9 };
    uint64_t form = get_le(in, 1);
    h5press_member member = {.type = (h5press_type)(form % 8),
                             .big_endian = (int)(form / 8 % 2),
                             .rank = (int)(form / 16 % 4),
                             .offset = *end + form / 64};
    member.size = get_le(in, 1) % SIZE_CHOICES;
    size_t bytes = member.size;
    for (int axis = 0; axis < member.rank; axis++) {
        member.shape[axis] = get_le(in, 1) % LENGTH_CHOICES;
        bytes *= member.shape[axis];
    }
    *end = member.offset + bytes;
    return member;
}

static h5press_array read_array(struct reader *in, h5press_member members[MOST_MEMBERS])
{
    h5press_array array = {.type = (h5press_type)(get_le(in, 1) % 8), .rank = 2};
    array.shape[0] = 1 + get_le(in, 1);
    array.shape[1] = 1 + get_le(in, 1);
    bool has_members = array.type >= H5PRESS_TYPE_COMPOUND;
    size_t count = has_members ? get_le(in, 1) % MOST_MEMBERS : 1;
    for (size_t i = 0; i < count; i++)
        members[i] = read_member(in, &array.element_size);
    array.big_endian = members[0].big_endian;
    array.members = members;
    array.member_count = has_members ? count : 0;
    return array;
}

/* Each byte of an element wanders by itself, as do those of a smooth member. */
static void make_values(uint64_t seed, size_t element_size, uint8_t *values, size_t bytes)
{
    random_bytes(&seed, values, element_size);
    for (size_t i = element_size; i < bytes; i++)
        values[i] = (uint8_t)(values[i - element_size] + (random_below(&seed, 8) == 0));
}

/* Only the floats of a complex number, or of an array, may change. */
static void check_rounded(const h5press_array *array, const uint8_t *values, const uint8_t *back,
                          size_t bytes)
{
    const h5press_member *member = array->members;
    h5press_type type = array->member_count ? member->type : array->type;
    size_t size = array->member_count ? member->size : array->element_size;
    size /= type == H5PRESS_TYPE_COMPLEX ? 2 : 1;
    REQUIRE(array->type != H5PRESS_TYPE_COMPOUND && type >= H5PRESS_TYPE_FLOAT && size >= 4);
    for (size_t at = 0; at < bytes; at += size) {
        uint64_t before = (member->big_endian ? load_be : load_le)(values + at, size);
        uint64_t after = (member->big_endian ? load_be : load_le)(back + at, size);
        REQUIRE(before == after ||
                fabs(ieee_value(before, size) - ieee_value(after, size)) <= error_bound);
    }
}

static void round_trip(h5press_codec_context *context, const h5press_array *array, bool rounded,
                       const uint8_t *values, size_t bytes, struct reader *in)
{
    size_t length = h5press_codec_bound(context);
    uint8_t *chunk = malloc(length);
    uint8_t *back = malloc(bytes);
    size_t size = 0;
    REQUIRE(chunk && back);
    REQUIRE(h5press_codec_encode(context, values, bytes, chunk, length, &length) == H5PRESS_OK);
    REQUIRE(h5press_codec_decode(context, chunk, length, back, bytes, &size) == H5PRESS_OK);
    REQUIRE(size == bytes);
    if (memcmp(values, back, bytes) != 0) {
        REQUIRE(rounded);
        check_rounded(array, values, back, bytes);
    }

    edit_bytes(in, chunk, length);
    mend_predict_checksum(chunk, length);
    h5press_array seen;
    if (h5press_codec_peek(context, chunk, length, &seen, &size) == H5PRESS_OK)
        decode_with_both_kernels(chunk, length, 2 * bytes);
    free(chunk);
    free(back);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t values[MOST_BYTES];
    h5press_member members[MOST_MEMBERS] = {0};
    struct reader in = {data, data + size, false};
    uint64_t seed = get_le(&in, 1);
    uint64_t flags = get_le(&in, 1);
    h5press_array array = read_array(&in, members);
    size_t bytes = array.element_size * array.shape[0] * array.shape[1];
    if (in.failed || bytes == 0 || bytes > MOST_BYTES)
        return 0;
    make_values(seed, array.element_size, values, bytes);
    edit_bytes(&in, values, bytes);
    array.fill = flags & HAS_FILL ? values : NULL;

    h5press_settings settings = {.level = flags & AT_LEVEL_2 ? 2 : 1,
                                 .shuffle = (flags & SHUFFLED) != 0,
                                 .mode = flags & ROUNDED ? H5PRESS_ERROR : H5PRESS_LOSSLESS,
                                 .error = flags & ROUNDED ? error_bound : 0};
    h5press_simd_allow(flags & WITH_VECTORS);
    h5press_codec_context *context = h5press_codec_create();
    REQUIRE(context);
    if (h5press_codec_configure(context, &array, &settings) == H5PRESS_OK)
        round_trip(context, &array, flags & ROUNDED, values, bytes, &in);
    h5press_codec_destroy(context);
    return 0;
}
