/* Why an output is larger than its input. */
#pragma once

#include "tools/base/texts.h"
#include "tools/plan/plan.h"
#include "tools/verify/verdict.h"

struct h5press_growth {
    const struct h5press_inventory *input;
    const struct h5press_inventory *output;
    const struct h5press_dataset_plan *plans;
    const struct h5press_paired *sizes; /* of each dataset, in the order of the plans */
    uint64_t input_bytes;
    uint64_t output_bytes; /* more than input_bytes */
    bool is_paged;         /* the output */
};

/* Adds a warning that names the main cause, and what to try. */
void h5press_warn_of_growth(const struct h5press_growth *growth, struct h5press_texts *warnings);
