/*
 * HDF5 runs on one thread at a time, and a damaged file can crash it. So each file gets a process,
 * and the parent opens none of them. The threads and the memory are cut into equal slots: a small
 * file takes one, and a large file many.
 *
 * A worker sends messages, each a letter and a text that ends in a zero byte. A worker that ends
 * without having sent its status has crashed.
 */
#include "tools/folders/workers.h"

#include "common/os/process.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define LEAST_SLOT_MEMORY (32 * MIB)
#define FILE_BYTES_PER_SLOT (16 * MIB)
/* Opening, creating and syncing a file takes about as long as this much data. */
#define FILE_OVERHEAD_BYTES (256 * KIB)
#define READ_BYTES (16 * KIB)

enum { MOST_SLOTS = 200 }; /* each takes a file descriptor, and macOS allows 256 */
enum { WAIT_MILLISECONDS = 500, PERCENT = 100 };

enum message {
    PROGRESS = 'p',
    WARNING = 'w',
    REASON = 'e',
    REPORT = 'r',
    INPUT_BYTES = 'i',
    OUTPUT_BYTES = 'o',
    STATUS = 's',
};

/* A file that is being worked on. */
struct job {
    const struct h5press_work *work;
    const struct h5press_entry *entry;
    unsigned slots;
    struct h5press_resources resources;
    char *inbox; /* the start of a message */
    size_t inbox_length;
    uint64_t percent;
    bool has_status;
    struct h5press_file_outcome outcome;
};

struct crew {
    const struct h5press_work *work;
    unsigned slots;
    unsigned free_slots;
    struct job jobs[MOST_SLOTS];
    struct h5press_process processes[MOST_SLOTS]; /* of the job with the same index */
    struct h5press_queue retries;
    struct h5press_progress progress;
    double start_seconds;
    double weight;
    double weight_done;
    struct h5press_error *error;
};

/* ---- In the worker ---- */

/* A progress function has no context, and a worker has only one job. */
static struct job *own_job;

static void send_text(enum message kind, const char *text)
{
    h5press_os_process_send(&(char){(char)kind}, 1);
    h5press_os_process_send(text, strlen(text) + 1);
}

static void send_number(enum message kind, uint64_t number)
{
    char text[sizeof "18446744073709551615"];
    snprintf(text, sizeof text, "%" PRIu64, number);
    send_text(kind, text);
}

static void send_progress(const char *phase, double fraction)
{
    const char *const *phases = own_job->work->phases;
    double done = 0;
    size_t count = 0;
    for (; phases[count]; count++)
        if (phase && strcmp(phase, phases[count]) == 0)
            done = (double)count + (fraction < 1 ? fraction : 1);
    uint64_t percent = count ? (uint64_t)(PERCENT * done) / count : 0;
    if (percent > own_job->percent) {
        own_job->percent = percent;
        send_number(PROGRESS, percent);
    }
}

static void run_job(void *argument)
{
    struct job *job = own_job = argument;
    struct h5press_file_outcome *outcome = &job->outcome;
    job->resources.progress = send_progress;
    job->work->run(job->work->context, job->entry, &job->resources, outcome);
    for (size_t i = 0; i < outcome->warnings.count; i++)
        send_text(WARNING, outcome->warnings.at[i]);
    if (outcome->report)
        send_text(REPORT, outcome->report);
    if (h5press_is_trouble(outcome->status) || outcome->status == H5PRESS_FILE_COPIED)
        send_text(REASON, outcome->reason.text);
    send_number(INPUT_BYTES, outcome->input_bytes);
    send_number(OUTPUT_BYTES, outcome->output_bytes);
    send_number(STATUS, outcome->status);
}

/* ---- In the parent ---- */

static bool take_message(struct job *job, const char *message)
{
    struct h5press_file_outcome *outcome = &job->outcome;
    const char *text = message + 1;
    switch ((enum message)message[0]) {
    case WARNING:
        return (h5press_texts_add(&outcome->warnings, text, SIZE_MAX), true);
    case REPORT:
        outcome->report = h5press_format("%s", text);
        return outcome->report != NULL;
    case REASON:
        h5press_set_error(&outcome->reason, "%s", text);
        break;
    case PROGRESS:
        job->percent = strtoull(text, NULL, 10);
        break;
    case INPUT_BYTES:
        outcome->input_bytes = strtoull(text, NULL, 10);
        break;
    case OUTPUT_BYTES:
        outcome->output_bytes = strtoull(text, NULL, 10);
        break;
    case STATUS:
        outcome->status = (enum h5press_status)strtoull(text, NULL, 10);
        job->has_status = true;
        break;
    }
    return true;
}

/* Takes the messages that these bytes complete. */
static bool receive(struct job *job, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        h5press_make_room(&job->inbox, job->inbox_length, 1);
        job->inbox[job->inbox_length++] = bytes[i];
        if (bytes[i] != '\0')
            continue;
        SCOPED char *message = job->inbox;
        job->inbox = NULL;
        job->inbox_length = 0;
        if (!take_message(job, message))
            return false;
    }
    return true;
}

static double weight_of(const struct h5press_entry *entry)
{
    return (double)(entry->bytes + FILE_OVERHEAD_BYTES);
}

static void clear_job(struct job *job)
{
    h5press_texts_free(&job->outcome.warnings);
    free(job->outcome.report);
    free(job->inbox);
    *job = (struct job){0};
}

static bool end_job(struct crew *crew, struct job *job)
{
    const struct h5press_observer *observer = crew->work->observer;
    bool ok = true;
    if (job->outcome.status == H5PRESS_FILE_FAILED && job->slots < crew->slots) {
        ok = h5press_queue_add(&crew->retries, job->entry);
    } else {
        observer->on_outcome(observer->context, job->entry->path, &job->outcome);
        crew->progress.files_done++;
        crew->weight_done += weight_of(job->entry);
    }
    crew->free_slots += job->slots;
    clear_job(job);
    return ok;
}

static bool start_job(struct crew *crew, const struct h5press_entry *entry, unsigned slots)
{
    size_t index = 0;
    while (crew->jobs[index].entry)
        index++;
    struct job *job = &crew->jobs[index];
    *job = (struct job){.work = crew->work,
                        .entry = entry,
                        .slots = slots,
                        .resources = *crew->work->resources,
                        .outcome.status = H5PRESS_FILE_FAILED};
    if (slots < crew->slots) {
        job->resources.threads = job->resources.threads * slots / crew->slots;
        job->resources.memory = job->resources.memory / crew->slots * slots;
    }
    crew->free_slots -= slots;
    if (h5press_os_process_start(&crew->processes[index], run_job, job))
        return true;
    h5press_set_error(&job->outcome.reason, "cannot start a process: %s", strerror(errno));
    return end_job(crew, job);
}

static bool serve(struct crew *crew, size_t index)
{
    struct job *job = &crew->jobs[index];
    char bytes[READ_BYTES];
    size_t length = h5press_os_process_read(&crew->processes[index], bytes, sizeof bytes);
    if (length > 0)
        return receive(job, bytes, length);
    const char *signal_name = h5press_os_process_finish(&crew->processes[index]);
    if (!job->has_status)
        h5press_set_error(&job->outcome.reason,
                          "the process that worked on it ended early (%s); the file may be "
                          "damaged, or memory may have run out",
                          signal_name ? signal_name : "it exited");
    return end_job(crew, job);
}

static void show_progress(struct crew *crew)
{
    const struct h5press_observer *observer = crew->work->observer;
    struct h5press_progress *progress = &crew->progress;
    double done = crew->weight_done;
    for (size_t i = 0; i < crew->slots; i++)
        if (crew->jobs[i].entry)
            done += weight_of(crew->jobs[i].entry) * (double)crew->jobs[i].percent / PERCENT;
    progress->fraction = done / crew->weight;
    progress->seconds = h5press_os_seconds() - crew->start_seconds;
    bool is_known = done > 0 && progress->seconds >= 1;
    progress->seconds_left = is_known ? progress->seconds * (crew->weight - done) / done : -1;
    if (observer->on_progress)
        observer->on_progress(observer->context, progress);
}

static bool wait_for_news(struct crew *crew)
{
    h5press_os_process_wait(crew->processes, crew->slots, WAIT_MILLISECONDS);
    for (size_t i = 0; i < crew->slots; i++)
        if (crew->processes[i].is_ready && !serve(crew, i))
            return false;
    show_progress(crew);
    return true;
}

/* Each file takes at least `least_slots`, if so many are free. */
static bool run_queue(struct crew *crew, const struct h5press_queue *queue, uint64_t least_slots)
{
    const bool *is_enough = crew->work->is_enough;
    for (size_t next = 0;;) {
        bool has_more = next < queue->count && !(is_enough && *is_enough);
        if (has_more && crew->free_slots > 0) {
            const struct h5press_entry *entry = queue->at[next++];
            uint64_t wanted = max_u64(least_slots, entry->bytes / FILE_BYTES_PER_SLOT);
            if (!start_job(crew, entry, (unsigned)min_u64(wanted, crew->free_slots)))
                return false;
        } else if (crew->free_slots == crew->slots) {
            return true;
        } else if (!wait_for_news(crew)) {
            return false;
        }
    }
}

bool h5press_work_through(const struct h5press_work *work, const struct h5press_queue *queue,
                          struct h5press_error *error)
{
    if (queue->count == 0)
        return true;
    SCOPED struct crew *crew = h5press_calloc(1, sizeof *crew, error);
    if (!crew)
        return false;
    uint64_t affordable = max_u64(1, work->resources->memory / LEAST_SLOT_MEMORY);
    crew->slots = (unsigned)min_u64(min_u64(work->resources->threads, affordable), MOST_SLOTS);
    crew->free_slots = crew->slots;
    crew->work = work;
    crew->error = error;
    crew->progress.files = queue->count;
    crew->start_seconds = h5press_os_seconds();
    for (size_t i = 0; i < queue->count; i++)
        crew->weight += weight_of(queue->at[i]);

    bool ok = run_queue(crew, queue, max_u64(1, crew->slots / queue->count)) &&
              run_queue(crew, &crew->retries, crew->slots);
    h5press_os_end_workers();
    for (size_t i = 0; i < crew->slots; i++) {
        if (crew->processes[i].id)
            h5press_os_process_finish(&crew->processes[i]);
        clear_job(&crew->jobs[i]);
    }
    h5press_queue_free(&crew->retries);
    return ok;
}
