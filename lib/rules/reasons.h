/* Why a dataset is not rounded, or does not get the codec or chunks that were asked for. */
#pragma once

#include "common/util.h"

enum h5press_reason {
    REASON_NONE,

    /* A convention says that it is no measurement. Only an option that names it rounds it. */
    REASON_COORDINATE,
    REASON_BOUNDS,
    REASON_FORMULA_TERM,
    REASON_CELL_MEASURE,
    REASON_FLAGS,
    REASON_IDENTIFIERS,
    REASON_NEXUS_AXIS,
    REASON_NEXUS_GEOMETRY,
    REASON_GEOLOCATION,
    REASON_PANDAS_LABELS,
    REASON_PANDAS_BLOCK,
    REASON_MESH,
    REASON_MESH_IF_LIST, /* unless its shape is not that of a list of points */
    REASON_NAME,
    REASON_GROUP_NAME,
    REASON_SHOWN_AS_EXACT,
    REASON_MARKED_ELSEWHERE,

    /* Its readers depend on its values and on its chunks. No option changes either. */
    REASON_PYTABLES_INDEX,
    REASON_PYTABLES_INDEXED,

    /* It cannot be rounded. */
    REASON_VIRTUAL,
    REASON_EXTERNAL,
    REASON_NOT_FLOAT,
    REASON_UNLIKE_FILLS,
    REASON_BARE_DIMENSION,
    REASON_SCALED,
    REASON_NO_SPARE_BITS,
    REASON_NO_SHARE,

    /* Its shape or its values speak against it. */
    REASON_PARTS,
    REASON_SCALAR,
    REASON_TOO_SMALL,
    REASON_NO_VALUES,
    REASON_CONSTANT,
    REASON_WHOLE_NUMBERS,
    REASON_WHOLE_COLUMN,
    REASON_MONOTONIC,
    REASON_FEW_STEPS,
    REASON_MANY_ZEROS,
    REASON_NO_SMALLER,

    /* There is no rounding to suggest. */
    REASON_UNRELATED_NEIGHBOURS,
    REASON_ALL_BITS_NEEDED,

    /* It does not get the codec or the chunks. */
    REASON_EMPTY,
    REASON_POINTERS,
    REASON_READ_BY_ALL,
    REASON_OTHER_DIMENSIONS,
    REASON_TOO_SMALL_FOR_CHUNKS,
    REASON_INDEX_COSTS_MORE,
    REASON_TINY_CHUNKS,
    REASON_NO_GAIN,

    /* No filter can round what is appended to it. */
    REASON_NO_NEW_FILTERS,
    REASON_BOUND_NEEDS_PREDICT,
    REASON_PARTS_NEED_BOUND,
    REASON_CHECKSUM,
    REASON_UNKNOWN_MARKERS,

    REASON_COUNT
};

/* Such as "it is a coordinate", to follow "because". NULL for REASON_NONE. */
const char *h5press_reason_text(enum h5press_reason reason);

/* Whether a convention's reason holds whatever the dataset's shape. */
static inline bool h5press_is_firm(enum h5press_reason reason)
{
    return reason != REASON_NONE && reason != REASON_MESH_IF_LIST;
}

/* Whether netCDF's readers load the dataset in order to open a file. */
static inline bool h5press_is_coordinate(enum h5press_reason reason)
{
    return reason == REASON_COORDINATE || reason == REASON_BOUNDS;
}

/* Whether a share of its range is nothing, as for rain in a dry month. */
static inline bool h5press_lacks_range(enum h5press_reason reason)
{
    return reason == REASON_NO_VALUES || reason == REASON_CONSTANT || reason == REASON_NO_SHARE;
}

static inline bool h5press_fixes_chunks(enum h5press_reason reason)
{
    return reason == REASON_PYTABLES_INDEX || reason == REASON_PYTABLES_INDEXED;
}
