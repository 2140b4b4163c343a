#include "tools/verify/verdict.h"

void h5press_verdict_free(struct h5press_verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++) {
        free(verdict->differences[i].path);
        free(verdict->differences[i].text);
    }
    for (size_t i = 0; i < verdict->paired_count; i++)
        free(verdict->paired[i].path);
    free(verdict->differences);
    free(verdict->paired);
}

void h5press_note_difference(struct h5press_verdict *verdict, const char *path, const char *format,
                             ...)
{
    va_list arguments;
    va_start(arguments, format);
    h5press_make_room(&verdict->differences, verdict->count, sizeof *verdict->differences);
    verdict->differences[verdict->count++] = (struct h5press_difference){
        .path = h5press_format("%s", path), .text = h5press_format_from(format, arguments)};
    va_end(arguments);
}

void h5press_note_paired(struct h5press_verdict *verdict, const struct h5press_paired *dataset)
{
    h5press_make_room(&verdict->paired, verdict->paired_count, sizeof *verdict->paired);
    struct h5press_paired *copy = &verdict->paired[verdict->paired_count++];
    *copy = *dataset;
    copy->path = h5press_format("%s", dataset->path);
    verdict->rounded_count += dataset->rounding.count > 0;
    verdict->largest_error = fmax(verdict->largest_error, dataset->loss.largest_error);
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
