#include "tools/plan/syntax.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define DIGITS "0123456789"
#define LARGEST (UINT64_C(1) << 62)

enum { PERCENT = 100 };

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* The index of `text` among `count` names, in any letter case; `count` if it is none. */
static size_t find_name(const char *text, size_t length, const char *const *names, size_t count)
{
    size_t i = 0;
    while (i < count && !(strlen(names[i]) == length && strncasecmp(text, names[i], length) == 0))
        i++;
    return i;
}

/* The bytes of a unit such as "", "B", "k", "MB" or "GiB"; 0 if the text is none. */
static uint64_t parse_unit(const char *text)
{
    static const char *const units[] = {"", "k", "m", "g", "t"};
    static const char *const endings[] = {"", "b", "ib"};
    size_t length = strcspn(text, " \t");
    if (*skip_spaces(text + length))
        return 0;
    uint64_t bytes = 1;
    for (size_t i = 0; i < COUNT_OF(units); i++, bytes *= KIB) {
        size_t lead = strlen(units[i]);
        size_t ending_count = COUNT_OF(endings) - (lead == 0); /* "iB" alone is no unit */
        if (strncasecmp(text, units[i], lead) == 0 &&
            find_name(text + lead, length - lead, endings, ending_count) < ending_count)
            return bytes;
    }
    return 0;
}

bool h5press_parse_size(const char *text, uint64_t *bytes, struct h5press_error *error)
{
    const char *number = skip_spaces(text);
    char *end = NULL;
    double value = strtod(number, &end);
    value *= (double)parse_unit(skip_spaces(end));
    bool is_plain_number = end > number && end == number + strspn(number, DIGITS ".");
    if (!is_plain_number || !(value >= 1 && value <= (double)LARGEST))
        return h5press_fail(error, "'%s' is not a size; write it like 4096, 64k, 8MiB or 1.5G",
                            text);
    *bytes = (uint64_t)value;
    return true;
}

bool h5press_parse_integer(const char *text, long long low, long long high, long long *value,
                           struct h5press_error *error)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return (end != text && !*skip_spaces(end) && errno == 0 && *value >= low && *value <= high) ||
           h5press_fail(error, "'%s' is not a whole number from %lld to %lld", text, low, high);
}

/* Reads one extent onto the shape, and returns what follows it; NULL if there is none or no room.
 */
static const char *add_extent(const char *text, struct h5press_shape *shape)
{
    char *end = NULL;
    text = skip_spaces(text);
    uint64_t extent = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || extent > LARGEST || shape->rank == H5PRESS_RANK_LIMIT)
        return NULL;
    shape->extents[shape->rank++] = extent;
    return skip_spaces(end);
}

bool h5press_parse_shape(const char *text, struct h5press_shape *shape, struct h5press_error *error)
{
    shape->rank = 0;
    const char *at = add_extent(text, shape);
    /* One kind of separator only: 1,000x3 is not three axes. */
    const char *separators = at && *at == ',' ? "," : "xX";
    while (at && *at && strchr(separators, *at))
        at = add_extent(at + 1, shape);
    return (at && !*at) ||
           h5press_fail(error, "'%s' is not a shape; write up to %d lengths like 10x180x360", text,
                        H5PRESS_RANK_LIMIT);
}

bool h5press_parse_dtype(const char *text, size_t *size, struct h5press_error *error)
{
    enum { MOST_NAMES = 9 };
    static const struct {
        size_t size;
        const char *names[MOST_NAMES];
    } types[] = {
        {1, {"int8", "uint8", "i1", "u1", "byte", "ubyte", "bool", "char"}},
        {2, {"int16", "uint16", "i2", "u2", "short", "ushort", "float16", "f2"}},
        {4, {"int32", "uint32", "i4", "u4", "int", "float32", "f4", "float"}},
        {8, {"int64", "uint64", "i8", "u8", "float64", "f8", "double", "complex64", "c8"}},
        {16, {"complex128", "c16"}},
    };
    bool has_byte_order = *text && strchr("<>=|", *text);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        for (size_t j = 0; j < MOST_NAMES && types[i].names[j]; j++) {
            *size = types[i].size;
            if (strcasecmp(text + has_byte_order, types[i].names[j]) == 0)
                return true;
        }
    }
    return h5press_fail(error, "'%s' is not a type; write it like float32, f8, int16 or u1", text);
}

bool h5press_parse_access(const char *text, int *access, struct h5press_error *error)
{
    static const char *const names[] = {"balanced", "series", "slices"};
    *access = (int)find_name(text, strlen(text), names, COUNT_OF(names));
    return *access < (int)COUNT_OF(names) ||
           h5press_fail(error, "'%s' is not an access pattern; use balanced, series or slices",
                        text);
}

bool h5press_parse_codec(const char *text, struct h5press_compression *codec,
                         struct h5press_error *error)
{
    /* A name may have a colon in it, as PyTables' blosc:lz4 does. The level follows the last. */
    const char *colon = strrchr(text, ':');
    if (h5press_find_compression(text, strlen(text), codec, error))
        return true;
    if (!colon)
        return false;
    size_t length = (size_t)(colon - text);
    if (!h5press_find_compression(text, length, codec, error))
        return false;
    long long level = 0;
    if (!h5press_parse_integer(text + length + 1, LLONG_MIN, LLONG_MAX, &level, error))
        return h5press_fail(error, "the %s level '%s' is not a whole number",
                            h5press_compression_name(*codec), text + length + 1);
    return h5press_set_level(codec, level, error);
}

bool h5press_parse_tolerance(const char *text, struct h5press_tolerance *tolerance,
                             struct h5press_error *error)
{
    char *end = NULL;
    double number = strtod(text, &end);
    const char *rest = skip_spaces(end);
    bool is_share = *rest == '%';
    if (end == text || *skip_spaces(rest + is_share))
        return h5press_fail(error, "'%s' is not an error bound; write it like 0.01, 1e-3 or 0.1%%",
                            text);
    *tolerance = (struct h5press_tolerance){is_share ? number / PERCENT : number, is_share};
    if (!isfinite(number) || tolerance->amount <= 0)
        return h5press_fail(error, "the error bound '%s' must be finite and above zero", text);
    if (is_share && number > PERCENT)
        return h5press_fail(error, "'%s' is more than the whole range", text);
    return true;
}

bool h5press_parse_share(const char *text, double *share, struct h5press_error *error)
{
    struct h5press_tolerance number;
    if (!h5press_parse_tolerance(text, &number, error) || number.amount > PERCENT)
        return h5press_fail(error, "'%s' is not a share; write it like 99%% or 0.99", text);
    *share = number.amount > 1 ? number.amount / PERCENT : number.amount;
    return true;
}

static bool parse_named(const char *at, struct h5press_chunks *chunks)
{
    for (chunks->shape.rank = 0;; at++) {
        at = skip_spaces(at);
        size_t length = strcspn(at, "=,");
        const char *name = at;
        if (length == 0 || length >= sizeof *chunks->names || at[length] != '=')
            return false;
        at = add_extent(at + length + 1, &chunks->shape);
        if (!at)
            return false;
        snprintf(chunks->names[chunks->shape.rank - 1], sizeof *chunks->names, "%.*s", (int)length,
                 name);
        if (*at != ',')
            return !*at;
    }
}

bool h5press_parse_chunks(const char *text, struct h5press_chunks *chunks,
                          struct h5press_error *error)
{
    chunks->shape.rank = 0;
    bool is_valid = true;
    if (strcasecmp(text, "keep") == 0) {
        chunks->kind = CHUNKS_KEEP;
    } else if (strcasecmp(text, "auto") == 0) {
        chunks->kind = CHUNKS_AUTO;
    } else if (strchr(text, '=')) {
        chunks->kind = CHUNKS_NAMED;
        is_valid = parse_named(text, chunks);
    } else {
        chunks->kind = CHUNKS_SHAPE;
        is_valid = h5press_parse_shape(text, &chunks->shape, error);
    }
    if (!is_valid)
        return h5press_fail(
            error,
            "'%s' is not a chunk shape; use keep, auto, up to %d lengths like 1x180x360, or "
            "names like time=1,lat=180",
            text, H5PRESS_RANK_LIMIT);
    for (int axis = 0; axis < chunks->shape.rank; axis++)
        if (chunks->shape.extents[axis] == 0)
            return h5press_fail(error, "'%s' has a chunk length of 0", text);
    return true;
}
