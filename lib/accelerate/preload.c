/*
 * libh5press_preload.so. HDF5 registers its built-in filters by calling its own H5Z_register
 * through the dynamic linker, each time it starts up; this library stands in that call's way.
 * It swaps in the faster built-in filters, and adds h5press's own: HDF5 looks for a plugin when it
 * creates a dataset or decodes a chunk, but not when it appends a chunk to an existing dataset.
 */
#include "lib/accelerate/overrides.h"

#include "common/hdf5/adapter.h"
#include "common/os/os.h"
#include "filters/list.h"
#include "lib/accelerate/running.h"

#include <stdatomic.h>

H5PRESS_EXPORT herr_t H5Z_register(const H5Z_class2_t *class);

static atomic_bool was_called;

H5PRESS_EACH_FILTER(H5PRESS_DEFINE_CLASS)

#define CLASS_MAKER(name) name##_class,
static H5Z_class2_t (*const class_makers[])(void) = {H5PRESS_EACH_FILTER(CLASS_MAKER)};

/* Registers a class that runs h5press's code. */
static herr_t register_own(const struct h5press_host *host, h5press_register_function real,
                           const H5Z_class2_t *class)
{
    herr_t status = real(class);
    h5press_note_filter(host, class->id, status >= 0);
    return status;
}

static bool register_own_filters(const struct h5press_host *host, h5press_register_function real)
{
    for (size_t i = 0; i < COUNT_OF(class_makers); i++) {
        H5Z_class2_t class = class_makers[i]();
        if (register_own(host, real, &class) < 0)
            return false;
    }
    return true;
}

/* As when the program calls h5press_register() or h5press_accelerate() itself. */
static bool is_from_libh5press(const H5Z_class2_t *class)
{
    struct h5press_library *library = h5press_os_library_at(*(void *const *)&class->filter);
    if (!library)
        return false;
    /* The symbol may also come from a libh5press that the filter's library is only linked to. */
    void *landmark = h5press_os_symbol(library, "h5press_accelerate");
    struct h5press_library *holder = landmark ? h5press_os_library_at(landmark) : NULL;
    bool same = holder == library;
    if (holder)
        h5press_os_library_close(holder);
    h5press_os_library_close(library);
    return same;
}

/* HDF5's own function. The search for the next symbol does not see a libhdf5 that was loaded
 * privately, as Python loads it, so the host is asked first. */
static h5press_register_function find_real(const struct h5press_host *host)
{
    h5press_register_function real = NULL;
    *(void **)&real = host ? h5press_host_symbol(host, "H5Z_register") : NULL;
    if (!real || real == H5Z_register)
        *(void **)&real = h5press_os_next_symbol("H5Z_register");
    return real;
}

/* Registers the override number `index` in place of the host's own class, where that is safe. */
static herr_t register_override(const struct h5press_host *host, h5press_register_function real,
                                const H5Z_class2_t *stock, size_t index)
{
    struct h5press_error status;
    bool active = h5press_can_override(host, &status);
    /* Every HDF5 has shuffle, so this happens once at each start. */
    if (stock->id == H5Z_FILTER_SHUFFLE) {
        was_called = true;
        h5press_debug_acceleration(active, status.text);
        h5press_note_start(host);
        if (active && !register_own_filters(host, real))
            return -1;
    }
    if (!active)
        return real(stock);
    H5Z_class2_t replacement = h5press_override(stock, index);
    return register_own(host, real, &replacement);
}

herr_t H5Z_register(const H5Z_class2_t *class)
{
    const struct h5press_host *host = h5press_host_of(H5PRESS_CALLER);
    h5press_register_function real = find_real(host);
    if (!real)
        return -1;
    if (!host)
        return real(class);
    for (size_t i = 0; i < H5PRESS_OVERRIDES; i++) {
        const H5Z_class2_t *stock = h5press_stock_class(host, i);
        if (stock && stock->filter == class->filter)
            return register_override(host, real, class, i);
    }
    h5press_note_filter(host, class->id, is_from_libh5press(class));
    return real(class);
}

H5PRESS_AT_UNLOAD static void on_exit_unused(void)
{
    if (!was_called)
        h5press_debug_acceleration(false,
                                   "the process started no shared libhdf5 that can be intercepted");
}
