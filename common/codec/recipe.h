/* The ways in which users can ask for a filter by name, as in `--codec zstd:9`. */
#pragma once

#include "common/codec/rounding.h"

enum { H5PRESS_MAX_VALUES = 16 }; /* h5py 3.7 misreports more */

/* A filter's values: the user's before configure(), and the stored ones after it. */
struct h5press_values {
    size_t count;
    unsigned at[H5PRESS_MAX_VALUES];
};

enum { H5PRESS_MAX_ALIASES = 4 };

struct h5press_recipe {
    const char *name;
    int min_level; /* all three are 0 if there are no levels */
    int max_level;
    int default_level;
    bool wants_shuffle;   /* repack puts HDF5's shuffle ahead of the filter */
    bool needs_no_plugin; /* every HDF5 reads it */
    bool can_round;       /* the filter itself rounds as it is asked */
    bool is_not_compared; /* compare leaves it out, as a variant of another or as slow */
    bool compares_levels; /* compare tries the highest level too, as it is another method */

    const char *aliases[H5PRESS_MAX_ALIASES]; /* other names that it answers to */

    /* The user's values. NULL if they are just the level, or none where there are no levels. */
    struct h5press_values (*values)(int level, struct h5press_rounding rounding);
    /* Adds to lossless values how the floats have been rounded. NULL if that is of no use. */
    void (*tell_grid)(struct h5press_values *values, struct h5press_rounding grid);
};

static inline bool h5press_recipe_has_levels(const struct h5press_recipe *recipe)
{
    return recipe->min_level != recipe->max_level;
}

/* The rounding is ignored unless the recipe can round. */
static inline struct h5press_values h5press_recipe_values(const struct h5press_recipe *recipe,
                                                          int level,
                                                          struct h5press_rounding rounding)
{
    if (recipe->values)
        return recipe->values(level, rounding);
    return (struct h5press_values){h5press_recipe_has_levels(recipe) ? 1 : 0, {(unsigned)level}};
}
