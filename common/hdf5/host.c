#include "common/hdf5/host.h"

#include "common/util.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

/* The function by which a libhdf5 is recognised. */
#define LANDMARK "H5Pmodify_filter"

/* Bound libraries stay open, so neither they nor these records go stale. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct h5press_host hosts[16];
static size_t host_count;

/* dladdr() searches symbol tables, which takes longer than creating a dataset. */
static _Thread_local struct {
    const void *caller;
    const struct h5press_host *host;
} recent;

/* A handle on the loaded object that holds `address`. */
static void *open_object(const void *address)
{
    Dl_info info;
    if (!dladdr(address, &info))
        return NULL;
    void *handle = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    return handle ? handle : dlopen(NULL, RTLD_LAZY); /* the executable opens by no name */
}

/* Takes over `handle`, and gives the address of the landmark as seen from it. */
static void *landmark_from(void *handle)
{
    if (!handle)
        return NULL;
    void *landmark = dlsym(handle, LANDMARK);
    dlclose(handle);
    return landmark;
}

static bool resolve(struct h5press_host *host, void *handle)
{
    bool found = true;
#define RESOLVE(name) found &= (*(void **)&host->name = dlsym(handle, #name)) != NULL;
    H5PRESS_FILTER_FUNCTIONS(RESOLVE)
    bool serves_filters = found;
    H5PRESS_LIBRARY_FUNCTIONS(RESOLVE)
#undef RESOLVE
    *(void **)&host->read_chunk = dlsym(handle, "H5Dread_chunk");
    *(void **)&host->read_chunk2 = dlsym(handle, "H5Dread_chunk2");
    host->serves_library = found && (host->read_chunk || host->read_chunk2);
    host->handle = handle;
    return serves_filters;
}

static const struct h5press_host *host_at(const void *landmark)
{
    struct h5press_host fresh;
    void *handle = landmark ? open_object(landmark) : NULL;
    if (!handle)
        return NULL;
    const struct h5press_host *host = NULL;
    bool added = false;
    if (resolve(&fresh, handle)) {
        pthread_mutex_lock(&lock);
        for (size_t i = 0; i < host_count; i++)
            if (hosts[i].handle == handle)
                host = &hosts[i];
        added = !host && host_count < COUNT_OF(hosts);
        if (added) {
            hosts[host_count] = fresh;
            host = &hosts[host_count++];
        }
        pthread_mutex_unlock(&lock);
    }
    if (!added)
        dlclose(handle);
    return host;
}

const struct h5press_host *h5press_host_of(const void *caller)
{
    if (recent.caller != caller || !recent.host) {
        recent.host = host_at(landmark_from(open_object(caller)));
        recent.caller = caller;
    }
    return recent.host;
}

const struct h5press_host *h5press_host_of_object(const char *path)
{
    return host_at(landmark_from(dlopen(path, RTLD_LAZY | RTLD_NOLOAD)));
}

struct candidates {
    const char *paths[32];
    size_t count;
};

static int collect(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct candidates *candidates = data;
    const char *slash = strrchr(info->dlpi_name, '/');
    if (slash && strncmp(slash, "/libhdf5", 8) == 0)
        candidates->paths[candidates->count++] = info->dlpi_name;
    return candidates->count == COUNT_OF(candidates->paths);
}

/* The high-level and Fortran libraries match the name too, and lead to the same landmark. */
static void *only_landmark(void)
{
    struct candidates candidates = {.count = 0};
    dl_iterate_phdr(collect, &candidates);
    void *only = NULL;
    for (size_t i = 0; i < candidates.count; i++) {
        void *landmark = landmark_from(dlopen(candidates.paths[i], RTLD_LAZY | RTLD_NOLOAD));
        if (landmark && only && landmark != only)
            return NULL;
        only = landmark ? landmark : only;
    }
    return only;
}

const struct h5press_host *h5press_host_near(const void *caller)
{
    if (!h5press_host_of(caller)) {
        void *global = dlsym(RTLD_DEFAULT, LANDMARK);
        recent.host = host_at(global ? global : only_landmark());
    }
    return recent.host;
}

void *h5press_host_symbol(const struct h5press_host *host, const char *name)
{
    return dlsym(host->handle, name);
}

/* If the executable uses the id too, it has the live copy, and the library's own stays at -1. */
hid_t h5press_host_id(const struct h5press_host *host, const char *name)
{
    const hid_t *id = h5press_host_symbol(host, name);
    if (!id || *id < 0)
        id = dlsym(RTLD_DEFAULT, name);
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
