/* Reads HDF5's types and creation properties into the terms that filters use. */
#pragma once

#include "common/codec/filter.h"
#include "common/hdf5/host.h"

struct h5press_stage {
    int id;
    unsigned flags;
    struct h5press_values values; /* the first H5PRESS_MAX_VALUES of them */
};

/* Filter number `index` of a pipeline. */
bool h5press_describe_stage(const struct h5press_host *host, hid_t dcpl, unsigned index,
                            struct h5press_stage *stage);

/* A datatype as an element with no fill. Enums and bit fields are integers. */
struct h5press_element h5press_describe_number(const struct h5press_host *host, hid_t type);

/* The numbers inside a datatype that is not itself one, with the fill of `dcpl` for its parts. */
bool h5press_describe_members(const struct h5press_host *host, hid_t dcpl, hid_t type,
                              struct h5press_members *members);

/* A datatype with the fill value of `dcpl`, as an unshuffled element. */
bool h5press_describe_element(const struct h5press_host *host, hid_t dcpl, hid_t type,
                              struct h5press_element *element);

/* The dataset as the first filter with `id` sees it, and that filter's entry in the pipeline. */
bool h5press_describe_dataset(const struct h5press_host *host, hid_t dcpl, hid_t type,
                              hid_t chunk_space, int id, struct h5press_chunk_form *dataset,
                              struct h5press_stage *stage, struct h5press_error *error);

/* Whether values of the type point elsewhere: variable-length data or references, at any depth. */
bool h5press_type_has_pointers(const struct h5press_host *host, hid_t type);
