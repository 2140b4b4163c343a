#include "lib/io/pipeline.h"

#include "lib/registry.h"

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

/* Takes over `type`. */
static bool part_has_pointers(const struct h5press_host *host, hid_t type)
{
    bool found = type < 0 || h5press_type_has_pointers(host, type);
    if (type >= 0)
        host->H5Tclose(type);
    return found;
}

/* H5Tdetect_class misses variable-length strings inside other types. */
bool h5press_type_has_pointers(const struct h5press_host *host, hid_t type)
{
    switch (host->H5Tget_class(type)) {
    case H5T_VLEN:
    case H5T_REFERENCE:
        return true;
    case H5T_STRING:
        return host->H5Tis_variable_str(type) != 0;
    case H5T_ARRAY:
        return part_has_pointers(host, host->H5Tget_super(type));
    case H5T_COMPOUND:
        for (int member = host->H5Tget_nmembers(type) - 1; member >= 0; member--)
            if (part_has_pointers(host, host->H5Tget_member_type(type, (unsigned)member)))
                return true;
        return false;
    default:
        return false;
    }
}
