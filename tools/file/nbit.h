/*
 * An nbit or scaleoffset filter with nothing to pack reports its buffer's capacity as the length.
 * Between certain neighbours, HDF5 before 2.2 then reads wrong values and reports no error.
 */
#pragma once

#include "tools/file/dataset.h"

bool h5press_has_nbit_hazard(const struct h5press_dataset *dataset);

/* Call it before reading values. Fails if the dataset has the hazard and it cannot be averted. */
bool h5press_guard_nbit(const struct h5press_dataset *dataset, struct h5press_error *error);
