/* What repack will do to each dataset. Every option is settled, or refused, before any is written.
 */
#pragma once

#include "lib/files/model/walk.h"
#include "lib/files/repack/rules.h"

struct h5press_choices {
    struct h5press_rule *rules;
    size_t rule_count;
    bool access_given;
    int access;
    bool cloud;
    const char *destination; /* for its file system's block size */
};

struct h5press_dataset_plan {
    bool chunked;
    hsize_t chunk[H5PRESS_RANK_LIMIT]; /* if not chunked, the tile to copy by */
    struct h5press_codec codec;
    bool fletcher32;
    struct h5press_rounding rounding;
    bool filter_rounds; /* predict rounds, and so will round what is appended too */
    bool rounds_again;  /* the input records a finer rounding */
    const char *note;   /* why a general option, or the default codec, passes this dataset by */
    /* For reports: */
    struct h5press_box whole;
    uint64_t bytes;
    uint64_t chunk_bytes;
};

/* One entry for each object, to be freed. Sets the resources' total. */
struct h5press_dataset_plan *h5press_plan(const struct h5press_inventory *inventory,
                                          const struct h5press_choices *choices,
                                          struct h5press_resources *resources,
                                          struct h5press_error *error);

/* Sets the planned chunks and filters. */
bool h5press_apply_plan(const struct h5press_dataset_plan *plan, hid_t dcpl,
                        struct h5press_error *error);
