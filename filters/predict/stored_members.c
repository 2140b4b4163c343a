/*
 * The list of members is a string of 4-bit digits, eight to a value, the lowest first. Files hold
 * it, so its form is frozen. Only the encoder reads it, since a chunk describes itself. A filter
 * has room for 72 digits at most, so the usual member takes one, and patterns are not spelt twice.
 *
 * A code is one digit, or 15 and a second digit that is added to it. A number has 3 bits in each
 * digit, the lowest first, with 8 added to all but the last. A run is a longest series of identical
 * members.
 */
#include "filters/predict/stored_members.h"

enum {
    DIGIT_BITS = 4,
    DIGITS_PER_VALUE = 8,
    LAST_DIGIT = 15,
    NUMBER_BITS = 3,
    MORE_DIGITS = 8,
};

/* Before each colon stands what follows the code. */
enum code {
    CODE_END = 0,          /* as is the end of the values. The rest of the record is bytes. */
    CODE_FIRST_TYPE = 1,   /* one member of usual_types[0], and so on */
    CODE_BYTES = 12,       /* size: a member that is no number */
    CODE_MORE = 13,        /* count: that many more members like the last */
    CODE_OTHER_ORDER = 14, /* for the members from here on; at first it is little-endian */
    CODE_AGAIN = 15,       /* distance, length: `length` runs, each as the one `distance` before */
    CODE_ARRAY = 16,       /* rank, shape: the next member is an array */
    CODE_UNSIGNED = 17,    /* size: an integer */
    CODE_SIGNED = 18,      /* size: an integer */
    CODE_REPEATS = 19,     /* count: the element is an array of that many records */
    CODE_PARTS = 20,       /* the members are floats that may be rounded; only fills follow */
    CODE_FILL = 21,        /* bits, two digits a byte, the lowest first: the fill of all parts */
    CODE_SECOND_FILL = 22, /* bits: that of the second of two parts */
    CODE_CUT_SHORT = 23,   /* the rest of the record has members too, which did not fit */
};

static const struct {
    enum h5press_kind kind;
    uint32_t size;
} usual_types[CODE_BYTES - CODE_FIRST_TYPE] = {
    {H5PRESS_UNSIGNED, 1}, {H5PRESS_SIGNED, 1}, {H5PRESS_UNSIGNED, 2}, {H5PRESS_SIGNED, 2},
    {H5PRESS_UNSIGNED, 4}, {H5PRESS_SIGNED, 4}, {H5PRESS_UNSIGNED, 8}, {H5PRESS_SIGNED, 8},
    {H5PRESS_FLOAT, 2},    {H5PRESS_FLOAT, 4},  {H5PRESS_FLOAT, 8},
};

struct packer {
    unsigned *values;
    size_t room; /* in digits */
    size_t used; /* may pass the room */
    bool big_endian;
};

static void put_digit(struct packer *out, uint64_t digit)
{
    if (out->used < out->room)
        out->values[out->used / DIGITS_PER_VALUE] |= (unsigned)digit
                                                     << out->used % DIGITS_PER_VALUE * DIGIT_BITS;
    out->used++;
}

static void put_code(struct packer *out, unsigned code)
{
    put_digit(out, min_u64(code, LAST_DIGIT));
    if (code >= LAST_DIGIT)
        put_digit(out, code - LAST_DIGIT);
}

static void put_number(struct packer *out, uint64_t number)
{
    for (; number >= MORE_DIGITS; number >>= NUMBER_BITS)
        put_digit(out, number % MORE_DIGITS + MORE_DIGITS);
    put_digit(out, number);
}

static void put_member(struct packer *out, const struct h5press_run *run)
{
    static const enum code sized_codes[] = {[H5PRESS_OPAQUE] = CODE_BYTES,
                                            [H5PRESS_UNSIGNED] = CODE_UNSIGNED,
                                            [H5PRESS_SIGNED] = CODE_SIGNED,
                                            [H5PRESS_FLOAT] = CODE_END /* all are usual */};
    if (run->kind != H5PRESS_OPAQUE && run->size > 1 && run->big_endian != out->big_endian) {
        put_code(out, CODE_OTHER_ORDER);
        out->big_endian = run->big_endian;
    }
    if (run->rank > 0) {
        put_code(out, CODE_ARRAY);
        put_number(out, run->rank);
        for (unsigned axis = 0; axis < run->rank; axis++)
            put_number(out, run->shape[axis]);
    }
    for (unsigned type = 0; type < COUNT_OF(usual_types); type++) {
        if (usual_types[type].kind == run->kind && usual_types[type].size == run->size) {
            put_code(out, CODE_FIRST_TYPE + type);
            return;
        }
    }
    put_code(out, sized_codes[run->kind]);
    put_number(out, run->size);
}

static void put_run(struct packer *out, const struct h5press_run *run)
{
    put_member(out, run);
    if (run->count == 2 && run->rank == 0) {
        put_member(out, run);
    } else if (run->count > 1) {
        put_code(out, CODE_MORE);
        put_number(out, run->count - 1);
    }
}

struct match {
    size_t distance;
    size_t length;
};

/* The longest earlier stretch that the runs from `at` repeat. */
static struct match find_match(const struct h5press_run *runs, size_t at, size_t count)
{
    struct match best = {0, 0};
    for (size_t distance = 1; distance <= at; distance++) {
        size_t end = at;
        while (end < count && runs[end].count == runs[end - distance].count &&
               h5press_runs_are_alike(&runs[end], &runs[end - distance]))
            end++;
        if (end - at > best.length)
            best = (struct match){distance, end - at};
    }
    return best;
}

static void put_match(struct packer *out, struct match match)
{
    put_code(out, CODE_AGAIN);
    put_number(out, match.distance);
    put_number(out, match.length);
}

/* Writes the runs from `at` that one code covers, in the shorter way. Returns their number. */
static size_t put_next(struct packer *out, const struct h5press_run *runs, size_t at, size_t count)
{
    struct match match = find_match(runs, at, count);
    struct packer copied = {.big_endian = out->big_endian};
    struct packer spelt = copied;
    put_match(&copied, match);
    for (size_t i = 0; i < match.length; i++)
        put_run(&spelt, &runs[at + i]);
    if (copied.used < spelt.used) {
        put_match(out, match);
        return match.length;
    }
    put_run(out, &runs[at]);
    return 1;
}

static void put_fill(struct packer *out, enum code code, const struct h5press_element *part)
{
    put_code(out, code);
    for (unsigned shift = 0; shift < 8 * part->size; shift += DIGIT_BITS)
        put_digit(out, part->fill >> shift & LAST_DIGIT);
}

static void put_parts(struct packer *out, const struct h5press_parts *parts)
{
    put_code(out, CODE_PARTS);
    if (parts->at[0].has_fill)
        put_fill(out, CODE_FILL, &parts->at[0]);
    if (parts->at[1].fill != parts->at[0].fill)
        put_fill(out, CODE_SECOND_FILL, &parts->at[1]);
}

/* Writes the first `count` runs. Plain bytes at the end go without saying. */
static size_t pack_runs(const struct h5press_members *members, size_t count, unsigned *values,
                        size_t room)
{
    memset(values, 0, room * sizeof *values);
    struct packer out = {.values = values, .room = room * DIGITS_PER_VALUE};
    if (members->repeats > 1) {
        put_code(&out, CODE_REPEATS);
        put_number(&out, members->repeats);
    }
    size_t end = count - (members->runs[count - 1].kind == H5PRESS_OPAQUE);
    for (size_t at = 0; at < end && out.used <= out.room;)
        at += put_next(&out, members->runs, at, end);
    if (members->is_cut_short || count < members->count)
        put_code(&out, CODE_CUT_SHORT);
    else if (members->parts.count > 0)
        put_parts(&out, &members->parts);
    return out.used <= out.room ? (size_t)divide_up(out.used, DIGITS_PER_VALUE) : 0;
}

size_t h5press_members_pack(const struct h5press_members *members, unsigned *values, size_t room)
{
    return pack_runs(members, members->count, values, room);
}

size_t h5press_members_pack_first(const struct h5press_members *members, unsigned *values,
                                  size_t room)
{
    size_t fitting = 1;
    while (fitting < members->count && pack_runs(members, fitting + 1, values, room) > 0)
        fitting++;
    return pack_runs(members, fitting, values, room);
}

/* Past the values, all digits are 0, which ends a number and the string. */
struct unpacker {
    const unsigned *values;
    size_t count;
    size_t at;               /* in digits */
    struct h5press_run next; /* its byte order and shape are known ahead of its type */
    size_t repeats;
    struct h5press_members *members;
};

static unsigned get_digit(struct unpacker *in)
{
    size_t at = in->at++;
    unsigned value = at / DIGITS_PER_VALUE < in->count ? in->values[at / DIGITS_PER_VALUE] : 0;
    return value >> at % DIGITS_PER_VALUE * DIGIT_BITS & LAST_DIGIT;
}

static unsigned get_code(struct unpacker *in)
{
    unsigned digit = get_digit(in);
    return digit == LAST_DIGIT ? digit + get_digit(in) : digit;
}

/* Gives 0, which is valid nowhere, for a number past any element's size. */
static uint32_t get_number(struct unpacker *in)
{
    uint32_t number = 0;
    for (unsigned shift = 0; shift < bit_length(H5PRESS_MAX_ELEMENT_SIZE); shift += NUMBER_BITS) {
        unsigned digit = get_digit(in);
        number |= digit % MORE_DIGITS << shift;
        if (digit < MORE_DIGITS)
            return number;
    }
    return 0;
}

static bool add_run(struct h5press_members *members, struct h5press_run run)
{
    return h5press_members_add(members, members->bytes, run);
}

static bool add_member(struct unpacker *in, enum h5press_kind kind, uint32_t size)
{
    struct h5press_run run = in->next;
    run.kind = kind;
    run.size = size;
    run.count = 1;
    in->next.rank = 0;
    return add_run(in->members, run);
}

static bool get_more(struct unpacker *in)
{
    if (in->members->count == 0)
        return false;
    struct h5press_run run = in->members->runs[in->members->count - 1];
    run.count = get_number(in);
    return add_run(in->members, run);
}

static bool get_again(struct unpacker *in)
{
    struct h5press_members *members = in->members;
    size_t distance = get_number(in);
    size_t length = get_number(in);
    bool ok = distance > 0 && distance <= members->count && length <= H5PRESS_MAX_RUNS;
    for (size_t i = 0; ok && i < length; i++)
        ok = add_run(members, members->runs[members->count - distance]);
    return ok;
}

static bool get_shape(struct unpacker *in)
{
    in->next.rank = get_number(in);
    if (in->next.rank > H5PRESS_MEMBER_AXES)
        return false;
    for (unsigned axis = 0; axis < in->next.rank; axis++)
        in->next.shape[axis] = get_number(in);
    return true;
}

/* Reads what follows a code of the list, and acts on it. Returns false if it is invalid. */
static bool obey(struct unpacker *in, unsigned code)
{
    if (code < CODE_BYTES)
        return add_member(in, usual_types[code - CODE_FIRST_TYPE].kind,
                          usual_types[code - CODE_FIRST_TYPE].size);
    switch (code) {
    case CODE_BYTES:
        return add_member(in, H5PRESS_OPAQUE, get_number(in));
    case CODE_UNSIGNED:
        return add_member(in, H5PRESS_UNSIGNED, get_number(in));
    case CODE_SIGNED:
        return add_member(in, H5PRESS_SIGNED, get_number(in));
    case CODE_MORE:
        return get_more(in);
    case CODE_AGAIN:
        return get_again(in);
    case CODE_ARRAY:
        return get_shape(in);
    case CODE_OTHER_ORDER:
        in->next.big_endian = !in->next.big_endian;
        return true;
    case CODE_CUT_SHORT:
        in->members->is_cut_short = true;
        return true;
    case CODE_REPEATS:
        in->repeats = get_number(in);
        return true;
    default:
        return false;
    }
}

static void get_fill(struct unpacker *in, struct h5press_element *part)
{
    part->fill = 0;
    for (unsigned shift = 0; shift < 8 * part->size; shift += DIGIT_BITS)
        part->fill |= (uint64_t)get_digit(in) << shift;
    part->has_fill = part->fill != 0;
}

static bool get_parts(struct unpacker *in)
{
    struct h5press_parts *parts = &in->members->parts;
    h5press_members_find_parts(in->members);
    unsigned code = get_code(in);
    if (code == CODE_FILL) {
        get_fill(in, &parts->at[0]);
        parts->at[1] = parts->at[0];
        code = get_code(in);
    }
    if (code == CODE_SECOND_FILL && parts->count == COUNT_OF(parts->at)) {
        get_fill(in, &parts->at[1]);
        code = get_code(in);
    }
    return code == CODE_END;
}

void h5press_members_unpack(const unsigned *values, size_t count, size_t element_size,
                            struct h5press_members *members)
{
    *members = (struct h5press_members){0};
    struct unpacker in = {.values = values, .count = count, .repeats = 1, .members = members};
    unsigned code = get_code(&in);
    while (code != CODE_END && obey(&in, code))
        code = get_code(&in);
    h5press_members_finish(members, element_size, in.repeats);
    if (code != CODE_END && !(code == CODE_PARTS && get_parts(&in)))
        *members = (struct h5press_members){0};
}
