/* The datasets of a folder that rounding has changed most. */
#pragma once

#include "tools/cli/print.h"

struct worst_dataset {
    double value; /* 0 while no value is known to have changed */
    char *place;
};

/* Starts zeroed. */
struct worst_loss {
    struct worst_dataset error;
    struct worst_dataset share_of_range;
};

/*
 * Takes in the datasets of a file: a list of entries with a path and the keys of add_loss_json().
 * Returns the largest error among them, or 0 if none was measured.
 */
double note_losses(struct worst_loss *worst, const char *file, const json_t *datasets);

/* Prints nothing if no value has changed. */
void print_worst_loss(const struct worst_loss *worst);

void free_worst_loss(struct worst_loss *worst);
