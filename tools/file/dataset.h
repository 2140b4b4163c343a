/* An open dataset and how it is stored. */
#pragma once

#include "lib/io/box.h"
#include "lib/io/pipeline.h"
#include "tools/base/resources.h"
#include "tools/file/classic/classic.h"
#include "tools/file/inventory.h"

#include <limits.h>

struct h5press_dataset {
    hid_t id;
    hid_t type;
    hid_t space;
    hid_t dcpl;
    H5D_layout_t layout;
    bool is_elsewhere; /* virtual, or in external files: its values are never read or written */
    bool has_pointers;
    bool lacks_attributes; /* only known if it was opened as listed */
    size_t element_size;
    struct h5press_element element;
    struct h5press_parts floats; /* what can be rounded in an element: itself, or its parts */
    struct h5press_box whole;
    hsize_t max_shape[H5PRESS_RANK_LIMIT];
    uint64_t elements;
    /* The chunk shape; for other layouts, a run of about 1 MiB that is cheap to read. */
    hsize_t chunk[H5PRESS_RANK_LIMIT];
    struct h5press_pipeline pipeline;
    /* If set, the values are those of this netCDF-3 variable, and HDF5 has none of them. */
    const struct h5press_classic_variable *classic;
    /* Set by h5press_dataset_open_listed(), and otherwise NULL. */
    struct h5press_chunk_list *kept_chunks;
    const struct h5press_resources *resources;
};

#define SCOPED_DATASET __attribute__((cleanup(h5press_dataset_close))) struct h5press_dataset

/* The dataset starts zeroed, and must be closed either way. */
bool h5press_dataset_open(hid_t file, const char *path, struct h5press_dataset *dataset,
                          struct h5press_error *error);
void h5press_dataset_close(struct h5press_dataset *dataset);

/* Fills in the rest of a dataset that has only its id. */
bool h5press_dataset_describe(struct h5press_dataset *dataset, struct h5press_error *error);

/*
 * Opens object number `index`, for work on its values. Its chunks are then listed only once while
 * the inventory is open, with progress shown through `resources`, which may be NULL.
 */
bool h5press_dataset_open_listed(const struct h5press_inventory *inventory, size_t index,
                                 const struct h5press_resources *resources,
                                 struct h5press_dataset *dataset, struct h5press_error *error);

/* Whether object number `index` is a dataset that has virtual or external sources, or is
 * unreadable. */
bool h5press_may_be_elsewhere(const struct h5press_inventory *inventory, size_t index);

/* Such as "3x4", "scalar" or "null". */
struct h5press_extents_text h5press_format_shape(const struct h5press_dataset *dataset);

/* Of all values, and of one chunk, saturating. */
uint64_t h5press_dataset_bytes(const struct h5press_dataset *dataset);
uint64_t h5press_shape_bytes(const struct h5press_dataset *dataset, const hsize_t *shape);

/* What the values take in the file. */
uint64_t h5press_stored_bytes(const struct h5press_dataset *dataset);

/* The first stage with that id, or NULL. */
const struct h5press_stage *h5press_find_stage(const struct h5press_dataset *dataset, int id);

/* A filter's short name, or else the name that the file has for it. */
struct h5press_stage_name {
    char text[64];
};
struct h5press_stage_name h5press_stage_name(const struct h5press_dataset *dataset, unsigned index);

/* Fails, naming the filter and the folders searched, if this process cannot decode the dataset. */
bool h5press_check_decodable(const struct h5press_dataset *dataset, struct h5press_error *error);

/* Whether the writer set a fill value, left HDF5's default of zero, or declared that there is none.
 */
H5D_fill_value_t h5press_fill_status(const struct h5press_dataset *dataset);

/* The fill value in the dataset's type, for h5press_reclaim() and free(). Zeros unless one is set.
 */
uint8_t *h5press_read_fill(const struct h5press_dataset *dataset, struct h5press_error *error);

/* Whether HDF5 gives the fill value for what was never written. If not, it gives nothing. */
bool h5press_fills_gaps(const struct h5press_dataset *dataset);

/* What the chunk at `start` takes in the file; for other layouts, what all the values take. */
uint64_t h5press_stored_chunk_bytes(const struct h5press_dataset *dataset, const hsize_t *start);

static inline bool h5press_chunk_is_written(const struct h5press_dataset *dataset,
                                            const hsize_t *start)
{
    return h5press_stored_chunk_bytes(dataset, start) > 0;
}

/* One place where a virtual or external dataset has its values. Unused bytes are zero. */
struct h5press_place {
    char file[PATH_MAX];
    char dataset[PATH_MAX];
    off_t offset;
    hsize_t size;
};

size_t h5press_count_places(const struct h5press_dataset *dataset);
struct h5press_place h5press_place(const struct h5press_dataset *dataset, size_t index);
