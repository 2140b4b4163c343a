/*
 * All that h5press asks of the operating system: threads, locks, per-thread storage, loaded
 * libraries and a few facts about the machine. No type of any system shows here, so a port is one
 * new file in this folder and no caller changes. CMakeLists.txt beside it picks the files.
 */
#pragma once

#include "common/util.h"

#ifdef H5PRESS_OS_SINGLE
#define H5PRESS_THREAD_LOCAL
#else
/* Gives each thread its own copy of a static variable that needs no clean-up. */
#define H5PRESS_THREAD_LOCAL _Thread_local
#endif

/* Marks a function to run when this library is unloaded, on the systems where that can happen. */
#if defined(H5PRESS_OS_SINGLE) || defined(_WIN32)
#define H5PRESS_AT_UNLOAD __attribute__((unused))
#else
#define H5PRESS_AT_UNLOAD __attribute__((destructor))
#endif

/* ---- Locks ---- */

/*
 * The lock for static data, of which each library or program has one. It is not recursive. Hold it
 * briefly, and never across a call to HDF5 or to the loader. fork() waits for it, so the child
 * finds it free and the data whole.
 */
void h5press_os_lock_statics(void);
void h5press_os_unlock_statics(void);

/* A lock that is not recursive. Creation gives NULL on failure, and destruction accepts NULL. */
struct h5press_mutex;
struct h5press_mutex *h5press_os_mutex_create(void);
void h5press_os_mutex_destroy(struct h5press_mutex *mutex);
void h5press_os_mutex_lock(struct h5press_mutex *mutex);
void h5press_os_mutex_unlock(struct h5press_mutex *mutex);

/* A condition variable, created and destroyed in the same way. A wait may end for no reason. */
struct h5press_condition;
struct h5press_condition *h5press_os_condition_create(void);
void h5press_os_condition_destroy(struct h5press_condition *condition);
void h5press_os_condition_wait(struct h5press_condition *condition, struct h5press_mutex *held);
void h5press_os_condition_wake_one(struct h5press_condition *condition);
void h5press_os_condition_wake_all(struct h5press_condition *condition);

/* ---- Memory ---- */

/* Whether all libraries share one malloc(). On Windows each C runtime has a heap of its own. */
#ifdef _WIN32
#define H5PRESS_OS_HAS_ONE_HEAP false
#else
#define H5PRESS_OS_HAS_ONE_HEAP true
#endif

/* How many bytes the memory from malloc() is sure to hold; 0 where the system does not tell. */
size_t h5press_os_allocated_size(void *memory);

/* A hint that all of this memory is about to be written, so large pages would save page faults. */
void h5press_os_will_fill(void *memory, size_t size);

/* ---- Threads ---- */

/* The caller's record of a thread, which must stay in place until the thread is joined. */
struct h5press_thread {
    void (*run)(void *argument);
    void *argument;
    uintptr_t id;
};

/* Runs `run(argument)` on a new thread, which gets none of the program's signals. False if the
 * system gives none. */
bool h5press_os_thread_start(struct h5press_thread *thread, void (*run)(void *argument),
                             void *argument);

/* Waits for the thread to end. Every thread that started is joined once. */
void h5press_os_thread_join(struct h5press_thread *thread);

/* The CPUs that this process may run on; at least 1. */
unsigned h5press_os_cpu_count(void);

/* ---- Per-thread storage that needs clean-up ---- */

/* Names one pointer in every thread, which starts as NULL. */
struct h5press_thread_key {
    uintptr_t id;
};

/* A thread that ends passes its pointer to `clean_up`, unless that is NULL. */
bool h5press_os_key_create(struct h5press_thread_key *key, void (*clean_up)(void *value));

/* Some systems call `clean_up` here for the threads that still run, and others do not. */
void h5press_os_key_destroy(struct h5press_thread_key key);

void *h5press_os_key_get(struct h5press_thread_key key);
bool h5press_os_key_set(struct h5press_thread_key key, void *value);

/* ---- Loaded libraries ---- */

/*
 * A counted reference to a shared library or to the program, which keeps it loaded until it is
 * closed. References to the same one are equal. A function that gives one gives NULL on failure.
 */
struct h5press_library;

/* Loads a library. On failure `*reason` is the system's text, valid until the next such call. */
struct h5press_library *h5press_os_library_load(const char *path, const char **reason);

/* These load nothing: the library at `path`, and the library or program that holds `address`. */
struct h5press_library *h5press_os_library_if_loaded(const char *path);
struct h5press_library *h5press_os_library_at(const void *address);

/*
 * The loaded libraries whose file names begin with `stem`, after the system's own prefix ("lib").
 * Stores at most `capacity` of them, and returns how many it stored.
 */
size_t h5press_os_libraries_named(const char *stem, struct h5press_library **found,
                                  size_t capacity);

void h5press_os_library_close(struct h5press_library *library);

/* The address of a symbol in the library or in one that it is linked to; NULL if there is none. */
void *h5press_os_symbol(struct h5press_library *library, const char *name);

/* The same among the symbols that the program sees, its own first. */
void *h5press_os_global_symbol(const char *name);

/* The shared symbol that this library's own definition of `name` hides. */
void *h5press_os_next_symbol(const char *name);

/* ---- Paths, whose parts are separated by '/' on every system, and are UTF-8 on Windows ---- */

#define H5PRESS_MAX_PATH 4096

/* The file of the library or program that holds `address`. */
bool h5press_os_path_at(const void *address, char path[H5PRESS_MAX_PATH]);

/* The file of the running program, as h5press_os_real_path() would give it. */
bool h5press_os_program_path(char path[H5PRESS_MAX_PATH]);

/* The absolute path with no symbolic link in it. False if nothing is at `path`. */
bool h5press_os_real_path(const char *path, char real[H5PRESS_MAX_PATH]);

/* The block size of the file system that holds `path`; 0 if that is unknown or nothing is there. */
size_t h5press_os_block_size(const char *path);
