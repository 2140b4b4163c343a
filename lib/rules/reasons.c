#include "lib/rules/reasons.h"

static const char *const texts[REASON_COUNT] = {
    [REASON_COORDINATE] = "it is a coordinate",
    [REASON_BOUNDS] = "it holds a coordinate's bounds",
    [REASON_FORMULA_TERM] = "it is a term of a coordinate's formula",
    [REASON_CELL_MEASURE] = "it is a cell measure",
    [REASON_FLAGS] = "it holds flags",
    [REASON_IDENTIFIERS] = "it holds identifiers",
    [REASON_NEXUS_AXIS] = "it is a NeXus axis",
    [REASON_NEXUS_GEOMETRY] = "it describes a NeXus instrument's geometry",
    [REASON_GEOLOCATION] = "it is an HDF-EOS geolocation field",
    [REASON_PANDAS_LABELS] = "it holds pandas labels",
    [REASON_PANDAS_BLOCK] = "it is a pandas block, whose columns are unrelated",
    [REASON_MESH] = "it holds the node coordinates of a mesh",
    [REASON_MESH_IF_LIST] = "it may hold the node coordinates of a mesh",
    [REASON_NAME] = "its name suggests a position or a time",
    [REASON_GROUP_NAME] = "its group's name suggests a position or a time",
    [REASON_SHOWN_AS_EXACT] = "it is the source of a virtual dataset that stays exact",
    [REASON_MARKED_ELSEWHERE] = "only a virtual dataset declares its missing values",
    [REASON_PYTABLES_INDEX] = "it is part of a PyTables index, whose values and chunks must stay",
    [REASON_PYTABLES_INDEXED] = "it has a PyTables index, which depends on its chunks",
    [REASON_VIRTUAL] = "it is virtual",
    [REASON_EXTERNAL] = "its values are in external files",
    [REASON_NOT_FLOAT] = "it is not float32 or float64",
    [REASON_UNLIKE_FILLS] = "the values of its fill array differ from each other",
    [REASON_BARE_DIMENSION] = "it is a netCDF dimension with no variable",
    [REASON_SCALED] =
        "it has a scale_factor, and its stored digits are not the ones that readers see",
    [REASON_NO_SPARE_BITS] = "its type has no more mantissa bits than were asked for",
    [REASON_NO_SHARE] = "that percentage of its range is not a positive float32",
    [REASON_PARTS] = ("its elements are complex numbers or arrays, which are rounded only by an "
                      "option with a PATH"),
    [REASON_SCALAR] = "it is a scalar",
    [REASON_TOO_SMALL] = "it is too small to gain from compression",
    [REASON_NO_VALUES] = "it holds no values yet, or only missing ones",
    [REASON_CONSTANT] = "its values are all the same",
    [REASON_WHOLE_NUMBERS] = "it holds only whole numbers",
    [REASON_WHOLE_COLUMN] = "it is a table with a column of whole numbers",
    [REASON_MONOTONIC] = "it is a strictly monotonic series, as times and axes are",
    [REASON_FEW_STEPS] = "its range would span fewer than 16 rounding steps",
    [REASON_MANY_ZEROS] = "more than a tenth of its non-zero values would become zero",
    [REASON_NO_SMALLER] = "it would be no smaller if rounded",
    [REASON_UNRELATED_NEIGHBOURS] =
        "its neighbouring values are unrelated, so its real information cannot be measured",
    [REASON_ALL_BITS_NEEDED] = "all of its mantissa bits hold information",
    [REASON_EMPTY] = "it is empty",
    [REASON_POINTERS] = ("it holds references or variable-length data, whose values filters do not "
                         "see; an existing gzip filter stays"),
    [REASON_READ_BY_ALL] = "it is a coordinate, so it gets gzip, which every reader has",
    [REASON_OTHER_DIMENSIONS] = "the chunk lengths do not fit its dimensions",
    [REASON_TOO_SMALL_FOR_CHUNKS] = "it is too small to gain from chunks",
    [REASON_INDEX_COSTS_MORE] = "a chunk index would cost more than compression saves",
    [REASON_TINY_CHUNKS] = "its chunks are too small to gain from compression",
    [REASON_NO_GAIN] = "its values do not compress",
    [REASON_NO_NEW_FILTERS] = "it gets no new filters",
    [REASON_BOUND_NEEDS_PREDICT] = "only --codec predict rounds to an error bound",
    [REASON_PARTS_NEED_BOUND] = "filters round complex numbers and arrays only to an error bound",
    [REASON_CHECKSUM] = "netCDF moves its checksum ahead of the filters in a copy",
    [REASON_UNKNOWN_MARKERS] = "a filter would not know its missing values",
};

const char *h5press_reason_text(enum h5press_reason reason)
{
    return texts[reason];
}
