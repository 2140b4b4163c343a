/* cmocka, after the headers that it needs, and a few assertions on filters. */
#pragma once

#include "tests/helpers/support.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }
#define T(name) cmocka_unit_test(name)

/* The number of random trials. Emulators and sanitizers run 1 in H5PRESS_SLOWDOWN of them. */
static inline size_t trials(size_t all)
{
    const char *slowdown = getenv("H5PRESS_SLOWDOWN");
    return slowdown ? all / max_u64(1, strtoul(slowdown, NULL, 10)) : all;
}

static inline void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

/* In a tight buffer and in a pre-sized one. */
static inline void assert_refused(const struct h5press_filter *filter,
                                  const struct h5press_values *values, const void *stored,
                                  size_t size, const char *message)
{
    for (size_t capacity = 0; capacity <= MIB; capacity += MIB) {
        struct h5press_error error;
        struct h5press_buffer buffer = buffer_of(stored, size, capacity);
        assert_false(run_filter(filter, H5PRESS_DECODE, values, &buffer, &error));
        assert_contains(error.text, message);
        free(buffer.data);
    }
}
