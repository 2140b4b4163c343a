#include "tools/plan/dataset_plan.h"

static herr_t set_codec(const struct h5press_dataset_plan *plan, hid_t dcpl)
{
    const struct h5press_compression *codec = &plan->codec;
    if (!codec->filter)
        return 0;
    unsigned precision = (unsigned)plan->rounding.precision;
    int rounder =
        plan->rounding.kind == H5PRESS_ROUND_BITS ? H5PRESS_ID_BITROUND : H5PRESS_ID_QUANTIZE;
    if (plan->filter_rounds && !codec->recipe->can_round &&
        H5Pset_filter(dcpl, rounder, H5Z_FLAG_MANDATORY, 1, &precision) < 0)
        return -1;
    if (codec->recipe->wants_shuffle && !plan->skips_shuffle && H5Pset_shuffle(dcpl) < 0)
        return -1;
    struct h5press_values values = h5press_recipe_values(
        codec->recipe, codec->level, plan->filter_rounds ? plan->rounding : H5PRESS_NO_ROUNDING);
    if (!plan->filter_rounds && codec->recipe->tell_grid)
        codec->recipe->tell_grid(&values, plan->grid);
    /* HDF5 sets its own filters as optional. A writer that lacks a plugin should be told so. */
    unsigned flags = codec->recipe->needs_no_plugin ? H5Z_FLAG_OPTIONAL : H5Z_FLAG_MANDATORY;
    return H5Pset_filter(dcpl, codec->filter->id, flags, values.count, values.at);
}

bool h5press_apply_plan(const struct h5press_dataset_plan *plan, hid_t dcpl,
                        struct h5press_error *error)
{
    if (!h5press_ok(H5Pset_chunk(dcpl, plan->whole.rank, plan->chunk), "cannot set the chunks",
                    error))
        return false;
    if (!h5press_ok(set_codec(plan, dcpl), "cannot set the filters", error))
        return false;
    return !plan->fletcher32 || h5press_ok(H5Pset_fletcher32(dcpl), "cannot set fletcher32", error);
}
