#include "tools/cli/setup.h"

#include "common/os/process.h"
#include "tools/base/temporaries.h"

#include <hdf5.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>

static void on_signal(int number)
{
    h5press_remove_partials();
    h5press_os_end_workers();
    signal(number, SIG_DFL);
    raise(number);
}

/* Systems add signals of their own, and nearly all of those end a process. */
static bool ends_the_process(int number)
{
    static const int harmless[] = {
        SIGCHLD, SIGCONT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH,
#ifdef SIGINFO /* macOS and the BSDs, which ignore SIGIO too */
        SIGINFO, SIGIO,
#endif
    };
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (number == harmless[i])
            return false;
    return true;
}

void remove_on_termination(void)
{
    atexit(h5press_remove_partials); /* a library may exit when it cannot start a thread */
    signal(SIGXFSZ, SIG_IGN);        /* so that a file size limit is a write error */

    /* After a stack overflow the handler needs a stack of its own. */
    static char spare_stack[64 * KIB];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);

    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction old;
        if (ends_the_process(number) && sigaction(number, NULL, &old) == 0 &&
            old.sa_handler == SIG_DFL)
            sigaction(number, &action, NULL);
    }
}

/* The two thresholds are those that glibc rises to by itself, in a program that runs for long. */
enum { LARGEST_BLOCK_ON_HEAP = 32 << 20, KEPT_WHEN_FREE = 64 << 20 };

void tune_heap(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK_ON_HEAP);
    mallopt(M_TRIM_THRESHOLD, KEPT_WHEN_FREE);
#endif
    /* HDF5 keeps 64 KiB of each kind of small structure for reuse. A copy's open datasets take
     * more. */
    enum { IN_ALL = 16 << 20, OF_A_KIND = 4 << 20 };
    H5set_free_list_limits(IN_ALL, OF_A_KIND, IN_ALL, OF_A_KIND, IN_ALL, OF_A_KIND);
}
