// All that Snappy's C interface needs of the C++ library.
#include <cstdlib>
#include <pthread.h>

void *operator new(std::size_t size)
{
    void *memory = std::malloc(size);
    if (!memory)
        std::abort(); // as an exception that reaches C would
    return memory;
}

void operator delete(void *memory) noexcept
{
    std::free(memory);
}

void operator delete(void *memory, std::size_t) noexcept
{
    std::free(memory);
}

namespace std {
void __throw_bad_alloc()
{
    std::abort();
}

void __throw_length_error(const char *)
{
    std::abort();
}
} // namespace std

// These enclose the initialising of a static variable. A guard's first byte says that it is done.
static pthread_mutex_t initialising = PTHREAD_MUTEX_INITIALIZER;

extern "C" int __cxa_guard_acquire(long long *guard)
{
    pthread_mutex_lock(&initialising);
    bool is_done = *reinterpret_cast<char *>(guard);
    if (is_done)
        pthread_mutex_unlock(&initialising);
    return !is_done;
}

extern "C" void __cxa_guard_release(long long *guard) noexcept
{
    __atomic_store_n(reinterpret_cast<char *>(guard), 1, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&initialising);
}
