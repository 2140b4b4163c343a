/*
 * Workers are forked. All of them share one end of a socket pair, the lifeline, whose other end
 * only the parent holds. Nothing is ever sent on it: each side just waits for the other's end to
 * close, which the system sees to even after SIGKILL.
 */
#include "common/os/process.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PARENT_END, WORKER_END };
enum { READ_END, WRITE_END };

static int lifeline[2] = {-1, -1};
static int to_parent = -1;

static ssize_t read_patiently(int descriptor, void *bytes, size_t capacity)
{
    ssize_t length = 0;
    do
        length = read(descriptor, bytes, capacity);
    while (length < 0 && errno == EINTR);
    return length;
}

static void wait_until_closed(int descriptor)
{
    char nothing = 0;
    read_patiently(descriptor, &nothing, sizeof nothing);
}

static void *watch_parent(void *unused)
{
    wait_until_closed(lifeline[WORKER_END]);
    kill(getpid(), SIGTERM);
    return unused;
}

/* `signals` is the mask to go back to. The watcher keeps them all blocked. */
static _Noreturn void be_worker(int channel, const sigset_t *signals, void (*run)(void *argument),
                                void *argument)
{
    close(lifeline[PARENT_END]);
    lifeline[PARENT_END] = -1;
    to_parent = channel;
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, watch_parent, NULL) == 0)
        pthread_detach(watcher);
    pthread_sigmask(SIG_SETMASK, signals, NULL);
    run(argument);
    _exit(EXIT_SUCCESS);
}

bool h5press_os_process_start(struct h5press_process *process, void (*run)(void *argument),
                              void *argument)
{
    int channel[2];
    if (lifeline[PARENT_END] < 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, lifeline) != 0)
        return false;
    if (pipe(channel) != 0)
        return false;
    fflush(NULL); /* or a worker that calls exit() would print the parent's text again */

    /* A handler that ran in the worker too soon would take it for the parent. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t id = fork();
    if (id == 0) {
        close(channel[READ_END]);
        be_worker(channel[WRITE_END], &before, run, argument);
    }
    int reason = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(channel[WRITE_END]);
    if (id < 0) {
        close(channel[READ_END]);
        errno = reason;
        return false;
    }
    *process = (struct h5press_process){.id = id, .channel = channel[READ_END]};
    return true;
}

void h5press_os_process_send(const void *bytes, size_t size)
{
    for (size_t sent = 0; sent < size;) {
        ssize_t length = write(to_parent, (const char *)bytes + sent, size - sent);
        if (length < 0 && errno != EINTR)
            return;
        sent += length > 0 ? (size_t)length : 0;
    }
}

void h5press_os_process_wait(struct h5press_process *processes, size_t count, int milliseconds)
{
    struct pollfd *channels = calloc(count, sizeof *channels);
    for (size_t i = 0; channels && i < count; i++)
        channels[i] = (struct pollfd){processes[i].id ? (int)processes[i].channel : -1, POLLIN, 0};
    bool is_known =
        channels && (poll(channels, (nfds_t)count, milliseconds) >= 0 || errno == EINTR);
    /* If that cannot be told, reading from each in turn is slower but still right. */
    for (size_t i = 0; i < count; i++)
        processes[i].is_ready = processes[i].id && (!is_known || channels[i].revents);
    free(channels);
}

size_t h5press_os_process_read(struct h5press_process *process, void *bytes, size_t capacity)
{
    ssize_t length = read_patiently((int)process->channel, bytes, capacity);
    return length > 0 ? (size_t)length : 0;
}

const char *h5press_os_process_finish(struct h5press_process *process)
{
    close((int)process->channel);
    int status = 0;
    while (waitpid((pid_t)process->id, &status, 0) < 0 && errno == EINTR)
        continue;
    *process = (struct h5press_process){0};
    return WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : NULL;
}

void h5press_os_end_workers(void)
{
    if (lifeline[PARENT_END] < 0)
        return;
    close(lifeline[WORKER_END]);
    shutdown(lifeline[PARENT_END], SHUT_WR);
    wait_until_closed(lifeline[PARENT_END]);
    close(lifeline[PARENT_END]);
    lifeline[PARENT_END] = lifeline[WORKER_END] = -1;
}

double h5press_os_seconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
