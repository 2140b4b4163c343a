#include "common/codec/members.h"

#include "common/codec/fpenv.h"
#include "common/ieee.h"

uint64_t h5press_run_values(const struct h5press_run *run)
{
    uint64_t values = 1;
    for (unsigned axis = 0; axis < run->rank; axis++)
        values = saturating_product(values, run->shape[axis]);
    return values;
}

uint64_t h5press_run_bytes(const struct h5press_run *run)
{
    return saturating_product(h5press_run_values(run), (uint64_t)run->size * run->count);
}

bool h5press_run_is_valid(const struct h5press_run *run)
{
    struct h5press_element value = {.kind = run->kind, .size = run->size};
    bool is_half = run->kind == H5PRESS_FLOAT && run->size == H5PRESS_HALF_SIZE;
    if (run->rank > H5PRESS_MEMBER_AXES || !(is_half || h5press_element_is_valid(&value)))
        return false;
    uint64_t bytes = h5press_run_bytes(run);
    return bytes > 0 && bytes <= H5PRESS_MAX_ELEMENT_SIZE;
}

bool h5press_runs_are_alike(const struct h5press_run *a, const struct h5press_run *b)
{
    if (a->kind != b->kind || a->size != b->size || a->big_endian != b->big_endian)
        return false;
    return a->rank == b->rank && memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0;
}

/* With no axis to spare, the slowest grows. A length past any element's stays past it. */
static void add_axis(struct h5press_run *run, uint64_t length)
{
    if (length == 1)
        return;
    if (run->rank == H5PRESS_MEMBER_AXES) {
        length = saturating_product(length, run->shape[0]);
    } else {
        memmove(run->shape + 1, run->shape, run->rank * sizeof *run->shape);
        run->rank++;
    }
    run->shape[0] = (uint32_t)min_u64(length, UINT32_MAX);
}

void h5press_run_repeat(struct h5press_run *run, uint64_t length)
{
    add_axis(run, run->count);
    add_axis(run, length);
    run->count = 1;
}

/* Gives each type one spelling, so that like members merge. */
static struct h5press_run normalised(struct h5press_run run)
{
    if (run.kind == H5PRESS_OPAQUE)
        return h5press_bytes_run((size_t)h5press_run_bytes(&run));
    run.big_endian &= run.size > 1;
    uint64_t values = h5press_run_values(&run);
    if (values <= H5PRESS_SHORT_ARRAY) {
        run.count *= (uint32_t)values;
        run.rank = 0;
    }
    return run;
}

static void append(struct h5press_members *members, struct h5press_run run)
{
    struct h5press_run *last = members->count ? &members->runs[members->count - 1] : NULL;
    members->bytes += (size_t)h5press_run_bytes(&run);
    if (last && last->kind == H5PRESS_OPAQUE && run.kind == H5PRESS_OPAQUE)
        last->size += run.size;
    else if (last && h5press_runs_are_alike(last, &run))
        last->count += run.count;
    else
        members->runs[members->count++] = run;
}

bool h5press_members_add(struct h5press_members *members, uint64_t offset, struct h5press_run run)
{
    enum { PLACES_NEEDED = 3 }; /* the gap, the run, and the bytes that finishing may add */
    members->is_cut_short |= members->count + PLACES_NEEDED > H5PRESS_MAX_RUNS;
    if (!h5press_run_is_valid(&run) || members->is_cut_short)
        return false;
    if (offset < members->bytes || offset > H5PRESS_MAX_ELEMENT_SIZE - h5press_run_bytes(&run))
        return false;
    if (offset > members->bytes)
        append(members, h5press_bytes_run((size_t)offset - members->bytes));
    append(members, normalised(run));
    return true;
}

void h5press_members_finish(struct h5press_members *members, size_t element_size, size_t repeats)
{
    size_t record = repeats > 0 && element_size % repeats == 0 ? element_size / repeats : 0;
    bool has_numbers = false;
    for (size_t i = 0; i < members->count; i++)
        has_numbers |= members->runs[i].kind != H5PRESS_OPAQUE;
    members->repeats = repeats;
    if (!has_numbers || members->bytes > record)
        members->count = members->bytes = 0;
    else if (members->bytes < record)
        append(members, h5press_bytes_run(record - members->bytes));
}

void h5press_members_find_parts(struct h5press_members *members)
{
    const struct h5press_run *run = &members->runs[0];
    if (members->count != 1 || members->repeats != 1 || run->count > H5PRESS_SHORT_ARRAY)
        return;
    if (run->kind != H5PRESS_FLOAT || run->size == H5PRESS_HALF_SIZE)
        return;
    struct h5press_element part = {
        .kind = H5PRESS_FLOAT, .size = run->size, .big_endian = run->big_endian};
    members->parts =
        (struct h5press_parts){.count = members->bytes / run->size, .at = {part, part}};
}

struct h5press_parts h5press_floats_of(const struct h5press_element *element,
                                       const struct h5press_members *members)
{
    struct h5press_element part = *element;
    part.shuffled = false;
    return part.kind == H5PRESS_FLOAT ? (struct h5press_parts){.count = 1, .at = {part, part}}
                                      : members->parts;
}

void h5press_parts_set_fill(struct h5press_parts *parts, const uint8_t *fill)
{
    size_t size = parts->at[0].size;
    for (size_t i = 0; i < parts->count; i++) {
        struct h5press_element part = parts->at[0];
        h5press_element_set_fill(&part, fill + i * size);
        if (!part.has_fill || !ieee_is_finite(part.fill, size))
            continue; /* every rounding keeps these */
        if (parts->count == COUNT_OF(parts->at))
            parts->at[i] = part;
        else if (!parts->at[0].has_fill)
            parts->at[0] = parts->at[1] = part;
        else if (part.fill != parts->at[0].fill)
            *parts = (struct h5press_parts){.has_unlike_fills = true};
    }
}

struct h5press_rounding h5press_rounding_of_parts(struct h5press_rounding rounding)
{
    return rounding.kind == H5PRESS_ROUND_ERROR ? rounding : H5PRESS_NO_ROUNDING;
}

void h5press_round_guarded_parts(const struct h5press_guarded *guarded,
                                 const struct h5press_parts *parts, uint8_t *elements, size_t bytes)
{
    if (parts->at[0].fill == parts->at[1].fill) {
        h5press_round_in_place(guarded, &parts->at[0], elements, bytes);
        return;
    }
    /* A strip is rounded once with each fill, and every other part is taken from the second. */
    size_t size = parts->at[0].size;
    uint8_t second[4 * KIB];
    for (size_t first = 0; first < bytes; first += sizeof second) {
        size_t length = min_u64(sizeof second, bytes - first);
        memcpy(second, elements + first, length);
        h5press_round_in_place(guarded, &parts->at[0], elements + first, length);
        h5press_round_in_place(guarded, &parts->at[1], second, length);
        for (size_t at = size; at < length; at += 2 * size)
            memcpy(elements + first + at, second + at, size);
    }
}

void h5press_round_parts(struct h5press_rounding rounding, const struct h5press_parts *parts,
                         uint8_t *elements, size_t bytes)
{
    if (parts->count == 0)
        return;
    h5press_fpenv saved = h5press_fpenv_enter();
    struct h5press_guarded guarded = h5press_guard(rounding, &parts->at[0], elements, bytes);
    h5press_round_guarded_parts(&guarded, parts, elements, bytes);
    h5press_fpenv_leave(saved);
}
