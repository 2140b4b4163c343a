/* Copies a file's contents into a new, empty file, by a plan. */
#pragma once

#include "tools/plan/plan.h"

struct h5press_copy {
    const struct h5press_inventory *from;
    const struct h5press_dataset_plan *plans;
    hid_t to;
    /* The source is an earlier copy by the same plans, so chunks go as they are. */
    bool already_planned;
    struct h5press_resources *resources;
    size_t *lost_references;
    bool is_draft;       /* it will be copied again by the same plans, so it must gain no object */
    bool metadata_first; /* all chunk indexes are to lie ahead of all chunks */
};

bool h5press_copy_contents(const struct h5press_copy *copy, struct h5press_error *error);

/* The same in two parts, with nothing left open between them. */
bool h5press_copy_structure(const struct h5press_copy *copy, struct h5press_error *error);
bool h5press_copy_all_values(const struct h5press_copy *copy, struct h5press_error *error);

/* Gives `to` the creation order, attribute storage and time stamping of `from`. */
void h5press_copy_object_properties(hid_t from, hid_t to, bool is_group);
