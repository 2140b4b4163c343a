#pragma once

#include "tools/verify/verifier.h"

/* Compares the dataset at hand with its partner: type, shape, fill, attributes and values. */
bool h5press_verify_dataset(const struct h5press_verifier *verifier);
