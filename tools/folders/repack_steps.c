#include "tools/folders/repack_steps.h"

/* Of all that shapes an output. Threads and memory do not. */
static uint64_t hash_options(const struct h5press_repack_request *request)
{
    const struct h5press_choices *choices = &request->choices;
    char text[128];
    snprintf(text, sizeof text, "%d %d %d %d %llu%s%s%s", choices->access_given, choices->access,
             choices->cloud, request->persist_free_space, (unsigned long long)request->page_size,
             request->to_netcdf4 ? " " H5PRESS_CONVERT_OPTION : "",
             choices->round_appends ? " round-appends" : "", choices->cmip7 ? " cmip7" : "");
    /* In place, a file may be finished without having been written with these options. */
    uint64_t hash = h5press_key_of(text) + request->in_place;
    for (size_t i = 0; i < choices->rule_count; i++) {
        snprintf(text, sizeof text, "%llx %s %llx", (unsigned long long)hash,
                 h5press_option_name(choices->rules[i].option),
                 (unsigned long long)h5press_key_of(choices->rules[i].text));
        hash = h5press_key_of(text);
    }
    return hash;
}

bool h5press_may_round(const struct h5press_choices *choices)
{
    for (size_t i = 0; i < choices->rule_count; i++)
        if (h5press_rule_rounds(&choices->rules[i]))
            return true;
    return false;
}

struct h5press_origin h5press_origin_of(const struct h5press_folder_repack *folder,
                                        const struct h5press_entry *entry, const char *input)
{
    const struct h5press_repack_request *request = &folder->request;
    if (entry->kind == H5PRESS_ENTRY_LINK)
        return h5press_link_origin(input, entry->detail);
    struct h5press_origin origin = {h5press_input_state(input), hash_options(request),
                                    .is_verified = request->verify};
    struct h5press_exact_datasets exact = h5press_exact_in(&folder->survey, input);
    for (size_t i = 0; i < exact.count && h5press_may_round(&request->choices); i++) {
        SCOPED char *text =
            h5press_format("%llx %d %s", (unsigned long long)origin.exact,
                           exact.at[i].reason == REASON_MESH_IF_LIST, exact.at[i].path);
        origin.exact = h5press_key_of(text);
    }
    free(exact.at);
    return origin;
}

void h5press_set_up_to_date(const struct h5press_entry *entry, const char *output,
                            struct h5press_file_outcome *outcome)
{
    struct stat status;
    outcome->status = H5PRESS_FILE_UP_TO_DATE;
    outcome->input_bytes = entry->bytes;
    if (lstat(output, &status) == 0 && S_ISREG(status.st_mode))
        outcome->output_bytes = (uint64_t)status.st_size;
}

bool h5press_is_up_to_date(const struct h5press_folder_repack *folder,
                           const struct h5press_entry *entry, struct h5press_file_outcome *outcome)
{
    const struct h5press_repack_request *folders = &folder->request;
    SCOPED char *input = h5press_join(folders->input, entry->path);
    SCOPED char *output = h5press_join(folders->output, entry->path);
    struct h5press_origin origin = h5press_origin_of(folder, entry, input);
    struct h5press_file_state state = h5press_output_state(output);
    if (!h5press_is_stamped_current(folders->output, entry->path, &state, &origin))
        return false;
    h5press_set_up_to_date(entry, output, outcome);
    return true;
}

struct h5press_repack_request h5press_request_for(const struct h5press_folder_repack *folder,
                                                  const char *input, const char *output,
                                                  const struct h5press_resources *resources)
{
    struct h5press_repack_request request = folder->request;
    request.input = input;
    request.output = output;
    request.choices.rules_may_misfit = true;
    request.resources = *resources;
    return request;
}

void h5press_set_repacked(const struct h5press_folder_repack *folder,
                          const struct h5press_repack_request *request,
                          struct h5press_repack_result *result,
                          struct h5press_file_outcome *outcome)
{
    outcome->status = H5PRESS_FILE_REPACKED;
    folder->describe(request, result, outcome);
    outcome->input_bytes = result->input_bytes;
    outcome->output_bytes = result->output_bytes;
    outcome->warnings = result->warnings;
    result->warnings = (struct h5press_texts){0};
}
