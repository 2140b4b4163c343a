/*
 * Memory. A command that cannot get a few bytes has nothing better to do than to end, and its
 * temporary files are removed on exit. So only memory whose size comes from a file can fail.
 */
#pragma once

#include "common/codec/error.h"

#include <stdarg.h>
#include <stdlib.h>

/* A variable marked SCOPED is freed when it goes out of scope. */
#define SCOPED __attribute__((cleanup(h5press_release_memory)))
void h5press_release_memory(void *pointer_variable);

/* Returns what a library has allocated, or exits if that is NULL. */
void *h5press_or_exit(void *memory) __attribute__((returns_nonnull));

/* Zeroed items, perhaps none. */
void *h5press_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* Makes room for item number `count` in an array that has only ever grown through this call. */
void h5press_make_room(void *array_variable, size_t count, size_t size);

/* Strings for free(). */
char *h5press_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *h5press_format_from(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* For values, which may be of any size: zeroed items, or NULL with the error set. */
void *h5press_calloc(size_t count, size_t size, struct h5press_error *error);
