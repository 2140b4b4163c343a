/* What a repack means for the programs that will read its output. */
#pragma once

#include "tools/plan/dataset_plan.h"

/* Such as "AMBER", for a netCDF-3 file whose readers cannot take netCDF-4; otherwise NULL. */
const char *h5press_kind_needing_netcdf3(hid_t input);

/* Static texts, which are NULL if the format stays. */
struct h5press_format_change {
    const char *from;
    const char *to;
};

/* `manages_space` tells whether the output is paged, or keeps track of its free space. */
struct h5press_format_change h5press_format_change_of(hid_t input, bool manages_space);

/* From least to most. */
enum h5press_plugin_need {
    H5PRESS_NEEDS_NO_PLUGIN,
    H5PRESS_NEEDS_REGISTERED_FILTER,
    H5PRESS_NEEDS_OWN_FILTER
};

enum h5press_plugin_need h5press_plugin_need_of(const struct h5press_inventory *input,
                                                const struct h5press_dataset_plan *plans);

/* Whether the input needs more than `planned`, which is what the output will need. */
bool h5press_gains_readers(const struct h5press_inventory *input,
                           const struct h5press_dataset_plan *plans,
                           enum h5press_plugin_need planned);
