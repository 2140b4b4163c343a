/*
 * The system layer on Windows: threads, locks and per-thread storage. Loaded libraries and paths
 * are in windows_loader.c.
 *
 * A DLL cannot tidy up safely while it is being unloaded: it holds the loader's lock, and at exit
 * the other threads have been killed wherever they stood. So every DLL of h5press stays loaded for
 * the life of the process, and H5PRESS_AT_UNLOAD does nothing.
 */
#include "common/os/os.h"

#include <process.h>
#include <stdlib.h>
#include <windows.h>

/* What Linux gives a thread. Only address space is set aside. */
#define THREAD_STACK_BYTES (8 * MIB)

struct h5press_mutex {
    SRWLOCK native;
};

struct h5press_condition {
    CONDITION_VARIABLE native;
};

static SRWLOCK statics_lock = SRWLOCK_INIT;

__attribute__((constructor)) static void stay_loaded(void)
{
    HMODULE self = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const void *)&statics_lock, &self);
}

void h5press_os_lock_statics(void)
{
    AcquireSRWLockExclusive(&statics_lock);
}

void h5press_os_unlock_statics(void)
{
    ReleaseSRWLockExclusive(&statics_lock);
}

struct h5press_mutex *h5press_os_mutex_create(void)
{
    struct h5press_mutex *mutex = malloc(sizeof *mutex);
    if (mutex)
        InitializeSRWLock(&mutex->native);
    return mutex;
}

void h5press_os_mutex_destroy(struct h5press_mutex *mutex)
{
    free(mutex);
}

void h5press_os_mutex_lock(struct h5press_mutex *mutex)
{
    AcquireSRWLockExclusive(&mutex->native);
}

void h5press_os_mutex_unlock(struct h5press_mutex *mutex)
{
    ReleaseSRWLockExclusive(&mutex->native);
}

struct h5press_condition *h5press_os_condition_create(void)
{
    struct h5press_condition *condition = malloc(sizeof *condition);
    if (condition)
        InitializeConditionVariable(&condition->native);
    return condition;
}

void h5press_os_condition_destroy(struct h5press_condition *condition)
{
    free(condition);
}

void h5press_os_condition_wait(struct h5press_condition *condition, struct h5press_mutex *held)
{
    SleepConditionVariableSRW(&condition->native, &held->native, INFINITE, 0);
}

void h5press_os_condition_wake_one(struct h5press_condition *condition)
{
    WakeConditionVariable(&condition->native);
}

void h5press_os_condition_wake_all(struct h5press_condition *condition)
{
    WakeAllConditionVariable(&condition->native);
}

/* The memory may be another C runtime's, which ours must not be asked about. */
size_t h5press_os_allocated_size(void *memory)
{
    (void)memory;
    return 0;
}

/* Large pages need a privilege, and must be asked for when the memory is allocated. */
void h5press_os_will_fill(void *memory, size_t size)
{
    (void)memory;
    (void)size;
}

static unsigned __stdcall run_thread(void *argument)
{
    struct h5press_thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

bool h5press_os_thread_start(struct h5press_thread *thread, void (*run)(void *argument),
                             void *argument)
{
    *thread = (struct h5press_thread){.run = run, .argument = argument};
    thread->id = _beginthreadex(NULL, THREAD_STACK_BYTES, run_thread, thread,
                                STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->id != 0;
}

void h5press_os_thread_join(struct h5press_thread *thread)
{
    WaitForSingleObject((HANDLE)thread->id, INFINITE);
    CloseHandle((HANDLE)thread->id);
}

/* The mask is empty for a process that spans several groups of 64 CPUs. */
unsigned h5press_os_cpu_count(void)
{
    DWORD_PTR allowed = 0;
    DWORD_PTR present = 0;
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed)
        return (unsigned)__builtin_popcountll(allowed);
    return (unsigned)max_u64(1, GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

/* Fiber-local storage is the only kind that calls back when a thread ends. */
struct key {
    DWORD index;
    void (*clean_up)(void *value);
};

/* What is stored for a thread. The callback is given nothing else, so it leads back to the key. */
struct slot {
    const struct key *key;
    void *value;
};

static void WINAPI on_thread_end(void *stored)
{
    struct slot *slot = stored;
    if (!slot)
        return;
    /* At exit, HDF5 may flush chunks on this thread afterwards. */
    if (FlsGetValue(slot->key->index) == slot)
        FlsSetValue(slot->key->index, NULL);
    if (slot->value && slot->key->clean_up)
        slot->key->clean_up(slot->value);
    free(slot);
}

bool h5press_os_key_create(struct h5press_thread_key *key, void (*clean_up)(void *value))
{
    struct key *native = malloc(sizeof *native);
    if (!native)
        return false;
    *native = (struct key){FlsAlloc(on_thread_end), clean_up};
    if (native->index == FLS_OUT_OF_INDEXES) {
        free(native);
        return false;
    }
    key->id = (uintptr_t)native;
    return true;
}

void h5press_os_key_destroy(struct h5press_thread_key key)
{
    struct key *native = (struct key *)key.id;
    FlsFree(native->index);
    free(native);
}

void *h5press_os_key_get(struct h5press_thread_key key)
{
    const struct slot *slot = FlsGetValue(((const struct key *)key.id)->index);
    return slot ? slot->value : NULL;
}

bool h5press_os_key_set(struct h5press_thread_key key, void *value)
{
    const struct key *native = (const struct key *)key.id;
    struct slot *slot = FlsGetValue(native->index);
    if (!slot) {
        slot = malloc(sizeof *slot);
        if (!slot || !FlsSetValue(native->index, slot)) {
            free(slot);
            return false;
        }
    }
    *slot = (struct slot){native, value};
    return true;
}
