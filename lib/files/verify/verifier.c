#include "lib/files/verify/verifier.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

bool h5press_note_difference(struct h5press_verdict *verdict, const char *path, const char *text,
                             struct h5press_error *error)
{
    if (!h5press_grow(&verdict->differences, verdict->count, sizeof *verdict->differences, error))
        return false;
    struct h5press_difference *difference = &verdict->differences[verdict->count++];
    *difference = (struct h5press_difference){strdup(path), strdup(text)};
    return (difference->path && difference->text) || h5press_fail(error, "out of memory");
}

bool h5press_note_rounded(struct h5press_verdict *verdict, const char *path,
                          const struct h5press_steps *claim, double largest_error,
                          struct h5press_error *error)
{
    if (!h5press_grow(&verdict->rounded, verdict->rounded_count, sizeof *verdict->rounded, error))
        return false;
    struct h5press_rounded *rounded = &verdict->rounded[verdict->rounded_count++];
    *rounded = (struct h5press_rounded){strdup(path), *claim, largest_error};
    verdict->largest_error = fmax(verdict->largest_error, largest_error);
    return rounded->path || h5press_fail(error, "out of memory");
}

bool h5press_differs(const struct h5press_verifier *verifier, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return h5press_fail(verifier->error, "out of memory");
    const char *path = verifier->pairing.a->objects[verifier->object].path;
    bool ok = h5press_note_difference(verifier->verdict, path, text, verifier->error);
    free(text);
    return ok;
}
