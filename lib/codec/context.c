/* Making a context, and turning the caller's description into a filter's stored values. */
#include "lib/codec/context.h"

#include "common/codec/steps.h"

#include <stdlib.h>

_Static_assert((int)H5PRESS_TYPE_BYTES == H5PRESS_OPAQUE &&
                   (int)H5PRESS_TYPE_UNSIGNED == H5PRESS_UNSIGNED &&
                   (int)H5PRESS_TYPE_SIGNED == H5PRESS_SIGNED &&
                   (int)H5PRESS_TYPE_FLOAT == H5PRESS_FLOAT &&
                   H5PRESS_MAX_RANK == H5PRESS_RANK_LIMIT &&
                   H5PRESS_DIGITS == H5PRESS_ROUND_DIGITS && H5PRESS_BITS == H5PRESS_ROUND_BITS &&
                   H5PRESS_ERROR == H5PRESS_ROUND_ERROR,
               "h5press_codec.h and common/ must agree");

static const char default_codec[] = "predict";

h5press_codec_context *h5press_codec_create(void)
{
    h5press_codec_context *context = calloc(1, sizeof *context);
    if (!context)
        return NULL;
    context->workspace = h5press_workspace_create();
    if (context->workspace && h5press_codec_configure(context, NULL, NULL) == H5PRESS_OK)
        return context;
    h5press_codec_destroy(context);
    return NULL;
}

void h5press_codec_destroy(h5press_codec_context *context)
{
    if (context)
        h5press_workspace_destroy(context->workspace);
    free(context);
}

const char *h5press_codec_message(const h5press_codec_context *context)
{
    return context ? context->error.text : "there is no context";
}

struct h5press_call h5press_codec_begin(h5press_codec_context *context)
{
    const struct h5press_values *values = &context->configuration.values;
    context->error.text[0] = '\0';
    context->error.cause = H5PRESS_CAUSE_INPUT;
    return (struct h5press_call){values->at, values->count, context->workspace, &context->error};
}

h5press_status h5press_codec_end(h5press_codec_context *context, bool ok, h5press_status bad_input)
{
    h5press_workspace_trim(context->workspace);
    if (ok) {
        context->error.text[0] = '\0';
        return H5PRESS_OK;
    }
    switch (context->error.cause) {
    case H5PRESS_CAUSE_MEMORY:
        return H5PRESS_NO_MEMORY;
    case H5PRESS_CAUSE_NEWER_FORMAT:
        return H5PRESS_NEWER_FORMAT;
    default:
        return bad_input;
    }
}

static bool describe_array(const h5press_array *array, struct h5press_chunk_form *form,
                           struct h5press_error *error)
{
    *form =
        (struct h5press_chunk_form){.rank = array->rank, .size_is_exact = true, .is_array = true};
    if (array->rank < 0 || array->rank > H5PRESS_MAX_RANK)
        return h5press_fail(error, "rank %d is out of range; use 0 to %d", array->rank,
                            H5PRESS_MAX_RANK);
    if (!h5press_type_from_array(array, form, error))
        return false;
    for (int axis = 0; axis < array->rank; axis++) {
        if (array->shape[axis] == 0)
            return h5press_fail(error, "axis %d has length 0, and a chunk cannot be empty", axis);
        form->chunk[axis] = array->shape[axis];
    }
    return h5press_set_chunk_bytes(form, array->element_size, error);
}

static bool choose_compression(const h5press_settings *settings,
                               struct h5press_compression *compression, struct h5press_error *error)
{
    const char *name = settings->codec ? settings->codec : default_codec;
    if (!h5press_find_compression(name, strlen(name), compression, error))
        return false;
    if (!compression->filter)
        return h5press_fail(error, "'%s' does not compress; name a codec", name);
    return settings->level == 0 || h5press_set_level(compression, settings->level, error);
}

static bool choose_rounding(const h5press_settings *settings, struct h5press_rounding *rounding,
                            struct h5press_error *error)
{
    if ((unsigned)settings->mode > H5PRESS_ERROR)
        return h5press_fail(error, "mode %d is unknown", settings->mode);
    *rounding =
        (struct h5press_rounding){(enum h5press_rounding_kind)settings->mode, settings->precision};
    if (settings->mode == H5PRESS_ERROR)
        *rounding = h5press_rounding_within(settings->error);
    else if (settings->error != 0)
        return h5press_fail(error, "an error bound needs mode H5PRESS_ERROR");
    return h5press_rounding_check(*rounding, error);
}

static bool check_decodes_without_array(struct h5press_compression compression, bool shuffled,
                                        struct h5press_error *error)
{
    if (compression.filter->needs_values)
        return h5press_fail(error, "%s needs the element size; describe the array",
                            compression.recipe->name);
    return !shuffled || compression.filter->peek ||
           h5press_fail(error, "undoing shuffle needs the element size; describe the array");
}

static bool configure(const h5press_array *array, const h5press_settings *settings,
                      struct h5press_configuration *result, struct h5press_error *error)
{
    struct h5press_compression *compression = &result->compression;
    struct h5press_rounding rounding;
    if (!choose_compression(settings, compression, error) ||
        !choose_rounding(settings, &rounding, error))
        return false;
    result->values = h5press_recipe_values(compression->recipe, compression->level, rounding);
    if (!array)
        return check_decodes_without_array(*compression, settings->shuffle, error);

    struct h5press_chunk_form form;
    if (!describe_array(array, &form, error))
        return false;
    form.element.shuffled = settings->shuffle;
    result->element = form.element;
    result->chunk_bytes = form.chunk_bytes;
    result->floats = h5press_floats_of(&form.element, &form.members);
    if (form.element.kind != H5PRESS_FLOAT)
        rounding = h5press_rounding_of_parts(rounding);
    if (!compression->recipe->can_round)
        result->rounding = h5press_with_binary_step(rounding);
    return !compression->filter->configure ||
           compression->filter->configure(&form, &result->values, error);
}

h5press_status h5press_codec_configure(h5press_codec_context *context, const h5press_array *array,
                                       const h5press_settings *settings)
{
    static const h5press_settings defaults = {0};
    if (!context)
        return H5PRESS_INVALID;
    h5press_codec_begin(context);
    struct h5press_configuration configuration = {0};
    bool ok = configure(array, settings ? settings : &defaults, &configuration, &context->error);
    if (ok)
        context->configuration = configuration;
    return h5press_codec_end(context, ok, H5PRESS_INVALID);
}
