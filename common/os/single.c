/*
 * The system layer for one thread, no loader and no file system, as in WebAssembly. It calls
 * nothing. Locks do nothing, no thread starts, and every search for a library or a path fails.
 */
#include "common/os/os.h"

/* The signatures are those of os.h, though most arguments go unused here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

enum { MAX_KEYS = 4 };

struct h5press_mutex {
    char unused;
};

struct h5press_condition {
    char unused;
};

static struct {
    bool taken;
    void *value;
} keys[MAX_KEYS];

void h5press_os_lock_statics(void)
{
}
void h5press_os_unlock_statics(void)
{
}

struct h5press_mutex *h5press_os_mutex_create(void)
{
    static struct h5press_mutex only;
    return &only;
}

void h5press_os_mutex_destroy(struct h5press_mutex *mutex)
{
}
void h5press_os_mutex_lock(struct h5press_mutex *mutex)
{
}
void h5press_os_mutex_unlock(struct h5press_mutex *mutex)
{
}

struct h5press_condition *h5press_os_condition_create(void)
{
    static struct h5press_condition only;
    return &only;
}

void h5press_os_condition_destroy(struct h5press_condition *condition)
{
}
void h5press_os_condition_wait(struct h5press_condition *condition, struct h5press_mutex *held)
{
}
void h5press_os_condition_wake_one(struct h5press_condition *condition)
{
}
void h5press_os_condition_wake_all(struct h5press_condition *condition)
{
}

bool h5press_os_thread_start(struct h5press_thread *thread, void (*run)(void *argument),
                             void *argument)
{
    return false;
}

void h5press_os_thread_join(struct h5press_thread *thread)
{
}

unsigned h5press_os_cpu_count(void)
{
    return 1;
}

/* The only thread ends with the process, so there is never anything to clean up. */
bool h5press_os_key_create(struct h5press_thread_key *key, void (*clean_up)(void *value))
{
    for (size_t id = 0; id < MAX_KEYS; id++) {
        if (!keys[id].taken) {
            keys[id].taken = true;
            keys[id].value = NULL;
            key->id = id;
            return true;
        }
    }
    return false;
}

void h5press_os_key_destroy(struct h5press_thread_key key)
{
    keys[key.id].taken = false;
}

void *h5press_os_key_get(struct h5press_thread_key key)
{
    return keys[key.id].value;
}

bool h5press_os_key_set(struct h5press_thread_key key, void *value)
{
    keys[key.id].value = value;
    return true;
}

struct h5press_library *h5press_os_library_load(const char *path, const char **reason)
{
    *reason = "this build of h5press cannot load libraries";
    return NULL;
}

struct h5press_library *h5press_os_library_if_loaded(const char *path)
{
    return NULL;
}

struct h5press_library *h5press_os_library_at(const void *address)
{
    return NULL;
}

size_t h5press_os_libraries_named(const char *stem, struct h5press_library **found, size_t capacity)
{
    return 0;
}

void h5press_os_library_close(struct h5press_library *library)
{
}

void *h5press_os_symbol(struct h5press_library *library, const char *name)
{
    return NULL;
}

void *h5press_os_global_symbol(const char *name)
{
    return NULL;
}

void *h5press_os_next_symbol(const char *name)
{
    return NULL;
}

bool h5press_os_path_at(const void *address, char path[H5PRESS_MAX_PATH])
{
    return false;
}

size_t h5press_os_allocated_size(void *memory)
{
    return 0;
}

void h5press_os_will_fill(void *memory, size_t size)
{
}

bool h5press_os_program_path(char path[H5PRESS_MAX_PATH])
{
    return false;
}

bool h5press_os_real_path(const char *path, char real[H5PRESS_MAX_PATH])
{
    return false;
}

size_t h5press_os_block_size(const char *path)
{
    return 0;
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
