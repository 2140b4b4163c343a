/*
 * A process may hold several libhdf5s, loaded privately and under any name, so a plugin cannot ask
 * for "the" one. It starts from an address in its caller, and looks up one function, the landmark,
 * as that caller's library sees it. The library that holds the landmark is the host.
 */
#include "common/hdf5/host.h"

#define LANDMARK "H5Pmodify_filter"

enum { MAX_CANDIDATES = 32, REMEMBERED_CALLERS = 16 };

/* Under the lock for static data. Hosts stay loaded, so these records never go stale. */
static struct h5press_host hosts[H5PRESS_MAX_HOSTS];
static size_t host_count;

struct finding {
    const void *caller;
    const struct h5press_host *host;
    bool is_linked; /* the caller itself leads to the host */
};

/* Finding the library at an address takes longer than creating a dataset. */
static H5PRESS_THREAD_LOCAL struct {
    struct finding findings[REMEMBERED_CALLERS];
    size_t count;
} recent;

/* The address of the landmark as seen from `library`, which may be NULL. Closes the library. */
static void *landmark_from(struct h5press_library *library)
{
    if (!library)
        return NULL;
    void *landmark = h5press_os_symbol(library, LANDMARK);
    h5press_os_library_close(library);
    return landmark;
}

/* Fills in the record. Returns whether the library has all that the plugins need. */
static bool resolve(struct h5press_host *host, struct h5press_library *handle)
{
    bool found = true;
#define RESOLVE(name)                                                                              \
    *(void **)&host->name = h5press_os_symbol(handle, #name);                                      \
    found &= host->name != NULL;
    H5PRESS_FILTER_FUNCTIONS(RESOLVE)
    bool serves_filters = found;
    H5PRESS_LIBRARY_FUNCTIONS(RESOLVE)
#undef RESOLVE
    *(void **)&host->read_chunk = h5press_os_symbol(handle, "H5Dread_chunk");
    *(void **)&host->read_chunk2 = h5press_os_symbol(handle, "H5Dread_chunk2");
    host->serves_library = found && (host->read_chunk || host->read_chunk2);
    host->handle = handle;
    return serves_filters;
}

/* The lasting record of the same library, or NULL if the table is full. Call it under the lock. */
static const struct h5press_host *find_or_add(const struct h5press_host *fresh, bool *added)
{
    for (size_t i = 0; i < host_count; i++)
        if (hosts[i].handle == fresh->handle)
            return &hosts[i];
    if (host_count == H5PRESS_MAX_HOSTS)
        return NULL;
    *added = true;
    hosts[host_count] = *fresh;
    return &hosts[host_count++];
}

static const struct h5press_host *host_at(const void *landmark)
{
    struct h5press_library *library = landmark ? h5press_os_library_at(landmark) : NULL;
    if (!library)
        return NULL;
    struct h5press_host fresh;
    const struct h5press_host *host = NULL;
    bool added = false;
    if (resolve(&fresh, library)) {
        h5press_os_lock_statics();
        host = find_or_add(&fresh, &added);
        h5press_os_unlock_statics();
    }
    if (!added)
        h5press_os_library_close(library);
    return host;
}

/* Returns the host. A search that found none is not remembered, as HDF5 may be loaded later. */
static const struct h5press_host *remember(struct finding finding)
{
    if (finding.host)
        recent.findings[recent.count++ % REMEMBERED_CALLERS] = finding;
    return finding.host;
}

static const struct h5press_host *recall(const void *caller, bool is_linked)
{
    for (size_t i = 0; i < REMEMBERED_CALLERS; i++)
        if (recent.findings[i].caller == caller && recent.findings[i].is_linked == is_linked)
            return recent.findings[i].host;
    return NULL;
}

const struct h5press_host *h5press_host_of(const void *caller)
{
    const struct h5press_host *host = recall(caller, true);
    if (host)
        return host;
    host = host_at(landmark_from(h5press_os_library_at(caller)));
    return remember((struct finding){caller, host, .is_linked = true});
}

const struct h5press_host *h5press_host_of_object(const char *path)
{
    return host_at(landmark_from(h5press_os_library_if_loaded(path)));
}

/*
 * The landmark of the only libhdf5 in the process; NULL if there is none, or several. The
 * high-level and Fortran libraries match the name too, and lead to the same landmark.
 */
static void *only_landmark(void)
{
    struct h5press_library *candidates[MAX_CANDIDATES];
    size_t count = h5press_os_libraries_named("hdf5", candidates, MAX_CANDIDATES);
    void *first = NULL;
    bool several = false;
    for (size_t i = 0; i < count; i++) {
        void *landmark = landmark_from(candidates[i]);
        if (!first)
            first = landmark;
        else if (landmark && landmark != first)
            several = true;
    }
    return several ? NULL : first;
}

const struct h5press_host *h5press_host_near(const void *caller)
{
    const struct h5press_host *host = recall(caller, false);
    if (!host)
        host = h5press_host_of(caller);
    if (host)
        return host;
    void *global = h5press_os_global_symbol(LANDMARK);
    host = host_at(global ? global : only_landmark());
    return remember((struct finding){caller, host, .is_linked = false});
}

void *h5press_host_symbol(const struct h5press_host *host, const char *name)
{
    return h5press_os_symbol(host->handle, name);
}

/* If the executable uses the id too, it has the live copy, and the library's own stays at -1. */
hid_t h5press_host_id(const struct h5press_host *host, const char *name)
{
    const hid_t *id = h5press_host_symbol(host, name);
    if (!id || *id < 0)
        id = h5press_os_global_symbol(name);
    return id ? *id : H5I_INVALID_HID;
}

void h5press_host_push_error(const struct h5press_host *host, const char *where, const char *text)
{
    if (!host)
        return;
    hid_t library = h5press_host_id(host, "H5E_ERR_CLS_g");
    hid_t major = h5press_host_id(host, "H5E_PLINE_g");
    hid_t minor = h5press_host_id(host, "H5E_BADVALUE_g");
    if (library >= 0 && major >= 0 && minor >= 0)
        host->H5Epush2(H5E_DEFAULT, "h5press", where, 0, library, major, minor, "%s", text);
}
