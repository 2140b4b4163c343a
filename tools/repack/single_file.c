/* The driver for a file that is repacked alone. */
#include "tools/base/paths.h"
#include "tools/repack/linked_files.h"
#include "tools/repack/locks.h"

#include <errno.h>
#include <libgen.h>
#include <unistd.h>

static bool check_new_name(const char *output, int reason, struct h5press_error *error)
{
    struct stat link;
    if (lstat(output, &link) == 0)
        return h5press_fail(error,
                            "%s is a symbolic link that leads to no file (%s); remove the link, or "
                            "name the file itself",
                            output, strerror(reason));
    if (reason != ENOENT || !*output)
        return h5press_fail(error, "cannot write '%s': %s", output, strerror(reason));
    if (!*h5press_base_name(output))
        return h5press_fail(error, "%s names a folder; give the name of a file", output);
    return true;
}

/* `folder` is the one that the output really lies in. */
static bool check_destination(const struct h5press_repack_request *request, const char *folder,
                              struct h5press_texts *warnings, struct h5press_error *error)
{
    const char *output = request->output;
    struct stat status;
    if (access(folder, W_OK) != 0)
        return h5press_fail(error, "cannot write in %s: %s", folder, strerror(errno));
    if (stat(output, &status) != 0)
        return check_new_name(output, errno, error);
    if (h5press_same_file(request->input, output))
        return h5press_fail(
            error, "%s is the input itself; write to another name, or give --in-place", output);
    if (!S_ISREG(status.st_mode))
        return h5press_fail(error, "%s exists and is not a regular file", output);
    if (request->force)
        return h5press_check_unlocked(output, error);
    if (!request->dry_run)
        return h5press_fail(error, "%s exists; use --force to replace it", output);
    h5press_warn(warnings, "%s exists; the real run needs --force", output);
    return true;
}

/* The destination was checked at the start, which may be hours ago. */
static bool commit(const struct h5press_repack_request *request, struct h5press_output *output,
                   struct h5press_error *error)
{
    const char *destination = request->output;
    struct stat status;
    if (!h5press_output_finish(output, destination, error))
        return false;
    if (!request->force && lstat(destination, &status) == 0)
        return h5press_fail(error, "%s has appeared meanwhile; use --force to replace it",
                            destination);
    return h5press_check_unlocked(destination, error) &&
           h5press_output_rename(output, destination, error);
}

bool h5press_repack(const struct h5press_repack_request *given,
                    struct h5press_repack_result *result, struct h5press_error *error)
{
    /* A symbolic link that the user names is written through, not replaced. */
    SCOPED char *resolved = realpath(given->output, NULL);
    struct h5press_repack_request request = *given;
    request.output = resolved ? resolved : given->output;
    SCOPED char *copy = h5press_format("%s", request.output);
    const char *folder = dirname(copy);
    if (!h5press_open_repack(&request, result, error) ||
        !check_destination(given, folder, &result->warnings, error) ||
        !h5press_check_linked_files(&request, NULL, result, error) ||
        !h5press_plan_repack(&request, folder, result, error))
        return false;
    SCOPED_OUTPUT output = {0};
    return request.dry_run || (h5press_write_repack(&request, result, &output, error) &&
                               h5press_verify_repack(&request, result, &output, error) &&
                               commit(&request, &output, error));
}
