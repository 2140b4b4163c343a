/* The parts of a copy. For copy*.c only. */
#pragma once

#include "tools/file/values.h"
#include "tools/repack/copy.h"
#include "tools/rounding/provenance.h"
#include "tools/rounding/variable.h"

/* A committed type. Each is copied once, when something first uses it. */
struct h5press_copied_type {
    haddr_t address; /* in the source */
    hid_t copy;
    hid_t unlinked_source; /* kept open if no link leads to it, for its attributes */
};

/* A dataset and its copy, both open. */
struct h5press_twins {
    size_t index;
    struct h5press_dataset source;
    hid_t target;
    struct h5press_variable variable; /* if the copy gains a record */
};

struct h5press_builder {
    const struct h5press_copy *copy;
    struct h5press_translation translation;
    hid_t *objects; /* an open object that has no link yet, or a state in copy_structure.c */
    struct h5press_twins **open;
    size_t open_count;
    bool *lacks_values; /* for each object: its values wait until all links are made */
    bool is_paged;
    bool leaves_values; /* to h5press_copy_all_values() */
    struct h5press_copied_type *types;
    size_t type_count;
    const char *history; /* while the root is described, if its history is to change */
    bool is_rounded_netcdf;
    struct h5press_container_name container; /* if it is */
    bool needs_container;
};

static inline bool h5press_gains_record(const struct h5press_copy *copy, size_t index)
{
    const struct h5press_dataset_plan *plan = &copy->plans[index];
    return (h5press_plan_rounds(plan) || plan->records_filters) && !copy->already_planned;
}

/* The type to use in the copy: the same, unless it is committed. The caller does not close it. */
hid_t h5press_type_in_copy(struct h5press_builder *builder, hid_t type,
                           struct h5press_error *error);

/* The creation properties for a dataset's copy. */
hid_t h5press_planned_properties(const struct h5press_dataset *source,
                                 const struct h5press_dataset_plan *plan,
                                 const struct h5press_translation *translation,
                                 struct h5press_error *error);

/* These copy attributes and comments, and bring those that rounding concerns up to date. */
bool h5press_describe_dataset(struct h5press_builder *builder, const struct h5press_twins *twins,
                              struct h5press_error *error);
bool h5press_describe_other(struct h5press_builder *builder, hid_t from, hid_t to, bool is_root,
                            struct h5press_error *error);

bool h5press_copy_values(const struct h5press_copy *copy, const struct h5press_twins *twins,
                         struct h5press_error *error);
