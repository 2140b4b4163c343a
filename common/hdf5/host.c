/*
 * A process may hold several libhdf5s, loaded privately and under any name, so a plugin cannot ask
 * for "the" one. It starts from an address in its caller, and looks up one function, the landmark,
 * as that caller's library sees it. The library that holds the landmark is the host.
 */
#include "common/hdf5/host.h"

#include "common/hdf5/call_site.h"

#define LANDMARK "H5Pmodify_filter"

enum { MAX_CANDIDATES = 32, REMEMBERED_CALLERS = 16 };

/* Under the lock for static data. Hosts stay loaded, so these records never go stale. */
static struct h5press_host hosts[H5PRESS_MAX_HOSTS];
static size_t host_count;

struct finding {
    const void *caller;
    const struct h5press_host *host;
    bool is_linked; /* found by h5press_host_of() */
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

/* The lasting record, or NULL. Call it under the lock. */
static const struct h5press_host *find(const void *landmark)
{
    for (size_t i = 0; i < host_count; i++)
        if (hosts[i].landmark == landmark)
            return &hosts[i];
    return NULL;
}

static const struct h5press_host *host_at(const void *landmark)
{
    h5press_os_lock_statics();
    const struct h5press_host *host = find(landmark);
    h5press_os_unlock_statics();
    struct h5press_library *library = landmark && !host ? h5press_os_library_at(landmark) : NULL;
    if (!library)
        return host;
    struct h5press_host fresh = {.landmark = landmark};
    bool adds = false;
    if (resolve(&fresh, library)) {
        h5press_os_lock_statics();
        adds = !find(landmark) && host_count < H5PRESS_MAX_HOSTS;
        if (adds)
            hosts[host_count++] = fresh;
        host = find(landmark);
        h5press_os_unlock_statics();
    }
    if (!adds)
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

/* The high-level and Fortran libraries match the name too, and lead to the same landmark. */
size_t h5press_loaded_hosts(const struct h5press_host *found[H5PRESS_MAX_HOSTS])
{
    struct h5press_library *named[MAX_CANDIDATES];
    size_t named_count = h5press_os_libraries_named("hdf5", named, MAX_CANDIDATES);
    size_t count = 0;
    for (size_t i = 0; i <= named_count; i++) {
        const struct h5press_host *host =
            host_at(i < named_count ? landmark_from(named[i]) : h5press_os_global_symbol(LANDMARK));
        size_t place = 0;
        while (place < count && found[place] != host)
            place++;
        if (host && place == count)
            found[count++] = host;
    }
    return count;
}

/* The host that all calls which return to `caller` are meant for; NULL if that is not certain. */
static const struct h5press_host *certain_host(const void *caller)
{
    /* Where h5press is linked in statically, its callers are in the same library. */
    const struct h5press_host *host = h5press_host_of(hosts);
    if (host || !h5press_is_direct_call(caller))
        return host;
    host = h5press_host_of(caller);
    return host ? host : host_at(h5press_os_global_symbol(LANDMARK));
}

const struct h5press_host *h5press_host_near(const void *caller)
{
    const struct h5press_host *host = recall(caller, false);
    if (!host)
        host = remember((struct finding){caller, certain_host(caller), .is_linked = false});
    if (host)
        return host;
    /* Not remembered, since another libhdf5 may be loaded before the next call. */
    const struct h5press_host *loaded[H5PRESS_MAX_HOSTS];
    size_t count = h5press_loaded_hosts(loaded);
    host = h5press_host_of(caller);
    if (count == 0)
        return host;
    return count == 1 && (!host || host == loaded[0]) ? loaded[0] : NULL;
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
