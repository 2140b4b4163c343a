#include "tools/repack/format_change.h"

#include "tools/file/attributes.h"
#include "tools/file/classic/classic.h"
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
