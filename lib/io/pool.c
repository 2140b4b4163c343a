#include "lib/io/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

struct pool {
    const struct h5press_jobs *jobs;
    size_t slots;
    pthread_mutex_t lock; /* guards everything below */
    pthread_cond_t job_started;
    pthread_cond_t job_worked;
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
    cpu_set_t allowed;
    long threads = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : sysconf(_SC_NPROCESSORS_ONLN);
    const char *setting = getenv("OMP_NUM_THREADS");
    long limit = setting ? strtol(setting, NULL, 10) : 0; /* the first of a list */
    if (limit > 0 && limit < threads)
        threads = limit;
    return threads > 0 ? (unsigned)threads : 1;
}

/* The functions from here on are called with the lock held. */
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
    pthread_mutex_unlock(&pool->lock);
    bool ok = pool->jobs->work(pool->jobs->context, slot, &error);
    pthread_mutex_lock(&pool->lock);
    if (!ok)
        note_failure(pool, &error);
    pool->worked[slot] = true;
    pthread_cond_signal(&pool->job_worked);
}

static void finish_oldest(struct pool *pool)
{
    struct h5press_error error;
    size_t slot = pool->finished++ % pool->slots;
    pool->worked[slot] = false;
    pthread_mutex_unlock(&pool->lock);
    bool ok = !pool->jobs->finish || pool->jobs->finish(pool->jobs->context, slot, &error);
    pthread_mutex_lock(&pool->lock);
    if (!ok)
        note_failure(pool, &error);
}

/* Returns whether there may be more. */
static bool start_next(struct pool *pool)
{
    struct h5press_error error;
    size_t slot = pool->started % pool->slots;
    pthread_mutex_unlock(&pool->lock);
    enum h5press_start result = pool->jobs->start(pool->jobs->context, slot, &error);
    pthread_mutex_lock(&pool->lock);
    if (result == H5PRESS_START_FAILED)
        note_failure(pool, &error);
    if (result != H5PRESS_STARTED)
        return false;
    pool->started++;
    pthread_cond_signal(&pool->job_started);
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
            pthread_cond_wait(&pool->job_worked, &pool->lock);
    }
    pool->stopping = true;
    pthread_cond_broadcast(&pool->job_started);
}

static void *follow(void *argument)
{
    struct pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (pool->taken < pool->started)
            work_on_next(pool);
        else
            pthread_cond_wait(&pool->job_started, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

bool h5press_pool_run(const struct h5press_jobs *jobs, unsigned threads,
                      struct h5press_error *error)
{
    struct pool pool = {.jobs = jobs,
                        .slots = h5press_pool_slots(threads),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .job_started = PTHREAD_COND_INITIALIZER,
                        .job_worked = PTHREAD_COND_INITIALIZER,
                        .error = error};
    pool.worked = calloc(pool.slots, sizeof *pool.worked);
    pthread_t *followers = calloc(threads, sizeof *followers);
    if (pool.worked && followers) {
        /* If the system gives fewer threads, those do the work. */
        unsigned running = 0;
        while (running + 1 < threads &&
               pthread_create(&followers[running], NULL, follow, &pool) == 0)
            running++;
        pthread_mutex_lock(&pool.lock);
        lead(&pool);
        pthread_mutex_unlock(&pool.lock);
        while (running > 0)
            pthread_join(followers[--running], NULL);
    } else {
        pool.failed = !h5press_fail(error, "out of memory for %u threads", threads);
    }
    free(followers);
    free(pool.worked);
    pthread_cond_destroy(&pool.job_started);
    pthread_cond_destroy(&pool.job_worked);
    pthread_mutex_destroy(&pool.lock);
    return !pool.failed;
}
