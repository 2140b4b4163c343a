/*
 * What is inside an element that is not one plain number: a compound, a complex number, an array
 * or a float16. Nesting is flattened, to a list of runs of like members in the order of their
 * bytes. A wrong list costs size, never correctness, since every byte belongs to some member.
 */
#pragma once

#include "common/codec/guard.h"

enum {
    H5PRESS_MAX_RUNS = 256,
    H5PRESS_MEMBER_AXES = 3,
    H5PRESS_SHORT_ARRAY = 4, /* up to this many values, such as x, y and z, are members each */
    H5PRESS_HALF_SIZE = 2,
};

/* Neighbouring members of one type. Each is one value, or an array of values. */
struct h5press_run {
    enum h5press_kind kind; /* a float may have H5PRESS_HALF_SIZE here */
    bool big_endian;
    uint32_t size; /* of a value */
    uint32_t count;
    uint32_t rank;
    uint32_t shape[H5PRESS_MEMBER_AXES];
};

/* The float32s or float64s of a complex number or of an array of them: these can be rounded. */
struct h5press_parts {
    size_t count; /* in an element; 0 for any other type */
    /* Part i is at[i % 2]. They differ only in their fills, and only if there are two parts. */
    struct h5press_element at[2];
    bool has_unlike_fills; /* and that is why the count is 0 */
};

/* Start from a zeroed struct, add runs, and finish. */
struct h5press_members {
    size_t count; /* of runs; 0 if the element has no numbers inside */
    struct h5press_run runs[H5PRESS_MAX_RUNS];
    size_t bytes;      /* of all runs, which make a record */
    size_t repeats;    /* records in an element: above 1 for an array of compounds */
    bool is_cut_short; /* the last run is plain bytes only because the list had no more room */
    struct h5press_parts parts;
};

static inline struct h5press_run h5press_bytes_run(size_t bytes)
{
    return (struct h5press_run){.kind = H5PRESS_OPAQUE, .size = (uint32_t)bytes, .count = 1};
}

/* The values in one member of the run, and the bytes of the whole run. Both saturate. */
uint64_t h5press_run_values(const struct h5press_run *run);
uint64_t h5press_run_bytes(const struct h5press_run *run);

/* Whether the kind can have the size, and the run is not empty and fits an element. */
bool h5press_run_is_valid(const struct h5press_run *run);

/* Whether a member of one run is like a member of the other. */
bool h5press_runs_are_alike(const struct h5press_run *a, const struct h5press_run *b);

/* Turns a run into one array that has `length` of it along a new slowest axis. */
void h5press_run_repeat(struct h5press_run *run, uint64_t length);

/*
 * Adds a run at `offset` in the record. The gap before it becomes plain bytes. Returns false, and
 * adds nothing, if the run is invalid or overlaps the last one, or the list is full.
 */
bool h5press_members_add(struct h5press_members *members, uint64_t offset, struct h5press_run run);

/* Closes the list for an element of `repeats` records. It is emptied if it does not fit that. */
void h5press_members_finish(struct h5press_members *members, size_t element_size, size_t repeats);

/* For the finished list of a complex number or an array: sets the parts, if they are floats. */
void h5press_members_find_parts(struct h5press_members *members);

/* All that can be rounded in an unshuffled element: its parts, or a plain float as the one part. */
struct h5press_parts h5press_floats_of(const struct h5press_element *element,
                                       const struct h5press_members *members);

/*
 * Sets the parts' fills from one whole element. More than two parts share one fill. If theirs
 * differ, rounding could not keep them all, so the element is left with no parts to round.
 */
void h5press_parts_set_fill(struct h5press_parts *parts, const uint8_t *fill);

/*
 * The rounding that parts get when a filter is asked for `rounding`. Decimal places and mantissa
 * bits have always left them exact, so that is only an error bound.
 */
struct h5press_rounding h5press_rounding_of_parts(struct h5press_rounding rounding);

/* Rounds the parts of unshuffled elements in place, as h5press_round_in_place() does. */
void h5press_round_guarded_parts(const struct h5press_guarded *guarded,
                                 const struct h5press_parts *parts, uint8_t *elements,
                                 size_t bytes);

/* Guards and rounds a chunk of them, as h5press_round_chunk() does. */
void h5press_round_parts(struct h5press_rounding rounding, const struct h5press_parts *parts,
                         uint8_t *elements, size_t bytes);
