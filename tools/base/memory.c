#include "tools/base/memory.h"

#include <stdio.h>

void h5press_release_memory(void *pointer_variable)
{
    void *memory = NULL;
    memcpy(&memory, pointer_variable, sizeof memory);
    free(memory);
}

void *h5press_or_exit(void *memory)
{
    if (memory)
        return memory;
    fputs("h5press: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *h5press_allocate(size_t count, size_t size)
{
    return h5press_or_exit(calloc(max_u64(count, 1), max_u64(size, 1)));
}

/* The capacity is the next power of two. */
void h5press_make_room(void *array_variable, size_t count, size_t size)
{
    if ((count & (count - 1)) != 0)
        return;
    void *array = NULL;
    memcpy(&array, array_variable, sizeof array);
    array =
        h5press_or_exit(realloc(array, (size_t)saturating_product(max_u64(2 * count, 1), size)));
    memcpy(array_variable, &array, sizeof array);
}

char *h5press_format_from(const char *format, va_list arguments)
{
    char *text = NULL;
    return h5press_or_exit(vasprintf(&text, format, arguments) >= 0 ? text : NULL);
}

char *h5press_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = h5press_format_from(format, arguments);
    va_end(arguments);
    return text;
}

void *h5press_calloc(size_t count, size_t size, struct h5press_error *error)
{
    void *memory = calloc(max_u64(count, 1), max_u64(size, 1));
    if (!memory)
        h5press_set_error(error, "out of memory for %zu items of %zu bytes", count, size);
    return memory;
}
