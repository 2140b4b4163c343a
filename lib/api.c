#include "lib/api.h"

#include "common/os/os.h"
#include "lib/h5press.h"

#include <string.h>

static H5PRESS_THREAD_LOCAL struct h5press_error last_error;
static H5PRESS_THREAD_LOCAL const struct h5press_host *chosen_host;

const char *h5press_version(void)
{
    return H5PRESS_BUILD_VERSION;
}

const char *h5press_last_error(void)
{
    return last_error.text;
}

herr_t h5press_api_result(bool ok, const struct h5press_error *error)
{
    if (!ok)
        last_error = *error;
    return ok ? 0 : -1;
}

herr_t h5press_use_hdf5_of(const char *path)
{
    chosen_host = path ? h5press_host_of_object(path) : NULL;
    if (!path || chosen_host)
        return 0;
    h5press_set_error(&last_error, "%s is not loaded, or is not linked to a shared libhdf5", path);
    return -1;
}

const struct h5press_host *h5press_api_host(const void *caller, struct h5press_error *error)
{
    const struct h5press_host *host = chosen_host ? chosen_host : h5press_host_near(caller);
    if (host && host->serves_library)
        return host;
    if (host)
        h5press_set_error(error, "this libhdf5 is too old; h5press needs 1.10.3 or later");
    else
        h5press_set_error(error, "cannot tell which libhdf5 the call is meant for: there is no "
                                 "shared one, or there are several and it is a tail call or "
                                 "through a pointer; name one with h5press_use_hdf5_of()");
    return NULL;
}

/* HDF5's plugin search leaves entries below the one that says which filter is missing. */
static herr_t keep_deepest(unsigned depth, const H5E_error2_t *entry, void *data)
{
    static const char plugin_search[] = "H5PL";
    (void)depth;
    if (!entry->desc || !entry->func_name)
        return 0;
    if (strncmp(entry->func_name, plugin_search, strlen(plugin_search)) != 0)
        h5press_set_error(data, "%s", entry->desc);
    return 0;
}

bool h5press_fail_hdf5(const struct h5press_host *host, struct h5press_error *error,
                       const char *what)
{
    struct h5press_error cause = {.text = "HDF5 gave no reason"};
    host->H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep_deepest, &cause);
    /* A failed system call comes with a dozen details. Its own message is the one that helps. */
    static const char quote[] = "error message = '";
    const char *message = strstr(cause.text, quote);
    if (!message)
        return h5press_fail(error, "%s: %s", what, cause.text);
    message += strlen(quote);
    return h5press_fail(error, "%s: %.*s", what, (int)strcspn(message, "'"), message);
}

struct h5press_handler h5press_replace_handler(const struct h5press_host *host,
                                               H5E_auto2_t function, void *data)
{
    struct h5press_handler old = {0};
    old.is_replaced = host->H5Eget_auto2(H5E_DEFAULT, &old.function, &old.data) >= 0 &&
                      host->H5Eset_auto2(H5E_DEFAULT, function, data) >= 0;
    return old;
}

void h5press_restore_handler(const struct h5press_host *host, struct h5press_handler old)
{
    if (old.is_replaced)
        host->H5Eset_auto2(H5E_DEFAULT, old.function, old.data);
}
