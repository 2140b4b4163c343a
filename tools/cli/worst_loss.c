#include "tools/cli/worst_loss.h"

#include <math.h>
#include <string.h>

/* A tie goes to the first place by name, since files finish in any order. */
static void consider(struct worst_dataset *worst, double value, const char *file,
                     const char *dataset)
{
    if (value <= 0 || value < worst->value)
        return;
    char *place = NULL;
    if (asprintf(&place, "%s in %s", dataset, file) < 0)
        place = NULL;
    if (value > worst->value || (place && worst->place && strcmp(place, worst->place) < 0)) {
        free(worst->place);
        *worst = (struct worst_dataset){value, place};
    } else {
        free(place);
    }
}

double note_losses(struct worst_loss *worst, const char *file, const json_t *datasets)
{
    double largest = 0;
    for (size_t i = 0; i < json_array_size(datasets); i++) {
        const json_t *entry = json_array_get(datasets, i);
        const char *path = json_string_value(json_object_get(entry, "path"));
        double error = json_number_value(json_object_get(entry, "largest_error"));
        double share = json_number_value(json_object_get(entry, "error_share_of_range"));
        if (!path)
            continue;
        consider(&worst->error, error, file, path);
        consider(&worst->share_of_range, share, file, path);
        largest = fmax(largest, error);
    }
    return largest;
}

static const char *place_of(const struct worst_dataset *worst)
{
    return worst->place ? worst->place : "one dataset";
}

void print_worst_loss(const struct worst_loss *worst)
{
    if (worst->error.value > 0)
        say("  Largest error: %.3g, for %s", worst->error.value, place_of(&worst->error));
    if (worst->share_of_range.value > 0)
        say("  Largest error relative to a dataset's range: %.3g%%, for %s",
            100 * worst->share_of_range.value, place_of(&worst->share_of_range));
}

void free_worst_loss(struct worst_loss *worst)
{
    free(worst->error.place);
    free(worst->share_of_range.place);
    *worst = (struct worst_loss){0};
}
