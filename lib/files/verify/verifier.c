#include "lib/files/verify/verifier.h"

#include <stdarg.h>
#include <stdio.h>

bool h5press_note_difference(struct h5press_verdict *verdict, const char *path, const char *text,
                             struct h5press_error *error)
{
    if (!h5press_grow(&verdict->differences, verdict->count, sizeof *verdict->differences, error))
        return false;
    struct h5press_difference *difference = &verdict->differences[verdict->count++];
    *difference = (struct h5press_difference){.path = strdup(path), .text = strdup(text)};
    return (difference->path && difference->text) || h5press_fail(error, "out of memory");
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
