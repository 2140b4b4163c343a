#include "tools/repack/readers.h"

#include "filters/catalogue.h"
#include "tools/file/attributes.h"
#include "tools/file/file_format.h"

/* Kinds of file that are defined as netCDF-3, and that programs read without libnetcdf. */
static const struct {
    const char *kind;
    const char *object;
    const char *attribute;
    const char *word; /* in the attribute's text, in any letter case */
} netcdf3_kinds[] = {
    {"AMBER", "/", "Conventions", "AMBER"}, /* and AMBERRESTART */
    {"ANDI mass spectrometry", "/", "ms_template_revision", ""},
    {"ANDI chromatography", "/", "aia_template_revision", ""},
    {"MINC 1", "image", "varid", "MINC"},
};

static bool has_word(hid_t file, const char *path, const char *attribute, const char *word)
{
    SCOPED_TEXTS texts = {0};
    h5press_attribute_texts_at(file, path, attribute, &texts);
    const char *text = texts.count ? texts.at[0] : NULL;
    for (const char *at = text; at && *at; at += strcspn(at, ", "), at += strspn(at, ", "))
        if (strncasecmp(at, word, strlen(word)) == 0)
            return true;
    return false;
}

const char *h5press_kind_needing_netcdf3(hid_t input)
{
    for (size_t i = 0; h5press_classic_behind(input) && i < COUNT_OF(netcdf3_kinds); i++)
        if (has_word(input, netcdf3_kinds[i].object, netcdf3_kinds[i].attribute,
                     netcdf3_kinds[i].word))
            return netcdf3_kinds[i].kind;
    return NULL;
}

struct h5press_format_change h5press_format_change_of(hid_t input, bool manages_space)
{
    if (h5press_classic_behind(input))
        return (struct h5press_format_change){"netCDF-3", "netCDF-4"};
    struct h5press_file_space before = h5press_file_space_of(input);
    if (manages_space && !before.page_size && !before.persist && !h5press_has_v110_format(input))
        return (struct h5press_format_change){"HDF5 1.8", "HDF5 1.10"};
    return (struct h5press_format_change){NULL, NULL};
}

static enum h5press_plugin_need need_of_filter(int id)
{
    /* HDF5 leaves the ids from here on to private use, so no other project has those filters. */
    enum { FIRST_PRIVATE_ID = 32768 };
    if (id >= FIRST_PRIVATE_ID && h5press_find_filter(id))
        return H5PRESS_NEEDS_OWN_FILTER;
    return id >= H5Z_FILTER_RESERVED ? H5PRESS_NEEDS_REGISTERED_FILTER : H5PRESS_NEEDS_NO_PLUGIN;
}

static enum h5press_plugin_need need_as_stored(hid_t input, const char *path)
{
    SCOPED_DATASET dataset = {0};
    struct h5press_error ignored;
    if (!h5press_dataset_open(input, path, &dataset, &ignored))
        return H5PRESS_NEEDS_OWN_FILTER;
    enum h5press_plugin_need most = H5PRESS_NEEDS_NO_PLUGIN;
    for (unsigned i = 0; i < dataset.pipeline.count; i++) {
        enum h5press_plugin_need need = need_of_filter(dataset.pipeline.stages[i].id);
        most = need > most ? need : most;
    }
    return most;
}

static enum h5press_plugin_need need_as_planned(hid_t input, const char *path,
                                                const struct h5press_dataset_plan *plan)
{
    if (!h5press_plan_needs_plugin(plan))
        return H5PRESS_NEEDS_NO_PLUGIN;
    if (plan->filter_rounds)
        return H5PRESS_NEEDS_OWN_FILTER;
    return h5press_plan_compresses(plan) ? need_of_filter(plan->codec.filter->id)
                                         : need_as_stored(input, path);
}

enum h5press_plugin_need h5press_plugin_need_of(const struct h5press_inventory *input,
                                                const struct h5press_dataset_plan *plans)
{
    enum h5press_plugin_need most = H5PRESS_NEEDS_NO_PLUGIN;
    for (size_t i = 0; i < input->count; i++) {
        enum h5press_plugin_need need =
            need_as_planned(input->file, input->objects[i].path, &plans[i]);
        most = need > most ? need : most;
    }
    return most;
}

bool h5press_gains_readers(const struct h5press_inventory *input,
                           const struct h5press_dataset_plan *plans,
                           enum h5press_plugin_need planned)
{
    for (size_t i = 0; i < input->count; i++)
        if (h5press_had_codec(&plans[i]) &&
            need_as_stored(input->file, input->objects[i].path) > planned)
            return true;
    return false;
}
