#include "tests/helpers/allocations.h"

#include "tests/helpers/support.h"

#include <pthread.h>

struct allocations allocations;

void reset_allocations(long fail_at)
{
    allocations.made = allocations.reallocations = 0;
    allocations.bytes = 0;
    allocations.fail_at = fail_at;
}

static bool granted(size_t bytes)
{
    allocations.bytes += bytes;
    return ++allocations.made != allocations.fail_at;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names */
#define WRAP(name, parameters, arguments, condition)                                               \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        return (condition) ? __real_##name arguments : NULL;                                       \
    }

WRAP(malloc, (size_t size), (size), granted(size))
WRAP(calloc, (size_t count, size_t size), (count, size), granted(count *size))
WRAP(realloc, (void *old, size_t size), (old, size), ++allocations.reallocations)
WRAP(ZSTD_createCCtx, (void), (), granted(0))
WRAP(ZSTD_createDCtx, (void), (), granted(0))
WRAP(libdeflate_alloc_compressor, (int level), (level), granted(0))
WRAP(libdeflate_alloc_decompressor, (void), (), granted(0))
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */

void on_fresh_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, function, argument) == 0 &&
            pthread_join(thread, NULL) == 0);
}
