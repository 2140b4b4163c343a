#include "filters/catalogue.h"

#include "filters/builtin/builtin.h"
#include "filters/list.h"

#include <ctype.h>
#include <stdio.h>

#define ADDRESS(name) &h5press_##name##_filter,
static const struct h5press_filter *const filters[] = {
    &h5press_gzip_filter, &h5press_shuffle_filter, &h5press_fletcher32_filter,
    H5PRESS_EACH_FILTER(ADDRESS)};

static const char no_compression[] = "none";

const struct h5press_filter *h5press_filter_at(size_t index)
{
    return index < COUNT_OF(filters) ? filters[index] : NULL;
}

const struct h5press_filter *h5press_find_filter(int id)
{
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (filters[i]->id == id)
            return filters[i];
    return NULL;
}

const char *h5press_filter_name(int id)
{
    static const struct {
        int id;
        const char *name;
    } left_to_hdf5[] = {
        {H5PRESS_ID_SZIP, "szip"},
        {H5PRESS_ID_NBIT, "nbit"},
        {H5PRESS_ID_SCALEOFFSET, "scaleoffset"},
    };
    for (size_t i = 0; i < COUNT_OF(left_to_hdf5); i++)
        if (left_to_hdf5[i].id == id)
            return left_to_hdf5[i].name;
    const struct h5press_filter *filter = h5press_find_filter(id);
    return filter ? h5press_short_name(filter->name) : NULL;
}

struct h5press_compression h5press_compression_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        if (index < filters[i]->recipe_count) {
            const struct h5press_recipe *recipe = &filters[i]->recipes[index];
            return (struct h5press_compression){filters[i], recipe, recipe->default_level};
        }
        index -= filters[i]->recipe_count;
    }
    return (struct h5press_compression){0};
}

struct h5press_compression h5press_default_compression(void)
{
    return h5press_compression_at(0);
}

const char *h5press_compression_name(struct h5press_compression compression)
{
    return compression.recipe ? compression.recipe->name : no_compression;
}

struct h5press_compression_names h5press_list_compressions(void)
{
    struct h5press_compression_names names = {""};
    for (size_t i = 0;; i++) {
        struct h5press_compression compression = h5press_compression_at(i);
        const char *separator = compression.filter ? ", " : " or ";
        size_t used = strlen(names.text);
        snprintf(names.text + used, sizeof names.text - used, "%s%s", i > 0 ? separator : "",
                 h5press_compression_name(compression));
        if (!compression.filter)
            return names;
    }
}

/* Other tools write blosc-lz4 as blosc_lz4, blosc+lz4 or blosc:lz4. */
static bool is_spelling_of(const char *candidate, const char *name, size_t length)
{
    if (!candidate || strlen(candidate) != length)
        return false;
    for (size_t i = 0; i < length; i++) {
        bool is_separator = name[i] && strchr("_+:", name[i]);
        if (candidate[i] != (is_separator ? '-' : tolower((unsigned char)name[i])))
            return false;
    }
    return true;
}

static bool answers_to(struct h5press_compression compression, const char *name, size_t length)
{
    for (size_t i = 0; compression.recipe && i < H5PRESS_MAX_ALIASES; i++)
        if (is_spelling_of(compression.recipe->aliases[i], name, length))
            return true;
    return is_spelling_of(h5press_compression_name(compression), name, length);
}

bool h5press_find_compression(const char *name, size_t length,
                              struct h5press_compression *compression, struct h5press_error *error)
{
    for (size_t i = 0;; i++) {
        *compression = h5press_compression_at(i);
        if (answers_to(*compression, name, length))
            return true;
        if (!compression->filter)
            return h5press_fail(error, "'%.*s' is not a codec; use %s", (int)length, name,
                                h5press_list_compressions().text);
    }
}

bool h5press_set_level(struct h5press_compression *compression, long long level,
                       struct h5press_error *error)
{
    const struct h5press_recipe *recipe = compression->recipe;
    if (!recipe || !h5press_recipe_has_levels(recipe))
        return h5press_fail(error, "%s takes no level", h5press_compression_name(*compression));
    if (level < recipe->min_level || level > recipe->max_level)
        return h5press_fail(error, "the %s level '%lld' is not a whole number from %d to %d",
                            recipe->name, level, recipe->min_level, recipe->max_level);
    compression->level = (int)level;
    return true;
}
