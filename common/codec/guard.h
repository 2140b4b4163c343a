/*
 * Rounding that spares what the values of a chunk show to be special: markers that nobody declared,
 * the limits at which a field saturates, and whole numbers. See docs/rounding.md.
 *
 * A value is either rounded to the one fixed grid or left as it is. So the bound holds, and no
 * error builds up, however often and in whichever chunks it is written.
 */
#pragma once

#include "common/codec/rounding.h"
#include "common/codec/scan.h"

/* A rounding as it applies to one chunk. */
struct h5press_guarded {
    struct h5press_rounding rounding; /* none if the whole chunk stays as it is */
    /* If it spares anything: only values strictly inside are rounded, and none to the outside. */
    bool spares;
    struct h5press_interval inside;
    double marker; /* one that lies among the data, or infinity */
};

static inline struct h5press_guarded h5press_unguarded(struct h5press_rounding rounding)
{
    return (struct h5press_guarded){.rounding = rounding};
}

/* Looks at a chunk of any element. The caller holds the default float environment. */
struct h5press_guarded h5press_guard(struct h5press_rounding rounding,
                                     const struct h5press_element *element, const uint8_t *data,
                                     size_t bytes);

/* As h5press_round_native(), for any part of that chunk. */
void h5press_round_guarded(const struct h5press_guarded *guarded,
                           const struct h5press_element *element, uint8_t *out, const uint8_t *in,
                           size_t count);

/* The same in place, whatever the byte order and shuffling. */
void h5press_round_in_place(const struct h5press_guarded *guarded,
                            const struct h5press_element *element, uint8_t *chunk, size_t bytes);

/* Guards and rounds a chunk, in any float environment. Other kinds than floats stay as they are. */
void h5press_round_chunk(struct h5press_rounding rounding, const struct h5press_element *element,
                         uint8_t *chunk, size_t bytes);
