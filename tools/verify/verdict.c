#include "tools/verify/verdict.h"

void h5press_verdict_free(struct h5press_verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++) {
        free(verdict->differences[i].path);
        free(verdict->differences[i].text);
    }
    for (size_t i = 0; i < verdict->compared_count; i++)
        free(verdict->compared[i].path);
    free(verdict->differences);
    free(verdict->compared);
}

bool h5press_note_difference(struct h5press_verdict *verdict, const char *path, const char *text,
                             struct h5press_error *error)
{
    if (!h5press_grow(&verdict->differences, verdict->count, sizeof *verdict->differences, error))
        return false;
    struct h5press_difference *difference = &verdict->differences[verdict->count++];
    *difference = (struct h5press_difference){.path = strdup(path), .text = strdup(text)};
    return (difference->path && difference->text) || h5press_fail(error, "out of memory");
}

bool h5press_note_compared(struct h5press_verdict *verdict, const struct h5press_compared *dataset,
                           struct h5press_error *error)
{
    if (!h5press_grow(&verdict->compared, verdict->compared_count, sizeof *verdict->compared,
                      error))
        return false;
    struct h5press_compared *copy = &verdict->compared[verdict->compared_count++];
    *copy = *dataset;
    copy->path = strdup(dataset->path);
    verdict->rounded_count += dataset->claim.count > 0;
    verdict->largest_error = fmax(verdict->largest_error, dataset->loss.largest_error);
    return copy->path || h5press_fail(error, "out of memory");
}

void h5press_settle_records(struct h5press_verdict *verdict)
{
    size_t kept = 0;
    for (size_t i = 0; i < verdict->count; i++) {
        struct h5press_difference difference = verdict->differences[i];
        if (verdict->second_is_original && difference.unless_second_is_original) {
            free(difference.path);
            free(difference.text);
        } else {
            verdict->differences[kept++] = difference;
        }
    }
    verdict->count = kept;
}
