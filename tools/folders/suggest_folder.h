/* One rounding for each variable, which is safe in every data file below a folder. */
#pragma once

#include "tools/folders/outcome.h"

/* What the files that have a dataset at one path need of it. */
struct h5press_rounding_need {
    char *path;
    size_t files;
    struct h5press_rounding rounding; /* none if it stays exact */
    int bits;                         /* that are at least as fine as each file's own rounding */
    double largest_sampled;
    enum h5press_reason kept_exact;
    char *exact_in;    /* the first file that has that reason */
    bool is_elsewhere; /* in some file it is virtual or external, so no option may name it */
};

struct h5press_folder_suggestions {
    struct h5press_rounding_need *needs; /* by path */
    size_t count;
    size_t sampled;
    struct h5press_texts failures; /* a line for each file that could not be sampled */
};

/* The choices are as for h5press_suggest(). The result starts zeroed; free it either way. */
bool h5press_suggest_folder(const char *root, const struct h5press_choices *choices,
                            const struct h5press_resources *resources,
                            void (*on_progress)(void *, const struct h5press_progress *),
                            struct h5press_folder_suggestions *result, struct h5press_error *error);
void h5press_folder_suggestions_free(struct h5press_folder_suggestions *result);
