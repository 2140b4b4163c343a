#include "tools/verify/verifier.h"

#include "tools/base/memory.h"

bool h5press_differs(const struct h5press_verifier *verifier, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    SCOPED char *text = h5press_format_from(format, arguments);
    va_end(arguments);
    const char *path = verifier->pairing.a->objects[verifier->object].path;
    return text && h5press_note_difference(verifier->verdict, path, text, verifier->error);
}
