/*
 * HDF5 runs on one thread at a time, and a damaged file can crash it. So each file gets a process,
 * and the parent opens none of them. The threads and the memory are cut into equal slots: a small
 * file takes one, and a large file many.
 *
 * A worker sends a byte for each step of its progress, in percent. Then come ANSWER, its outcome as
 * it lies in memory, and the outcome's texts, each with its zero byte. Less than that is a crash.
 */
#include "tools/folders/workers.h"

#include "common/os/process.h"

#include <errno.h>

#define LEAST_SLOT_MEMORY (32 * MIB)
#define FILE_BYTES_PER_SLOT (16 * MIB)
/* Opening, creating and syncing a file takes about as long as this much data. */
#define FILE_OVERHEAD_BYTES (256 * KIB)
#define READ_BYTES (16 * KIB)

enum { MOST_SLOTS = 200 }; /* each takes a file descriptor, and macOS allows 256 */
enum { WAIT_MILLISECONDS = 500, PERCENT = 100, ANSWER = PERCENT + 1 };

/* A file that is being worked on. */
struct job {
    const struct h5press_work *work;
    const struct h5press_entry *entry;
    unsigned slots;
    struct h5press_resources resources;
    bool is_answering;
    char *inbox; /* what has followed ANSWER */
    size_t inbox_length;
    uint64_t percent;
    struct h5press_file_outcome outcome;
};

struct pool {
    const struct h5press_work *work;
    unsigned slots;
    unsigned free_slots;
    struct job jobs[MOST_SLOTS];
    struct h5press_process processes[MOST_SLOTS]; /* of the job with the same index */
    struct h5press_queue retries;
    bool is_retrying;
    struct h5press_progress progress;
    double start_seconds;
    double weight;
    double weight_done;
};

void h5press_queue_add(struct h5press_queue *queue, const struct h5press_entry *entry)
{
    h5press_make_room(&queue->at, queue->count, sizeof(void *));
    queue->at[queue->count++] = entry;
}

static int compare_sizes(const void *a, const void *b)
{
    const struct h5press_entry *first = *(const struct h5press_entry *const *)a;
    const struct h5press_entry *second = *(const struct h5press_entry *const *)b;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    return strcmp(first->path, second->path);
}

void h5press_queue_sort(struct h5press_queue *queue)
{
    if (queue->count > 0)
        qsort(queue->at, queue->count, sizeof(void *), compare_sizes);
}

static int compare_sizes_reversed(const void *a, const void *b)
{
    return -compare_sizes(a, b);
}

void h5press_queue_sort_smallest_first(struct h5press_queue *queue)
{
    if (queue->count > 0)
        qsort(queue->at, queue->count, sizeof(void *), compare_sizes_reversed);
}

/* ---- In the worker ---- */

/* A progress function has no context, and a worker has only one job. */
static struct job *own_job;

static void send_text(const char *text)
{
    h5press_os_process_send(text, strlen(text) + 1);
}

static void send_progress(const char *phase, double fraction)
{
    const char *const *phases = own_job->work->phases;
    double done = 0;
    size_t count = 0;
    for (; phases && phases[count]; count++)
        if (phase && strcmp(phase, phases[count]) == 0)
            done = (double)count + (fraction < 1 ? fraction : 1);
    uint64_t percent = count ? (uint64_t)(PERCENT * done) / count : 0;
    if (percent > own_job->percent) {
        own_job->percent = percent;
        h5press_os_process_send(&(char){(char)percent}, 1);
    }
}

static void run_job(void *argument)
{
    struct job *job = own_job = argument;
    struct h5press_file_outcome *outcome = &job->outcome;
    job->resources.progress = send_progress;
    job->work->run(job->work->context, job->entry, &job->resources, outcome);
    if (!h5press_is_trouble(outcome->status) && outcome->status != H5PRESS_FILE_COPIED &&
        outcome->status != H5PRESS_FILE_LEFT)
        outcome->reason.text[0] = '\0';
    h5press_os_process_send(&(char){ANSWER}, 1);
    h5press_os_process_send(outcome, sizeof *outcome);
    for (size_t i = 0; i < outcome->warnings.count; i++)
        send_text(outcome->warnings.at[i]);
    for (size_t i = 0; i < outcome->details.count; i++)
        send_text(outcome->details.at[i]);
    send_text(outcome->report ? outcome->report : "");
}

/* ---- In the parent ---- */

static void receive(struct job *job, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (job->is_answering) {
            h5press_make_room(&job->inbox, job->inbox_length, 1);
            job->inbox[job->inbox_length++] = bytes[i];
        } else {
            job->is_answering = bytes[i] == ANSWER;
            job->percent = min_u64((uint64_t)bytes[i], PERCENT);
        }
    }
}

/* Takes the outcome from the inbox, if all of it has come. */
static bool take_answer(struct job *job)
{
    struct h5press_file_outcome *outcome = &job->outcome;
    struct h5press_file_outcome sent;
    if (job->inbox_length <= sizeof sent)
        return false;
    memcpy(&sent, job->inbox, sizeof sent);
    size_t texts = 0;
    for (size_t i = sizeof sent; i < job->inbox_length; i++)
        texts += job->inbox[i] == '\0';
    if (texts != sent.warnings.count + sent.details.count + 1)
        return false;
    *outcome = sent;
    outcome->warnings = outcome->details = (struct h5press_texts){0};
    char *text = job->inbox + sizeof sent;
    for (size_t i = 0; i + 1 < texts; i++, text += strlen(text) + 1)
        h5press_texts_add(i < sent.warnings.count ? &outcome->warnings : &outcome->details, text,
                          SIZE_MAX);
    outcome->report = *text ? text : NULL;
    return true;
}

static double weight_of(const struct h5press_entry *entry)
{
    return (double)(entry->bytes + FILE_OVERHEAD_BYTES);
}

static void end_job(struct pool *pool, struct job *job)
{
    const struct h5press_observer *observer = pool->work->observer;
    if (job->outcome.status == H5PRESS_FILE_FAILED && !pool->is_retrying &&
        (job->slots < pool->slots || pool->work->retries_all)) {
        h5press_queue_add(&pool->retries, job->entry);
    } else {
        observer->on_outcome(observer->context, job->entry->path, &job->outcome);
        pool->progress.files_done++;
        pool->weight_done += weight_of(job->entry);
    }
    pool->free_slots += job->slots;
    h5press_texts_free(&job->outcome.warnings);
    h5press_texts_free(&job->outcome.details);
    free(job->inbox);
    *job = (struct job){0};
}

static void start_job(struct pool *pool, const struct h5press_entry *entry, unsigned slots)
{
    size_t index = 0;
    while (pool->jobs[index].entry)
        index++;
    struct job *job = &pool->jobs[index];
    *job = (struct job){.work = pool->work,
                        .entry = entry,
                        .slots = slots,
                        .resources = *pool->work->resources,
                        .outcome.status = H5PRESS_FILE_FAILED};
    if (slots < pool->slots) {
        job->resources.threads = job->resources.threads * slots / pool->slots;
        job->resources.memory = job->resources.memory / pool->slots * slots;
    }
    pool->free_slots -= slots;
    if (h5press_os_process_start(&pool->processes[index], run_job, job))
        return;
    h5press_set_error(&job->outcome.reason, "cannot start a process: %s", strerror(errno));
    end_job(pool, job);
}

static void serve(struct pool *pool, size_t index)
{
    struct job *job = &pool->jobs[index];
    char bytes[READ_BYTES];
    size_t length = h5press_os_process_read(&pool->processes[index], bytes, sizeof bytes);
    receive(job, bytes, length);
    if (length > 0)
        return;
    const char *signal_name = h5press_os_process_finish(&pool->processes[index]);
    if (!take_answer(job))
        h5press_set_error(&job->outcome.reason,
                          "the process that worked on it ended early (%s); the file may be "
                          "damaged, or memory may have run out",
                          signal_name ? signal_name : "it exited");
    end_job(pool, job);
}

static void show_progress(struct pool *pool)
{
    const struct h5press_observer *observer = pool->work->observer;
    struct h5press_progress *progress = &pool->progress;
    double done = pool->weight_done;
    for (size_t i = 0; i < pool->slots; i++)
        if (pool->jobs[i].entry)
            done += weight_of(pool->jobs[i].entry) * (double)pool->jobs[i].percent / PERCENT;
    progress->fraction = done / pool->weight;
    progress->seconds = h5press_os_seconds() - pool->start_seconds;
    bool is_known = done > 0 && progress->seconds >= 1;
    progress->seconds_left = is_known ? progress->seconds * (pool->weight - done) / done : -1;
    if (observer->on_progress)
        observer->on_progress(observer->context, progress);
}

static void wait_for_news(struct pool *pool)
{
    h5press_os_process_wait(pool->processes, pool->slots, WAIT_MILLISECONDS);
    for (size_t i = 0; i < pool->slots; i++)
        if (pool->processes[i].is_ready)
            serve(pool, i);
    show_progress(pool);
}

/* Each file takes at least `least_slots`, if so many are free. */
static void run_queue(struct pool *pool, const struct h5press_queue *queue, uint64_t least_slots)
{
    const bool *is_enough = pool->work->is_enough;
    for (size_t next = 0;;) {
        bool has_more = next < queue->count && !(is_enough && *is_enough);
        if (has_more && pool->free_slots > 0) {
            const struct h5press_entry *entry = queue->at[next++];
            uint64_t wanted = max_u64(least_slots, entry->bytes / FILE_BYTES_PER_SLOT);
            start_job(pool, entry, (unsigned)min_u64(wanted, pool->free_slots));
        } else if (pool->free_slots == pool->slots) {
            return;
        } else {
            wait_for_news(pool);
        }
    }
}

void h5press_work_through(const struct h5press_work *work, const struct h5press_queue *queue)
{
    if (queue->count == 0)
        return;
    SCOPED struct pool *pool = h5press_allocate(1, sizeof *pool);
    uint64_t affordable = max_u64(1, work->resources->memory / LEAST_SLOT_MEMORY);
    pool->slots = (unsigned)min_u64(min_u64(work->resources->threads, affordable), MOST_SLOTS);
    pool->free_slots = pool->slots;
    pool->work = work;
    pool->progress.files = queue->count;
    pool->start_seconds = h5press_os_seconds();
    for (size_t i = 0; i < queue->count; i++)
        pool->weight += weight_of(queue->at[i]);

    run_queue(pool, queue, max_u64(1, pool->slots / queue->count));
    pool->is_retrying = true;
    if (work->retries_all)
        h5press_queue_sort_smallest_first(&pool->retries);
    run_queue(pool, &pool->retries, pool->slots);
    free(pool->retries.at);
    free(queue->at);
}
