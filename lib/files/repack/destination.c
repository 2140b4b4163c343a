#include "lib/files/repack/destination.h"

#include "lib/files/model/dependencies.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool h5press_check_destination(const struct h5press_destination *destination,
                               struct h5press_names *warnings, struct h5press_error *error)
{
    struct stat output;
    if (access(destination->folder, W_OK) != 0)
        return h5press_fail(error, "cannot write in %s: %s", destination->folder, strerror(errno));
    if (stat(destination->output, &output) != 0)
        return true;
    if (h5press_same_file(destination->input, destination->output))
        return h5press_fail(error, "%s is the input itself; write to another name",
                            destination->output);
    if (!S_ISREG(output.st_mode))
        return h5press_fail(error, "%s exists and is not a regular file", destination->output);
    if (destination->dry_run && !destination->force)
        return h5press_warn(warnings, error, "%s exists; the real run needs --force",
                            destination->output);
    return destination->force ||
           h5press_fail(error, "%s exists; use --force to replace it", destination->output);
}
