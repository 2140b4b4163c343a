#include "tools/folders/replace.h"

#include "tools/file/classic/classic.h"
#include "tools/file/input.h"
#include "tools/repack/inherit.h"
#include "tools/repack/locks.h"

#include <unistd.h>

/* Any write, chmod or new hard link changes the stamp. */
static bool check_unchanged(const char *path, const struct h5press_replacement *replacement,
                            struct h5press_error *error)
{
    return strcmp(h5press_output_state(path).stamp.text, replacement->stamp.text) == 0 ||
           h5press_fail(error, "it changed while h5press was running; run this again");
}

bool h5press_check_replaceable(const char *path, const struct h5press_replacement *replacement,
                               struct h5press_error *error)
{
    struct stat status;
    if (lstat(path, &status) == 0 && status.st_nlink > 1)
        return h5press_fail(error, "it has other hard links, which would keep the old file");
    int descriptor = h5press_take_sole_use(path, error);
    if (descriptor >= 0)
        close(descriptor);
    return descriptor >= 0 && check_unchanged(path, replacement, error);
}

/*
 * What follows the end is in no copy: a signature, or the records of a writer that was killed
 * before it could count them. Zeros are only padding. True also if it cannot be read.
 */
static bool has_trailer(hid_t file)
{
    const struct h5press_classic_facts *classic = h5press_classic_behind(file);
    haddr_t end = classic ? classic->end : 0;
    FILE *stream = classic || H5Fget_eoa(file, &end) >= 0 ? h5press_open_bytes(file) : NULL;
    if (!stream)
        return true;
    int byte = fseeko(stream, (off_t)end, SEEK_SET);
    while (byte == 0)
        byte = getc(stream);
    bool has_only_zeros = feof(stream);
    fclose(stream);
    return !has_only_zeros;
}

/* The file's own record tells, so this holds without a ledger. */
static const char *rounded_before(const struct h5press_repack_result *result)
{
    for (size_t i = 0; i < result->inventory.count; i++)
        if (result->plans[i].rounds_again)
            return result->inventory.objects[i].path;
    return NULL;
}

static bool rounds(const struct h5press_repack_result *result)
{
    for (size_t i = 0; i < result->inventory.count; i++)
        if (h5press_plan_rounds(&result->plans[i]))
            return true;
    return false;
}

/* Of a request that has been planned. */
static bool asks_for_layout(const struct h5press_repack_request *request)
{
    const struct h5press_choices *choices = &request->choices;
    for (size_t i = 0; i < choices->rule_count; i++)
        if (choices->rules[i].option == OPTION_CHUNKS && choices->rule_fitted[i] &&
            choices->rules[i].chunks.kind != CHUNKS_KEEP)
            return true;
    return choices->access_given || choices->cloud || choices->cmip7 || request->page_size ||
           request->persist_free_space;
}

static bool names_codec(const struct h5press_choices *choices)
{
    for (size_t i = 0; i < choices->rule_count; i++)
        if (choices->rules[i].option == OPTION_CODEC)
            return true;
    return false;
}

/* For a file that would not shrink. It is settled, unless --force would replace it. */
static bool is_worth_growing(const struct h5press_repack_request *request,
                             struct h5press_replacement *replacement,
                             const struct h5press_repack_result *result,
                             struct h5press_error *reason)
{
    if (asks_for_layout(request))
        return true;
    if (names_codec(&request->choices) &&
        h5press_gains_readers(&result->inventory, result->plans, result->plugin_need))
        return request->force || h5press_fail(reason, "it would not shrink. It still needs its "
                                                      "plugin; --force replaces it all the same");
    replacement->is_settled = !request->dry_run;
    replacement->settled = replacement->stamp;
    return h5press_fail(reason, "it would not shrink");
}

static bool commit(const char *path, struct h5press_replacement *replacement,
                   struct h5press_repack_result *result, struct h5press_output *output,
                   struct h5press_error *error)
{
    h5press_close_input(result->inventory.file);
    result->inventory.file = H5I_INVALID_HID;
    if (!h5press_inherit(path, output->path, error))
        return false;
    replacement->settled = h5press_output_state(output->path).stamp;
    int lock = h5press_take_sole_use(path, error);
    if (lock < 0)
        return false;
    replacement->is_settled =
        check_unchanged(path, replacement, error) && h5press_output_rename(output, path, error);
    close(lock);
    return replacement->is_settled;
}

/* What follows the plan. */
static enum h5press_status carry_out(struct h5press_repack_request *request,
                                     struct h5press_replacement *replacement,
                                     struct h5press_repack_result *result,
                                     struct h5press_error *reason)
{
    if (rounded_before(result)) {
        h5press_set_error(reason, "%s is rounded already", rounded_before(result));
        return H5PRESS_FILE_LEFT;
    }
    const char *master = h5press_unread_master(replacement->survey, request->input);
    if (master && rounds(result)) {
        h5press_set_error(reason,
                          "%s cannot be read, and may be a master that needs some of it exact; "
                          "close that file, or move it away",
                          master);
        return H5PRESS_FILE_FAILED;
    }
    SCOPED_OUTPUT output = {0};
    if (!request->dry_run && !h5press_write_repack(request, result, &output, reason))
        return H5PRESS_FILE_FAILED;
    uint64_t bytes = request->dry_run ? result->estimated_bytes : result->output_bytes;
    if (bytes >= result->input_bytes && !is_worth_growing(request, replacement, result, reason))
        return H5PRESS_FILE_LEFT;
    if (result->lost_references > 0) {
        h5press_set_error(reason, "it has references to unlinked objects, which would be lost");
        return H5PRESS_FILE_FAILED;
    }
    bool ok = request->dry_run || (h5press_verify_repack(request, result, &output, reason) &&
                                   commit(request->input, replacement, result, &output, reason));
    return ok ? H5PRESS_FILE_REPACKED : H5PRESS_FILE_FAILED;
}

/* The new file lies where the old one did, so it finds the same linked files. */
enum h5press_status h5press_replace(struct h5press_repack_request request,
                                    struct h5press_replacement *replacement,
                                    struct h5press_repack_result *result,
                                    struct h5press_error *reason)
{
    const char *path = request.output = request.input;
    result->input_bytes = h5press_file_bytes(path);
    if (h5press_text_set_has(&replacement->survey->storage, h5press_file_identity(path).text)) {
        h5press_set_error(reason, "a master has raw values in it");
        return H5PRESS_FILE_LEFT;
    }
    if (!h5press_open_repack(&request, result, reason))
        return result->stays_netcdf3 ? H5PRESS_FILE_LEFT : H5PRESS_FILE_FAILED;
    if (has_trailer(result->inventory.file)) {
        h5press_set_error(reason, "it has bytes after the end of its %s, which would be lost",
                          h5press_classic_behind(result->inventory.file) ? "netCDF-3 values"
                                                                         : "HDF5");
        return H5PRESS_FILE_FAILED;
    }
    SCOPED char *folder = h5press_folder_of(path);
    SCOPED bool *fitted = h5press_allocate(request.choices.rule_count, sizeof *fitted);
    request.choices.rule_fitted = fitted;
    request.choices.linkage.exact = h5press_exact_in(replacement->survey, path);
    enum h5press_status status = h5press_plan_repack(&request, folder, result, reason)
                                     ? carry_out(&request, replacement, result, reason)
                                     : H5PRESS_FILE_FAILED;
    free(request.choices.linkage.exact.at);
    /* A file that changes under a reader gives errors of every kind. */
    if (status == H5PRESS_FILE_FAILED)
        check_unchanged(path, replacement, reason);
    return status;
}
