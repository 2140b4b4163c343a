/*
 * h5wasm exports snprintf() but not vsnprintf(). In WebAssembly's C ABI the two are called alike:
 * variable arguments travel as one pointer to a buffer, and a va_list is that pointer.
 */
#include <stdarg.h>
#include <stdio.h>

__attribute__((import_module("env"), import_name("snprintf"))) int
host_snprintf(char *text, size_t size, const char *format, va_list arguments);

int vsnprintf(char *text, size_t size, const char *format, va_list arguments)
{
    return host_snprintf(text, size, format, arguments);
}
