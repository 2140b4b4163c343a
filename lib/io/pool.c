/*
 * The jobs go round a ring of slots. The calling thread leads: it alone starts and finishes jobs,
 * as those steps call HDF5. The other threads follow: each takes the next started job and works on
 * it. Three counts tell where every job is, and finished <= taken <= started always holds.
 */
#include "lib/io/pool.h"

#include "common/os/os.h"

#include <stdlib.h>

struct pool {
    const struct h5press_jobs *jobs;
    size_t slots;
    struct h5press_mutex *lock; /* guards everything below */
    struct h5press_condition *job_started;
    struct h5press_condition *job_worked;
    size_t started; /* counts of jobs; job n is in slot n % slots */
    size_t taken;
    size_t finished;
    bool *worked;
    bool stopping;
    bool failed;
    struct h5press_error *error;
};

unsigned h5press_default_threads(void)
{
    unsigned cpus = h5press_os_cpu_count();
    const char *setting = getenv("OMP_NUM_THREADS");
    long limit = setting ? strtol(setting, NULL, 10) : 0; /* the first of a list */
    return limit > 0 && (unsigned long)limit < cpus ? (unsigned)limit : cpus;
}

/* This and the next four functions are called with the lock held. */
static void note_failure(struct pool *pool, const struct h5press_error *error)
{
    if (!pool->failed)
        *pool->error = *error;
    pool->failed = pool->stopping = true;
}

static void work_on_next(struct pool *pool)
{
    struct h5press_error error;
    size_t slot = pool->taken++ % pool->slots;
    h5press_os_mutex_unlock(pool->lock);
    bool ok = pool->jobs->work(pool->jobs->context, slot, &error);
    h5press_os_mutex_lock(pool->lock);
    if (!ok)
        note_failure(pool, &error);
    pool->worked[slot] = true;
    h5press_os_condition_wake_one(pool->job_worked);
}

static void finish_oldest(struct pool *pool)
{
    struct h5press_error error;
    size_t slot = pool->finished++ % pool->slots;
    pool->worked[slot] = false;
    h5press_os_mutex_unlock(pool->lock);
    bool ok = !pool->jobs->finish || pool->jobs->finish(pool->jobs->context, slot, &error);
    h5press_os_mutex_lock(pool->lock);
    if (!ok)
        note_failure(pool, &error);
}

/* Returns whether there may be more. */
static bool start_next(struct pool *pool)
{
    struct h5press_error error;
    size_t slot = pool->started % pool->slots;
    h5press_os_mutex_unlock(pool->lock);
    enum h5press_start result = pool->jobs->start(pool->jobs->context, slot, &error);
    h5press_os_mutex_lock(pool->lock);
    if (result == H5PRESS_START_FAILED)
        note_failure(pool, &error);
    if (result != H5PRESS_STARTED)
        return false;
    pool->started++;
    h5press_os_condition_wake_one(pool->job_started);
    return true;
}

static void lead(struct pool *pool)
{
    bool more = true;
    while (!pool->stopping && (more || pool->finished < pool->started)) {
        if (more && pool->started - pool->finished < pool->slots)
            more = start_next(pool);
        else if (pool->worked[pool->finished % pool->slots])
            finish_oldest(pool);
        else if (pool->taken < pool->started)
            work_on_next(pool);
        else
            h5press_os_condition_wait(pool->job_worked, pool->lock);
    }
    pool->stopping = true;
    h5press_os_condition_wake_all(pool->job_started);
}

static void follow(void *argument)
{
    struct pool *pool = argument;
    h5press_os_mutex_lock(pool->lock);
    while (!pool->stopping) {
        if (pool->taken < pool->started)
            work_on_next(pool);
        else
            h5press_os_condition_wait(pool->job_started, pool->lock);
    }
    h5press_os_mutex_unlock(pool->lock);
}

/* If the system gives fewer threads, those do the work. */
static void run(struct pool *pool, struct h5press_thread *followers, unsigned wanted)
{
    unsigned running = 0;
    while (running < wanted && h5press_os_thread_start(&followers[running], follow, pool))
        running++;
    h5press_os_mutex_lock(pool->lock);
    lead(pool);
    h5press_os_mutex_unlock(pool->lock);
    for (unsigned i = 0; i < running; i++)
        h5press_os_thread_join(&followers[i]);
}

bool h5press_pool_run(const struct h5press_jobs *jobs, unsigned threads,
                      struct h5press_error *error)
{
    struct pool pool = {.jobs = jobs,
                        .slots = h5press_pool_slots(threads),
                        .lock = h5press_os_mutex_create(),
                        .job_started = h5press_os_condition_create(),
                        .job_worked = h5press_os_condition_create(),
                        .error = error};
    pool.worked = calloc(pool.slots, sizeof *pool.worked);
    struct h5press_thread *followers = calloc(threads, sizeof *followers);
    bool can_wait = pool.lock && pool.job_started && pool.job_worked;
    if (can_wait && pool.worked && followers) {
        run(&pool, followers, threads > 1 ? threads - 1 : 0);
    } else {
        h5press_set_error(error, "out of memory for %u threads", threads);
        pool.failed = true;
    }
    free(followers);
    free(pool.worked);
    h5press_os_condition_destroy(pool.job_started);
    h5press_os_condition_destroy(pool.job_worked);
    h5press_os_mutex_destroy(pool.lock);
    return !pool.failed;
}
