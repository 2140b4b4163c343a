#include "lib/io/pipeline.h"

#include "common/codec/steps.h"
#include "common/hdf5/thread_workspace.h"
#include "filters/catalogue.h"

bool h5press_pipeline_read(const struct h5press_host *host, hid_t dcpl,
                           struct h5press_pipeline *pipeline)
{
    int count = host->H5Pget_nfilters(dcpl);
    pipeline->count = 0;
    if (count < 0 || count > H5Z_MAX_NFILTERS)
        return false;
    for (; pipeline->count < (unsigned)count; pipeline->count++)
        if (!h5press_describe_stage(host, dcpl, pipeline->count,
                                    &pipeline->stages[pipeline->count]))
            return false;
    return true;
}

bool h5press_pipeline_is_known(const struct h5press_pipeline *pipeline)
{
    for (unsigned i = 0; i < pipeline->count; i++)
        if (!h5press_find_filter(pipeline->stages[i].id))
            return false;
    return true;
}

bool h5press_pipeline_run(const struct h5press_pipeline *pipeline, enum h5press_direction direction,
                          uint32_t mask, struct h5press_buffer *buffer, struct h5press_error *error)
{
    for (unsigned step = 0; step < pipeline->count; step++) {
        unsigned i = direction == H5PRESS_ENCODE ? step : pipeline->count - 1 - step;
        const struct h5press_stage *stage = &pipeline->stages[i];
        if (!(mask >> i & 1) &&
            !h5press_filter_run(h5press_find_filter(stage->id), direction, stage->values.at,
                                stage->values.count, buffer, error))
            return false;
    }
    return true;
}

/* Runs one stage that must give exactly `size` bytes. */
static bool decode_stage(const struct h5press_stage *stage, struct h5press_workspace *workspace,
                         const uint8_t *in, size_t length, uint8_t *out, size_t size,
                         struct h5press_error *error)
{
    const struct h5press_filter *filter = h5press_find_filter(stage->id);
    struct h5press_call call = {stage->values.at, stage->values.count, workspace, error};
    struct h5press_estimate estimate = {0, false};
    bool ok = filter->estimate(&call, in, length, &estimate);
    if (ok && estimate.exact)
        ok = h5press_check_decoded_size(estimate.bytes, size, error);
    return (ok && h5press_decode_chunk(filter, &call, in, length, out, size)) ||
           h5press_fail(error, "%s: %s", filter->name, error->text);
}

/* The first `count` stages, one or two, each of which gives `size` bytes. */
static bool decode_sized(const struct h5press_stage *stages, unsigned count,
                         const struct h5press_buffer *in, uint8_t *out, size_t size,
                         struct h5press_error *error)
{
    struct h5press_loan *loan = h5press_loan_begin();
    if (!loan)
        return h5press_fail(error, "out of memory for a workspace");
    struct h5press_workspace *workspace = h5press_loan_workspace(loan);
    bool ok = false;
    if (count == 1) {
        ok = decode_stage(&stages[0], workspace, in->data, in->size, out, size, error);
    } else {
        uint8_t *between = h5press_scratch(workspace, H5PRESS_AREA_BUFFER, size, error);
        ok = between &&
             decode_stage(&stages[1], workspace, in->data, in->size, between, size, error) &&
             decode_stage(&stages[0], workspace, between, size, out, size, error);
    }
    h5press_loan_end(loan);
    return ok;
}

static bool decodes_apart(const struct h5press_pipeline *pipeline, uint32_t mask, unsigned stage)
{
    return stage < pipeline->count && !(mask >> stage & 1) &&
           h5press_find_filter(pipeline->stages[stage].id)->decode;
}

/* The first stage gives a chunk's worth of bytes, and so does the second behind a shuffle. */
static unsigned count_sized_stages(const struct h5press_pipeline *pipeline, uint32_t mask)
{
    if (!decodes_apart(pipeline, mask, 0))
        return 0;
    return pipeline->stages[0].id == H5PRESS_ID_SHUFFLE && decodes_apart(pipeline, mask, 1) ? 2 : 1;
}

bool h5press_pipeline_decode_to(const struct h5press_pipeline *pipeline, uint32_t mask,
                                struct h5press_buffer *stored, uint8_t *out, size_t size,
                                struct h5press_error *error)
{
    unsigned sized = count_sized_stages(pipeline, mask);
    uint32_t sized_stages = (UINT32_C(1) << sized) - 1;
    if (!h5press_pipeline_run(pipeline, H5PRESS_DECODE, mask | sized_stages, stored, error))
        return false;
    if (sized > 0)
        return decode_sized(pipeline->stages, sized, stored, out, size, error);
    if (!h5press_check_decoded_size(stored->size, size, error))
        return false;
    memcpy(out, stored->data, size);
    return true;
}
