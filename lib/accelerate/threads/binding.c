/*
 * The loader sends every H5Dread and H5Dwrite here, whichever libhdf5 the caller is linked to, and
 * Python loads its libhdf5s where the search for the next symbol does not see them.
 *
 * A direct call belongs to the libhdf5 that the caller is linked to. A tail call hides its caller,
 * and so does a call through a pointer: it belongs to the only libhdf5 that knows the dataset's id.
 * They all count their ids from the same number, so several may know it. Then the call fails.
 */
#include "lib/accelerate/threads/binding.h"

#include "common/hdf5/call_site.h"
#include "lib/accelerate/running.h"

enum { MAX_CANDIDATES = 1 + H5PRESS_MAX_HOSTS, REMEMBERED_CALLERS = 16 };

/* Under the lock for static data. A host may have two, if another preload stands before it. */
static struct h5press_binding bindings[2 * H5PRESS_MAX_HOSTS];
static size_t binding_count;

struct route {
    const void *caller;
    bool is_direct;
    unsigned starts;
    size_t loaded; /* libhdf5s, unless it is direct. The preload does not see every one start. */
    size_t count;
    const struct h5press_binding *candidates[MAX_CANDIDATES];
};

/* Finding a route takes many times longer than reading a small slice. */
static H5PRESS_THREAD_LOCAL struct {
    struct route routes[REMEMBERED_CALLERS];
    size_t found; /* so far; the oldest is replaced */
} recent;

static struct h5press_driver find_driver(const struct h5press_host *host, const char *variable,
                                         const char *function)
{
    struct h5press_driver driver = {.id = h5press_host_symbol(host, variable),
                                    .program_id = h5press_os_global_symbol(variable)};
    *(void **)&driver.get_id = h5press_host_symbol(host, function);
    return driver;
}

static void resolve(struct h5press_binding *binding)
{
    const struct h5press_host *host = binding->host;
    bool found = host->serves_library;
#define RESOLVE(name)                                                                              \
    *(void **)&binding->name = h5press_host_symbol(host, #name);                                   \
    found &= binding->name != NULL;
    H5PRESS_TAKEOVER_FUNCTIONS(RESOLVE)
#undef RESOLVE
    binding->can_take_over =
        found && binding->read == host->H5Dread && binding->write == host->H5Dwrite;
    *(void **)&binding->get_connector_name = h5press_host_symbol(host, "H5VLget_connector_name");
    *(void **)&binding->mpi_initialized = h5press_host_symbol(host, "MPI_Initialized");
    binding->drivers[0] = find_driver(host, "H5FD_SEC2_id_g", "H5FD_sec2_init");
    binding->drivers[1] = find_driver(host, "H5FD_CORE_id_g", "H5FD_core_init");
}

/* The lasting record that equals `fresh`; NULL if the table is full. */
static const struct h5press_binding *keep(const struct h5press_binding *fresh)
{
    h5press_os_lock_statics();
    size_t i = 0;
    while (i < binding_count &&
           (bindings[i].host != fresh->host || bindings[i].read != fresh->read))
        i++;
    if (i == binding_count && i < COUNT_OF(bindings))
        bindings[binding_count++] = *fresh;
    h5press_os_unlock_statics();
    return i < COUNT_OF(bindings) ? &bindings[i] : NULL;
}

static void add(struct route *route, struct h5press_binding fresh)
{
    if (!fresh.read || !fresh.write)
        return;
    for (size_t i = 0; i < route->count; i++)
        if (route->candidates[i]->host == fresh.host)
            return;
    if (fresh.host)
        resolve(&fresh);
    const struct h5press_binding *binding = keep(&fresh);
    if (binding)
        route->candidates[route->count++] = binding;
}

static void add_host(struct route *route, const struct h5press_host *host)
{
    if (host)
        add(route,
            (struct h5press_binding){.host = host, .read = host->H5Dread, .write = host->H5Dwrite});
}

/* One whose symbols are hidden by those of another in the global scope never sets its own ids. */
static bool is_in_use(const struct h5press_host *host)
{
    const hid_t *id = h5press_host_symbol(host, "H5E_ERR_CLS_g");
    return id && *id >= 0;
}

static void find_route(struct route *route)
{
    /* The next symbol may be another preload's, such as a profiler's, which must get its calls. */
    const void *shared_symbol = h5press_os_global_symbol("H5Dget_space");
    struct h5press_binding next = {.host = shared_symbol ? h5press_host_of(shared_symbol) : NULL};
    *(void **)&next.read = h5press_os_next_symbol("H5Dread");
    *(void **)&next.write = h5press_os_next_symbol("H5Dwrite");

    const struct h5press_host *linked = h5press_host_of(route->caller);
    if (linked != next.host)
        add_host(route, linked);
    route->is_direct = (linked || next.host) && h5press_is_direct_call(route->caller);
    if (route->is_direct && route->count > 0 && is_in_use(linked))
        return;
    if (next.host || !linked)
        add(route, next);
    if (route->is_direct)
        return;
    for (size_t i = 0; h5press_running_host(i); i++)
        add_host(route, h5press_running_host(i));
    const struct h5press_host *loaded[H5PRESS_MAX_HOSTS];
    route->loaded = h5press_loaded_hosts(loaded);
    for (size_t i = 0; i < route->loaded; i++)
        add_host(route, loaded[i]);
}

static bool is_current(const struct route *route, unsigned starts)
{
    const struct h5press_host *loaded[H5PRESS_MAX_HOSTS];
    return route->count > 0 && route->starts == starts &&
           (route->is_direct || route->loaded == h5press_loaded_hosts(loaded));
}

static const struct route *route_from(const void *caller)
{
    unsigned starts = h5press_count_starts();
    struct route *routes = recent.routes;
    for (size_t i = 0; i < REMEMBERED_CALLERS; i++)
        if (routes[i].caller == caller && is_current(&routes[i], starts))
            return &routes[i];
    struct route *route = &routes[recent.found++ % REMEMBERED_CALLERS];
    *route = (struct route){.caller = caller, .starts = starts};
    find_route(route);
    return route;
}

const struct h5press_binding *h5press_binding_for(const void *caller, hid_t dataset,
                                                  const char **reason)
{
    const struct route *route = route_from(caller);
    const struct h5press_binding *owner = NULL;
    for (size_t i = 0; route->count > 1 && i < route->count; i++) {
        const struct h5press_binding *binding = route->candidates[i];
        if (!binding->H5Iget_type || binding->H5Iget_type(dataset) != H5I_DATASET)
            continue;
        if (route->is_direct)
            return binding;
        if (owner) {
            *reason = "several have a dataset with its id, and a tail call or a function pointer "
                      "hides the caller; run the program without --threads";
            return NULL;
        }
        owner = binding;
    }
    *reason = "none was found in the process";
    return owner ? owner : route->candidates[0]; /* any will refuse an id that none knows */
}
