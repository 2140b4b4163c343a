/* A dataset's values on their way to the rules for rounding. */
#pragma once

#include "lib/rules/decide.h"
#include "tools/rounding/variable.h"
#include "tools/stream/sampler.h"
#include "tools/stream/walk.h"

/* Rounds a batch in place, tile by tile as a filter would, so that its size changes no value. */
bool h5press_round_batch(const struct h5press_variable *variable, struct h5press_rounding rounding,
                         const hsize_t *tile_shape, const struct h5press_box *box, uint8_t *values,
                         struct h5press_error *error);

/* Hands out what is written of a dataset. Set all members but the last. */
struct h5press_block_reader {
    const struct h5press_dataset *dataset;
    const struct h5press_variable *variable;
    const struct h5press_resources *resources;
    struct h5press_error *error;
    struct h5press_sampler *sampler; /* zeroed, and the caller's to close */
    struct h5press_ends *ends;
};

struct h5press_blocks h5press_blocks_of(struct h5press_block_reader *reader);
