#include "lib/files/verify/verdict.h"

void h5press_verdict_free(struct h5press_verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++) {
        free(verdict->differences[i].path);
        free(verdict->differences[i].text);
    }
    for (size_t i = 0; i < verdict->rounded_count; i++)
        free(verdict->rounded[i].path);
    free(verdict->differences);
    free(verdict->rounded);
}
