#include "tools/file/filter_packages.h"

#include "filters/catalogue.h"

#define HDF5PLUGIN "the Python package hdf5plugin has it"
#define CCR "the Community Codec Repository (CCR) has it"
#define OWN_PROJECT "The HDF Group's list of registered filters names its project"

/* The ids are from docs/RegisteredFilterPlugins.md in The HDF Group's hdf5_plugins. */
static const struct registered {
    int id;
    const char *name;
    const char *where;
} registered[] = {
    {H5PRESS_ID_SZIP, "szip", "an HDF5 that was built with libaec has it"},
    {305, "LZO", "PyTables (the Python package tables) has it built in, and not as a plugin"},
    {307, "bzip2", HDF5PLUGIN},
    {32000, "LZF", "Debian's hdf5-plugin-lzf has it, and h5py has it built in"},
    {32001, "Blosc", HDF5PLUGIN},
    {32002, "MAFISC", OWN_PROJECT},
    {32003, "Snappy", OWN_PROJECT},
    {32004, "LZ4", HDF5PLUGIN},
    {32006, "CBF", OWN_PROJECT},
    {32008, "bitshuffle", HDF5PLUGIN},
    {32012, "JPEG-LS", OWN_PROJECT},
    {32013, "ZFP", HDF5PLUGIN ", as does Debian's hdf5-filter-plugin-zfp-serial"},
    {32014, "fpzip", OWN_PROJECT},
    {32015, "zstd", HDF5PLUGIN},
    {32017, "SZ", HDF5PLUGIN},
    {32018, "FCIDECOMP", HDF5PLUGIN},
    {32019, "JPEG", OWN_PROJECT},
    {32020, "VBZ",
     "the Python package vbz-h5py-plugin has it, as does Debian's libvbz-hdf-plugin0"},
    {32022, "BitGroom", CCR},
    {32023, "Granular BitRound", CCR},
    {32024, "SZ3", HDF5PLUGIN},
    {32025, "Delta-Rice", OWN_PROJECT},
    {32026, "Blosc2", HDF5PLUGIN},
    {32027, "FLAC", OWN_PROJECT},
    {32028, "SPERR", HDF5PLUGIN},
    {32029, "TERSE/PROLIX", OWN_PROJECT},
    {32030, "FFMPEG", "the Python package h5ffmpeg has it"},
};

static const struct registered *find(int id)
{
    for (size_t i = 0; i < COUNT_OF(registered); i++)
        if (registered[i].id == id)
            return &registered[i];
    return NULL;
}

const char *h5press_registered_name(int id)
{
    const struct registered *filter = find(id);
    return filter ? filter->name : NULL;
}

const char *h5press_where_to_get(int id)
{
    if (h5press_find_filter(id))
        return "h5press has it";
    const struct registered *filter = find(id);
    return filter ? filter->where : "h5press knows of no package that has it";
}
