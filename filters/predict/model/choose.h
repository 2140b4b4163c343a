/* The encoder's choices, made on a sample. A poor choice costs size, never correctness. */
#pragma once

#include "filters/predict/model/source.h"

enum { MAX_WINDOWS = 32, MAX_MISFITS = 64, MAX_SAMPLE = MAX_WINDOWS * (BLOCK + 16) + MAX_MISFITS };

/* Windows of one block each, spread over the chunk, and the values found there. */
struct sample {
    size_t windows;
    size_t starts[MAX_WINDOWS];
    size_t count;
    uint64_t values[MAX_SAMPLE];
    struct h5press_rounding grid; /* that they were rounded to, as far as is known */
};

void h5press_take_sample(const struct source *source, size_t elements, struct sample *sample);

struct mapper h5press_choose_mapping(const struct h5press_element *element,
                                     const struct sample *sample);

/* Sets the header's lags and period. */
DECLARE_KERNEL(void, h5press_choose_prediction,
               (const struct source *source, const struct mapper *mapper,
                const struct sample *sample, struct header *header))
static inline void h5press_choose_prediction(const struct source *source,
                                             const struct mapper *mapper,
                                             const struct sample *sample, struct header *header)
{
    KERNEL(h5press_choose_prediction)(source, mapper, sample, header);
}
