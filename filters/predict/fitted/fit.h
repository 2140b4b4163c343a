/* Fits a model to a grid. A poor fit costs size, never correctness. */
#pragma once

#include "filters/predict/fitted/model.h"
#include "filters/predict/fitted/plan.h"

/* The scratch that fitting needs for a part of at most `count` elements. */
size_t h5press_fit_bytes(size_t count);

/*
 * Fits up to two models to a part's words, and returns their number: one that predicts, and one
 * for counts if the words look like those. It returns 0 if the grid clearly cannot fit into `room`
 * bytes. `scratch` is aligned.
 */
size_t h5press_fit(const struct plan *plan, const uint32_t *words, bool has_exceptions, size_t room,
                   uint8_t *scratch, struct model models[2]);
