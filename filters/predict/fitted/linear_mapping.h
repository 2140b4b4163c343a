/*
 * The bits of floats grow in step with their values only between two powers of two. Where the
 * values range wider, as in a field that crosses zero, a linear predictor does poorly on the bits.
 * It does well on multiples of one step, and the corrections then hold the bits below that step.
 */
#pragma once

#include "filters/predict/model/choose.h"

/* Returns whether such a mapping is worth a try, and if so puts it in place of the mapper's. */
bool h5press_choose_linear_mapping(const struct sample *sample, struct mapper *mapper);
