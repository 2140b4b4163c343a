/* Reads HDF5's types and creation properties into the terms that filters use. */
#pragma once

#include "common/codec/filter.h"
#include "common/hdf5/describe_members.h"
#include "common/hdf5/describe_number.h"

struct h5press_stage {
    int id;
    unsigned flags;
    struct h5press_values values; /* the first H5PRESS_MAX_VALUES of them */
};

/* Filter number `index` of a pipeline. */
bool h5press_describe_stage(const struct h5press_host *host, hid_t dcpl, unsigned index,
                            struct h5press_stage *stage);

/* A datatype with the fill value of `dcpl`, as an unshuffled element. */
bool h5press_describe_element(const struct h5press_host *host, hid_t dcpl, hid_t type,
                              struct h5press_element *element);

/* A chunk as the first filter with `id` sees it, and that filter's entry in the pipeline. */
bool h5press_describe_chunk_form(const struct h5press_host *host, hid_t dcpl, hid_t type,
                                 hid_t chunk_space, int id, struct h5press_chunk_form *form,
                                 struct h5press_stage *stage, struct h5press_error *error);

/* Whether values of the type point elsewhere: variable-length data or references, at any depth. */
bool h5press_type_has_pointers(const struct h5press_host *host, hid_t type);
