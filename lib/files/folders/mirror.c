#include "lib/files/folders/mirror.h"

#include "lib/files/folders/master_rounding.h"
#include "lib/files/folders/master_sources.h"
#include "lib/files/repack/destination.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

struct mirror {
    const struct h5press_repack_request *folders;
    const struct h5press_entry *entry;
    const char *input;
    const char *output;
    struct h5press_origin origin;
    int claim;
    const struct h5press_resources *resources;
};

/* Of all that shapes an output. Threads and memory do not. */
static uint64_t hash_options(const struct h5press_repack_request *request)
{
    const struct h5press_choices *choices = &request->choices;
    char text[128];
    snprintf(text, sizeof text, "%d %d %d %d %llu", choices->access_given, choices->access,
             choices->cloud, request->persist_free_space, (unsigned long long)request->page_size);
    uint64_t hash = h5press_key_of(text);
    for (size_t i = 0; i < choices->rule_count; i++) {
        snprintf(text, sizeof text, "%llx %s %llx", (unsigned long long)hash,
                 h5press_option_name(choices->rules[i].option),
                 (unsigned long long)h5press_key_of(choices->rules[i].text));
        hash = h5press_key_of(text);
    }
    return hash;
}

/* A link depends on nothing but where it leads. */
static struct h5press_origin origin_of(const struct h5press_repack_request *folders,
                                       const struct h5press_entry *entry, const char *input)
{
    if (entry->kind == H5PRESS_ENTRY_LINK)
        return (struct h5press_origin){{"link"}, h5press_key_of(entry->detail), true};
    return (struct h5press_origin){h5press_input_stamp(input), hash_options(folders),
                                   folders->verify};
}

bool h5press_is_up_to_date(const struct h5press_repack_request *folders,
                           const struct h5press_entry *entry, struct h5press_file_outcome *outcome)
{
    struct h5press_error ignored;
    SCOPED char *input = h5press_join(folders->input, entry->path, &ignored);
    SCOPED char *output = h5press_join(folders->output, entry->path, &ignored);
    if (!input || !output)
        return false;
    struct h5press_origin origin = origin_of(folders, entry, input);
    if (h5press_standing_of(folders->output, entry->path, &origin) != H5PRESS_OUTPUT_CURRENT)
        return false;
    struct stat status;
    outcome->status = H5PRESS_FILE_UP_TO_DATE;
    outcome->input_bytes = entry->bytes;
    if (lstat(output, &status) == 0 && S_ISREG(status.st_mode))
        outcome->output_bytes = (uint64_t)status.st_size;
    return true;
}

/* A link among the output's folders could lead anywhere, even to the inputs. */
static bool check_folders(const struct mirror *mirror, struct h5press_error *error)
{
    SCOPED char *path = h5press_new_text(error, "%s", mirror->output);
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

static bool check_replaceable(const struct mirror *mirror, struct h5press_error *error)
{
    const char *output = mirror->output;
    struct stat status;
    if (lstat(output, &status) != 0 ||
        h5press_standing_of(mirror->folders->output, mirror->entry->path, &mirror->origin) !=
            H5PRESS_OUTPUT_FOREIGN)
        return true;
    bool is_link = S_ISLNK(status.st_mode);
    if (!is_link && !S_ISREG(status.st_mode))
        return h5press_fail(error, "%s exists and is not a regular file", output);
    if (!is_link && h5press_same_file(mirror->input, output))
        return h5press_fail(error, "%s is the input itself; remove it", output);
    if (!mirror->folders->force)
        return h5press_fail(
            error,
            "%s exists, and was changed since the last repack, or not written by it; use --force "
            "to replace it",
            output);
    return is_link || h5press_check_unlocked(output, error);
}

static bool check_sources(void *context, const struct h5press_inventory *inventory,
                          struct h5press_names *warnings, struct h5press_error *error)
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
    const struct mirror *mirror = context;
    struct h5press_origin now = origin_of(mirror->folders, mirror->entry, mirror->input);
    if (strcmp(now.input.text, mirror->origin.input.text) != 0)
        return h5press_fail(error, "it changed while it was being repacked");
    return check_replaceable(mirror, error) &&
           h5press_enter_output(mirror->claim, partial, &mirror->origin, error);
}

static bool repack_file(struct mirror *mirror, const struct h5press_folder_repack *folder,
                        struct h5press_file_outcome *outcome)
{
    struct h5press_repack_request request = folder->request;
    request.input = mirror->input;
    request.output = mirror->output;
    request.choices.paths_may_be_absent = true;
    request.resources = *mirror->resources;
    request.supervisor = &(struct h5press_supervisor){check_sources, approve, mirror};
    struct h5press_repack_result result = {0};
    bool ok = h5press_repack(&request, &result, &outcome->reason);
    if (ok) {
        outcome->report = folder->describe ? folder->describe(&request, &result) : NULL;
        outcome->input_bytes = result.input_bytes;
        outcome->output_bytes = result.output_bytes;
        outcome->warnings = result.warnings;
        result.warnings = (struct h5press_names){0};
    }
    h5press_repack_result_free(&result);
    return ok;
}

/* The text of a link at `path` that leads to `target`, both below one root. For free(). */
static char *relative_link(const char *path, const char *target, struct h5press_error *error)
{
    size_t shared = 0;
    for (size_t i = 0; path[i] && path[i] == target[i]; i++)
        if (path[i] == '/')
            shared = i + 1;
    char *text = h5press_new_text(error, "%s", target + shared);
    for (const char *at = strchr(path + shared, '/'); text && at; at = strchr(at + 1, '/')) {
        SCOPED char *shorter = text;
        text = h5press_new_text(error, "../%s", shorter);
    }
    return text;
}

static bool make_link(struct mirror *mirror, struct h5press_temporaries *temporaries,
                      struct h5press_error *error)
{
    if (mirror->folders->dry_run)
        return true;
    SCOPED char *text = relative_link(mirror->entry->path, mirror->entry->detail, error);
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
    SCOPED char *input = h5press_join(folders->input, entry->path, error);
    SCOPED char *output = h5press_join(folders->output, entry->path, error);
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
        /* Another run may have finished it since this one began. */
        if (mirror.claim < 0 || h5press_is_up_to_date(folders, entry, outcome))
            return;
    }
    if (!check_folders(&mirror, error) || !check_replaceable(&mirror, error))
        return;
    struct h5press_temporaries *temporaries = resources->temporaries;
    snprintf(temporaries->tag, sizeof temporaries->tag, "%s-", h5press_tag_of(entry->path).text);
    bool is_link = entry->kind == H5PRESS_ENTRY_LINK;
    if (is_link ? make_link(&mirror, temporaries, error) : repack_file(&mirror, folder, outcome))
        outcome->status = is_link ? H5PRESS_FILE_LINKED : H5PRESS_FILE_REPACKED;
}
