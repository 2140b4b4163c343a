#include "tools/repack/repack.h"

#include "tools/base/paths.h"
#include "tools/file/chunk_order.h"
#include "tools/plan/estimate.h"
#include "tools/verify/verify.h"

static bool choose_space(const struct h5press_repack_request *request,
                         struct h5press_repack_result *result, struct h5press_error *error)
{
    result->space = h5press_file_space_of(result->inventory.file);
    result->space.persist |= request->persist_free_space;
    if (request->page_size || request->choices.cloud)
        result->space.page_size = request->page_size;
    uint64_t user_block = h5press_user_block_of(result->inventory.file);
    if (request->choices.cloud && !request->page_size && user_block && user_block < MIB)
        h5press_warn(&result->warnings,
                     "the user block of %llu bytes must be whole pages, so pages are too "
                     "small to save many reads",
                     (unsigned long long)user_block);
    return !request->page_size || user_block % request->page_size == 0 ||
           h5press_fail(
               error,
               "cannot apply --page-size: the file's user block of %llu bytes must be whole pages",
               (unsigned long long)user_block);
}

bool h5press_open_repack(const struct h5press_repack_request *request,
                         struct h5press_repack_result *result, struct h5press_error *error)
{
    struct h5press_reader reader = {request->input, H5PRESS_WORK_HERE, NULL};
    if (!h5press_inventory_open(request->input, &result->inventory, error) ||
        !h5press_build_graph(&result->inventory, reader, &result->graph, error))
        return false;
    result->input_bytes = h5press_file_bytes(request->input);
    const char *kind = h5press_kind_needing_netcdf3(result->inventory.file);
    result->stays_netcdf3 = kind && !request->to_netcdf4;
    return !result->stays_netcdf3 ||
           h5press_fail(error,
                        "programs that read %s files need netCDF-3, which cannot be compressed; "
                        "if yours take netCDF-4, give --" H5PRESS_CONVERT_OPTION,
                        kind);
}

static void warn_of_rounding(const struct h5press_choices *choices,
                             struct h5press_repack_result *result)
{
    struct h5press_texts *warnings = &result->warnings;
    for (size_t i = 0; i < result->inventory.count; i++)
        if (result->plans[i].appends_exact)
            h5press_warn(warnings, "what is appended to %s will not be rounded, because %s",
                         result->inventory.objects[i].path,
                         h5press_reason_text(result->plans[i].appends_exact));
    bool was_taken = false;
    for (size_t i = 0; i < result->inventory.count; i++) {
        was_taken |= result->plans[i].took_general_rounding;
        if (result->plans[i].rounds_again)
            h5press_warn(warnings, "%s was rounded before; the errors of the two roundings add up",
                         result->inventory.objects[i].path);
    }
    const struct h5press_rule *rule = h5press_general_rounding(choices->rules, choices->rule_count);
    if (rule && !was_taken)
        h5press_warn(warnings,
                     "%s %s has no data to round in this file; --dry-run gives the reason for "
                     "each dataset",
                     h5press_option_name(rule->option), rule->text);
}

bool h5press_plan_repack(struct h5press_repack_request *request, const char *folder,
                         struct h5press_repack_result *result, struct h5press_error *error)
{
    struct h5press_choices *choices = &request->choices;
    choices->destination = request->resources.scratch_folder = folder;
    choices->linkage.graph = &result->graph;
    if (!choose_space(request, result, error))
        return false;
    result->format_change = h5press_format_change_of(
        result->inventory.file, choices->cloud || result->space.page_size || result->space.persist);
    result->plans = h5press_plan(&result->inventory, choices, &request->resources, error);
    if (!result->plans)
        return false;
    result->plugin_need = h5press_plugin_need_of(&result->inventory, result->plans);
    warn_of_rounding(choices, result);
    return !request->dry_run ||
           h5press_estimate_file(&result->inventory, result->plans, result->input_bytes,
                                 result->space.page_size, &result->estimated_bytes, error);
}

static bool wants_metadata_first(const struct h5press_repack_request *request,
                                 const struct h5press_repack_result *result)
{
    return request->choices.cmip7 || request->choices.cloud ||
           h5press_chunk_order_of(&result->inventory) == H5PRESS_METADATA_FIRST;
}

bool h5press_write_repack(struct h5press_repack_request *request,
                          struct h5press_repack_result *result, struct h5press_output *output,
                          struct h5press_error *error)
{
    const char *destination = request->output;
    struct h5press_resources *resources = &request->resources;
    size_t lost = 0;
    bool finds_page = request->choices.cloud && !request->page_size;
    struct h5press_copy copy = {.from = &result->inventory,
                                .plans = result->plans,
                                .to = H5I_INVALID_HID,
                                .resources = resources,
                                .lost_references = &lost,
                                .is_draft = finds_page,
                                .metadata_first =
                                    !finds_page && wants_metadata_first(request, result)};
    SCOPED_OUTPUT unpaged = {0};
    h5press_begin_phase(resources, "writing");
    if (!h5press_write_copy(finds_page ? &unpaged : output, destination, &copy, result->space,
                            error) ||
        (finds_page &&
         !h5press_write_paged(output, &unpaged, destination, &copy, &result->space, error)))
        return false;
    const char *disorder =
        result->space.page_size
            ? "the chunk indexes do not fit in pages ahead of the chunks; give a larger --page-size"
            : "HDF5 has not put all chunk indexes ahead of the chunks";
    if (output->is_out_of_order && request->choices.cmip7)
        return h5press_fail(error, "cannot apply --cmip7: %s", disorder);
    if (output->is_out_of_order)
        h5press_warn(&result->warnings, "%s", disorder);
    /* HDF5 cannot tell a deleted object from one that only references lead to. */
    if (lost > 0)
        h5press_warn(
            &result->warnings,
            "%zu reference(s) point at deleted or unlinked objects; they are null in the output",
            lost);
    result->lost_references = lost;
    result->output_bytes = output->bytes;
    return true;
}

/* Without a verification, the sizes are known and the errors of rounded datasets are not. */
static bool note_sizes(struct h5press_repack_result *result,
                       const struct h5press_inventory *written, struct h5press_error *error)
{
    for (size_t i = 0; i < result->inventory.count; i++) {
        const struct h5press_object *object = &result->inventory.objects[i];
        SCOPED_DATASET before = {0};
        SCOPED_DATASET after = {0};
        if (object->type != H5O_TYPE_DATASET)
            continue;
        if (!h5press_dataset_open_listed(&result->inventory, i, NULL, &before, error) ||
            !h5press_dataset_open(written->file, object->path, &after, error))
            return h5press_blame(object, error);
        struct h5press_paired sizes = {object->path,
                                       .loss = {.bytes_before = h5press_stored_bytes(&before),
                                                .bytes_after = h5press_stored_bytes(&after)}};
        if (h5press_plan_rounds(&result->plans[i])) {
            h5press_steps_add(&sizes.rounding, result->plans[i].rounding);
            h5press_set_errors_unknown(&sizes.loss);
        }
        h5press_note_paired(&result->verdict, &sizes);
    }
    return true;
}

static bool compare_output(struct h5press_repack_request *request,
                           const struct h5press_inventory *written,
                           struct h5press_repack_result *result, struct h5press_error *error)
{
    /* Nothing but a comparison shows whether a kept filter has changed the values a second time. */
    bool needs_verifying = request->verify;
    for (size_t i = 0; i < result->inventory.count; i++)
        needs_verifying |= result->plans[i].kept.may_lose;
    if (!needs_verifying)
        return note_sizes(result, written, error);
    SCOPED struct h5press_rounding *roundings =
        h5press_allocate(result->inventory.count, sizeof *roundings);
    for (size_t i = 0; i < result->inventory.count; i++)
        roundings[i] = result->plans[i].rounding;
    if (!h5press_verify(&result->inventory, written, roundings, &request->resources,
                        &result->verdict, error))
        return h5press_fail(error, "cannot verify the output: %s", error->text);
    if (result->verdict.count == 0)
        return true;
    const struct h5press_difference *first = &result->verdict.differences[0];
    size_t index = h5press_object_named(&result->inventory, first->path);
    bool may_lose = index != H5PRESS_NO_OBJECT && result->plans[index].kept.may_lose;
    return h5press_fail(
        error, "the output failed verification: %s: %s%s", first->path, first->text,
        may_lose ? "; its own filter can change values, so give it another --codec than keep" : "");
}

bool h5press_verify_repack(struct h5press_repack_request *request,
                           struct h5press_repack_result *result,
                           const struct h5press_output *output, struct h5press_error *error)
{
    SCOPED_INVENTORY written = {0};
    if (!h5press_inventory_open(output->path, &written, error) ||
        !compare_output(request, &written, result, error))
        return false;
    if (result->space.page_size)
        result->reader = h5press_reader_settings(&written, result->plans, result->inventory.count);
    if (output->bytes > result->input_bytes)
        h5press_warn_of_growth(result, written.file);
    return true;
}

void h5press_repack_result_free(struct h5press_repack_result *result)
{
    h5press_graph_free(&result->graph);
    h5press_inventory_close(&result->inventory);
    h5press_texts_free(&result->warnings);
    h5press_verdict_free(&result->verdict);
    free(result->plans);
}
