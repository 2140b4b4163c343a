/* The system layer on POSIX. What POSIX has no call for is in linux.c and macos.c. */
#include "common/os/posix.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

_Static_assert(PATH_MAX <= H5PRESS_MAX_PATH, "realpath() writes up to PATH_MAX bytes");

struct h5press_mutex {
    pthread_mutex_t native;
};

struct h5press_condition {
    pthread_cond_t native;
};

static pthread_mutex_t statics_lock = PTHREAD_MUTEX_INITIALIZER;

void h5press_os_lock_statics(void)
{
    pthread_mutex_lock(&statics_lock);
}

void h5press_os_unlock_statics(void)
{
    pthread_mutex_unlock(&statics_lock);
}

/* Only the forking thread lives on in the child, where a lock that another held stays locked. */
__attribute__((constructor)) static void hold_lock_across_fork(void)
{
    pthread_atfork(h5press_os_lock_statics, h5press_os_unlock_statics, h5press_os_unlock_statics);
}

struct h5press_mutex *h5press_os_mutex_create(void)
{
    struct h5press_mutex *mutex = malloc(sizeof *mutex);
    if (mutex && pthread_mutex_init(&mutex->native, NULL) == 0)
        return mutex;
    free(mutex);
    return NULL;
}

void h5press_os_mutex_destroy(struct h5press_mutex *mutex)
{
    if (mutex)
        pthread_mutex_destroy(&mutex->native);
    free(mutex);
}

void h5press_os_mutex_lock(struct h5press_mutex *mutex)
{
    pthread_mutex_lock(&mutex->native);
}

void h5press_os_mutex_unlock(struct h5press_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->native);
}

struct h5press_condition *h5press_os_condition_create(void)
{
    struct h5press_condition *condition = malloc(sizeof *condition);
    if (condition && pthread_cond_init(&condition->native, NULL) == 0)
        return condition;
    free(condition);
    return NULL;
}

void h5press_os_condition_destroy(struct h5press_condition *condition)
{
    if (condition)
        pthread_cond_destroy(&condition->native);
    free(condition);
}

void h5press_os_condition_wait(struct h5press_condition *condition, struct h5press_mutex *held)
{
    pthread_cond_wait(&condition->native, &held->native);
}

void h5press_os_condition_wake_one(struct h5press_condition *condition)
{
    pthread_cond_signal(&condition->native);
}

void h5press_os_condition_wake_all(struct h5press_condition *condition)
{
    pthread_cond_broadcast(&condition->native);
}

static void *run_thread(void *argument)
{
    struct h5press_thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

/* Blocks all signals but those that a thread raises by its own fault. */
static void block_signals(sigset_t *before)
{
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

bool h5press_os_thread_start(struct h5press_thread *thread, void (*run)(void *argument),
                             void *argument)
{
    *thread = (struct h5press_thread){.run = run, .argument = argument};
    pthread_t native;
    sigset_t before;
    block_signals(&before); /* the new thread inherits that */
    int status = pthread_create(&native, NULL, run_thread, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (status != 0)
        return false;
    thread->id = (uintptr_t)native;
    return true;
}

void h5press_os_thread_join(struct h5press_thread *thread)
{
    pthread_join((pthread_t)thread->id, NULL);
}

unsigned h5press_posix_online_cpus(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

bool h5press_os_key_create(struct h5press_thread_key *key, void (*clean_up)(void *value))
{
    pthread_key_t native = 0;
    if (pthread_key_create(&native, clean_up) != 0)
        return false;
    key->id = (uintptr_t)native;
    return true;
}

void h5press_os_key_destroy(struct h5press_thread_key key)
{
    pthread_key_delete((pthread_key_t)key.id);
}

void *h5press_os_key_get(struct h5press_thread_key key)
{
    return pthread_getspecific((pthread_key_t)key.id);
}

bool h5press_os_key_set(struct h5press_thread_key key, void *value)
{
    return pthread_setspecific((pthread_key_t)key.id, value) == 0;
}

struct h5press_library *h5press_os_library_load(const char *path, const char **reason)
{
    struct h5press_library *library = dlopen(path, RTLD_LAZY);
    if (!library)
        *reason = dlerror();
    return library;
}

struct h5press_library *h5press_os_library_if_loaded(const char *path)
{
    return dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
}

struct h5press_library *h5press_os_library_at(const void *address)
{
    Dl_info info;
    if (!dladdr(address, &info))
        return NULL;
    struct h5press_library *library = h5press_os_library_if_loaded(info.dli_fname);
    return library ? library : dlopen(NULL, RTLD_LAZY); /* the program opens by no name */
}

bool h5press_posix_library_is_named(const char *path, const char *stem)
{
    static const char prefix[] = "/lib";
    const char *name = strrchr(path, '/');
    if (!name || strncmp(name, prefix, strlen(prefix)) != 0)
        return false;
    return strncmp(name + strlen(prefix), stem, strlen(stem)) == 0;
}

void h5press_os_library_close(struct h5press_library *library)
{
    dlclose(library);
}

void *h5press_os_symbol(struct h5press_library *library, const char *name)
{
    return dlsym(library, name);
}

void *h5press_os_global_symbol(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}

/* "Next" counts from the library that calls dlsym(), and each has its own copy of this file. */
void *h5press_os_next_symbol(const char *name)
{
    return dlsym(RTLD_NEXT, name);
}

bool h5press_os_path_at(const void *address, char path[H5PRESS_MAX_PATH])
{
    Dl_info info;
    return dladdr(address, &info) &&
           snprintf(path, H5PRESS_MAX_PATH, "%s", info.dli_fname) < H5PRESS_MAX_PATH;
}

bool h5press_os_real_path(const char *path, char real[H5PRESS_MAX_PATH])
{
    return realpath(path, real) != NULL;
}

size_t h5press_os_block_size(const char *path)
{
    struct statvfs status;
    return statvfs(path, &status) == 0 ? status.f_bsize : 0;
}
