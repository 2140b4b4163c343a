/* Which codec a dataset gets, and the filters that it stands for. */
#include "lib/files/model/markers.h"
#include "lib/files/repack/plan_steps.h"
#include "lib/h5press.h"

static const struct h5press_codec default_codec = {CODEC_GZIP, 4};

bool h5press_plan_codec(const struct h5press_subject *subject, struct h5press_error *error)
{
    const struct h5press_open_dataset *dataset = subject->dataset;
    const struct h5press_rule *rule = subject->codec_rule;
    struct h5press_dataset_plan *plan = subject->plan;
    plan->codec = rule ? rule->codec : default_codec;
    const char *obstacle = h5press_why_no_chunks(dataset);
    if (!obstacle && !dataset->has_pointers) {
        plan->fletcher32 = h5press_find_stage(dataset, H5PRESS_ID_FLETCHER32) != NULL;
        return true;
    }
    if (!h5press_plan_compresses(plan))
        return true;
    plan->codec = (struct h5press_codec){0};
    if (obstacle)
        return h5press_leave_out(subject, rule, obstacle, error);
    const struct h5press_stage *gzip = h5press_find_stage(dataset, H5PRESS_ID_GZIP);
    if (gzip)
        plan->codec = (struct h5press_codec){CODEC_GZIP, (int)gzip->values.at[0]};
    return h5press_leave_out(subject, rule,
                             "it holds references or variable-length data, which filters do not "
                             "reach; any gzip stays",
                             error);
}

void h5press_plan_who_rounds(const struct h5press_subject *subject)
{
    struct h5press_dataset_plan *plan = subject->plan;
    if (!h5press_plan_rounds(plan) || plan->codec.kind != CODEC_PREDICT)
        return;
    /* netCDF puts the checksum first in a copy, and a filter may not round behind a checksum. */
    if (plan->fletcher32)
        return;
    plan->filter_rounds = !h5press_find_markers(subject->dataset, plan->rounding).any;
}

static herr_t set_codec(const struct h5press_dataset_plan *plan, hid_t dcpl)
{
    switch (plan->codec.kind) {
    case CODEC_NONE:
        break;
    case CODEC_GZIP:
        return H5Pset_shuffle(dcpl) < 0 ? -1 : H5Pset_deflate(dcpl, (unsigned)plan->codec.level);
    case CODEC_ZSTD:
        return H5Pset_shuffle(dcpl) < 0 ? -1 : h5press_set_zstd(dcpl, plan->codec.level);
    case CODEC_PREDICT:
        if (plan->filter_rounds)
            return h5press_set_predict(dcpl, (int)plan->rounding.kind, plan->rounding.precision);
        return h5press_set_predict(dcpl, H5PRESS_LOSSLESS, 0);
    }
    return 0;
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
