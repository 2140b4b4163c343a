/* A dataset as the rules for rounding see it. */
#pragma once

#include "lib/rules/variable.h"
#include "tools/file/dataset.h"

/* From its type, its fill and its attributes. */
struct h5press_variable h5press_read_variable(const struct h5press_dataset *dataset);

/* The roundings that its filters do. */
struct h5press_steps h5press_filter_steps(const struct h5press_dataset *dataset);
