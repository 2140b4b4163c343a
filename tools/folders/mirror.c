#include "tools/folders/mirror.h"

#include "tools/folders/master_rounding.h"
#include "tools/folders/master_sources.h"
#include "tools/repack/destination.h"
#include "tools/verify/verify.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

struct mirror {
    const struct h5press_repack_request *folders;
    const struct h5press_entry *entry;
    const char *input;
    const char *output;
    struct h5press_origin origin;
    struct h5press_file_state replaced; /* what has the output's name */
    enum h5press_standing standing;     /* of that */
    struct h5press_file_state partial;  /* once it is approved */
    int claim;
    const struct h5press_resources *resources;
};

/* Of all that shapes an output. Threads and memory do not. */
static uint64_t hash_options(const struct h5press_repack_request *request)
{
    const struct h5press_choices *choices = &request->choices;
    char text[128];
    snprintf(text, sizeof text, "%d %d %d %d %llu%s%s", choices->access_given, choices->access,
             choices->cloud, request->persist_free_space, (unsigned long long)request->page_size,
             request->to_netcdf4 ? " " H5PRESS_CONVERT_OPTION : "",
             choices->round_appends ? " round-appends" : "");
    uint64_t hash = h5press_key_of(text);
    for (size_t i = 0; i < choices->rule_count; i++) {
        snprintf(text, sizeof text, "%llx %s %llx", (unsigned long long)hash,
                 h5press_option_name(choices->rules[i].option),
                 (unsigned long long)h5press_key_of(choices->rules[i].text));
        hash = h5press_key_of(text);
    }
    return hash;
}

static struct h5press_origin origin_of(const struct h5press_repack_request *folders,
                                       const struct h5press_entry *entry, const char *input)
{
    if (entry->kind == H5PRESS_ENTRY_LINK)
        return h5press_link_origin(input, entry->detail);
    return (struct h5press_origin){h5press_input_state(input), hash_options(folders),
                                   folders->verify};
}

static void set_up_to_date(const struct h5press_entry *entry, const char *output,
                           struct h5press_file_outcome *outcome)
{
    struct stat status;
    outcome->status = H5PRESS_FILE_UP_TO_DATE;
    outcome->input_bytes = entry->bytes;
    if (lstat(output, &status) == 0 && S_ISREG(status.st_mode))
        outcome->output_bytes = (uint64_t)status.st_size;
}

bool h5press_is_up_to_date(const struct h5press_repack_request *folders,
                           const struct h5press_entry *entry, struct h5press_file_outcome *outcome)
{
    SCOPED char *input = h5press_join(folders->input, entry->path);
    SCOPED char *output = h5press_join(folders->output, entry->path);
    if (!input || !output)
        return false;
    struct h5press_origin origin = origin_of(folders, entry, input);
    struct h5press_file_state state = h5press_output_state(output);
    if (!h5press_is_stamped_current(folders->output, entry->path, &state, &origin))
        return false;
    set_up_to_date(entry, output, outcome);
    return true;
}

/* A link among the output's folders could lead anywhere, even to the inputs. */
static bool check_folders(const struct mirror *mirror, struct h5press_error *error)
{
    SCOPED char *path = h5press_format("%s", mirror->output);
    if (!path)
        return false;
    char *below_root = path + strlen(path) - strlen(mirror->entry->path);
    for (char *slash = strchr(below_root, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        struct stat status;
        if (lstat(path, &status) == 0 && !S_ISDIR(status.st_mode))
            return h5press_fail(error, "%s is a file or a symbolic link, not a folder; remove it",
                                path);
        *slash = '/';
    }
    return true;
}

static bool holds_same_data(const struct mirror *mirror)
{
    struct h5press_resources resources = *mirror->resources;
    resources.progress = NULL;
    SCOPED_VERDICT verdict = {0};
    struct h5press_error ignored;
    return mirror->entry->kind == H5PRESS_ENTRY_FILE &&
           h5press_verify_files(mirror->input, mirror->output, false, &resources, &verdict,
                                &ignored) &&
           verdict.count == 0;
}

/* Brings `replaced` and `standing` up to date. */
static void examine_output(struct mirror *mirror)
{
    struct h5press_file_state now = h5press_output_state(mirror->output);
    if (strcmp(now.stamp.text, mirror->replaced.stamp.text) == 0)
        return;
    mirror->replaced = now;
    mirror->standing = h5press_standing_of(mirror->folders->output, mirror->entry->path,
                                           &mirror->replaced, &mirror->origin);
    /* Whatever it was made from, replacing it then loses nothing. */
    if (mirror->standing == H5PRESS_OUTPUT_OF_OTHER_INPUT && holds_same_data(mirror))
        mirror->standing = H5PRESS_OUTPUT_STALE;
}

static bool check_replaceable(const struct mirror *mirror, struct h5press_error *error)
{
    const char *output = mirror->output;
    struct stat status;
    if (lstat(output, &status) != 0 || mirror->standing >= H5PRESS_OUTPUT_STALE)
        return true;
    bool is_link = S_ISLNK(status.st_mode);
    if (!is_link && !S_ISREG(status.st_mode))
        return h5press_fail(error, "%s exists and is not a regular file", output);
    if (!is_link && h5press_same_file(mirror->input, output))
        return h5press_fail(error, "%s is the input itself; remove it", output);
    if (!mirror->folders->force)
        return h5press_fail(error, "%s exists, and %s; use --force to replace it", output,
                            mirror->standing == H5PRESS_OUTPUT_OF_OTHER_INPUT
                                ? "was made from another file of that name, of which it may be the "
                                  "only copy"
                                : "was changed since the last repack, or not written by it");
    return is_link || h5press_check_unlocked(output, error);
}

static bool check_sources(void *context, const struct h5press_inventory *inventory,
                          struct h5press_texts *warnings, struct h5press_error *error)
{
    const struct mirror *mirror = context;
    struct h5press_master master = {mirror->folders->input, mirror->input, inventory};
    SCOPED_SOURCES sources = {0};
    return h5press_list_sources(inventory, mirror->input, H5PRESS_WORK_BESIDE, &sources, error) &&
           h5press_check_master_sources(&master, &sources, mirror->output, warnings, error) &&
           h5press_check_master_rounding(&master, &sources, &mirror->folders->choices,
                                         mirror->resources, error);
}

/* The checks at the start may be hours old. */
static bool approve(void *context, const char *partial, struct h5press_error *error)
{
    struct mirror *mirror = context;
    /* The slow reads come first, so that the checks cover them. */
    mirror->partial = h5press_output_state(partial);
    h5press_checksum(&mirror->partial);
    h5press_checksum(&mirror->origin.input);
    struct h5press_origin now = origin_of(mirror->folders, mirror->entry, mirror->input);
    if (strcmp(now.input.stamp.text, mirror->origin.input.stamp.text) != 0)
        return h5press_fail(error, "it changed while it was being repacked");
    examine_output(mirror);
    return check_replaceable(mirror, error) &&
           h5press_enter_output(mirror->claim, &mirror->partial, &mirror->origin, error);
}

/* Spares the next run from reading the files. If it fails, that is all that is lost. */
static void enter_stamps(struct mirror *mirror, struct h5press_file_state *output)
{
    struct h5press_error ignored;
    if (!mirror->folders->dry_run)
        h5press_enter_output(mirror->claim, output, &mirror->origin, &ignored);
}

static bool copy_file(struct mirror *mirror, struct h5press_error *error)
{
    if (mirror->folders->dry_run)
        return true;
    SCOPED_OUTPUT copy = {0};
    if (!h5press_output_copy(&copy, mirror->input, mirror->output, mirror->resources->temporaries,
                             error) ||
        !h5press_output_finish(&copy, mirror->output, error) || !approve(mirror, copy.path, error))
        return false;
    if (strcmp(mirror->partial.checksum.text, mirror->origin.input.checksum.text) != 0)
        return h5press_fail(error, "its copy failed verification");
    return h5press_output_rename(&copy, mirror->output, error);
}

static enum h5press_status repack_file(struct mirror *mirror,
                                       const struct h5press_folder_repack *folder,
                                       struct h5press_file_outcome *outcome)
{
    struct h5press_repack_request request = folder->request;
    request.input = mirror->input;
    request.output = mirror->output;
    request.choices.paths_may_be_absent = true;
    request.resources = *mirror->resources;
    request.supervisor = &(struct h5press_supervisor){check_sources, approve, mirror};
    struct h5press_repack_result result = {0};
    enum h5press_status status = H5PRESS_FILE_FAILED;
    if (h5press_repack(&request, &result, &outcome->reason)) {
        status = H5PRESS_FILE_REPACKED;
        outcome->report = folder->describe ? folder->describe(&request, &result) : NULL;
        outcome->input_bytes = result.input_bytes;
        outcome->output_bytes = result.output_bytes;
        outcome->warnings = result.warnings;
        result.warnings = (struct h5press_texts){0};
    } else if (result.stays_netcdf3 && copy_file(mirror, &outcome->reason)) {
        status = H5PRESS_FILE_COPIED; /* the repack's refusal is the reason */
        outcome->input_bytes = mirror->entry->bytes;
        outcome->output_bytes = request.dry_run ? 0 : mirror->entry->bytes;
    }
    h5press_repack_result_free(&result);
    return status;
}

/* The text of a link at `path` that leads to `target`, both below one root. For free(). */
static char *relative_link(const char *path, const char *target)
{
    size_t shared = 0;
    for (size_t i = 0; path[i] && path[i] == target[i]; i++)
        if (path[i] == '/')
            shared = i + 1;
    char *text = h5press_format("%s", target + shared);
    for (const char *at = strchr(path + shared, '/'); text && at; at = strchr(at + 1, '/')) {
        SCOPED char *shorter = text;
        text = h5press_format("../%s", shorter);
    }
    return text;
}

static bool make_link(struct mirror *mirror, struct h5press_temporaries *temporaries,
                      struct h5press_error *error)
{
    if (mirror->folders->dry_run)
        return true;
    SCOPED char *text = relative_link(mirror->entry->path, mirror->entry->detail);
    SCOPED_OUTPUT link = {0};
    if (!text || !h5press_output_name(&link, mirror->output, temporaries, error))
        return false;
    if (symlink(text, link.path) != 0)
        return h5press_fail(error, "cannot make the link %s: %s", mirror->output, strerror(errno));
    return approve(mirror, link.path, error) && h5press_output_rename(&link, mirror->output, error);
}

/* The claim and the tag last as long as the worker. */
void h5press_mirror_entry(const void *folder, const struct h5press_entry *entry,
                          struct h5press_resources *resources, struct h5press_file_outcome *outcome)
{
    const struct h5press_repack_request *folders =
        &((const struct h5press_folder_repack *)folder)->request;
    struct h5press_error *error = &outcome->reason;
    SCOPED char *input = h5press_join(folders->input, entry->path);
    SCOPED char *output = h5press_join(folders->output, entry->path);
    if (!input || !output)
        return;
    struct mirror mirror = {.folders = folders,
                            .entry = entry,
                            .input = input,
                            .output = output,
                            .origin = origin_of(folders, entry, input),
                            .claim = -1,
                            .resources = resources};
    if (!folders->dry_run) {
        mirror.claim = h5press_claim_output(folders->output, entry->path, error);
        if (mirror.claim < 0)
            return;
    }
    if (!check_folders(&mirror, error))
        return;
    examine_output(&mirror);
    /* Only the stamps have changed, or another run has finished it since this one began. */
    if (mirror.standing == H5PRESS_OUTPUT_CURRENT) {
        enter_stamps(&mirror, &mirror.replaced);
        set_up_to_date(entry, output, outcome);
        return;
    }
    if (!check_replaceable(&mirror, error))
        return;
    struct h5press_temporaries *temporaries = resources->temporaries;
    snprintf(temporaries->tag, sizeof temporaries->tag, "%s-", h5press_tag_of(entry->path).text);
    if (entry->kind != H5PRESS_ENTRY_LINK)
        outcome->status = repack_file(&mirror, folder, outcome);
    else if (make_link(&mirror, temporaries, error))
        outcome->status = H5PRESS_FILE_LINKED;
    struct h5press_file_state state = h5press_output_state(output);
    state.checksum = mirror.partial.checksum;
    if (outcome->status != H5PRESS_FILE_FAILED &&
        h5press_has_size_and_mtime(&state, mirror.partial.stamp.text))
        enter_stamps(&mirror, &state);
}
